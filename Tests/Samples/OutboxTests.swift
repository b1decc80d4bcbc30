import Foundation
import PaginatorFileStore
import PaginatorList
import TestSupport
import Testing

@testable import Samples

/// A kill is a new launch on the same folder, with the old one never used again.
@MainActor struct OutboxTests {
  @MainActor final class Server: PostingAPI {
    /// Newest first.
    var posts = [Status(id: "0", content: "old")]
    var keys: [UUID] = []
    var isOnline = true
    /// Runs once the server has a post, before its reply.
    var beforeReplying: @MainActor () async throws -> Void = {}
    private var postOfKey: [UUID: Status] = [:]

    @MainActor func post(_ text: String, idempotencyKey key: UUID) async throws -> Status {
      keys.append(key)
      guard isOnline else { throw offline }
      guard text != "rude" else { throw Refusal(reason: "Be kind") }
      let status = postOfKey[key] ?? Status(id: "\(posts.count)", content: text)
      if postOfKey.updateValue(status, forKey: key) == nil { posts.insert(status, at: 0) }
      try await beforeReplying()
      return status
    }

    func feed() throws -> [Status] {
      guard isOnline else { throw Broken() }
      return posts
    }
  }

  struct Launch {
    let outbox: Outbox
    let list: PagedListOf<Status>

    var rows: [String] {
      list.snapshot.items.map { $0.id.hasPrefix("draft-") ? "(\($0.content))" : $0.content }
    }
  }

  let server = Server()
  let scratch: ScratchFolder
  let account = PaginatorGroup()
  var folder: URL { scratch.url.appendingPathComponent("outbox") }
  var file: URL { folder.appendingPathComponent("drafts.json") }

  init() throws { scratch = try ScratchFolder() }

  func launch(adding texts: String..., account: PaginatorGroup = PaginatorGroup()) async throws -> Launch {
    var config = PaginatorConfig.manualTime
    config.group = account
    let source = CursorDataSource { [server] _, _ in CursorSlice(try await server.feed()) }
    let list = PagedList(CallbackPaginator(dataSource: source, config: config), pageSize: 20)
    let outbox = try Outbox(folder: folder, list: list, api: server, account: account)
    await list.start()
    for text in texts { try outbox.add(text) }
    return Launch(outbox: outbox, list: list)
  }

  /// Puts a file in the folder's place, and gives what undoes that.
  func breakSaves() throws -> () throws -> Void {
    let aside = scratch.url.appendingPathComponent("aside")
    try FileManager.default.moveItem(at: folder, to: aside)
    try Data().write(to: folder)
    return {
      try FileManager.default.removeItem(at: folder)
      try FileManager.default.moveItem(at: aside, to: folder)
    }
  }

  @Test func draftsSurviveAKillAndShowOffline() async throws {
    server.isOnline = false
    _ = try await launch(adding: "a", "b")
    #expect(try await launch().rows == ["(b)", "(a)"])
  }

  @Test func draftsAreSentInOrderAndOnlyOnce() async throws {
    _ = try await launch(adding: "a", "b")
    let app = try await launch(adding: "c")
    try await app.outbox.send()
    #expect(app.rows == ["c", "b", "a", "old"])
    #expect(Array(app.list.snapshot.items) == server.posts)
    try await launch().outbox.send()
    #expect(server.keys.count == 3)
  }

  @Test func failureHoldsBackLaterDrafts() async throws {
    let app = try await launch(adding: "a", "b")
    server.isOnline = false
    await #expect(throws: URLError.self) { try await app.outbox.send() }
    #expect(server.keys.count == 1)
    #expect(app.rows == ["(b)", "(a)", "old"])
    server.isOnline = true
    try await app.outbox.send()
    #expect(app.rows == ["b", "a", "old"])
  }

  @Test func killBeforeTheReplyIsRecordedMakesOnePost() async throws {
    var atTheKill = Data()
    server.beforeReplying = { atTheKill = try Data(contentsOf: file) }
    try await launch(adding: "a").outbox.send()
    try atTheKill.write(to: file)

    let app = try await launch()
    #expect(app.rows == ["(a)", "a", "old"])
    try await app.outbox.send()
    #expect(app.rows == ["a", "old"])
    #expect(server.keys == [server.keys[0], server.keys[0]])
    #expect(server.posts.map(\.content) == ["a", "old"])
  }

  @Test func overlappingSendsPostEachDraftOnce() async throws {
    let app = try await launch(adding: "a")
    var second: Task<Void, any Error>?
    server.beforeReplying = {
      guard second == nil else { return }
      try app.outbox.add("b")
      second = Task { try await app.outbox.send() }
      for _ in 0..<10 { await Task.yield() }
    }
    try await app.outbox.send()
    try await second?.value
    #expect(server.keys.count == 2)
    #expect(app.rows == ["b", "a", "old"])
  }

  @Test func refusedTextIsKeptAndHoldsNothingBack() async throws {
    let first = try await launch(adding: "rude", "b")
    try await first.outbox.send()
    #expect(first.rows == ["b", "old"])
    let app = try await launch()
    try await app.outbox.send()
    #expect(server.keys.count == 2)
    #expect(app.rows == ["b", "old"])
    #expect(app.outbox.drafts == [Draft(key: server.keys[0], text: "rude", refusal: "Be kind")])
  }

  @Test func onlyARefusedDraftIsDiscarded() async throws {
    let app = try await launch(adding: "rude")
    try await app.outbox.send()
    try app.outbox.add("waiting")
    for draft in app.outbox.drafts { try app.outbox.discard(draft) }
    #expect(try await launch().outbox.drafts.map(\.text) == ["waiting"])
  }

  @Test func draftThatIsNotSavedIsNeitherShownNorSent() async throws {
    let app = try await launch(adding: "a")
    let mend = try breakSaves()
    #expect(throws: CocoaError.self) { try app.outbox.add("b") }
    try mend()
    try await app.outbox.send()
    #expect(app.rows == ["a", "old"])
  }

  @Test func replyThatIsNotSavedIsAskedForAgain() async throws {
    let app = try await launch(adding: "a")
    let mend = try breakSaves()
    await #expect(throws: CocoaError.self) { try await app.outbox.send() }
    #expect(app.rows == ["(a)", "old"])
    try mend()
    try await app.outbox.send()
    #expect(server.posts.map(\.content) == ["a", "old"])
  }

  @Test func damagedFileIsAnErrorAndIsKeptUntilLogout() async throws {
    _ = try await launch(adding: "a")
    try Data("[{".utf8).write(to: file)
    await #expect(throws: DecodingError.self) { try await launch(adding: "b", account: account) }
    #expect(try Data(contentsOf: file) == Data("[{".utf8))
    try await account.purge()
    #expect(scratch.files == [])
  }

  @Test func fileThatCannotBeOpenedIsAnError() async throws {
    try FileManager.default.createDirectory(at: file, withIntermediateDirectories: true)
    await #expect(throws: (any Error).self) { try await launch() }
  }

  @Test func logoutDuringASendErasesTheDraftsForGood() async throws {
    let app = try await launch(adding: "a", "b", account: account)
    server.beforeReplying = { try await account.purge() }
    await #expect(throws: PaginatorError.self) { try await app.outbox.send() }
    #expect(throws: PaginatorError.self) { try app.outbox.add("c") }
    #expect(scratch.files == [])
    #expect(app.outbox.drafts == [])
    #expect(app.rows == [])
    #expect(server.keys.count == 1)
  }

  @Test func logoutWithNothingSavedSucceeds() async throws {
    _ = try await launch(account: account)
    try await account.purge()
    await #expect(throws: PaginatorError.self) { try await launch(account: account) }
  }

  @Test func draftsAreNotInThePageCache() async throws {
    let pages = try PageDirectory(at: scratch.url.appendingPathComponent("pages"), maxBytes: 100_000)
    let store = pages.store(for: Status.self, scope: [])
    let paginator = CallbackPaginator(
      dataSource: CollectionDataSource(server.posts), store: store, config: .manualTime)
    let list = PagedList(paginator, pageSize: 20)
    await list.start()
    try Outbox(folder: folder, list: list, api: server, account: account).add("a")
    try await paginator.flush()
    #expect(try await paginator.fetch(key: "0", pageSize: 20).content == server.posts)
    try await pages.removeScopes(startingWith: [])
    #expect(try await launch().rows == ["(a)", "old"])
  }
}
