// GitHub
//
// GitHub may ban a client that sends requests during a rate limit's wait. Give all of an account's
// paginators one `PaginatorGroup`, and they all hold back. A secondary rate limit may state no wait, and
// GitHub then asks for a minute.

import Foundation
import PaginatorHTTP

// https://api.github.com/repos/{owner}/{repo}/issues
func gitHub(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.judge = { reply in
    guard reply.status >= 400, reply.header("Retry-After") == nil else { return nil }
    let isSecondary = reply.text(at: ["message"])?.contains("secondary rate limit") == true
    return isSecondary ? .transient(wait: .seconds(60)) : nil
  }
  return HTTPDataSource(
    Item.self, url: url, style: .linkHeader(), pageSizeParameter: "per_page", config: config, headers: bearer)
}
