import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Replies that seem to show where rows lie, and do not.
@Suite struct FalseEvidenceTests {
  @Test func rowThatTheAppHasMovedDoesNotPassForTheOverlap() {
    let posts = server(0..<50)
    let rig = ListRig(posts.offsetSource(), size: 5)
    rig.run(.start)
    posts.remove([4])
    posts.prepend(100..<105)
    posts.prepend([4])
    rig.list.move(4, to: .start)
    // That puts it at its old offset again.
    posts.prepend(200..<204)
    rig.load(pages: 2)
    #expect(rig.ids.starts(with: [4, 0, 1, 2, 3, 5, 6]))
  }

  @Test func rerankedRowDoesNotPassForTheLastWhereTheTotalPutsThat() {
    let posts = server(0..<50)
    let rig = ListRig(posts.offsetSource(), size: 5)
    rig.load(pages: 2)
    posts.append(100..<120)
    posts.remove([9])
    posts.insert(Post(id: 9), at: 29)
    rig.loadToEnd()
    #expect(rig.ids.filter { $0 != 9 } == posts.items.map(\.id).filter { $0 != 9 })
  }

  @Test func twoRerankedRowsThatMeetDoNotShowThoseBetweenThemToBeGone() {
    let posts = server(0..<50)
    let rig = ListRig(posts.offsetSource(), size: 5)
    rig.load(pages: 2)
    posts.remove([5, 9])
    posts.insert(Post(id: 5), at: 11)
    posts.insert(Post(id: 9), at: 12)
    rig.loadToEnd()
    let isSteady = { (id: Int) in id != 5 && id != 9 }
    #expect(rig.ids.filter(isSteady) == posts.items.map(\.id).filter(isSteady))
  }

  @Test func rerankedRowAtItsOldOffsetIsNoLastResortIfTheOthersLieBeyondIt() {
    let posts = server(0..<30)
    let rig = ListRig(posts.offsetSource(), size: 4)
    rig.run(.start)
    // No two of 0, 1 and 2 stay neighbours, and 3 stands where the total puts it.
    posts.remove(0..<4)
    posts.prepend(100..<106)
    for (id, index) in [(0, 5), (3, 7), (1, 11), (2, 13)] { posts.insert(Post(id: id), at: index) }
    posts.remove(28..<30)
    rig.run(.loadNext)
    let first = rig.ids.prefix(rig.gapIndices.first ?? .max).filter { $0 != 3 }
    #expect(first == posts.items.map(\.id).filter(first.contains))
  }

  @Test func burstsDuringEveryCheckDoNotMakeASteadyFeedSeemShuffled() {
    let posts = server(0..<60)
    let burstsLeft = Box(0)
    let source = OffsetDataSource<Post>(checksOverlap: true) { offset, limit, _, completion in
      if burstsLeft.value > 0 {
        burstsLeft.value -= 1
        posts.prepend((0..<7).map { 100 + 10 * burstsLeft.value + $0 })
      }
      completion(.success(PageSlice(Array(posts.items.dropFirst(offset).prefix(limit)))))
      return .finished
    }
    let rig = ListRig(source, size: 5)
    rig.load(pages: 2)
    burstsLeft.value = 6
    rig.run(.loadNext)
    #expect(rig.ids.starts(with: 0..<12))
  }

  @Test func renewedLastPageDoesNotShowThatTheFeedGoesOn() {
    let rig = ListRig(server(0..<10).pageNumberSource(reportsTotal: false), size: 5)
    rig.run(.start)
    rig.loadToEnd()
    rig.appear(9)
    rig.run(.refreshInPlace)
    #expect(rig.snapshot.next.isAtEnd)
    #expect(!rig.snapshot.isStale)
  }

  @Test func pinnedRowsDoNotShowTheRowsAfterThemToBeGone() {
    let posts = server(0..<50)
    let rig = ListRig(posts.offsetSource(reportsTotal: false), size: 5)
    rig.run(.start)
    for id in 100..<120 { posts.insert(Post(id: id), at: 2) }
    rig.run(.loadNext)
    #expect(Set(rig.ids).isSuperset(of: 0..<5))
  }

  @Test func stagedPageTakesAwayNoRowThatWasLoadedSince() {
    let posts = server(0..<6)
    let rig = ListRig(posts.cursorSource(), size: 5)
    rig.run(.start)
    posts.remove(0..<3)
    posts.prepend([100])
    rig.run(.loadLatest(at: .start, staged: true))
    posts.append(6..<8)
    rig.run(.loadNext)
    rig.list.revealStaged()
    #expect(rig.ids == [100, 3, 4, 5, 6, 7])
  }
}
