import Foundation
import PaginatorAccount
import PaginatorHTTP

nonisolated struct Status: Codable, Identifiable, Equatable, Sendable {
  let id: String
  var content = ""
}

/// A Mastodon home timeline that reopens where the reader left it, offline too, and checks for new posts.
///
/// The server keeps only the newest 800 posts, and gives no sign of the rest. If a reader who missed more
/// reads up from their old rows, the gap closes over the dropped posts. If they read down from the newest,
/// the feed ends there, and their old rows leave.
nonisolated func homeTimeline(of account: PagedAccount, url: URL, token: String) -> PagedListOf<Status> {
  var http = HTTPSourceConfig()
  // Mastodon marks its replies `no-store`, which would keep every page out of the caches.
  http.ignoresCacheHeaders = true
  http.hasStableKeys = true
  let source = HTTPDataSource(
    Status.self, url: url, style: .linkHeader(), pageSizeParameter: "limit", config: http,
    headers: { ["Authorization": "Bearer \(token)"] })
  return account.list("home", source, newest: .start)
}
