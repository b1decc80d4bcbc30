import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct SupersededPageTests {
  private static let pagings = Paging.allCases.filter { $0 != .stableCursors }

  /// Posts 100 to 91 from a refresh, a gap, and the next `pages` as they were cached before it, when none had
  /// a like.
  private func standingIn(
    _ paging: Paging = .cursors, pages: Int = 3,
    configure: (inout PagedListConfig) -> Void = { _ in }
  ) throws -> (posts: FakePageServer<Post>, rig: ListRig) {
    let posts = server(down(100, 1))
    let rig = ListRig(paging.source(of: posts), size: 10) { list, _ in
      configure(&list)
    }
    rig.load(pages: 5)
    posts.updateAll { $0.likes = 1 }
    rig.run(.refresh)
    rig.source.fail(with: offline)
    rig.load(pages: pages)
    rig.source.stopFailing()
    try #require(rig.ids == down(100, 91 - pages * 10))
    try #require(rig.gapIndices == [10])
    return (posts, rig)
  }

  private func oldRows(_ rig: ListRig) -> [Int] { rig.snapshot.items.filter { $0.likes == 0 }.map(\.id) }

  @Test(arguments: pagings, [PagedListEdge.start, .end])
  func fillingClosesTheGapAndReadingRenewsEveryOldRow(paging: Paging, edge: PagedListEdge) throws {
    let (_, rig) = try standingIn(paging)
    rig.fillGap(from: edge)
    #expect(rig.ids == down(100, 61))
    for id in down(100, 61) { rig.appear(id) }
    #expect(oldRows(rig) == [])
    #expect(rig.snapshot.gaps.isEmpty)
    #expect(!rig.snapshot.isStale)
  }

  @Test func noOldPageFollowsOnceTheGapHasClosed() throws {
    let (_, rig) = try standingIn()
    rig.fillEveryGap()
    rig.run(.loadNext)
    #expect(rig[55]?.likes == 1)
  }

  @Test(arguments: pagings, [90, 85, 61]) func deletedRowGoes(paging: Paging, deleted: Int) throws {
    let (posts, rig) = try standingIn(paging)
    posts.remove([deleted])
    rig.fillEveryGap()
    for id in down(100, 61) { rig.appear(id) }
    #expect(Array(rig.snapshot.items) == Array(posts.items.prefix(rig.ids.count)))
    #expect(rig.ids.count <= 50)
  }

  @Test func scrollingKeepsAReadersRowThatMayHaveBeenPushedAlong() throws {
    let (posts, rig) = try standingIn(pages: 1) { $0.prefetch = .fixed(rows: 2) }
    for id in 1001...1030 { posts.insert(Post(id: id, likes: 1), at: 12) }
    let start = rig.history.value.count
    rig.appear(86, 87, 88)
    #expect(rig[1030] != nil)
    #expect(rig.history.value[start...].allSatisfy { $0.items.contains { $0.id == 88 } })
    rig.fillEveryGap()
    for id in down(90, 81) { rig.appear(id) }
    #expect(oldRows(rig) == [])
  }

  @Test func oldPageBringsNoDeletedRowBackAmongNewOnes() {
    let posts = server(1...12)
    let rig = ListRig(posts.offsetSource(), size: 4)
    rig.load(pages: 2)
    posts.remove([1, 2, 3, 4, 7])
    posts.prepend([0])
    rig.run(.refresh)
    rig.source.fail(with: offline)
    rig.run(.loadNext)
    #expect(rig.ids == [0, 5, 6, 8])
  }
}
