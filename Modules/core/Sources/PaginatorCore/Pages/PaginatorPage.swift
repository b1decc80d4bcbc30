import Foundation

/// One immutable page of a feed.
public final class PaginatorPage<Item: Sendable>: Sendable {
  /// Everything in the page. A store saves these, and rebuilds the page with ``init(_:)``.
  public let values: PageValues<Item>

  /// Creates a page from all of its values.
  public init(_ values: PageValues<Item>) { self.values = values }

  /// Creates a page as a source gives it. Only a nil `nextKey` or `prevKey` ends the feed.
  public convenience init(
    content: [Item], key: String, prevKey: String? = nil, nextKey: String? = nil,
    expirationTime: Date? = nil, totalCount: Int? = nil, metadata: [String: String] = [:]
  ) {
    var values = PageValues(content: content, key: key)
    values.prevKey = prevKey
    values.nextKey = nextKey
    values.expirationTime = expirationTime
    values.totalCount = totalCount
    values.metadata = metadata
    self.init(values)
  }

  /// The items, in the feed's order.
  public var content: [Item] { values.content }
  /// The key that was asked for.
  public var key: String { values.key }
  /// The key of the page before, or nil at the start.
  public var prevKey: String? { values.prevKey }
  /// The key of the page after, or nil at the end.
  public var nextKey: String? { values.nextKey }
  /// When the page goes stale, if the source said.
  public var expirationTime: Date? { values.expirationTime }
  /// The number of items in the whole feed, if known.
  public var totalCount: Int? { values.totalCount }
  /// Text kept with the page, such as an ETag.
  public var metadata: [String: String] { values.metadata }
  /// When the source call that gave this page began.
  public var requestedAt: Date { values.requestedAt }
  /// Where the page came from.
  public var origin: PageOrigin { values.origin }
  /// Whether the page is out of date, and was served because no better one could be had.
  public var isStale: Bool { values.isStale }

  /// The key of the neighbour in `direction`, or nil where the feed ends.
  public func key(toward direction: PageDirection) -> String? {
    direction == .forward ? nextKey : prevKey
  }

  /// A copy with some values changed.
  public func with(_ change: (inout PageValues<Item>) -> Void) -> PaginatorPage {
    var values = values
    change(&values)
    return PaginatorPage(values)
  }

  func markedStale() -> PaginatorPage {
    isStale ? self : with { $0.isStale = true }
  }
}

extension PaginatorPage: Equatable where Item: Equatable {
  /// Whether all values are equal.
  public static func == (left: PaginatorPage, right: PaginatorPage) -> Bool { left.values == right.values }
}

extension PaginatorPage: CustomStringConvertible {
  /// The key, size and origin, without the items.
  public var description: String {
    "PaginatorPage(key: \(key.debugDescription), \(content.count) items, from \(origin)\(isStale ? ", stale" : ""))"
  }
}
