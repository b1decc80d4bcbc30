import Foundation
import PaginatorHTTP

@testable import Samples

/// Rows on the Mastodon stand-in that one test has to itself.
struct MastodonFeed {
  private struct State: Decodable {
    let ids: [String]
    let requests: [String]
    let repeatedKeys: Int
  }

  private let name = UUID().uuidString

  init(rows: Int) async throws { try await add(rows) }

  /// Newest first.
  var ids: [String] {
    get async throws { try await control().ids }
  }

  var repeatedKeyCount: Int {
    get async throws { try await control().repeatedKeys }
  }

  /// Calls the client API as a user.
  @discardableResult
  func call(_ method: String, _ path: String, as user: String, _ fields: [String: String] = [:]) async throws
    -> Data
  {
    var request = HTTPPageRequest(url: try url("api/v1/" + path))
    request.method = method
    request.headers = ["Authorization": "Bearer \(user)"]
    request.body = method == "GET" ? nil : try JSONEncoder().encode(fields)
    return try await URLSessionPageTransport.shared.send(request).body
  }

  /// Every page of a timeline.
  func toots(_ path: String, as user: String) async throws -> [Toot] {
    var toots: [Toot] = []
    while true {
      let query = "?limit=40" + (toots.last.map { "&max_id=\($0.id)" } ?? "")
      let page = try JSONDecoder().decode([Toot].self, from: await call("GET", path + query, as: user))
      guard !page.isEmpty else { return toots }
      toots += page
    }
  }

  /// The endpoint is "home" or "followers", or else a path below the instance.
  func url(_ endpoint: String, _ query: KeyValuePairs<String, String> = [:]) throws -> URL {
    try Server.mastodon.url("/\(name)/\(endpoint)", query)
  }

  func add(_ count: Int) async throws { try await control(["add": "\(count)"]) }

  func setOnline(_ isOnline: Bool) async throws { try await control(["online": "\(isOnline)"]) }

  /// The query of each request that was answered meanwhile.
  @MainActor func requests(during body: () async throws -> Void) async throws -> [String] {
    let before = try await control().requests.count
    try await body()
    return Array(try await control().requests.dropFirst(before))
  }

  @discardableResult
  private func control(_ query: KeyValuePairs<String, String> = [:]) async throws -> State {
    var request = HTTPPageRequest(url: try url("control", query))
    request.method = "POST"
    return try JSONDecoder().decode(State.self, from: await URLSessionPageTransport.shared.send(request).body)
  }
}
