// Slack
//
// Errors come with status 200. Those that the judge leaves alone fail the page, and are quoted.

import Foundation
import PaginatorHTTP

// https://slack.com/api/conversations.list
func slack(_ url: URL, renewal: HTTPCredentialRenewal? = nil) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 999
  config.renewal = renewal
  config.judge = { reply in
    switch reply.text(at: ["error"]) {
    case "invalid_cursor": .rejectedKey
    case "token_expired": .expiredCredentials
    case "internal_error", "fatal_error", "service_unavailable": .transient()
    default: nil
    }
  }
  let style = HTTPPageStyle.cursor(items: ["channels"], next: ["response_metadata", "next_cursor"])
  return HTTPDataSource(Item.self, url: url, style: style, config: config, headers: bearer)
}
