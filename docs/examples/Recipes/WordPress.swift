// WordPress
//
// Totals are in headers, and a page past the last gets 400.

import Foundation
import PaginatorHTTP

// https://{site}/wp-json/wp/v2/posts
func wordPress(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.judge = { $0.status == 400 && $0.text(at: ["code"]) == "rest_post_invalid_page_number" ? .end : nil }
  let style = HTTPPageStyle.pageNumber().readingHeaders(total: "X-WP-Total", totalPages: "X-WP-TotalPages")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "per_page", config: config)
}
