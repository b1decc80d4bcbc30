// Google
//
// For the APIs that follow AIP-158. Any page may lack its list, and a rate limit can come as a 403.

import Foundation
import PaginatorHTTP

// https://chromemanagement.googleapis.com/v1/customers/my_customer/profiles
func google(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.allowsMissingItems = true
  config.judge = { reply in
    guard reply.status == 403 else { return reply.status == 400 ? .rejectedKey : nil }
    let reason = reply.text(at: ["error", "errors", "0", "reason"])
    return ["rateLimitExceeded", "userRateLimitExceeded"].contains(reason) ? .transient() : nil
  }
  let style = HTTPPageStyle.cursor(
    items: ["chromeBrowserProfiles"], next: ["nextPageToken"], total: ["totalSize"], parameter: "page_token")
  return HTTPDataSource(
    Item.self, url: url, style: style, pageSizeParameter: "page_size", config: config, headers: bearer)
}
