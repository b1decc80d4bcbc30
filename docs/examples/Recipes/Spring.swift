// Spring HATEOAS
//
// An empty page may have no `_embedded` at all. Its other keys are all named here, so it reads as empty.

import Foundation
import PaginatorHTTP

func spring(_ url: URL) -> HTTPDataSource<Item> {
  let style = HTTPPageStyle.nextURL(
    items: ["_embedded", "items"], next: ["_links", "next"], previous: ["_links", "prev"],
    total: ["page", "totalElements"])
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "size")
}
