import PaginatorCore

/// How an API pages. A path lists the keys that lead to a value in the reply; the empty path is the reply
/// itself.
public struct HTTPPageStyle: Sendable {
  enum Keys {
    case offset(parameter: String, checksOverlap: Bool?)
    case pageNumber(parameter: String, firstPage: Int, checksOverlap: Bool)
    case cursor(parameter: String, previousParameter: String?)
    case bodyLinks, headerLinks
    case relay(query: String, startsAtEnd: Bool)
  }

  let keys: Keys
  let paths: ReplyPaths
  var headers = PagingHeaders()
  var sizeParameter: String?
  var mediaType = "application/json"

  var readsTotal: Bool {
    (paths.total ?? paths.totalPages) != nil || (headers.total ?? headers.totalPages) != nil
  }
  var readsHasMore: Bool { paths.hasMore != nil || headers.hasMore != nil }

  var followsLinks: Bool {
    switch keys {
    case .bodyLinks, .headerLinks: true
    case .offset, .pageNumber, .cursor, .relay: false
    }
  }

  /// An offset and a size, sent as `limit`.
  ///
  /// - Parameters:
  ///   - items: The path to the list.
  ///   - total: The path to the number of rows.
  ///   - hasMore: The path to a flag that says whether more follow.
  ///   - parameter: The name of the offset.
  ///   - checksOverlap: A list reads one row more, to see whether rows have slid. With true, walks do so too. With
  ///     false, nothing does.
  public static func offset(
    items: [String] = [], total: [String]? = nil, hasMore: [String]? = nil, parameter: String = "offset",
    checksOverlap: Bool? = nil
  ) -> Self {
    Self(
      keys: .offset(parameter: parameter, checksOverlap: checksOverlap),
      paths: ReplyPaths(items: items, total: total, hasMore: hasMore), sizeParameter: "limit")
  }

  /// A page number and a size, sent as `page_size`. It ends on a flag, a total, an empty page, or a 404 after
  /// the first page that no total or flag contradicts. With `checksOverlap` false, a list reads no page again
  /// to look for a slide.
  public static func pageNumber(
    items: [String] = [], total: [String]? = nil, totalPages: [String]? = nil, hasMore: [String]? = nil,
    parameter: String = "page", firstPage: Int = 1, checksOverlap: Bool = true
  ) -> Self {
    Self(
      keys: .pageNumber(parameter: parameter, firstPage: firstPage, checksOverlap: checksOverlap),
      paths: ReplyPaths(items: items, total: total, totalPages: totalPages, hasMore: hasMore),
      sizeParameter: "page_size")
  }

  /// A cursor from a field of the reply, and a size, sent as `limit`. The cursor may be text, a number or an
  /// object.
  ///
  /// - Parameters:
  ///   - items: The path to the list.
  ///   - next: The path to the next cursor.
  ///   - previous: The path to the previous cursor.
  ///   - hasMore: The path to a flag that says whether more follow.
  ///   - total: The path to the number of rows.
  ///   - parameter: The name under which a cursor is sent.
  ///   - previousParameter: The name for a previous cursor, if it is another.
  public static func cursor(
    items: [String] = [], next: [String], previous: [String]? = nil, hasMore: [String]? = nil,
    total: [String]? = nil,
    parameter: String = "cursor", previousParameter: String? = nil
  ) -> Self {
    Self(
      keys: .cursor(parameter: parameter, previousParameter: previousParameter),
      paths: ReplyPaths(items: items, next: next, previous: previous, total: total, hasMore: hasMore),
      sizeParameter: "limit")
  }

  /// A cursor that is the value at `lastItem` within the page's last item, and a size, sent as `limit`.
  /// Without `hasMore`, it ends on an empty page.
  public static func cursor(
    items: [String] = [], lastItem: [String], hasMore: [String]? = nil, parameter: String
  ) -> Self {
    Self(
      keys: .cursor(parameter: parameter, previousParameter: nil),
      paths: ReplyPaths(items: items, lastItem: lastItem, hasMore: hasMore), sizeParameter: "limit")
  }

  /// Cursors that are values within the page's first and last items, and a size, sent as `limit`.
  /// Without `hasMore`, it ends on an empty page. Rows must come in the feed's order in both directions.
  ///
  /// - Parameters:
  ///   - items: The path to the list.
  ///   - firstItem: The path to the previous cursor, within the first item.
  ///   - lastItem: The path to the next cursor, within the last item.
  ///   - hasMore: The path to a flag that says whether more follow in the direction that was asked for.
  ///   - parameter: The name under which the next cursor is sent.
  ///   - previousParameter: The name under which the previous cursor is sent.
  public static func cursor(
    items: [String] = [], firstItem: [String], lastItem: [String], hasMore: [String]? = nil,
    parameter: String,
    previousParameter: String
  ) -> Self {
    Self(
      keys: .cursor(parameter: parameter, previousParameter: previousParameter),
      paths: ReplyPaths(items: items, firstItem: firstItem, lastItem: lastItem, hasMore: hasMore),
      sizeParameter: "limit")
  }

  /// A cursor from a header field, and a size, sent as `limit`. It ends where that field is absent or empty.
  ///
  /// - Parameters:
  ///   - items: The path to the list.
  ///   - nextHeader: The name of the field with the next cursor.
  ///   - previousHeader: The name of the field with the previous cursor.
  ///   - hasMore: The path to a flag that says whether more follow.
  ///   - total: The path to the number of rows.
  ///   - parameter: The name under which a cursor is sent.
  ///   - previousParameter: The name for a previous cursor, if it is another.
  public static func cursor(
    items: [String] = [], nextHeader: String, previousHeader: String? = nil, hasMore: [String]? = nil,
    total: [String]? = nil, parameter: String = "cursor", previousParameter: String? = nil
  ) -> Self {
    Self(
      keys: .cursor(parameter: parameter, previousParameter: previousParameter),
      paths: ReplyPaths(items: items, total: total, hasMore: hasMore),
      headers: PagingHeaders(next: nextHeader, previous: previousHeader), sizeParameter: "limit")
  }

  /// The next page's URL in the body. No size is sent unless the source names its parameter.
  ///
  /// A URL that holds an offset is checked for slides only as page numbers are, so prefer `offset` for a feed
  /// that changes.
  public static func nextURL(
    items: [String], next: [String], previous: [String]? = nil, total: [String]? = nil
  ) -> Self {
    Self(keys: .bodyLinks, paths: ReplyPaths(items: items, next: next, previous: previous, total: total))
  }

  /// The `Link` header of RFC 8288. No size is sent unless the source names its parameter.
  public static func linkHeader(items: [String] = [], total: [String]? = nil) -> Self {
    Self(keys: .headerLinks, paths: ReplyPaths(items: items, total: total))
  }

  /// JSON:API, with the size sent as `page[size]`. Each item decodes a whole resource object.
  public static var jsonAPI: Self {
    Self(
      keys: .bodyLinks,
      paths: ReplyPaths(items: ["data"], next: ["links", "next"], previous: ["links", "prev"]),
      sizeParameter: "page[size]", mediaType: "application/vnd.api+json")
  }

  /// A GraphQL Relay connection.
  ///
  /// - Parameters:
  ///   - query: Takes `$first` and `$after`, and to go backward `$last` and `$before`, all optional. It selects
  ///     `edges { node }` or `nodes`, and `pageInfo`.
  ///   - connection: The path to the connection, within `data`.
  ///   - startsAtEnd: Whether the first page is the connection's last, as in a chat.
  public static func relay(query: String, connection: [String], startsAtEnd: Bool = false) -> Self {
    Self(
      keys: .relay(query: query, startsAtEnd: startsAtEnd), paths: ReplyPaths(items: ["data"] + connection))
  }

  /// This style, with values read from header fields. A field that a reply lacks leaves the value to the
  /// body.
  ///
  /// - Parameters:
  ///   - total: The name of the field with the number of rows. It may be `Content-Range`.
  ///   - totalPages: The name of the field with the number of pages.
  ///   - hasMore: The name of the field that says whether more follow.
  public func readingHeaders(total: String? = nil, totalPages: String? = nil, hasMore: String? = nil) -> Self
  {
    var style = self
    style.headers.total = total ?? headers.total
    style.headers.totalPages = totalPages ?? headers.totalPages
    style.headers.hasMore = hasMore ?? headers.hasMore
    return style
  }
}
