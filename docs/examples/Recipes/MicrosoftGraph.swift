// Microsoft Graph
//
// Only the first page has the count, and only if the URL and a header ask for it.

import Foundation
import PaginatorHTTP

// https://graph.microsoft.com/v1.0/users?$count=true
func microsoftGraph(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 999
  let style = HTTPPageStyle.nextURL(items: ["value"], next: ["@odata.nextLink"], total: ["@odata.count"])
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "$top", config: config) {
    ["Authorization": "Bearer \(try await api.token())", "ConsistencyLevel": "eventual"]
  }
}
