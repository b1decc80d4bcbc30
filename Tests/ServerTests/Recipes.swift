// A copy of the recipes in docs/http-services.md, which `RecipeTests` holds to the letter.

import Foundation
import PaginatorCore
import PaginatorHTTP

// https://{pds}/xrpc/app.bsky.feed.getTimeline
func bluesky<Row: Decodable & Sendable>(_ type: Row.Type, url: URL, renewal: HTTPCredentialRenewal? = nil)
  -> HTTPDataSource<Row>
{
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.renewal = renewal
  config.judge = { $0.status == 400 && $0.text(at: ["error"]) == "ExpiredToken" ? .expiredCredentials : nil }
  let style = HTTPPageStyle.cursor(items: ["feed"], next: ["cursor"])
  return HTTPDataSource(type, url: url, style: style, config: config, headers: bearer)
}

nonisolated struct BlueskyRow: Codable, Identifiable, Sendable {
  struct Post: Codable { let uri: String }
  struct Profile: Codable { let did: String }
  /// A repost has both fields, and a pin has neither.
  struct Reason: Codable {
    let by: Profile?
    let indexedAt: String?
  }

  let post: Post
  let reason: Reason?

  var id: String {
    guard let reason else { return post.uri }
    return "\(post.uri) \(reason.by?.did ?? "pinned") \(reason.indexedAt ?? "")"
  }
}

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

// https://dynamodb.{region}.amazonaws.com/
func dynamoDB(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = ["TableName": "Rows"]
  config.judge = { reply in
    guard reply.status == 400, let type = reply.text(at: ["__type"]) else { return nil }
    let limits = ["ProvisionedThroughputExceededException", "ThrottlingException", "RequestLimitExceeded"]
    return limits.contains(where: type.hasSuffix) ? .transient() : nil
  }
  let style = HTTPPageStyle.cursor(
    items: ["Items"], next: ["LastEvaluatedKey"], parameter: "ExclusiveStartKey")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "Limit", config: config) {
    ["Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": "DynamoDB_20120810.Scan"]
  }
}

// https://api.github.com/repos/{owner}/{repo}/issues
func gitHub(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.judge = { reply in
    guard reply.status >= 400, reply.header("Retry-After") == nil else { return nil }
    let isSecondary = reply.text(at: ["message"])?.contains("secondary rate limit") == true
    return isSecondary ? .transient(wait: .seconds(60)) : nil
  }
  return HTTPDataSource(
    Item.self, url: url, style: .linkHeader(), pageSizeParameter: "per_page", config: config, headers: bearer)
}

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

// https://gitlab.com/api/v4/projects
func gitLab(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  let style = HTTPPageStyle.pageNumber().readingHeaders(total: "X-Total", totalPages: "X-Total-Pages")
  return HTTPDataSource(
    Item.self, url: url, style: style, pageSizeParameter: "per_page", config: config, headers: bearer)
}

// https://gitlab.com/api/v4/projects?pagination=keyset&order_by=id&sort=desc
func gitLabKeyset(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.hasStableKeys = true
  return HTTPDataSource(
    Item.self, url: url, style: .linkHeader(), pageSizeParameter: "per_page", config: config, headers: bearer)
}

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

func jsonAPI(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  return HTTPDataSource(Item.self, url: url, style: .jsonAPI, config: config)
}

func laravel(_ url: URL, usesResources: Bool) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.keepsQueryOnLinks = true
  // The other form has its rows in the same place, and would end after one page.
  config.judge = { reply in
    guard reply.status == 200, reply.text(at: usesResources ? ["path"] : ["meta", "path"]) != nil else {
      return nil
    }
    return .permanent("this endpoint needs usesResources: \(!usesResources)")
  }
  let style: HTTPPageStyle =
    usesResources
    ? .nextURL(
      items: ["data"], next: ["links", "next"], previous: ["links", "prev"], total: ["meta", "total"])
    : .nextURL(items: ["data"], next: ["next_page_url"], previous: ["prev_page_url"], total: ["total"])
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "per_page", config: config)
}

// https://{instance}/api/v1/timelines/home, /api/v1/timelines/tag/{name} or /api/v1/accounts/{id}/followers
func mastodon(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.ignoresCacheHeaders = true
  config.hasStableKeys = true
  config.keepsQueryOnLinks = true
  return HTTPDataSource(
    Item.self, url: url, style: .linkHeader(), pageSizeParameter: "limit", config: config, headers: bearer)
}

// https://{host}/indexes/{index}/search
func meilisearch(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = ["q": "lamp"]
  let style = HTTPPageStyle.pageNumber(items: ["hits"], total: ["totalHits"], totalPages: ["totalPages"])
  return HTTPDataSource(
    Item.self, url: url, style: style, pageSizeParameter: "hitsPerPage", config: config, headers: bearer)
}

// https://graph.microsoft.com/v1.0/users?$count=true
func microsoftGraph(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 999
  let style = HTTPPageStyle.nextURL(items: ["value"], next: ["@odata.nextLink"], total: ["@odata.count"])
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "$top", config: config) {
    ["Authorization": "Bearer \(try await api.token())", "ConsistencyLevel": "eventual"]
  }
}

// https://api.notion.com/v1/data_sources/{id}/query
func notion(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.body = ["sorts": [["timestamp": "created_time", "direction": "ascending"]]]
  config.judge = { reply in
    if reply.status == 400 { return .rejectedKey }
    guard reply.text(at: ["request_status", "type"]) == "incomplete" else { return nil }
    return reply.text(at: ["has_more"]) == "false" ? .permanent("the query stopped at 10,000 rows") : nil
  }
  let style = HTTPPageStyle.cursor(
    items: ["results"], next: ["next_cursor"], hasMore: ["has_more"], parameter: "start_cursor")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "page_size", config: config) {
    ["Authorization": "Bearer \(try await api.token())", "Notion-Version": "2025-09-03"]
  }
}

// https://{host}/items?order=id, or /rpc/{function}?order=id
func postgREST(_ url: URL, arguments: (any Encodable & Sendable)? = nil) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = arguments
  config.sendsPositionInQuery = true
  config.judge = { $0.status == 416 ? .end : nil }
  let style = HTTPPageStyle.offset(checksOverlap: true).readingHeaders(total: "Content-Range")
  return HTTPDataSource(Item.self, url: url, style: style, config: config) { ["Prefer": "count=exact"] }
}

// https://oauth.reddit.com/r/{name}/new
func reddit(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.transport = RedditTransport()
  let style = HTTPPageStyle.cursor(items: ["data", "children"], next: ["data", "after"], parameter: "after")
  return HTTPDataSource(Item.self, url: url, style: style, config: config, headers: bearer)
}

nonisolated struct RedditTransport: HTTPPageTransport {
  var base: any HTTPPageTransport = URLSessionPageTransport.shared

  func send(_ request: HTTPPageRequest) async throws -> HTTPPageResponse {
    var request = request
    request.setQueryParameter("raw_json", to: "1")
    let reply = try await base.send(request)
    guard isEmptyPage(reply), var parts = URLComponents(url: request.url, resolvingAgainstBaseURL: true),
      let cursor = parts.percentEncodedQueryItems?.firstIndex(where: { $0.name == "after" })
    else { return reply }
    parts.percentEncodedQueryItems?[cursor].name = "before"
    request.url = parts.url ?? request.url
    let earlier = try await base.send(request)
    if isEmptyPage(earlier) { throw PaginatorError(.invalidKey, reason: "the post has left the listing") }
    return earlier.status == 200 ? reply : earlier
  }

  private func isEmptyPage(_ reply: HTTPPageResponse) -> Bool {
    reply.status == 200 && reply.text(at: ["data", "children"]) == "[]"
  }
}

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

func spring(_ url: URL) -> HTTPDataSource<Item> {
  let style = HTTPPageStyle.nextURL(
    items: ["_embedded", "items"], next: ["_links", "next"], previous: ["_links", "prev"],
    total: ["page", "totalElements"])
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "size")
}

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

// https://{project}.supabase.co/rest/v1/items?order=id, or /rest/v1/rpc/{function}?order=id
func supabase(
  _ url: URL, key: String, arguments: (any Encodable & Sendable)? = nil, renewal: HTTPCredentialRenewal? = nil
) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.body = arguments
  config.sendsPositionInQuery = true
  config.renewal = renewal
  config.judge = { $0.status == 416 ? .end : nil }
  let style = HTTPPageStyle.offset(checksOverlap: true).readingHeaders(total: "Content-Range")
  return HTTPDataSource(Item.self, url: url, style: style, config: config) {
    ["apikey": key, "Authorization": "Bearer \(try await api.token())", "Prefer": "count=exact"]
  }
}

// https://{site}/wp-json/wp/v2/posts
func wordPress(_ url: URL) -> HTTPDataSource<Item> {
  var config = HTTPSourceConfig()
  config.maxPageSize = 100
  config.judge = { $0.status == 400 && $0.text(at: ["code"]) == "rest_post_invalid_page_number" ? .end : nil }
  let style = HTTPPageStyle.pageNumber().readingHeaders(total: "X-WP-Total", totalPages: "X-WP-TotalPages")
  return HTTPDataSource(Item.self, url: url, style: style, pageSizeParameter: "per_page", config: config)
}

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
