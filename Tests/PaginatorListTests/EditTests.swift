import Foundation
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct EditTests {
  let folder: ScratchFolder
  let posts = server(1...20)
  let rig: ListRig

  init() throws {
    folder = try ScratchFolder()
    let store = try PageDirectory(at: folder.url, maxBytes: 1_000_000).store(for: Post.self, scope: [])
    rig = ListRig(posts.cursorSource(), size: 2, store: store) { list, _ in list.maxPages = 3 }
    rig.run(.start)
  }

  func onDisk() -> [Post] {
    let next = rig.relaunched(isOffline: true)
    next.load(pages: 10)
    return Array(next.snapshot.items)
  }

  @Test func likeSurvivesAHeldPageThatRepeatsTheRow() {
    let rig = ListRig(scripted(Box(["first": ([1, 2], "k"), "k": ([1, 3], nil)])), size: 2)
    rig.run(.start)
    rig.source.hold()
    rig.run(.loadNext)
    #expect(rig.list.update(1) { $0.likes += 1 } == .applied)
    rig.release()
    #expect(rig.snapshot.items.map(\.likes) == [1, 0, 0])
  }

  @Test func likeSurvivesDroppingReturningAndRelaunching() {
    rig.list.update(1) { $0.likes = 1 }
    rig.load(pages: 5)
    #expect(rig[1] == nil)
    rig.load(pages: 5, .loadPrevious)
    #expect(rig[1]?.likes == 1)
    #expect(onDisk().first?.likes == 1)
  }

  @Test func removedRowDoesNotReturnWithAHeldReply() {
    rig.source.hold()
    rig.run(.refresh)
    rig.list.remove(2)
    rig.release()
    #expect(rig.ids == [1] && onDisk().map(\.id) == [1])
  }

  @Test func editReachesAPageAlreadyOnItsWayToTheList() {
    rig.source.hold()
    rig.run(.refresh)
    rig.source.release()
    rig.list.update(1) { $0.likes = 1 }
    rig.clock.settle()
    #expect(rig[1]?.likes == 1)
  }

  @Test func editYieldsToALaterRequest() {
    rig.list.update(1) { $0.likes = 1 }
    rig.list.remove(2)
    rig.run(.refresh)
    #expect(Array(rig.snapshot.items) == [Post(id: 1), Post(id: 2)])
  }

  @Test func rowOutsideTheWindowIsEditedInTheCaches() {
    rig.load(pages: 5)
    #expect(rig.list.update(1) { $0.likes += 1 } == .cachedOnly)
    #expect(rig.list.update(1) { $0.likes += 1 } == .cachedOnly)
    #expect(rig.list.remove(2) == .cachedOnly)
    #expect(onDisk().prefix(2) == [Post(id: 1, likes: 2), Post(id: 3)])
  }

  @Test func unknownIDIsHarmlessAndTheCallerCanTell() {
    let before = rig.snapshot
    let results = [
      rig.list.update(99) { _ in Issue.record("There is no such item") }, rig.list.remove(99),
      rig.list.replace(99, with: Post(id: 98)), rig.list.insert(Post(id: 98), at: .after(99)),
      rig.list.beginUpdate(99) { $0.likes = 1 }.result,
    ]
    #expect(results.allSatisfy { $0 == .notFound } && rig.snapshot == before)
  }

  @Test func updateMayUseItsListAndLosesNoneOfMany() {
    let list = rig.list
    list.update(1) { post in
      list.remove(2)
      post.likes = list.snapshot.items.count
    }
    DispatchQueue.concurrentPerform(iterations: 200) { _ in list.update(1) { $0.likes += 1 } }
    #expect(rig[1]?.likes == 201)
  }

  @Test func temporaryIDGivesWayToTheServers() {
    rig.list.insert(Post(id: -1), at: .start)
    rig.list.insert(Post(id: -2), at: .before(2))
    rig.list.replace(-1, with: Post(id: 100))
    rig.list.insert(Post(id: 101), at: .after(2))
    rig.list.replace(-2, with: Post(id: 101, likes: 5))
    #expect(rig.ids == [100, 1, 2, 101] && rig[101]?.likes == 5)
    #expect(onDisk() == Array(rig.snapshot.items))
  }

  @Test func totalFollowsInsertsAndRemovals() {
    let rig = ListRig(posts.offsetSource(), size: 2)
    rig.run(.start)
    for id in [100, 101] { rig.list.insert(Post(id: id), at: .start) }
    rig.list.remove(1)
    #expect(rig.snapshot.totalCount == 21)
  }

  @Test func settledEditsHoldNoMemory() {
    let rig = ListRig(CollectionDataSource([Post(id: 1)]), size: 1)
    let list = PagedList(
      CallbackPaginator(
        dataSource: CollectionDataSource([Box(1)].map(Boxed.init)), config: config(rig.clock)),
      id: \.box.value, pageSize: 1)
    list.perform(.start)
    rig.clock.settle()
    weak var replaced: Box<Int>?
    for _ in 0..<2 {
      let box = Box(1)
      replaced = replaced ?? box
      list.replace(1, with: Boxed(box: box))
    }
    rig.clock.settle()
    #expect(replaced == nil && list.snapshot.items.count == 1)
  }

  struct Boxed { let box: Box<Int> }

  func config(_ clock: ManualPaginatorClock) -> PaginatorConfig {
    var config = PaginatorConfig()
    config.clock = clock
    return config
  }

  @Test func pendingLikeOverridesARefreshAndNeverReachesTheDisk() {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.run(.refresh)
    rig.list.update(1) { $0.title = "settled" }
    #expect(rig[1] == Post(id: 1, likes: 1, title: "settled"))
    #expect(onDisk().first == Post(id: 1, title: "settled"))
    like.rollBack()
    like.commit()
    #expect(rig[1] == Post(id: 1, title: "settled") && onDisk().first?.likes == 0)
  }

  @Test func commitIsWrittenThroughAndCountsOnce() {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    posts.updateAll { $0.likes = 1 }
    rig.run(.refresh)
    like.commit()
    like.rollBack()
    #expect(rig[1]?.likes == 1 && onDisk().first?.likes == 1)
  }

  @Test func pendingEditsOfOneRowResolveInAnyOrder() {
    let like = rig.list.beginUpdate(1) { $0.likes = 1 }
    let rename = rig.list.beginUpdate(1) { $0.title = "new" }
    rename.commit()
    #expect(rig[1] == Post(id: 1, likes: 1, title: "new") && onDisk().first == Post(id: 1, title: "new"))
    let unlike = rig.list.beginUpdate(1) { $0.likes = 0 }
    unlike.commit()
    like.commit()
    #expect(rig[1] == Post(id: 1, title: "new") && onDisk().first == rig[1])
  }

  @Test func rollingBackARemovalRestoresItsPlace() {
    rig.run(.loadNext)
    let removal = rig.list.beginRemove(2)
    rig.run(.refreshInPlace)
    #expect(rig.ids == [1, 3, 4] && onDisk().count == 4)
    removal.rollBack()
    #expect(rig.ids == [1, 2, 3, 4])
  }

  @Test func commitReachesTheCachesAfterTheListIsGone() {
    var list: PagedListOf<Post>? = PagedList(rig.paginator, pageSize: 2)
    list?.perform(.start)
    rig.clock.settle()
    let like = list?.beginUpdate(1) { $0.likes = 1 }
    list = nil
    like?.commit()
    #expect(onDisk().first?.likes == 1)
  }

  @Test func hiddenFirstPageIsNeverCalledEmpty() {
    let rig = ListRig(server(1...3).cursorSource(), size: 2)
    rig.list.setFilter { $0.id > 2 }
    #expect(rig.run(.start).value && rig.ids == [3])
    #expect(!rig.history.value.contains { $0.isEmptyResult })
    rig.list.setFilter { _ in false }
    #expect(rig.snapshot.isEmptyResult)
    rig.list.setFilter(nil)
    #expect(rig.ids == [1, 2, 3] && rig.keys.count == 2)
  }

  @Test func prefetchingCountsVisibleRows() {
    let rig = ListRig(server(1...100).cursorSource(), size: 10) { list, _ in list.prefetch = .fixed(rows: 1) }
    rig.list.setFilter { $0.id % 10 == 1 }
    rig.run(.start)
    rig.appear(1)
    #expect(rig.ids == [1, 11, 21])
  }
}
