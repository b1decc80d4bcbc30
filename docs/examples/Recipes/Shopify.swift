// Shopify
//
// This is for the GraphQL APIs, since the REST Admin API is legacy. An app uses the Storefront API, whose
// public token may ship in it. A version lasts about a year, so name a recent one. Shopify pages through at
// most 25,000 objects.
//
// A rate limit comes with status 200, with the figures from which its wait follows.

import Foundation
import PaginatorHTTP

// https://{shop}.myshopify.com/api/2026-10/graphql.json, or /admin/api/2026-10/graphql.json
func shopify(_ url: URL, isAdmin: Bool = false) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 250
  config.judge = { reply in
    func cost(_ path: String...) -> Double? {
      reply.text(at: ["extensions", "cost"] + path).flatMap { Double($0) }
    }
    switch reply.text(at: ["errors", "0", "extensions", "code"]) {
    case "THROTTLED":
      guard let needed = cost("requestedQueryCost"), let left = cost("throttleStatus", "currentlyAvailable"),
        let rate = cost("throttleStatus", "restoreRate"), rate >= 1
      else { return .transient() }
      return .transient(wait: .seconds(max(needed - left, 0) / rate))
    case "INTERNAL_SERVER_ERROR": return .transient()
    default:
      let message = reply.text(at: ["errors", "0", "message"]) ?? ""
      return message.hasPrefix("Invalid cursor") ? .rejectedKey : nil
    }
  }
  let query = """
    query($first: Int, $after: String, $last: Int, $before: String) {
      products(first: $first, after: $after, last: $last, before: $before) {
        nodes { id title }
        pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
      }
    }
    """
  let style = HTTPPageStyle.relay(query: query, connection: ["products"])
  return HTTPDataSource(Item.self, url: url, style: style, config: config) {
    [isAdmin ? "X-Shopify-Access-Token" : "X-Shopify-Storefront-Access-Token": try await api.token()]
  }
}
