// Bluesky
//
// An expired token comes as a 400. Tokens from OAuth also need a DPoP proof on each request, which is the
// job of a transport.
//
// A row has no ID of its own, and one post can come many times: as itself, pinned, and once for each
// repost. A list would show only one of those if it went by the post's `uri`. Start your model from
// `BlueskyRow`.

import Foundation
import PaginatorHTTP

// https://{pds}/xrpc/app.bsky.feed.getTimeline
func bluesky<Row: Decodable & Sendable>(_ type: Row.Type, url: URL, renewal: HTTPCredentialRenewal? = nil)
  -> HTTPDataSource<Row>
{
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.renewal = renewal
  config.judge = { $0.status == 400 && $0.text(at: ["error"]) == "ExpiredToken" ? .expiredCredentials : nil }
  let style = HTTPPageStyle.cursor(items: ["feed"], next: ["cursor"])
  return HTTPDataSource(type, url: url, style: style, config: config, headers: bearer)
}

nonisolated struct BlueskyRow: Codable, Identifiable, Sendable {
  struct Post: Codable { let uri: String }
  struct Profile: Codable { let did: String }
  /// A repost has both fields, and a pin has neither.
  struct Reason: Codable {
    let by: Profile?
    let indexedAt: String?
  }

  let post: Post
  let reason: Reason?

  var id: String {
    guard let reason else { return post.uri }
    return "\(post.uri) \(reason.by?.did ?? "pinned") \(reason.indexedAt ?? "")"
  }
}
