import Foundation
import PaginatorAccount
import PaginatorHTTP
import PaginatorTesting
import TestSupport
import Testing

/// Opens, offline, what release 2026.12.1 itself stored. Never write these fixtures again with later code.
struct ReleasedDataTests {
  typealias Row = SamplePageItem

  struct NoNetwork: HTTPPageTransport {
    func send(_ request: HTTPPageRequest) async throws -> HTTPPageResponse { throw offline }
  }

  static let fixtures = URL(fileURLWithPath: #filePath).deletingLastPathComponent()
    .appendingPathComponent("Fixtures/2026.12.1")

  let scratch: ScratchFolder
  let clock = ManualPaginatorClock()
  let disk: PageDirectory

  init() throws {
    scratch = try ScratchFolder()
    let copy = scratch.url.appendingPathComponent("pages")
    try FileManager.default.copyItem(at: Self.fixtures.appendingPathComponent("pages"), to: copy)
    // The fixtures were written in the first seconds of a manual clock.
    clock.advance(by: .seconds(60))
    var config = PageDirectoryConfig()
    config.clock = clock
    disk = try PageDirectory(at: copy, maxBytes: 5_000_000, config: config)
  }

  func paginator(
    _ scope: String, _ source: some PaginatorDataSource<Row> = CursorDataSource<Row> { _, _ in throw offline }
  ) -> CallbackPaginator<Row> {
    var config = PaginatorConfig()
    config.clock = clock
    config.retryPolicy = .never
    return CallbackPaginator(
      dataSource: source, store: disk.store(for: Row.self, scope: [scope]), config: config)
  }

  func reopen(_ scope: String, at file: String) async throws -> PagedListSnapshot<Row, Int> {
    let saved = try Data(contentsOf: Self.fixtures.appendingPathComponent(file))
    let list = PagedList(paginator(scope), pageSize: 10)
    await list.start(at: try JSONDecoder().decode(PagedListPosition<Int>.self, from: saved))
    await list.settled()
    for _ in 0..<2 {
      await list.loadPrevious()
      await list.loadNext()
    }
    return list.snapshot
  }

  @Test func plainPagesOpenWithTheirValues() async throws {
    let feed = paginator("plain", OffsetDataSource<Row>(checksOverlap: true) { _, _ in throw offline })
    #expect(try await feed.items(pageSize: 10).reduce(into: []) { $0.append($1) } == Row.items(1...25))
    let page = try await feed.fetch(key: "10", pageSize: 10)
    #expect(page.totalCount == 25 && page.values.precedingItem == Row(id: 10) && !page.isStale)
  }

  @Test func invalidatedPageOpensStale() async throws {
    let page = try await paginator("invalidated").fetch(key: "0", pageSize: 10)
    #expect(page.content == Row.items(1...5) && page.isStale)
  }

  @Test func pageInPiecesOpensWhole() async throws {
    let list = PagedList(paginator("pieces"), pageSize: 10)
    await list.start()
    #expect(Array(list.snapshot.items) == Row.items(1...120))
  }

  @Test func positionOpensAtItsRow() async throws {
    let snapshot = try await reopen("position", at: "position.json")
    #expect(Array(snapshot.items) == Row.items(1...30))
    #expect(snapshot.anchor == 23)
  }

  /// The latest rows have taken the first page's key, so rows 101 to 110 come from a copy.
  @Test func positionWithGapsOpensWithItsCopies() async throws {
    let snapshot = try await reopen("gaps", at: "position-with-gaps.json")
    #expect(Array(snapshot.items) == Row.items(1...10) + Row.items(101...130))
    #expect(snapshot.anchor == 105 && snapshot.gaps.map(\.index) == [10])
  }

  @Test func sharedEditsLieOverTheirPages() async throws {
    let shared = SharedItems<Row, Int>(
      store: disk.store(for: SharedItems<Row, Int>.Record.self, scope: ["edits"]))
    let list = PagedList(paginator("edited"), pageSize: 25, sharing: shared)
    await list.start()
    await list.settled()
    #expect(list.snapshot.items.map(\.id) == Array(1...21) + [230, 24, 25])
    #expect(list.snapshot.items.prefix(20).allSatisfy { $0.title == "edited \($0.id)" })
  }

  private func account() throws -> PagedAccount {
    var config = PagedAccountConfig()
    config.paginator.retryPolicy = .never
    return try PagedAccount(id: "me", in: scratch.url, clock: clock, config: config)
  }

  @Test func accountAdoptsPagesEditsAndPositions() async throws {
    let saved = try Data(contentsOf: Self.fixtures.appendingPathComponent("position-with-gaps.json"))
    let position = try JSONDecoder().decode(PagedListPosition<Int>.self, from: saved)
    // The second time, as after a kill before the app had deleted its files, there is nothing to move.
    for _ in 0..<2 {
      let account = try account()
      try await account.adoptEdits(from: disk.store(for: SharedItems<Row, Int>.Record.self, scope: ["edits"]))
      try await account.adoptPages(
        from: disk.store(for: Row.self, scope: ["gaps"]), as: ["home"], position: position)
      for name in ["edited", "pieces", "invalidated"] {
        try await account.adoptPages(from: disk.store(for: Row.self, scope: [name]), as: [name])
      }
    }

    let (account, source) = (try account(), CursorDataSource<Row> { _, _ in throw offline })
    let (home, edited) = (
      account.list("home", source, pageSize: 10), account.list("edited", source, pageSize: 25)
    )
    await home.start()
    await edited.start()
    for _ in 0..<2 { await home.loadNext() }
    #expect(home.snapshot.items.map(\.id) == Array(1...10) + Array(101...130) && home.snapshot.anchor == 105)
    #expect(edited.snapshot.items.map(\.id) == Array(1...21) + [230, 24, 25] && !edited.snapshot.isStale)
    #expect(edited.snapshot.items.prefix(20).allSatisfy { $0.title == "edited \($0.id)" })
    let pieces = account.list("pieces", source, pageSize: 10)
    await pieces.start()
    #expect(pieces.snapshot.items.last?.id == 120)
    await #expect(throws: PaginatorError.self) { try await paginator("edited").fetch(key: "", pageSize: 25) }
  }

  @Test func adoptionThatComesTooLateOrOfTheWrongTypeMovesNothing() async throws {
    struct Other: Codable, Identifiable { let id: URL }
    let account = try account()
    let list = account.list("home", CollectionDataSource([Row]()))
    let errors = [
      await #expect(throws: PaginatorError.self) {
        try await account.adoptPages(from: disk.store(for: Row.self, scope: ["plain"]), as: ["home"])
      },
      await #expect(throws: PaginatorError.self) {
        try await account.adoptEdits(
          from: disk.store(for: SharedItems<Row, Int>.Record.self, scope: ["edits"]))
      },
      await #expect(throws: PaginatorError.self) {
        try await account.adoptPages(from: disk.store(for: Other.self, scope: ["plain"]), as: ["other"])
      },
    ]
    #expect(
      errors.map { $0?.code } == [.invalidConfig, .invalidConfig, .storeFailed] && list.snapshot.items.isEmpty
    )
    try await plainPagesOpenWithTheirValues()
  }

  @Test func mergedKeyLeadsOnFromItsStoredPages() async throws {
    let sources = [1, 2].map { CollectionDataSource(Row.items(stride(from: $0, to: 25, by: 2))) }
    let feed = paginator("merged", MergedDataSource<Row>(sources, by: { $0.id < $1.id }))
    let pages = try await feed.pages(pageSize: 10, readAhead: 0).reduce(into: []) { $0.append($1) }
    #expect(pages.flatMap(\.content) == Row.items(1...24))
    #expect(pages.map(\.origin) == [.store, .store, .source])
  }

  @Test func pagesOfAnHTTPSourceOpenByTheirLinks() async throws {
    var http = HTTPSourceConfig()
    http.transport = NoNetwork()
    let url = try #require(URL(string: "https://api.example.com/rows?sort=created"))
    let source = HTTPDataSource(Row.self, url: url, style: .linkHeader(), config: http)
    let list = PagedList(paginator("http", source), pageSize: 10)
    await list.start()
    await list.settled()
    await list.loadNext()
    #expect(Array(list.snapshot.items) == Row.items(1...15))
  }
}
