// Mastodon
//
// Nearly every reply says `no-store`, so offline use needs the app to overrule it.
//
// - A hashtag's links drop `any[]`, `all[]`, `none[]` and `remote`, so the recipe restores the URL's query.
//   Keep `max_id` and `min_id` out of that URL, and open in the middle with a key.
// - While the home feed is rebuilt, it answers 206. That is a transient failure, and a list keeps its rows.
// - The home feed holds only its newest posts, 800 by default. It ends there, with no sign that older ones
//   exist.
// - Lists of followers, blocks and mutes link back by `since_id`, which skips to the newest rows, and so
//   can leave a gap.

import Foundation
import PaginatorHTTP

// https://{instance}/api/v1/timelines/home, /api/v1/timelines/tag/{name} or /api/v1/accounts/{id}/followers
func mastodon(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.ignoresCacheHeaders = true
  config.hasStableKeys = true
  config.keepsQueryOnLinks = true
  return HTTPDataSource(
    Item.self, url: url, style: .linkHeader(), pageSizeParameter: "limit", config: config, headers: bearer)
}
