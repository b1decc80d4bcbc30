import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct LatestTests {
  @Test(arguments: Paging.allCases) func fewNewRowsJoinTheOldInOneRequest(paging: Paging) {
    let (posts, rig) = timeline(paging)
    posts.prepend(101...103)
    #expect(rig.cost { rig.run(.loadLatest(at: .start)) } == 1)
    #expect(rig.ids == down(103, 81))
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: Paging.allCases) func manyNewRowsComeBeyondAGap(paging: Paging) {
    let (posts, rig) = timeline(paging)
    posts.prepend(101...600)
    #expect(rig.cost { rig.run(.loadLatest(at: .start)) } == 1)
    #expect(rig.ids == down(600, 591) + down(100, 81))
    #expect(rig.gapIndices == [10])
    #expect(rig.snapshot.gaps.map(\.index) == [10])
  }

  @Test func offsetsWithoutATotalAreNotTrustedOnceRowsHaveSlid() {
    let (posts, rig) = timeline(.offsetsWithoutTotal)
    posts.prepend(101...130)
    rig.run(.loadLatest(at: .start), .loadNext)
    #expect(rig.ids == down(130, 121) + down(100, 72))
  }

  @Test func chatGetsItsLatestAtTheEnd() {
    let posts = server(1...100)
    let rig = ListRig(posts.cursorSource(directions: .backward), size: 10)
    rig.run(.start)
    posts.append(101...150)
    rig.run(.loadLatest(at: .end))
    #expect(rig.ids == Array(91...100) + Array(141...150))
    rig.fillEveryGap()
    #expect(rig.ids == Array(91...150))
  }

  @Test func pinnedRowsDoNotPassForAMeeting() {
    let (posts, rig) = timeline()
    for id in 101...150 { posts.insert(Post(id: id), at: 2) }
    rig.run(.loadLatest(at: .start))
    #expect(rig.ids == [100, 99] + down(150, 143) + down(98, 81))
    #expect(rig.gapIndices == [10])
  }

  @Test func rowThatTheServerRaisedRises() {
    let (posts, rig) = timeline()
    posts.remove([81])
    posts.prepend([81])
    rig.run(.loadLatest(at: .start), .loadNext)
    #expect(rig.ids == [81] + down(100, 82) + down(80, 71))
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test func emptyFeedGetsItsFirstRowsWithNoGap() {
    let posts = server([])
    let rig = ListRig(posts.cursorSource(), size: 10)
    rig.run(.start)
    posts.prepend(1...30)
    rig.run(.loadLatest(at: .start), .loadNext)
    #expect(rig.ids == down(30, 11))
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test func failureIsTheEdgesAndRetryRepeatsIt() {
    let (posts, rig) = timeline()
    posts.prepend(101...103)
    rig.source.fail(with: offline)
    rig.run(.loadLatest(at: .start, staged: true))
    #expect(rig.snapshot.previous.error != nil)
    #expect(rig.ids == down(100, 81))
    rig.source.stopFailing()
    rig.run(.retry)
    #expect(rig.snapshot.previous.error == nil)
    #expect(rig.snapshot.stagedCount == 3)
  }

  @Test(arguments: [Paging.offsets, .forwardCursors]) func wrongEndIsNamed(paging: Paging) {
    let (_, rig) = timeline(paging)
    rig.run(.loadLatest(at: .end))
    #expect(rig.snapshot.next.error?.code == .invalidConfig)
    #expect(rig.ids == down(100, 81))
  }

  @Test func maxPagesKeepsTheReaderAndTheNewestPage() {
    let (posts, rig) = timeline(pages: 3) { $0.maxPages = 3 }
    rig.appear(75)
    for newest in [200, 300, 400] {
      posts.prepend(newest - 99...newest)
      rig.run(.loadLatest(at: .start))
    }
    #expect(rig.ids.count == 30)
    #expect(rig.ids.first == 400)
    #expect(rig.ids.last == 71)
  }

  @Test func stagedRowsAreCountedAndShownOnlyWhenRevealed() {
    let (posts, rig) = timeline()
    for new in [101...108, 109...114] {
      posts.prepend(new)
      rig.run(.loadLatest(at: .start, staged: true))
    }
    #expect(rig.snapshot.stagedCount == 14)
    #expect(rig.ids == down(100, 81))
    #expect(rig.cost { rig.list.revealStaged() } == 0)
    #expect(rig.ids == down(114, 81))
    #expect(rig.snapshot.stagedCount == 0)
  }

  @Test(arguments: [3, 45]) func scrollingToTheTopRevealsNoStagedRow(newCount: Int) {
    let posts = server(down(100, 1))
    let rig = ListRig(linkedSource(posts), size: 10) { list, _ in list.prefetch = .fixed(rows: 2) }
    rig.run(.start)
    posts.prepend(101...100 + newCount)
    rig.source.hold()
    rig.run(.loadLatest(at: .start, staged: true))
    rig.appear(100)
    rig.release()
    rig.appear(99, 100)
    #expect(rig.ids == down(100, 91))
    #expect(rig.snapshot.stagedCount == min(newCount, 10))
    rig.list.revealStaged()
    #expect(rig.ids.first == 100 + newCount)
  }

  @Test func stagedRowsDoNotStopAReaderOnTheWayUp() {
    let posts = server(down(100, 1))
    let rig = ListRig(linkedSource(posts), size: 10) { list, _ in list.prefetch = .fixed(rows: 2) }
    rig.run(.start(at: position(linkedSource(posts).key(for: "51", toward: .forward))))
    rig.run(.loadLatest(at: .start, staged: true))
    rig.appear(49, 50)
    #expect(rig.ids == down(60, 41))
  }

  @Test func editsAndTheFilterReachStagedRows() {
    let (posts, rig) = timeline()
    posts.prepend(101...106)
    rig.run(.loadLatest(at: .start, staged: true))
    rig.list.remove(106)
    rig.list.setFilter { $0.id != 103 }
    #expect(rig.snapshot.stagedCount == 4)
    rig.list.revealStaged()
    #expect(rig.ids.prefix(5) == [105, 104, 102, 101, 100])
  }

  @Test(arguments: [PagedListCommand<Int>.refresh, .catchUp(.backward), .loadLatest(at: .start)])
  func rowsThatComeAnotherWayAreNoLongerStaged(command: PagedListCommand<Int>) {
    let (posts, rig) = timeline()
    posts.prepend(101...103)
    rig.run(.loadLatest(at: .start, staged: true), command)
    #expect(rig.snapshot.stagedCount == 0)
    #expect(rig.ids.prefix(4) == [103, 102, 101, 100])
  }

  @Test func rowsThatTheReaderHasHadAreNotNew() throws {
    let (posts, first) = timeline(pages: 7)
    first.appear(35)
    let rig = try first.reopened(isOffline: false)
    posts.prepend(101...102)
    rig.run(.loadLatest(at: .start, staged: true))
    #expect(rig.snapshot.stagedCount == 2)
  }

  @Test(arguments: [3, 10, 45]) func linkThatSkipsHidesNoHole(newCount: Int) {
    let posts = server(down(100, 1))
    let rig = ListRig(linkedSource(posts, skips: true).skippingToNewest(.backward), size: 10)
    rig.run(.start)
    posts.prepend(101...100 + newCount)
    rig.run(.loadPrevious)
    #expect(rig.gapIndices == (newCount < 10 ? [] : [10]))
    rig.fillEveryGap()
    #expect(rig.ids == down(100 + newCount, 91))
  }
}
