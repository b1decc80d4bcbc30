import Foundation
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// The account's group is named on the directory, and nowhere else.
struct LogoutTests {
  let scratch: ScratchFolder
  let clock = ManualPaginatorClock()
  let account = PaginatorGroup()
  let disk: PageDirectory

  init() throws {
    scratch = try ScratchFolder()
    var config = PageDirectoryConfig()
    config.clock = clock
    disk = try PageDirectory(at: scratch.url, maxBytes: 1_000_000, group: account, config: config)
  }

  func paginator(_ scope: String) -> CallbackPaginator<Post> {
    var config = PaginatorConfig()
    config.clock = clock
    return CallbackPaginator(
      dataSource: server(1...5).cursorSource(), store: disk.store(for: Post.self, scope: [scope]),
      config: config)
  }

  @Test(arguments: [false, true]) func purgeReachesSharedItemsAndSwitchedPaginators(storesEdits: Bool)
    async throws
  {
    let edits = disk.store(for: SharedItems<Post, Int>.Record.self, scope: ["edits"])
    let posts = SharedItems<Post, Int>(store: storesEdits ? edits : nil)
    let (home, search) = (paginator("home"), paginator("search"))
    let list = PagedList(home, pageSize: 5, sharing: posts)
    await list.start()
    await list.switchTo(search)
    list.update(1) { $0.likes = 1 }
    try await posts.flush()
    #expect(posts[1]?.likes == 1 && list.snapshot.items.count == 5)

    try await account.purge()
    #expect(posts[1] == nil && list.snapshot.items.isEmpty)
    #expect([home, search].allSatisfy { $0.cachedPage(key: "", pageSize: 5) == nil })
    #expect(!scratch.files.contains { $0.pathExtension == "page" })
  }

  @Test func sharedItemsThatNoListUsesBelongToTheirStoresGroup() async throws {
    let posts = SharedItems<Post, Int>(
      store: disk.store(for: SharedItems<Post, Int>.Record.self, scope: ["edits"]))
    let observation = posts.observe(1) { _ in }
    posts.receive(Post(id: 1), requestedAt: Date())
    #expect(posts[1] != nil)
    try await account.purge()
    #expect(posts[1] == nil)
    posts.receive(Post(id: 1), requestedAt: Date())
    #expect(posts[1] == nil)
    observation.cancel()
  }

  @Test func purgeClearsThePaginatorsInNoGroupThatAListWasSwitchedTo() async throws {
    let searches = (0..<2).map { _ in
      CallbackPaginator(dataSource: server(6...9).cursorSource(), config: .timeless)
    }
    let list = PagedList(paginator("home"), pageSize: 5)
    await list.start()
    for search in searches { await list.switchTo(search) }
    #expect(list.snapshot.items.count == 4)

    try await account.purge()
    #expect(list.snapshot.items.isEmpty && list.snapshot.refresh.error?.code == .purged)
    #expect(searches.allSatisfy { $0.cachedPage(key: "", pageSize: 5) == nil })
    await list.switchTo(searches[0])
    #expect(list.snapshot.items.count == 4)
  }

  @Test func purgeEmptiesTheStoreOfASearchThatIsGone() async throws {
    let store = InMemoryPageStore<Post>()
    let list = PagedList(paginator("home"), pageSize: 5)
    do {
      let search = CallbackPaginator(
        dataSource: server(6...9).cursorSource(), store: store, config: .timeless)
      await list.switchTo(search)
      try await search.flush()
    }
    await list.switchTo(paginator("home"))
    #expect(store.keys == [""])
    try await account.purge()
    #expect(store.keys.isEmpty)
  }

  @Test func lateEditReachesNoStoreThatOutlivesTheAccount() {
    let (app, store) = (SharingRig(), InMemoryPageStore<Post>())
    let search = ListRig(
      server(1...2).cursorSource(), size: 2, store: store, clock: app.clock, sharing: app.posts)
    search.run(.start)
    app.account.purge { _ in }
    app.clock.settle()
    search.list.insert(Post(id: 3, title: "private"), at: .start)
    app.clock.settle()
    #expect(store.keys == [])
  }

  @Test func draftThatBeginsAfterALogoutDoesNotShow() {
    let app = SharingRig()
    let home = app.open("home")
    app.account.purge { _ in }
    app.clock.settle()
    let draft = home.list.beginInsert(Post(id: -1), alwaysVisible: true)
    #expect(draft.result == .notFound && home.ids == [])
  }
}
