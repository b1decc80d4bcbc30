// Spotify
//
// The first recipe is for a library or a playlist, and the second for a search.
//
// A search's `total` changes from page to page, so the recipe does not read it. A search for playlists has
// `null` among its items, which are skipped. A page that reaches past result 1,000 fails, so choose a size
// that divides 1,000.

import Foundation
import PaginatorHTTP

// https://api.spotify.com/v1/me/tracks
func spotify(_ url: URL, renewal: HTTPCredentialRenewal? = nil) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 50
  config.renewal = renewal
  let style = HTTPPageStyle.offset(items: ["items"], total: ["total"])
  return HTTPDataSource(Item.self, url: url, style: style, config: config, headers: bearer)
}

// https://api.spotify.com/v1/search?q=lamp&type=track
func spotifySearch(_ url: URL, list: String = "tracks", renewal: HTTPCredentialRenewal? = nil)
  -> HTTPDataSource<Item>
{
  var config = HTTPSourceConfig()
  config.maxPageSize = 10
  config.renewal = renewal
  config.skipsUndecodableItems = true
  config.judge = { reply in
    guard reply.status == 400, let message = reply.text(at: ["error", "message"]) else { return nil }
    return message.contains("Offset exceeds") ? .permanent("the search stopped at 1,000 results") : nil
  }
  let style = HTTPPageStyle.nextURL(
    items: [list, "items"], next: [list, "next"], previous: [list, "previous"])
  return HTTPDataSource(
    Item.self, url: url, style: style, pageSizeParameter: "limit", config: config, headers: bearer)
}
