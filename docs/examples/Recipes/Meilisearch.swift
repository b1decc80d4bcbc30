// Meilisearch
//
// A search finds at most the index's `maxTotalHits` rows, 1,000 by default. The reply does not say that it
// stopped there.

import Foundation
import PaginatorHTTP

// https://{host}/indexes/{index}/search
func meilisearch(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = ["q": "lamp"]
  let style = HTTPPageStyle.pageNumber(items: ["hits"], total: ["totalHits"], totalPages: ["totalPages"])
  return HTTPDataSource(
    Item.self, url: url, style: style, pageSizeParameter: "hitsPerPage", config: config, headers: bearer)
}
