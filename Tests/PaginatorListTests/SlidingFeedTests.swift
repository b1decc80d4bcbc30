import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Everyday feeds whose rows slide under their offsets, read with default settings.
@Suite struct SlidingFeedTests {
  /// A server that answers by `rows`, and counts its calls.
  struct Server {
    let calls = Box(0)
    var reportsTotal = true

    func source(_ rows: @escaping @Sendable (_ offset: Int, _ limit: Int) throws -> [Int], total: Int)
      -> OffsetDataSource<Post>
    {
      OffsetDataSource { offset, limit, _, completion in
        calls.value += 1
        completion(
          Result {
            PageSlice(try rows(offset, limit).map { Post(id: $0) }, totalCount: reportsTotal ? total : nil)
          })
        return .finished
      }
    }
  }

  struct BadRequest: Error {}

  @Test(arguments: Paging.allCases) func steadyFeedCostsOneRequestAPage(paging: Paging) {
    let rig = ListRig(paging.source(of: server(0..<500)), size: 20)
    rig.load(pages: 20)
    #expect(rig.ids == Array(0..<400))
    #expect(rig.keys.count == 20)
  }

  @Test(arguments: [10, 100, 1000]) func feedWithNoOrderIsPagedPlainly(tied: Int) {
    for seed in 0..<10 {
      let (random, feed) = (Box(SeededRandom(seed: seed)), Server())
      let source = feed.source(
        { offset, limit in
          let groups = stride(from: 0, to: 1000, by: tied).map { $0..<$0 + tied }
          let order = random.update { random in groups.flatMap { $0.shuffled(using: &random) } }
          return Array(order.dropFirst(offset).prefix(limit))
        }, total: 1000)
      let rig = ListRig(source, size: 20)
      rig.load(pages: 21)
      #expect(rig.snapshot.gaps.isEmpty && rig.snapshot.next.error == nil, "seed \(seed)")
      #expect(feed.calls.value <= 30 && rig.ids.count > 260, "seed \(seed): \(feed.calls.value) calls")
    }
  }

  @Test(arguments: [0, 1, 2, 10]) func feedOfUnreadRowsKeepsItsRowsAndGoesOn(unread: Int) {
    let posts = server(0..<300)
    let rig = ListRig(posts.offsetSource(), size: 20)
    rig.run(.start)
    for _ in 0..<4 {
      posts.remove(rig.ids.dropLast(unread))
      rig.run(.loadNext)
    }
    #expect(rig.ids.count >= 60 && rig.ids == Array(0..<rig.ids.count))
    #expect(rig.snapshot.gaps.isEmpty)
    #expect(rig.keys.count <= 9)
  }

  @Test(
    arguments: [[[5], [5, 6]], [[5, 6], [5]], [[5, 6], [5, 7]], [[5, 6], [4, 5]]], [true, false])
  func tinyFeedIsCaughtUpWithNoGap(feeds: [[Int]], reportsTotal: Bool) {
    let posts = server(feeds[0])
    let rig = ListRig(posts.offsetSource(reportsTotal: reportsTotal), size: 20)
    rig.load(pages: 2)
    posts.remove(feeds[0])
    posts.append(feeds[1])
    let cost = rig.cost { rig.run(.catchUp(.forward)) }
    #expect(rig.ids == feeds[1] && rig.snapshot.gaps.isEmpty && rig.snapshot.next.isAtEnd)
    #expect(cost <= (reportsTotal ? 1 : 3))
  }

  @Test func pollThatEndsOnANewPairKeepsTheRowsBelow() {
    let posts = server(0..<30)
    let rig = ListRig(posts.cursorSource(), size: 20)
    rig.load(pages: 2)
    posts.remove([19])
    rig.run(.loadLatest(at: .start))
    #expect(Set(rig.ids).isSuperset(of: posts.items.map(\.id)))
    rig.fillEveryGap()
    #expect(rig.ids == posts.items.map(\.id))
  }

  @Test(arguments: [true, false]) func deleteAboveCostsFewMoreRequests(reportsTotal: Bool) {
    let posts = server(0..<300)
    let rig = ListRig(posts.offsetSource(reportsTotal: reportsTotal), size: 20)
    rig.load(pages: 2)
    posts.remove(0..<3)
    let cost = rig.cost { rig.run(.loadNext) }
    #expect(rig.ids.count >= 45 && rig.ids == Array(0..<rig.ids.count))
    #expect(cost == 2)
  }

  @Test(arguments: [[38, 39], [35, 37, 39], [34, 35, 36, 37, 38, 39]], [true, false])
  func lastRowsThatAreDeletedLeaveNoGap(deleted: [Int], reportsTotal: Bool) {
    let posts = server(0..<100)
    let rig = ListRig(posts.offsetSource(reportsTotal: reportsTotal), size: 20)
    rig.load(pages: 2)
    posts.remove(deleted)
    rig.load(pages: 6)
    #expect(rig.ids == posts.items.map(\.id))
    #expect(rig.history.value.allSatisfy { $0.gaps.isEmpty })
  }

  /// With no total, nothing tells rows that are gone from rows that have slid far.
  @Test(arguments: Paging.allCases.filter { $0 != .offsetsWithoutTotal })
  func rowsThatAreAllGoneLeaveAfterARefreshInPlace(paging: Paging) {
    let posts = server(0..<300)
    let rig = ListRig(paging.source(of: posts), size: 20)
    rig.run(.start)
    for id in 0..<8 { rig.appear(id) }
    posts.remove(0..<20)
    rig.run(.refreshInPlace)
    #expect(rig.ids.starts(with: 20..<40))
    #expect(rig.snapshot.gaps.isEmpty && !rig.snapshot.isStale)
  }

  @Test(arguments: ["refuses a long page", "refuses an odd offset", "rounds the offset", "caps the page"])
  func serverThatWillNotOverlapIsReadWhole(habit: String) {
    let feed = Server()
    let source = feed.source(
      { offset, limit in
        if habit == "refuses a long page", limit > 20 { throw BadRequest() }
        if habit == "refuses an odd offset", !offset.isMultiple(of: 20) { throw BadRequest() }
        let start = habit == "rounds the offset" ? offset - offset % 20 : offset
        return Array((0..<400).dropFirst(start).prefix(min(limit, 20)))
      }, total: 400)
    let rig = ListRig(source, size: 20)
    for _ in 0..<30 where !rig.snapshot.next.isAtEnd { rig.run(.loadNext) }
    #expect(rig.ids == Array(0..<400))
    #expect(rig.history.value.allSatisfy { $0.gaps.isEmpty && $0.next.error == nil })
    #expect(feed.calls.value <= 27)
  }

  @Test func rowsThatCannotBeFoundGoOnlyAtTheSecondTry() {
    let posts = server(0..<2000)
    let rig = ListRig(posts.offsetSource(reportsTotal: false), size: 5)
    rig.load(pages: 3)
    posts.prepend(2000..<2100)
    rig.run(.loadLatest(at: .start))
    posts.remove(Array(0..<400) + Array(2000..<2100))
    let held = rig.ids
    for gap in rig.snapshot.gaps { rig.run(.fill(gap.id)) }
    #expect(rig.snapshot.gaps.map(\.state.error?.code) == [.feedChanged])
    #expect(rig.ids == held)
    rig.run(.retry)
    #expect(rig.snapshot.gaps.isEmpty && rig.ids.count < held.count)
  }

  @Test func lastRowsThatNewOnesHavePushedAlongStay() {
    let posts = server(0..<100)
    let rig = ListRig(posts.offsetSource(), size: 20)
    rig.load(pages: 1)
    for id in 200..<260 { posts.insert(Post(id: id), at: 18) }
    rig.run(.loadNext)
    #expect(rig.ids.contains(18) && rig.ids.contains(19))
  }

  /// As docs/architecture.md tells it.
  @Test func rowsThatNewPostsHavePushedAlongAreFoundInTwoRequests() {
    let posts = server(down(100, 1))
    let rig = ListRig(posts.offsetSource(), size: 20)
    rig.load(pages: 2)
    posts.prepend(101...125)
    rig.run(.loadNext)
    #expect(rig.keys.dropFirst(2) == ["40", "64"])
    #expect(rig.ids == down(100, 42))
    rig.run(.loadLatest(at: .start))
    #expect(rig.gapIndices == [20])
    #expect(rig.cost { rig.fillGap() } == 1)
    #expect(rig.ids == down(125, 42) && rig.gapIndices == [])
  }

  @Test func slotsInViewFillThoughTheTableIsShuffledOnEveryRead() {
    let (random, feed) = (Box(SeededRandom(seed: 1)), Server())
    let source = feed.source(
      { offset, limit in
        random.update { Array((0..<1000).shuffled(using: &$0).dropFirst(offset).prefix(limit)) }
      },
      total: 1000)
    let rig = ListRig(source, size: 20) { config, _ in config.showsPlaceholders = true }
    rig.run(.start)
    for top in stride(from: 0, to: 200, by: 10) {
      rig.show(top..<top + 10)
      #expect((top..<top + 10).allSatisfy { rig.snapshot.slots[$0] != nil }, "\(top)")
    }
    #expect(feed.calls.value < 200)
  }

  @Test func sourceThatGivesNoPreviousKeyIsSearchedSafely() {
    let posts = server(0..<50)
    var traits = PageKeyTraits()
    (traits.isPositional, traits.checksOverlap) = (true, true)
    let source = InlineSource<Post>(keyTraits: traits) { request in
      let (offset, all) = (Int(request.key) ?? 0, posts.items)
      var values = PageValues(content: Array(all.dropFirst(offset).prefix(20)), key: request.key)
      values.nextKey = offset + 20 < all.count ? "\(offset + 20)" : nil
      values.precedingItem = offset > 0 ? all.dropFirst(offset - 1).first : nil
      return PaginatorPage(values)
    }
    let rig = ListRig(source, size: 20)
    rig.load(pages: 2)
    posts.remove(0..<5)
    rig.load(pages: 2)
    #expect(rig.ids.suffix(45) == Array(5..<50) && rig.snapshot.gaps.isEmpty)
  }

  @Test func commandsGoOnLoadingSlotsOfATableThatKeepsChanging() {
    let posts = server(0..<200)
    let rig = slotted(posts.offsetSource())
    for id in 200..<206 {
      posts.append([id])
      rig.run(.loadNext)
      #expect(rig.snapshot.slots.count == id + 1)
    }
  }

  @Test func screenOfNoKnownHeightSurvivesTheSmallestWindow() {
    let rig = ListRig(server(0..<9).cursorSource(), size: 1) { config, _ in config.maxPages = 2 }
    rig.run(.start)
    rig.appear(0)
    rig.run(.loadNext, .refresh)
    rig.clock.advance(by: .seconds(1))
    rig.appear(0)
    rig.run(.loadNext)
    #expect(rig.ids == [0, 1])
  }

  @Test func draftStaysAboveTheLatestRowsThoughAGapFollowsThem() {
    let (posts, rig) = timeline()
    let first = rig.list.beginInsert(Post(id: -1), at: .start)
    let second = rig.list.beginInsert(Post(id: -2), at: .start)
    posts.prepend([101])
    second.commit(as: Post(id: 101))
    posts.prepend(102...150)
    rig.run(.loadLatest(at: .start))
    #expect(rig.ids.starts(with: [-1, 150]))
    first.rollBack()
  }

  @Test func movedRowsOutliveLoadsOfTheLatest() {
    let posts = server(1...30)
    let rig = ListRig(posts.cursorSource(), size: 5)
    func moveToStart(_ id: Int) {
      posts.remove([id])
      posts.prepend([id])
      rig.list.move(id, to: .start)
    }
    rig.run(.start)
    moveToStart(4)
    moveToStart(1)
    rig.run(.loadLatest(at: .start))
    moveToStart(2)
    posts.prepend([31])
    rig.list.insert(Post(id: 31), at: .start)
    rig.run(.loadLatest(at: .start))
    rig.load(pages: 10)
    rig.fillEveryGap()
    #expect(rig.ids == posts.items.map(\.id))
  }

  @Test func newPostComesAboveAMovedOneWhenNoLoadedRowIsLeft() {
    let posts = server(1...20)
    let rig = ListRig(posts.offsetSource(), size: 2)
    rig.run(.start)
    posts.remove([1, 2])
    posts.prepend([2])
    rig.list.remove(1)
    rig.list.move(2, to: .start)
    posts.prepend([21])
    rig.run(.loadLatest(at: .start))
    rig.load(pages: 12)
    rig.fillEveryGap()
    #expect(rig.ids == posts.items.map(\.id))
  }

  @Test func secondListSkipsNoRowAfterTheFirstHasEdited() {
    let posts = server(1...30)
    let rig = ListRig(posts.offsetSource(), size: 5)
    rig.run(.start)
    posts.remove([2])
    rig.list.remove(2)
    rig.run(.loadNext)
    posts.prepend([31])
    rig.list.insert(Post(id: 31), at: .start)
    let second = PagedList(rig.paginator, pageSize: 5)
    for _ in 0..<10 {
      second.perform(.loadNext)
      rig.clock.settle()
    }
    #expect(second.snapshot.items.map(\.id) == posts.items.map(\.id))
  }
}
