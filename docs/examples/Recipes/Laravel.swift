// Laravel
//
// A controller that returns `paginate()`, `simplePaginate()` or `cursorPaginate()` as it is has
// `next_page_url`. One that wraps it in an API Resource has `links.next`. Say which yours does: the wrong
// choice is an error.
//
// Unless the controller calls `withQueryString()`, its links drop `per_page` and every filter, which the
// recipe restores.

import Foundation
import PaginatorHTTP

func laravel(_ url: URL, usesResources: Bool) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.keepsQueryOnLinks = true
  // The other form has its rows in the same place, and would end after one page.
  config.judge = { reply in
    guard reply.status == 200, reply.text(at: usesResources ? ["path"] : ["meta", "path"]) != nil else {
      return nil
    }
    return .permanent("this endpoint needs usesResources: \(!usesResources)")
  }
  let style: HTTPPageStyle =
    usesResources
    ? .nextURL(
      items: ["data"], next: ["links", "next"], previous: ["links", "prev"], total: ["meta", "total"])
    : .nextURL(items: ["data"], next: ["next_page_url"], previous: ["prev_page_url"], total: ["total"])
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "per_page", config: config)
}
