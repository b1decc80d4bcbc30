// Discord
//
// Messages come newest first, so forward is older. `source.key(for: messageID)` opens just below a message.
// Discord may block a request without a `User-Agent` of this form, so put your own URL and version in it.

import Foundation
import PaginatorHTTP

// https://discord.com/api/v10/channels/{id}/messages
func discord(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.hasStableKeys = true
  let style = HTTPPageStyle.cursor(
    firstItem: ["id"], lastItem: ["id"], parameter: "before", previousParameter: "after")
  return HTTPDataSource(Item.self, url: url, style: style, config: config) {
    ["Authorization": "Bot \(try await api.token())", "User-Agent": "DiscordBot (https://example.com, 1.0)"]
  }
}
