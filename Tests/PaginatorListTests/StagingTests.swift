import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Staging hides nothing.
struct StagingTests {
  let check = PagedListCommand<Int>.loadLatest(at: .start, staged: true)

  @Test(arguments: Paging.allCases, [false, true]) func pushedRowJoinsTheStagedOnes(
    paging: Paging, checksAgain: Bool
  ) {
    let (posts, rig) = timeline(paging)
    posts.prepend(101...105)
    rig.run(check)
    posts.prepend(106...107)
    for id in [106, 107, 105, 107] { #expect(rig.list.insert(Post(id: id), at: .start) == .heldBack) }
    if checksAgain { rig.run(check) }
    #expect(rig.snapshot.stagedCount == 7 && rig.ids.first == 100)
    rig.list.update(106) { $0.likes = 1 }
    rig.list.revealStaged()
    #expect(rig.ids == down(107, 81) && rig.snapshot.gaps.isEmpty && rig[106]?.likes == 1)
  }

  @Test func checkThatAnInvalidationOvertookIsNotRevealedAsFresh() {
    let (posts, rig) = timeline()
    posts.prepend(101...130)
    rig.source.hold()
    rig.run(check)
    rig.paginator.invalidate()
    rig.source.fail(with: offline)
    rig.source.release(call: rig.keys.count - 1)
    rig.release(failingWith: offline)
    rig.list.revealStaged()
    rig.appear(130)
    #expect(rig.ids.first == 130 && rig.snapshot.isStale)
  }

  @Test func stagedRowThatGetsAnotherIDStaysStaged() {
    let (posts, rig) = timeline()
    posts.prepend([101])
    rig.run(check)
    rig.list.insert(Post(id: -1), at: .start)
    rig.list.replace(-1, with: Post(id: 102))
    #expect(rig.snapshot.stagedCount == 2)
    rig.list.revealStaged()
    #expect(rig.ids.prefix(3) == [102, 101, 100])
  }

  @Test func draftShowsWhileRowsAreStaged() {
    let (posts, rig) = timeline()
    posts.prepend(101...102)
    rig.run(check)
    let draft = rig.list.beginInsert(Post(id: -1), at: .start)
    #expect(rig.ids.first == -1)
    posts.prepend([103])
    draft.commit(as: Post(id: 103))
    #expect(rig.ids.first == 103 && rig.snapshot.stagedCount == 2)
  }

  @Test(arguments: Paging.allCases) func emptyListShowsItsFirstArrivals(paging: Paging) {
    let posts = server([])
    let rig = ListRig(paging.source(of: posts), size: 10)
    rig.run(.start)
    posts.prepend(1...3)
    rig.run(check)
    #expect(rig.ids == [3, 2, 1] && rig.snapshot.stagedCount == 0)
  }

  @Test func listThatLosesItsLastRowShowsTheStagedOnes() {
    let posts = server([1])
    let rig = ListRig(posts.cursorSource(), size: 10)
    rig.run(.start)
    posts.prepend([2])
    rig.run(check)
    rig.list.remove(1)
    #expect(rig.ids == [2] && rig.snapshot.stagedCount == 0)
  }

  @Test(arguments: Paging.allCases, [3, 25]) func deletedRowIsCountedNoMore(paging: Paging, newPosts: Int) {
    let (posts, rig) = timeline(paging)
    let top = 100 + newPosts
    posts.prepend(101...top)
    rig.run(check)
    let count = rig.snapshot.stagedCount
    rig.list.remove(top - 1)
    #expect(rig.snapshot.stagedCount == count - 1)
    posts.remove(101...top)
    rig.run(check)
    #expect(rig.snapshot.stagedCount == 0)
    rig.list.revealStaged()
    #expect(rig.ids == down(100, 81) && rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: Paging.allCases, [false, true]) func checkReadsPastNewPagesThatTheFilterHides(
    paging: Paging, isStaged: Bool
  ) {
    let (posts, rig) = timeline(paging)
    rig.list.setFilter { $0.id <= 103 }
    posts.prepend(101...135)
    rig.run(.loadLatest(at: .start, staged: isStaged))
    #expect(rig.snapshot.stagedCount == (isStaged ? 3 : 0))
    rig.list.revealStaged()
    #expect(rig.ids == down(103, 81) && rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: Paging.allCases, [nil, 2] as [Int?])
  func checkReachesTheTopThoughTheFilterHidesTheFirstPages(
    paging: Paging, maxPages: Int?
  ) {
    let (posts, rig) = timeline(paging, pages: 0) { ($0.maxPages, $0.prefetch) = (maxPages, .adaptive()) }
    rig.list.setFilter { !(71...100).contains($0.id) }
    rig.run(.start)
    let screen = RigScreen(rig, height: 4)
    screen.scroll(by: 30)
    posts.prepend(101...103)
    screen.run(check)
    #expect(rig.snapshot.stagedCount == 3)
    rig.list.revealStaged()
    screen.settle()
    screen.scroll(by: -40)
    #expect(screen.rows == [103, 102, 101, 70] && rig.snapshot.gaps.isEmpty)
  }
}
