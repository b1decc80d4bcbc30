// Notion
//
// A query stops at 10,000 rows, with what looks like a last page. The recipe makes that page an error, so
// its rows are not shown. Read the rest with a narrower filter.

import Foundation
import PaginatorHTTP

// https://api.notion.com/v1/data_sources/{id}/query
func notion(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.body = ["sorts": [["timestamp": "created_time", "direction": "ascending"]]]
  config.judge = { reply in
    if reply.status == 400 { return .rejectedKey }
    guard reply.text(at: ["request_status", "type"]) == "incomplete" else { return nil }
    return reply.text(at: ["has_more"]) == "false" ? .permanent("the query stopped at 10,000 rows") : nil
  }
  let style = HTTPPageStyle.cursor(
    items: ["results"], next: ["next_cursor"], hasMore: ["has_more"], parameter: "start_cursor")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "page_size", config: config) {
    ["Authorization": "Bearer \(try await api.token())", "Notion-Version": "2025-09-03"]
  }
}
