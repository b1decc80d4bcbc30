// PostgREST
//
// The total is in `Content-Range`, and an offset past it gets 416. Give the URL an `order` that no two rows
// share.
//
// With `arguments`, it calls a function by POST, once for each page. Every key of that body is an argument,
// so the range stays in the query.

import Foundation
import PaginatorHTTP

// https://{host}/items?order=id, or /rpc/{function}?order=id
func postgREST(_ url: URL, arguments: (any Encodable & Sendable)? = nil) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = arguments
  config.sendsPositionInQuery = true
  config.judge = { $0.status == 416 ? .end : nil }
  let style = HTTPPageStyle.offset(checksOverlap: true).readingHeaders(total: "Content-Range")
  return HTTPDataSource(Item.self, url: url, style: style, config: config) { ["Prefer": "count=exact"] }
}
