import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct GapTests {
  /// Posts 200 to 191, a gap, and 100 to 81 with the reader on 95.
  private func gapped(_ paging: Paging = .cursors, configure: (inout PagedListConfig) -> Void = { _ in })
    -> (posts: FakePageServer<Post>, rig: ListRig)
  {
    let (posts, rig) = timeline(paging, configure: configure)
    rig.appear(95)
    posts.prepend(101...200)
    rig.run(.loadLatest(at: .start))
    return (posts, rig)
  }

  @Test(arguments: Paging.allCases) func fillingGivesTheFeedForLittleMoreThanThePagesMissed(paging: Paging) {
    let (posts, rig) = timeline(paging)
    rig.appear(95)
    posts.prepend(101...600)
    rig.run(.loadLatest(at: .start))
    #expect(rig.cost(of: rig.fillEveryGap) <= 60)
    #expect(rig.ids == down(600, 81))
    #expect(rig.list.position?.anchor == 95)
    rig.load(pages: 10)
    #expect(rig.ids == down(600, 1))
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: Paging.allCases) func severalGapsFillInAnyOrder(paging: Paging) {
    let (posts, rig) = gapped(paging)
    posts.prepend(201...333)
    rig.run(.loadLatest(at: .start))
    #expect(rig.gapIndices == [10, 20])
    rig.fillEveryGap()
    #expect(rig.ids == down(333, 81))
  }

  @Test(arguments: [Paging.cursors, .offsets, .pageNumbers]) func pageGoesInOnTheReadersSide(paging: Paging) {
    let (_, rig) = gapped(paging)
    let id = rig.snapshot.gaps.first?.id
    rig.fillGap()
    #expect(rig.ids.count > 30 && rig.ids == down(200, 191) + down(rig.ids.count + 70, 81))
    #expect(rig.snapshot.gaps.map(\.id) == [id])
  }

  @Test func sideCanBeChosen() {
    let (_, rig) = gapped()
    rig.fillGap(from: .start)
    #expect(rig.ids == down(200, 181) + down(100, 81))
    rig.appear(195)
    rig.fillGap(from: .end)
    #expect(rig.ids == down(200, 181) + down(110, 81))
  }

  @Test func sideThatASearchHasMissedIsNotSearchedForEveryPage() {
    let (posts, rig) = timeline(.offsets)
    // The total then says nothing of where the held rows lie.
    posts.prepend(101...900)
    posts.append(1001...1800)
    rig.run(.loadLatest(at: .start))
    rig.fillGap(from: .end)
    #expect(rig.cost { rig.fillGap(from: .end) } <= 2)
    #expect(rig.ids == down(900, 871) + down(100, 81))
  }

  @Test func oneWaySourceFillsFromTheOtherSide() {
    let (_, rig) = gapped(.forwardCursors)
    rig.fillGap(from: .end)
    #expect(rig.ids == down(200, 181) + down(100, 81))
  }

  @Test func unknownAndFilledGapsDoNothing() throws {
    let (posts, rig) = gapped()
    let filled = try #require(rig.snapshot.gaps.first)
    rig.fillEveryGap()
    posts.prepend(201...300)
    rig.run(.loadLatest(at: .start))
    for id in [filled.id, PagedListGap(index: 10).id] {
      let requests = rig.keys
      #expect(rig.run(.fill(id)).value)
      #expect(rig.keys == requests)
    }
  }

  @Test func failureIsTheGapsOwnAndRetryRepeatsIt() {
    let (_, rig) = gapped()
    let rows = rig.ids
    rig.source.fail(with: offline)
    rig.fillGap(from: .start)
    #expect(rig.snapshot.gaps.first?.state.error != nil)
    #expect([rig.snapshot.refresh, rig.snapshot.previous, rig.snapshot.next].allSatisfy { $0.error == nil })
    #expect(rig.ids == rows)
    rig.source.stopFailing()
    rig.run(.retry)
    #expect(rig.snapshot.gaps.first?.state.error == nil)
    #expect(rig.ids == down(200, 181) + down(100, 81))
  }

  @Test func repeatedFillsShareOneRequestAndSpinner() throws {
    let (_, rig) = gapped(.forwardCursors)
    let gap = try #require(rig.snapshot.gaps.first)
    rig.source.hold()
    #expect(rig.cost { rig.run(.fill(gap.id), .fill(gap.id)) } == 1)
    #expect(rig.snapshot.gaps.first?.state.isLoading == true)
    #expect(!rig.snapshot.next.isLoading)
  }

  @Test(arguments: [true, false]) func gapFillsAsTheReaderNearsIt(fillsOnScroll: Bool) {
    let (_, rig) = gapped { ($0.prefetch, $0.fillsGapsOnScroll) = (.fixed(rows: 2), fillsOnScroll) }
    rig.appear(96, 97)
    #expect(rig.ids.count == 30)
    rig.appear(98)
    #expect(rig.ids.contains(101) == fillsOnScroll)
  }

  @Test func readerBesideAnEndlessGapCausesFewRequests() {
    let (posts, rig) = timeline(.forwardCursors) { $0.prefetch = .fixed(rows: 2) }
    posts.prepend(101...1000)
    rig.run(.loadLatest(at: .start))
    #expect(rig.cost { rig.appear(100) } == 10)
  }

  @Test func gapClosesOverDeletedRows() {
    let (posts, rig) = gapped(.forwardCursors)
    posts.remove([100, 99])
    rig.fillEveryGap()
    #expect(rig.ids == down(200, 101) + down(98, 81))
  }

  @Test func gapClosesWhenAllTheOldRowsAreGone() {
    let (posts, rig) = gapped(.forwardCursors)
    posts.remove(81...100)
    rig.fillEveryGap()
    #expect(rig.snapshot.gaps.isEmpty)
    #expect(rig.ids == posts.items.map(\.id))
  }

  @Test func expiredCursorsAreReplacedFromTheFirstPage() {
    let (posts, epoch) = (server(down(100, 1)), Box(0))
    let source = InlineSource<Post>(firstKey: "") { request in
      let parts = request.key.split(separator: "/").compactMap { Int($0) }
      if let issued = parts.first, issued != epoch.value { throw PaginatorError(.invalidKey) }
      let rows = Array(posts.items.filter { $0.id < parts.last ?? .max }.prefix(10))
      return PaginatorPage(
        content: rows, key: request.key, nextKey: rows.last.map { "\(epoch.value)/\($0.id)" })
    }
    let rig = ListRig(source, size: 10)
    rig.run(.start)
    posts.prepend(101...140)
    rig.run(.loadLatest(at: .start))
    epoch.value = 1
    rig.fillEveryGap()
    #expect(rig.ids == down(140, 91))
  }

  @Test func gapThatACatchUpLeftCanBeFilled() {
    let (posts, rig) = timeline(.forwardCursors)
    posts.prepend(101...400)
    rig.run(.catchUp(.backward))
    #expect(rig.snapshot.gaps.count == 1)
    rig.fillEveryGap()
    #expect(rig.ids == down(400, 81))
  }

  @Test func rowThatHasRisenPastDroppedPagesLeavesAGap() throws {
    let (posts, rig) = timeline(.forwardCursors, pages: 4) { $0.maxPages = 3 }
    try #require(rig.ids == down(90, 61))
    posts.remove([90])
    posts.prepend([90] + (101...109))
    rig.run(.loadLatest(at: .start))
    #expect(rig.ids.prefix(9) == down(109, 101)[...])
    #expect(rig.snapshot.gaps.count == 1)
  }
}
