import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Edits that concern one feed: inserts, moves and dismissals.
struct PlacingTests {
  let posts = server(1...9)
  let rig: ListRig

  init() {
    rig = ListRig(posts.offsetSource(), size: 3)
    rig.run(.start)
  }

  @Test(arguments: [false, true]) func dismissalLeavesTheItemInOtherFeeds(isPending: Bool) {
    let app = SharingRig()
    let (home, marks) = (app.open("home"), app.open("marks"))
    if isPending { marks.list.beginDismiss(2).commit() } else { marks.list.dismiss(2) }
    #expect(marks.ids == [1, 3, 4] && marks.snapshot.totalCount == 39)
    #expect(home.ids == [1, 2, 3, 4] && app.posts[2] != nil)
    let next = app.relaunched()
    #expect(next.open("marks").ids == [1, 3, 4] && next.open("home").ids == [1, 2, 3, 4])
  }

  @Test func pendingDismissalHoldsNoValueBackElsewhere() {
    let app = SharingRig()
    let (home, marks) = (app.open("home"), app.open("marks"))
    let dismissal = marks.list.beginDismiss(1)
    defer { dismissal.rollBack() }
    app.backend.updateAll { $0.likes = 7 }
    home.run(.refresh)
    #expect(home[1]?.likes == 7)
  }

  @Test(arguments: [3, 100]) func ownPostShowsOnAFirstPageThatLinksToNewerRows(count: Int) {
    let rig = ListRig(linkedSource(server(down(count, 1))), size: 10)
    rig.run(.start)
    let draft = rig.list.beginInsert(Post(id: -1), at: .start)
    #expect(draft.result == .applied && rig.ids.first == -1)
    draft.commit(as: Post(id: 101))
    #expect(rig.list.insert(Post(id: 102), at: .start) == .applied)
    #expect(rig.ids.prefix(3) == [102, 101, count])
    #expect(rig.relaunched(isOffline: true).loadedFirstPage.map(\.id) == rig.ids)
  }

  @Test func rowMovedToAnUnloadedEndShowsThereInEveryLaunch() {
    rig.list.move(2, to: .end)
    rig.list.move(1, to: .after(2))
    #expect(rig.ids == [3, 2, 1])
    #expect(Set(rig.relaunched(isOffline: true).loadedFirstPage.map(\.id)) == [1, 2, 3])
    posts.remove([1, 2])
    posts.append([2, 1])
    rig.load(pages: 5)
    #expect(rig.ids == [3, 4, 5, 6, 7, 8, 9, 2, 1])
  }

  @Test func movedRowGoesWithARefreshThatLacksIt() {
    rig.list.move(2, to: .end)
    posts.remove([2])
    rig.run(.refresh)
    #expect(rig.ids == [1, 3, 4])
  }

  @Test func removingAMovedRowLowersTheTotal() {
    rig.list.move(2, to: .end)
    rig.list.remove(2)
    #expect(rig.ids == [1, 3] && rig.snapshot.totalCount == 8)
  }

  @Test func rowIsNotMovedBesideOneThatHasLeftTheFeed() {
    rig.list.dismiss(2)
    #expect(rig.list.move(1, to: .after(2)) == .notFound)
    #expect(rig.ids == [1, 3])
  }

  @Test func rowKeepsItsPlaceWhenItsNeighbourMovesOnOrGoes() {
    rig.list.insert(Post(id: 10), at: .start)
    rig.list.insert(Post(id: 11), at: .after(10))
    rig.list.insert(Post(id: 12), at: .after(1))
    rig.list.remove(1)
    // Enough for the log to be tidied.
    for _ in 0..<40 { rig.list.move(10, to: .after(3)) }
    #expect(rig.ids == [11, 12, 2, 3, 10])
    #expect(rig.relaunched(isOffline: true).loadedFirstPage.map(\.id) == rig.ids)
  }

  @Test func ownPostRisesAboveAPageOfOlderOnesThatWereMissed() {
    let posts = server(down(20, 1))
    let rig = ListRig(linkedSource(posts), size: 4)
    rig.run(.start)
    posts.prepend(21...25)
    rig.list.insert(Post(id: 25), at: .start)
    rig.load(pages: 3, .loadPrevious)
    #expect(rig.ids == down(25, 17))
  }

  @Test(arguments: [false, true]) func unknownRowThatMovesIntoViewIsAskedFor(isOffline: Bool) {
    if isOffline { rig.source.fail(with: offline) }
    posts.remove([8])
    posts.prepend([8])
    #expect(rig.list.move(8, to: .start) == .notFound)
    rig.clock.settle()
    #expect(isOffline ? rig.snapshot.isStale : rig.ids.first == 8)
    let reader = isOffline ? rig.relaunched() : rig
    reader.load(pages: 5)
    #expect(reader.ids == [8, 1, 2, 3, 4, 5, 6, 7, 9])
  }

  @Test func unknownRowThatMovesOutOfViewCostsNothing() {
    rig.list.move(8, to: .end)
    rig.clock.settle()
    #expect(rig.keys.count == 1 && !rig.snapshot.isStale)
  }

  @Test func refreshThatHasReadTheTopDoesNotHideAMoveOfAnUnknownRow() {
    rig.run(.loadNext)
    rig.appear(3, 4)
    rig.source.hold("3")
    rig.run(.refreshInPlace)
    posts.remove([8])
    posts.prepend([8])
    rig.list.move(8, to: .start)
    rig.source.hold("0")
    rig.release("3")
    #expect(rig.snapshot.isStale)
  }

  @Test func rowForTheStartOfAChatIsHeldBackThoughItComesBeforeTheFirstPage() {
    let latest = InlineSource<Post>(firstKey: "latest") { request in
      PaginatorPage(content: [Post(id: 8), Post(id: 9)], key: request.key, prevKey: "older")
    }
    let rig = ListRig(latest, size: 2)
    rig.source.hold()
    rig.run(.start)
    rig.list.insert(Post(id: 0), at: .start)
    rig.release()
    #expect(rig.ids == [8, 9])
  }

  @Test func movedRowIsDroppedWithItsNewPageAndStaysAwayWhenItsOldOneComesBack() {
    let rig = ListRig(server(1...40).cursorSource(), size: 3) { window, _ in window.maxPages = 3 }
    rig.load(pages: 2)
    rig.list.move(5, to: .start)
    for _ in 0..<3 {
      rig.appear(rig.ids.last ?? 0)
      rig.run(.loadNext)
    }
    rig.appear(7)
    rig.run(.loadPrevious)
    #expect(rig.ids.prefix(3) == [4, 6, 7])
  }
}
