import Foundation
import PaginatorHTTP

/// Rows on the Mastodon stand-in that one test has to itself.
struct MastodonFeed {
  private struct State: Decodable {
    let ids: [String]
    let requests: [String]
  }

  private let name = UUID().uuidString

  init(rows: Int) async throws { try await add(rows) }

  /// Newest first.
  var ids: [String] {
    get async throws { try await control().ids }
  }

  /// The endpoint is "home" or "followers".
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
