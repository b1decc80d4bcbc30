import Foundation

let totalPagesName = "paginator.totalPages"

/// Everything in a ``PaginatorPage``, as a value that can be changed and stored.
///
/// Its `Codable` form keeps dates at full precision whatever the encoder's date strategy, because the order
/// of two requests can rest on the last bit.
public struct PageValues<Item: Sendable>: Sendable {
  /// The items, in the feed's order.
  public var content: [Item]
  /// The key that was asked for.
  public var key: String
  /// The key of the page before, or nil at the start.
  public var prevKey: String?
  /// The key of the page after, or nil at the end.
  public var nextKey: String?
  /// When the page goes stale. Nil leaves it to ``PaginatorConfig/timeToLive``.
  public var expirationTime: Date?
  /// The number of items in the whole feed, if known.
  public var totalCount: Int?
  /// Text kept with the page, such as an ETag. Names that begin with `paginator.` are the library's.
  public var metadata: [String: String] = [:]
  /// The item just before `content`, read in the same call. It proves that two pages touch.
  public var precedingItem: Item?
  /// When the source call that gave this page began. The paginator sets it.
  public var requestedAt = Date.distantPast
  /// Whether the page is known to be out of date. A store must keep it.
  public var isStale = false
  /// Where the page came from. The paginator sets it, and a store need not keep it.
  public var origin = PageOrigin.source
  /// False keeps the page out of both caches, and removes the page that it would replace.
  public var isCacheable = true
}

extension PageValues {
  /// Creates the values of a page with no neighbours.
  public init(content: [Item], key: String) {
    self.init(content: content, key: key, metadata: [:])
  }

  /// The number of pages in the whole feed, if known. It is kept in `metadata`, so a store need not know of it.
  public var totalPages: Int? {
    get { metadata[totalPagesName].flatMap { Int($0) } }
    set { metadata[totalPagesName] = newValue.map(String.init) }
  }

  /// These values with items of another type, and no `precedingItem`.
  @_spi(Siblings) public func replacingContent<Other>(_ content: [Other]) -> PageValues<Other> {
    var values = PageValues<Other>(content: content, key: key)
    (values.prevKey, values.nextKey, values.totalCount) = (prevKey, nextKey, totalCount)
    (values.expirationTime, values.requestedAt, values.metadata) = (expirationTime, requestedAt, metadata)
    (values.isStale, values.origin, values.isCacheable) = (isStale, origin, isCacheable)
    return values
  }
}

extension PageValues: Equatable where Item: Equatable {}

extension PageValues {
  private enum CodingKeys: String, CodingKey {
    case content, key, prevKey, nextKey, expirationTime, totalCount, metadata, precedingItem, requestedAt
    case isStale
  }
}

extension PageValues: Encodable where Item: Encodable {
  /// Encodes everything but `origin` and `isCacheable`.
  public func encode(to encoder: any Encoder) throws {
    var container = encoder.container(keyedBy: CodingKeys.self)
    try container.encode(content, forKey: .content)
    try container.encode(key, forKey: .key)
    try container.encodeIfPresent(prevKey, forKey: .prevKey)
    try container.encodeIfPresent(nextKey, forKey: .nextKey)
    try container.encodeIfPresent(expirationTime?.timeIntervalSinceReferenceDate, forKey: .expirationTime)
    try container.encodeIfPresent(totalCount, forKey: .totalCount)
    try container.encode(metadata, forKey: .metadata)
    try container.encodeIfPresent(precedingItem, forKey: .precedingItem)
    try container.encode(requestedAt.timeIntervalSinceReferenceDate, forKey: .requestedAt)
    try container.encode(isStale, forKey: .isStale)
  }
}

extension PageValues: Decodable where Item: Decodable {
  /// Decodes what `encode(to:)` wrote.
  public init(from decoder: any Decoder) throws {
    let container = try decoder.container(keyedBy: CodingKeys.self)
    content = try container.decode([Item].self, forKey: .content)
    key = try container.decode(String.self, forKey: .key)
    prevKey = try container.decodeIfPresent(String.self, forKey: .prevKey)
    nextKey = try container.decodeIfPresent(String.self, forKey: .nextKey)
    expirationTime = try container.decodeIfPresent(Double.self, forKey: .expirationTime)
      .map(Date.init(timeIntervalSinceReferenceDate:))
    totalCount = try container.decodeIfPresent(Int.self, forKey: .totalCount)
    metadata = try container.decode([String: String].self, forKey: .metadata)
    precedingItem = try container.decodeIfPresent(Item.self, forKey: .precedingItem)
    requestedAt = Date(
      timeIntervalSinceReferenceDate: try container.decode(Double.self, forKey: .requestedAt))
    isStale = try container.decode(Bool.self, forKey: .isStale)
  }
}
