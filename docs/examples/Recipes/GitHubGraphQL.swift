// GitHub's GraphQL, and other Relay connections
//
// A rate limit comes with status 200, as an entry in `errors`.

import Foundation
import PaginatorHTTP

// https://api.github.com/graphql
func gitHubGraphQL(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.body = ["owner": "octo", "name": "rows"]
  config.judge = { reply in
    guard reply.text(at: ["errors", "0", "type"])?.hasPrefix("RATE_LIMIT") == true else { return nil }
    return .transient(wait: .seconds(60))
  }
  let query = """
    query($owner: String!, $name: String!, $first: Int, $after: String, $last: Int, $before: String) {
      repository(owner: $owner, name: $name) {
        issues(first: $first, after: $after, last: $last, before: $before) {
          totalCount
          edges { node { id title } }
          pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
        }
      }
    }
    """
  let style = HTTPPageStyle.relay(query: query, connection: ["repository", "issues"])
  return HTTPDataSource(Item.self, url: url, style: style, config: config, headers: bearer)
}
