import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct ReopenedTimelineTests {
  @Test(arguments: Paging.allCases, [0, 3600]) func timelineComesBackOfflineWithItsGap(
    paging: Paging, seconds: Int
  ) throws {
    let (posts, first) = timeline(paging)
    first.appear(95)
    posts.prepend(101...200)
    first.run(.loadLatest(at: .start))
    first.fillGap(from: .start)
    first.clock.advance(by: .seconds(seconds))
    let rig = try first.reopened()
    #expect(rig.ids == first.ids)
    #expect(rig.gapIndices == [20])
    #expect(rig.snapshot.anchor == 95)

    rig.source.stopFailing()
    rig.fillEveryGap()
    #expect(rig.ids == down(200, 81))
  }

  @Test(arguments: Paging.allCases) func readersPageOutlivesANewerFirstPage(paging: Paging) throws {
    let (posts, first) = timeline(paging, pages: 1)
    first.appear(95)
    let saved = first.list.position
    posts.prepend(101...200)
    let other = first.relaunched()
    other.run(.refresh)
    let rig = try other.reopened(at: saved)
    #expect(rig.ids == down(100, 91))
    #expect(rig.snapshot.anchor == 95)
  }

  @Test func revalidationKeepsTheGapAndTheLatestRows() throws {
    let (posts, first) = timeline(pages: 4)
    first.appear(75)
    posts.prepend(101...200)
    first.run(.loadLatest(at: .start))
    first.clock.advance(by: .seconds(3600))
    posts.remove([74])
    let rig = try first.reopened(isOffline: false)
    #expect(rig.ids.starts(with: first.ids.filter { $0 != 74 }))
    #expect(rig.gapIndices == [10])
  }

  /// Posts 1000 to 971, below a gap that no search could cross. The server has since given every post 7
  /// likes.
  private func readerBelowALongGap(_ paging: Paging, at row: Int) -> ListRig {
    let posts = server(down(1000, 1))
    let rig = ListRig(paging.source(of: posts), size: 10)
    rig.load(pages: 3)
    rig.appear(row)
    posts.prepend(1001...1500)
    rig.run(.loadLatest(at: .start))
    posts.updateAll { $0.likes = 7 }
    return rig
  }

  @Test(arguments: Set(Paging.allCases).subtracting([.offsetsWithoutTotal]), [985, 975])
  func revalidationStartsOnTheReadersSideOfALongGap(paging: Paging, row: Int) throws {
    let first = readerBelowALongGap(paging, at: row)
    first.clock.advance(by: .seconds(3600))
    let rig = try first.reopened(isOffline: false)
    #expect(rig[row]?.likes == 7)
    #expect(rig.snapshot.anchor == row)
    #expect(rig.gapIndices == [10])
    #expect(rig.keys.count <= 7)
  }

  @Test(arguments: [Paging.cursors, .offsets, .pageNumbers], [995, 985])
  func refreshInPlaceStartsOnTheReadersSideOfALongGap(paging: Paging, row: Int) {
    let rig = readerBelowALongGap(paging, at: row)
    #expect(rig.cost { rig.run(.refreshInPlace) } <= 7)
    #expect(rig[row]?.likes == 7)
  }

  @Test func editsReachTheCopyOfAPage() throws {
    let (posts, first) = timeline()
    first.appear(95)
    posts.prepend(101...200)
    first.run(.loadLatest(at: .start))
    first.list.update(95) { $0.likes = 1 }
    first.list.remove(96)
    first.list.insert(Post(id: 201), at: .start)
    let rig = try first.reopened()
    #expect(rig.ids == first.ids)
    #expect(rig[95]?.likes == 1)
  }

  @Test func clearingTheFirstKeyClearsItsCopies() throws {
    let (posts, first) = timeline(pages: 1)
    posts.prepend(101...200)
    first.run(.loadLatest(at: .start))
    first.paginator.clear(key: "") { _ in }
    #expect(try first.reopened().ids.isEmpty)
  }

  @Test(arguments: Paging.allCases, [false, true])
  func readersRowReopensOfflineAfterManyPolls(paging: Paging, isStaged: Bool) throws {
    let (posts, first) = timeline(paging)
    first.appear(85)
    for newest in stride(from: 101, to: 700, by: 3) {
      posts.prepend(newest..<newest + 3)
      first.run(.loadLatest(at: .start, staged: isStaged))
    }
    let rig = try first.reopened()
    #expect(rig.snapshot.anchor == 85)
    rig.source.stopFailing()
    rig.run(.loadLatest(at: .start))
    rig.fillEveryGap()
    #expect(rig.ids == down(700, 81))
  }

  @Test(arguments: Paging.allCases, [4, 25]) func positionOpensAtAnotherPageSize(paging: Paging, size: Int) {
    let (posts, first) = timeline(paging, pages: 6)
    first.appear(55)
    let saved = first.list.position
    first.clock.settle()
    let rig = ListRig(paging.source(of: posts), size: size, store: first.store, clock: first.clock)
    rig.source.fail(with: offline)
    rig.run(saved.map { .start(at: $0) } ?? .start)
    #expect(rig.snapshot.anchor == 55)
    rig.source.stopFailing()
    rig.load(pages: 30)
    rig.load(pages: 30, .loadPrevious)
    rig.fillEveryGap()
    #expect(rig.ids == down(100, 1))
  }

  @Test func pollingAndSavingKeepOneRecord() {
    let store = InMemoryPageStore<Post>()
    let rig = ListRig(server(down(100, 1)).cursorSource(), size: 10, store: store)
    for _ in 0..<20 {
      rig.run(.loadLatest(at: .start))
      _ = rig.list.position
    }
    rig.clock.settle()
    #expect(store.pages.count == 2)
  }
}
