import Foundation
import PaginatorAccount
import PaginatorHTTP

/// The whole data layer of a Mastodon client, for one user. Screens show its lists, and give actions to `account.send`.
nonisolated struct SocialClient {
  let account: PagedAccount
  private let api: MastodonAPI

  var home: PagedListOf<Toot> { account.list("home", api.feed("timelines/home"), newest: .start) }
  var notices: PagedListOf<Notice> { account.list("notices", api.feed("notifications"), newest: .start) }
  var bookmarks: PagedListOf<Toot> { account.list("bookmarks", api.feed("bookmarks")) }
  func profile(_ id: Person.ID) -> PagedListOf<Toot> {
    account.list(["profile", id], api.feed("accounts/\(id)/statuses"))
  }

  init(server: URL, user: Person.ID, token: String, in folder: URL? = nil) throws {
    let api = MastodonAPI(server: server, token: token)
    self.api = api
    account = try PagedAccount(id: "\(user)@\(server)", in: folder)
    account.embed(\Toot.account)
    account.embed(\Notice.account)
    account.embed(\Notice.status)
    account.items(Toot.self).setFilter { $0.account.isMuted != true }
    account.items(Notice.self).setFilter { $0.account.isMuted != true }

    account.handle(Like.self) { like, _ in
      try await api.call("POST", "statuses/\(like.toot)/\(like.isOn ? "" : "un")favourite")
    }
    account.handle(Bookmark.self) { mark, _ in
      try await api.call("POST", "statuses/\(mark.toot.id)/bookmark")
    }
    account.handle(Delete.self) { delete, _ in try await api.call("DELETE", "statuses/\(delete.toot)") }
    account.handle(Publish.self) { publish, key in
      let reply = try await api.call("POST", "statuses", body: ["status": publish.draft.content], key: key)
      return try JSONDecoder().decode(Toot.self, from: reply.body)
    }
    account.handle(Mute.self) { [weak account] mute, _ in
      try await api.call("POST", "accounts/\(mute.person)/mute")
      account?.invalidate([])
    }
  }
}

nonisolated struct Like: PagedAction {
  let toot: Toot.ID
  let isOn: Bool
  func show(in edits: PagedEdits) { edits.update(Toot.self, toot) { $0.favourited = isOn } }
}

nonisolated struct Bookmark: PagedAction {
  let toot: Toot
  func show(in edits: PagedEdits) {
    edits.insert(toot, into: ["bookmarks"], at: .start)
    edits.update(Toot.self, toot.id) { $0.bookmarked = true }
  }
}

nonisolated struct Publish: PagedAction {
  let draft: Toot
  func show(in edits: PagedEdits) {
    for list in [["home"], ["profile", draft.account.id]] { edits.insertDraft(draft, into: list, at: .start) }
  }
}

nonisolated struct Delete: PagedAction {
  let toot: Toot.ID
  func show(in edits: PagedEdits) { edits.remove(Toot.self, toot) }
}

nonisolated struct Mute: PagedAction {
  let person: Person.ID
  func show(in edits: PagedEdits) { edits.update(Person.self, person) { $0.isMuted = true } }
}

private nonisolated struct MastodonAPI {
  let server: URL
  let token: String

  func feed<Item: Decodable>(_ path: String) -> CursorDataSource<Item> {
    CursorDataSource { cursor, limit in
      let reply = try await call("GET", "\(path)?limit=\(limit)" + (cursor.map { "&max_id=\($0)" } ?? ""))
      let next = reply.header("link")?.firstMatch(of: /max_id=(\w+)/).map { String($0.1) }
      return CursorSlice(try JSONDecoder().decode([Item].self, from: reply.body), next: next)
    }
  }

  @discardableResult
  func call(_ method: String, _ path: String, body: [String: String]? = nil, key: UUID? = nil) async throws
    -> HTTPPageResponse
  {
    var request = HTTPPageRequest(
      url: URL(string: "api/v1/" + path, relativeTo: server)?.absoluteURL ?? server)
    request.method = method
    request.headers = ["Authorization": "Bearer \(token)", "Content-Type": "application/json"]
    request.headers["Idempotency-Key"] = key?.uuidString
    request.body = try body.map(JSONEncoder().encode)
    let reply = try await URLSessionPageTransport.shared.send(request)
    // A delete whose answer was lost finds nothing the second time.
    guard reply.status == 200 || reply.status == 404 && method == "DELETE" else {
      throw PaginatorError(httpStatus: reply.status)
    }
    return reply
  }
}
