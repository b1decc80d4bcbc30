// Stripe
//
// A cursor is an object's ID, and is refused once that object is gone.

import Foundation
import PaginatorHTTP

// https://api.stripe.com/v1/customers
func stripe(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.hasStableKeys = true
  config.judge = { $0.status == 400 ? .rejectedKey : nil }
  let style = HTTPPageStyle.cursor(
    items: ["data"], firstItem: ["id"], lastItem: ["id"], hasMore: ["has_more"], parameter: "starting_after",
    previousParameter: "ending_before")
  return HTTPDataSource(Item.self, url: url, style: style, config: config, headers: bearer)
}
