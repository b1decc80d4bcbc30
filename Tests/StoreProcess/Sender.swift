import Foundation
import PaginatorAccount
import PaginatorHTTP

/// An app that posts numbers to the Mastodon stand-in, and likes each while it may still be a draft.
struct Sender {
  struct Toot: Codable, Identifiable { let id: String }

  struct Publish: PagedAction {
    let number: Int
    var draft = UUID().uuidString
    func show(in edits: PagedEdits) { edits.insertDraft(Toot(id: draft), into: ["home"], at: .start) }
  }

  struct Like: PagedAction {
    let toot: String
    func show(in edits: PagedEdits) { edits.update(Toot.self, toot) { _ in } }
  }

  private let account: PagedAccount
  private let home: PagedListOf<Toot>

  init(folder: URL, api: URL) throws {
    @Sendable func post(_ path: String, _ body: [String: String], key: UUID) async throws -> Toot {
      var request = HTTPPageRequest(url: api.appendingPathComponent(path))
      request.method = "POST"
      request.headers = ["Authorization": "Bearer ann", "Idempotency-Key": key.uuidString]
      request.body = try JSONEncoder().encode(body)
      return try JSONDecoder().decode(
        Toot.self, from: await URLSessionPageTransport.shared.send(request).body)
    }
    account = try PagedAccount(id: "ann", in: folder)
    account.handle(Like.self) { like, key in try await post("statuses/\(like.toot)/favourite", [:], key: key)
    }
    account.handle(Publish.self) { publish, key in
      try await post("statuses", ["status": "\(publish.number)"], key: key)
    }
    home = account.list("home", CollectionDataSource([Toot]()))
  }

  /// Arguments: `killed FIRST-NUMBER MICROSECONDS`, `full` or `finish`.
  func run(_ arguments: [String]) async throws {
    await home.start()
    let numbers = arguments.compactMap { Int($0) }
    if arguments[0] == "killed" {
      Thread.detachNewThread {
        usleep(useconds_t(numbers[1]))
        kill(getpid(), SIGKILL)
      }
      for number in numbers[0]..<numbers[0] + 100 {
        try await postAndLike(number)
        // So that the server keeps up.
        for await actions in account.savedActionUpdates where actions.count <= 4 { break }
      }
      pause()
    }
    if arguments[0] == "full" {
      limitFileSize(to: 100)
      var failure: PaginatorError?
      do { try await account.send(Publish(number: 1)) } catch { failure = error as? PaginatorError }
      limitFileSize(to: nil)
      say("\(failure?.code.rawValue ?? "saved"), showing \(home.snapshot.items.map(\.id))")
      try await postAndLike(2)
    }
    for await actions in account.savedActionUpdates
    where !actions.contains(where: { [.waiting, .sending].contains($0.state) }) {
      return say("left: \(actions.count)")
    }
  }

  private func postAndLike(_ number: Int) async throws {
    let publish = Publish(number: number)
    try await account.send(publish)
    say("post \(number)")
    try await account.send(Like(toot: publish.draft))
    say("like \(number)")
  }

  /// With no buffer for a kill to lose.
  private func say(_ line: String) { FileHandle.standardOutput.write(Data((line + "\n").utf8)) }
}
