// Reddit
//
// Each item decodes a `kind` and its `data`. Without `raw_json=1`, text has `&amp;` for `&`.
//
// A cursor names a post. Once that post has left the listing, Reddit gives an empty page, just as it does
// after a full last page. The transport tells them apart with one more request, for the posts *before* the
// cursor. If there are none either, the fetch fails with `invalidKey`, and a list refreshes.
//
// The recipe cannot tell that a listing was cut off. Reddit keeps about 1,000 posts in each, and the last
// looks like a true end. It also takes a cursor for lost if that names a listing's only post.

import Foundation
import PaginatorHTTP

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
