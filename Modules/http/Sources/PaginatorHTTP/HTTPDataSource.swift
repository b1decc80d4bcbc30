import Foundation
import PaginatorCore

/// A source for a paginated HTTP API that answers in JSON.
public struct HTTPDataSource<Item: Sendable>: PaginatorDataSource {
  /// Gives the app's headers, such as `Authorization`. It is asked on each attempt, so it can renew a token.
  public typealias Headers = @Sendable () async throws -> [String: String]

  /// Does the key arithmetic. An item that was skipped is nil, so that offsets still count it.
  private let keyed: any PaginatorDataSource<Item?>

  /// Creates a source in one of the common styles.
  ///
  /// - Parameters:
  ///   - type: The type of the items.
  ///   - url: The collection's URL, with any fixed query. Only its origin is given `headers`.
  ///   - style: How the API pages.
  ///   - pageSizeParameter: The name under which the page size is sent. Nil means the style's own.
  ///   - config: The other settings.
  ///   - headers: The app's headers.
  public init(
    _ type: Item.Type, url: URL, style: HTTPPageStyle, pageSizeParameter: String? = nil,
    config: HTTPSourceConfig = HTTPSourceConfig(), headers: @escaping Headers = { [:] }
  ) where Item: Decodable {
    var style = style
    style.sizeParameter = pageSizeParameter ?? style.sizeParameter
    keyed = StyledAPI<Item>(style: style, client: Client(url: url, config: config, headers: headers)).source
  }

  /// Creates a source for an API that no style describes. It keeps the retries, caching and guards.
  ///
  /// - Parameters:
  ///   - url: The collection's URL. Only its origin is given `headers`.
  ///   - config: The other settings.
  ///   - prepare: Turns a GET of `url` into the request for a page.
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
    keyed = CursorDataSource(hasStableKeys: config.hasStableKeys, isDirectional: false) {
      cursor, _, size, page, completion in
      PaginatorExecution(
        running: {
          var request = HTTPPageRequest(url: url)
          try prepare(&request, HTTPPageQuery(cursor: cursor, pageSize: config.size(size)))
          let reply = try await client.send(request, for: page, isFirstPage: cursor == nil)
          let own = try read(reply.response)
          var slice = CursorSlice<Item?>(
            own.items, previous: own.previous, next: own.next, hasMore: own.hasMore,
            totalCount: own.totalCount)
          slice.caching = reply.caching
          slice.caching.expirationTime = own.caching.expirationTime ?? reply.caching.expirationTime
          slice.caching.isCacheable = own.caching.isCacheable && reply.caching.isCacheable
          slice.caching.metadata.merge(own.caching.metadata) { $1 }
          return slice
        }, completion: completion)
    }.skippingToNewest(config.skipsToNewest).allowingRepeatedCursors(config.allowsRepeatedCursors)
  }

  /// "0" for offsets, the first page's number for page numbers, and otherwise the empty key.
  public var firstKey: String { keyed.firstKey }

  /// Positional for offsets and page numbers, and otherwise stable if the config says so.
  public var keyTraits: PageKeyTraits { keyed.keyTraits }

  /// Loads one page, or renews the stale one if the server says that it has not changed.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    var inner = PageRequest<Item?>(key: request.key, pageSize: request.pageSize)
    (inner.idempotencyKey, inner.requestedAt, inner.notify) = (
      request.idempotencyKey, request.requestedAt, request.notify
    )
    inner.stalePage = request.stalePage.map(Self.outline)
    return keyed.fetch(inner) { result in
      if case .failure(let notModified as NotModified) = result, let stale = request.stalePage {
        return completion(.success(notModified.renewing(stale)))
      }
      completion(
        result.map { page in
          var values = page.values.replacingContent(page.content.compactMap { $0 })
          values.precedingItem = page.values.precedingItem ?? nil
          // Without this, a list would take the missing row for a source that breaks its promise.
          if case .some(nil) = page.values.precedingItem {
            values.metadata["paginator.precedingSkipped"] = "true"
          }
          if values.content.count < page.content.count {
            // So that the other rows keep their indexes.
            values.metadata["paginator.skipped"] = page.content.indices.filter { page.content[$0] == nil }
              .map(String.init).joined(separator: ",")
          }
          return PaginatorPage(values)
        })
    }
  }

  /// The offsets or page numbers that follow.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    keyed.predictedKeys(from: Self.outline(of: page), toward: direction, pageSize: pageSize, count: count)
  }

  private static func outline(of page: PaginatorPage<Item>) -> PaginatorPage<Item?> {
    PaginatorPage(page.values.replacingContent([]))
  }
}
