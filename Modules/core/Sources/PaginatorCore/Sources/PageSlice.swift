import Foundation

/// The rows that an offset or page-number API gave, and what it said of the rest.
///
/// The feed ends by `hasMore` if that is set, else by `totalPages` or `totalCount`, else at an empty page.
public struct PageSlice<Item: Sendable>: Sendable {
  /// The rows.
  public var items: [Item]
  /// The number of rows in the feed. A negative number counts as unknown.
  public var totalCount: Int?
  /// The number of pages in the feed. Only page-number sources use it.
  public var totalPages: Int?
  /// Whether more rows follow.
  public var hasMore: Bool?
  /// How the page is cached.
  public var caching = PageCaching()

  /// Creates a slice.
  public init(_ items: [Item], totalCount: Int? = nil, totalPages: Int? = nil, hasMore: Bool? = nil) {
    self.items = items
    self.totalCount = totalCount
    self.totalPages = totalPages
    self.hasMore = hasMore
  }

  var knownTotal: Int? { totalCount.flatMap { $0 >= 0 ? $0 : nil } }
}

/// The rows that a cursor API gave, and the cursors around them. An empty cursor is no cursor.
public struct CursorSlice<Item: Sendable>: Sendable {
  /// The rows, in the feed's order whichever way it is being read.
  public var items: [Item]
  /// The cursor for the rows before.
  public var previous: String?
  /// The cursor for the rows after.
  public var next: String?
  /// False ends the feed in the direction that was asked for, whatever the cursor.
  public var hasMore: Bool?
  /// The number of rows in the feed.
  public var totalCount: Int?
  /// How the page is cached.
  public var caching = PageCaching()

  /// Creates a slice.
  public init(
    _ items: [Item], previous: String? = nil, next: String? = nil, hasMore: Bool? = nil,
    totalCount: Int? = nil
  ) {
    self.items = items
    self.previous = previous
    self.next = next
    self.hasMore = hasMore
    self.totalCount = totalCount
  }
}

extension PageSlice: Equatable where Item: Equatable {}
extension CursorSlice: Equatable where Item: Equatable {}

/// What a slice passes on to its page about caching.
public struct PageCaching: Hashable, Sendable {
  /// When the page goes stale.
  public var expirationTime: Date?
  /// Text kept with the page, such as an ETag or a checksum.
  public var metadata: [String: String] = [:]
  /// False keeps the page out of both caches.
  public var isCacheable = true

  /// Creates the default: cacheable for the paginator's `timeToLive`.
  public init() {}

  func values<Item>(content: [Item], key: String, totalCount: Int?) -> PageValues<Item> {
    var values = PageValues(content: content, key: key)
    values.totalCount = totalCount
    values.expirationTime = expirationTime
    values.metadata = metadata
    values.isCacheable = isCacheable
    return values
  }
}
