// JSON:API
//
// Each item decodes a whole resource object, with its `id` and `attributes`.

import Foundation
import PaginatorHTTP

func jsonAPI(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  return HTTPDataSource(Item.self, url: url, style: .jsonAPI, config: config)
}
