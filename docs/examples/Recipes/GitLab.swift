// GitLab
//
// Totals are in headers. Above 10,000 rows GitLab leaves them out, and the feed ends on an empty page.
//
// For projects and some other collections, a page past row 50,000 fails with 405. The second recipe has no
// such limit. It has no total either, and reads only forward.

import Foundation
import PaginatorHTTP

// https://gitlab.com/api/v4/projects
func gitLab(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  let style = HTTPPageStyle.pageNumber().readingHeaders(total: "X-Total", totalPages: "X-Total-Pages")
  return HTTPDataSource(
    Item.self, url: url, style: style, pageSizeParameter: "per_page", config: config, headers: bearer)
}

// https://gitlab.com/api/v4/projects?pagination=keyset&order_by=id&sort=desc
func gitLabKeyset(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.hasStableKeys = true
  return HTTPDataSource(
    Item.self, url: url, style: .linkHeader(), pageSizeParameter: "per_page", config: config, headers: bearer)
}
