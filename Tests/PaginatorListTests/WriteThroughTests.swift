import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// What an edit costs a store of 50 pages, and what becomes of it when the store fails.
struct WriteThroughTests {
  let clock = ManualPaginatorClock(mode: .stepped)
  let store = InMemoryPageStore<Post>()

  init() { launch().load(pages: 50) }

  func launch(store other: (any PaginatorStore<Post>)? = nil) -> ListRig {
    let rig = ListRig(server(1...100).cursorSource(), size: 2, store: other ?? store, clock: clock)
    rig.run(.start)
    return rig
  }

  func reads(during edit: () -> Void) -> Int {
    let before = store.calls(of: .read).count
    edit()
    clock.settle()
    return store.calls(of: .read).count - before
  }

  func stored(_ id: Int) -> Post? { store.pages.values.flatMap(\.content).first { $0.id == id } }

  @Test func firstEditOfALaunchReadsItsPageAndTwoSamples() {
    let rig = launch()
    #expect(reads { rig.list.replace(51, with: Post(id: 51, likes: 1)) } == 3)
    #expect(stored(51)?.likes == 1)
  }

  @Test func digestFollowsAnInsertAndIsHiddenFromTheApp() {
    let rig = launch()
    rig.list.insert(Post(id: 200), at: .after(51))
    clock.settle()
    rig.list.remove(200)
    clock.settle()
    #expect(stored(200) == nil)
    #expect(
      rig.paginator.cachedPage(key: rig.source.firstKey, pageSize: 2)?.metadata["paginator.rows"] == nil)
  }

  /// The text is what a release has stored, so it must never change.
  @Test func digestIsAsSpecified() {
    #expect(store.pages.values.first { $0.content.first?.id == 1 }?.metadata["paginator.rows"] == "l0ELdjI@g")
  }

  @Test func pagesWithoutADigestAreReadOnce() {
    store.pages = store.pages.mapValues { $0.with { $0.metadata = [:] } }
    let (first, second) = (launch(), launch())
    #expect(reads { first.list.remove(51) } >= 50)
    #expect(reads { second.list.remove(61) } == 3)
    #expect([stored(51), stored(61)] == [nil, nil])
  }

  @Test func storeThatListsNoMetadataIsReadOnceALaunch() {
    let rig = launch(store: TerseStore(base: store))
    #expect(reads { rig.list.remove(51) } == 50)
    // The page that was rewritten is read again.
    #expect(reads { rig.list.remove(61) } == 4)
    #expect(stored(61) == nil)
  }

  @Test func listThatIdentifiesItemsInAnotherWayStillFindsItsPage() {
    let list = PagedList(launch().paginator, id: { -$0.id }, pageSize: 2)
    list.remove(-51)
    clock.settle()
    #expect(stored(51) == nil)
  }

  @Test(arguments: [false, true]) func editWhileReadsFailDeletesAtMostItsOwnPage(inserts: Bool) {
    let rig = launch()
    store.fail(.read, with: Broken())
    if inserts { rig.list.insert(Post(id: 0), at: .start) } else { rig.list.update(1) { $0.likes = 1 } }
    clock.settle()
    #expect(store.pages.count == (inserts ? 50 : 49))
  }

  @Test(arguments: [InMemoryPageStore<Post>.Operation.read, .write, .entries])
  func pageThatMissedAnEditIsStaleInTheNextLaunch(failing: InMemoryPageStore<Post>.Operation) {
    let rig = launch(store: MarkingStore(base: store))
    store.fail(failing, with: Broken())
    rig.list.update(1) { $0.likes = 1 }
    clock.settle()
    #expect(store.pages.count == 50)
    #expect(store.pages.values.allSatisfy { $0.isStale })
  }
}
