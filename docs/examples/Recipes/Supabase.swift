// Supabase
//
// It pages as PostgREST does, for tables and functions alike, and cuts a page at the project's limit, 1,000
// rows by default. `key` is the publishable key, and the token is the user's. Leave `Authorization` out if
// nobody is signed in.
//
// Rows that row-level security hides are simply absent. A table with no policy looks empty, and gives no
// error.

import Foundation
import PaginatorHTTP

// https://{project}.supabase.co/rest/v1/items?order=id, or /rest/v1/rpc/{function}?order=id
func supabase(
  _ url: URL, key: String, arguments: (any Encodable & Sendable)? = nil, renewal: HTTPCredentialRenewal? = nil
) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = arguments
  config.sendsPositionInQuery = true
  config.renewal = renewal
  config.judge = { $0.status == 416 ? .end : nil }
  let style = HTTPPageStyle.offset(checksOverlap: true).readingHeaders(total: "Content-Range")
  return HTTPDataSource(Item.self, url: url, style: style, config: config) {
    ["apikey": key, "Authorization": "Bearer \(try await api.token())", "Prefer": "count=exact"]
  }
}
