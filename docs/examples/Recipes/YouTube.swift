// YouTube
//
// `pageInfo.totalResults` is an estimate, so the recipe does not read it. A search ends after about 500
// results, with no sign that there are more. A spent daily quota is a 403 that is not retried, and whose
// error quotes `quotaExceeded`.
//
// The API key goes in a header, which keeps it out of URLs. For a user's own data, pass `headers: bearer`
// instead.

import Foundation
import PaginatorHTTP

// https://www.googleapis.com/youtube/v3/search?part=snippet&q=lamp
func youTube(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 50
  config.judge = { reply in
    switch reply.text(at: ["error", "errors", "0", "reason"]) {
    case "invalidPageToken": .rejectedKey
    case "rateLimitExceeded", "userRateLimitExceeded": .transient()
    default: nil
    }
  }
  let style = HTTPPageStyle.cursor(
    items: ["items"], next: ["nextPageToken"], previous: ["prevPageToken"], parameter: "pageToken")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "maxResults", config: config) {
    ["X-Goog-Api-Key": try await api.token()]
  }
}
