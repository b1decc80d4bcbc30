import Foundation
@_spi(Siblings) import PaginatorCore

/// A source for a paginated HTTP API that answers in JSON.
///
/// ### Failures
///
/// - 408, 425, 429 and 5xx are retried, except 501, 505, 506, 508, 510 and 511. So are a 403 with
///   `Retry-After` or no requests remaining, and a 206 with no `Content-Range`. The attempts of one POST
///   share an `Idempotency-Key`.
/// - A wait comes from `Retry-After`, or else the reset in `X-RateLimit-Reset`, `RateLimit-Reset` or
///   `X-Rate-Limit-Reset`.
/// - An untrusted certificate, 511, HTML with status 200 and a redirect away from http count as a captive portal,
///   and are not retried.
/// - A 404, a 204, a missing list, or a first page with no way on is an error if the total says that more
///   rows follow. Under cursors, that counts rows from the first page that the source itself has loaded.
/// - A top-level `"ok": false` or `"success": false` fails the page. Beside `errors`, `error` or `"status":
///   "error"`, any rows are shown and the error is a `notice`, unless the feed would end there short of its
///   total.
/// - A byte-order mark, numeric cursors, totals as text and a null list are accepted.
///
/// ### Credentials
///
/// - A link that says `http` for the source's own host is followed over https. A header with a line break is
///   refused.
/// - An error holds no more of a URL than its origin. Where it quotes the server, it hides the request's
///   header and query values of six bytes or more.
/// - Keys leave out the URL's user and password, its values of six bytes or more, shorter ones under a name
///   such as `access_token`, and the token in `Authorization`.
///
/// ### Caching
///
/// - A page is fresh as RFC 9111 says. `no-cache`, `Vary: *` and an `Expires` that is no date make it stale
///   at once. Any other `Vary` is ignored, and so is `must-revalidate`.
/// - Stored pages whose URL differs only in a credential count as stale. Those of another build or model are
///   not revalidated.
/// - If a 304 for a last page has no `Link`, the page is asked for in full, since it may have gained a
///   successor.
public struct HTTPDataSource<Item: Sendable>: PaginatorDataSource {
  /// Gives the app's headers, such as `Authorization`. It is asked for each request.
  public typealias Headers = @Sendable () async throws -> [String: String]

  /// Does the key arithmetic.
  private let keyed: any PaginatorDataSource<Item>
  private let url: URL
  private let keyOfPosition: @Sendable (JSONValue, PageDirection) -> String

  /// Creates a source in one of the common styles.
  ///
  /// - Parameters:
  ///   - type: The type of the items.
  ///   - url: The collection's URL, with any fixed query. Only its origin is given `headers`.
  ///   - style: How the API pages.
  ///   - pageSizeParameter: The name under which the page size is sent. Nil means the style's own, and "" none.
  ///   - config: The other settings.
  ///   - headers: The app's headers.
  public init(
    _ type: Item.Type, url: URL, style: HTTPPageStyle, pageSizeParameter: String? = nil,
    config: HTTPSourceConfig = HTTPSourceConfig(), headers: @escaping Headers = { [:] }
  ) where Item: Decodable {
    var style = style
    if let name = pageSizeParameter { style.sizeParameter = name.isEmpty ? nil : name }
    let client = Client(url: url, config: config, headers: headers, pagingHeaders: style.headers)
    let api = StyledAPI<Item, Item>(style: style, client: client) { $0.items }
    keyed =
      config.skipsUndecodableItems
      ? SkippingDataSource(
        base: StyledAPI<Item, Item?>(style: style, client: client) { $0.itemsWithHoles }.source) : api.source
    self.url = url
    keyOfPosition = { api.key(for: $0, toward: $1) }
    keyTraits = keyed.keyTraits
    keyTraits.feed = SourceURL(url: url).identity(body: api.requests.fixedBody, model: Item.self)
    keyTraits.followsLinks = style.followsLinks
    keyTraits.mayHidePositions = style.followsLinks && !config.hasStableKeys && !config.allowsRepeatedCursors
  }

  /// Creates a source for an API that no style describes. It keeps the retries, caching and guards.
  ///
  /// - Parameters:
  ///   - url: The collection's URL. Only its origin is given `headers`.
  ///   - config: The other settings.
  ///   - prepare: Turns a GET of `url` into the request for a page. It is also called for requests that are not sent,
  ///     since the first page's URL and body tell this feed from another. Add what changes with time in the transport.
  ///   - read: Reads a successful reply.
  ///   - headers: The app's headers.
  public init(
    url: URL, config: HTTPSourceConfig = HTTPSourceConfig(),
    prepare:
      @escaping @Sendable (inout HTTPPageRequest, HTTPPageQuery) throws -> Void,
    read: @escaping @Sendable (HTTPPageResponse) throws -> CursorSlice<Item>,
    headers: @escaping Headers = { [:] }
  ) {
    let client = Client(url: url, config: config, headers: headers)
    self.url = url
    let firstRequest: @Sendable () -> HTTPPageRequest = {
      var request = HTTPPageRequest(url: url)
      // A failure comes up again, and is reported, when a page is fetched.
      try? prepare(&request, HTTPPageQuery(cursor: nil, pageSize: 1))
      return request
    }
    // A cursor may be a link that repeats a credential, perhaps one that `prepare` adds.
    let key: @Sendable (String) -> String = {
      SourceURL.mayBeLink($0) ? SourceURL(url: firstRequest().url).key(forCursor: $0) : $0
    }
    keyOfPosition = { position, _ in key(position.text) }
    keyed = CursorDataSource(hasStableKeys: config.hasStableKeys, isDirectional: false) {
      cursor, _, size, page, completion in
      PaginatorExecution(
        running: {
          var request = HTTPPageRequest(url: url)
          let cursor = cursor.map {
            $0.contains("#") ? SourceURL(url: firstRequest().url).cursor(for: $0) : $0
          }
          try prepare(&request, HTTPPageQuery(cursor: cursor, pageSize: config.size(size)))
          let reply = try await client.send(request, for: page, at: Client.Place(isFirstPage: cursor == nil))
          var slice = try Self.slice(in: reply, by: read)
          slice.previous = slice.previous.map(key)
          slice.next = slice.next.map(key)
          slice.caching.expirationTime = slice.caching.expirationTime ?? reply.caching.expirationTime
          slice.caching.isCacheable = slice.caching.isCacheable && reply.caching.isCacheable
          slice.caching.metadata.merge(reply.caching.metadata) { own, _ in own }
          return slice
        }, completion: completion)
    }.skippingToNewest(config.skipsToNewest).allowingRepeatedCursors(config.allowsRepeatedCursors)
    let first = firstRequest()
    keyTraits = keyed.keyTraits
    keyTraits.feed = SourceURL(url: first.url).identity(
      body: first.body.map(JSONValue.sorting), model: Item.self)
  }

  /// "0" for offsets, the first page's number for page numbers, and otherwise the empty key.
  public var firstKey: String { keyed.firstKey }

  /// Positional for offsets and page numbers, and otherwise stable if the config says so.
  public private(set) var keyTraits: PageKeyTraits

  /// The key of the page that leads from `cursor` toward `direction`, for opening a feed in the middle.
  ///
  /// The direction counts for Relay, and for a style with a `previousParameter`. In the link styles a cursor
  /// is a link, which may be relative if it has a `/` or a `?`.
  public func key(for cursor: String, toward direction: PageDirection = .forward) -> String {
    keyOfPosition(.string(cursor), direction)
  }

  /// The key for an offset, a page number, or a cursor that a request's body must hold as a number.
  public func key(for number: some BinaryInteger, toward direction: PageDirection = .forward) -> String {
    keyOfPosition(Decimal(string: "\(number)").map(JSONValue.number) ?? .string("\(number)"), direction)
  }

  /// In the link styles, the key of the page at the source's URL with these parameters, such as `max_id`.
  /// The size is added only with ``HTTPSourceConfig/keepsQueryOnLinks``.
  public func key(forQuery parameters: KeyValuePairs<String, String>) -> String {
    SourceURL(url: url).key(
      for: URLText.setting(parameters.map { ($0, $1) }, in: url).absoluteString, relativeTo: url)
  }

  /// Loads one page, or renews the stale one if the server says that it has not changed.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    keyed.fetch(request) { result in
      guard case .failure(let notModified as NotModified) = result, let stale = request.stalePage else {
        return completion(result)
      }
      completion(.success(notModified.renewing(stale)))
    }
  }

  /// The offsets or page numbers that follow.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    keyed.predictedKeys(from: page, toward: direction, pageSize: pageSize, count: count)
  }

  private static func slice(in reply: Client.Reply, by read: (HTTPPageResponse) throws -> CursorSlice<Item>)
    throws -> CursorSlice<Item>
  {
    guard reply.isEnd else { return try read(reply.response) }
    // The end need not look like a page.
    var slice = (reply.response.isSuccess ? try? read(reply.response) : nil) ?? CursorSlice([])
    slice.hasMore = false
    return slice
  }
}
