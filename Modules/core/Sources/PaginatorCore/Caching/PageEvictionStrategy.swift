/// The limits of a cache, and which page goes first when one is passed.
public struct PageEvictionStrategy: Sendable {
  enum Order {
    case leastRecentlyUsed, firstIn, lastIn
    case custom(@Sendable (PageCacheEntry, PageCacheEntry) -> Bool)
  }

  let order: Order
  /// The most pages to keep. Zero turns the cache off.
  public var maxPages: Int?
  /// The most bytes to keep. In memory, the paginator's cost function counts them.
  public var maxBytes: Int?
  /// How long after it was requested a page may be kept, stale or not.
  public var maxAge: Duration?

  /// Keeps every page.
  public static var unlimited: Self { .lru() }

  /// Evicts the least recently used page.
  public static func lru(maxPages: Int? = nil, maxBytes: Int? = nil, maxAge: Duration? = nil) -> Self {
    Self(order: .leastRecentlyUsed, maxPages: maxPages, maxBytes: maxBytes, maxAge: maxAge)
  }

  /// Evicts the page that came first.
  public static func fifo(maxPages: Int? = nil, maxBytes: Int? = nil, maxAge: Duration? = nil) -> Self {
    Self(order: .firstIn, maxPages: maxPages, maxBytes: maxBytes, maxAge: maxAge)
  }

  /// Makes room for a new page by evicting the one that came just before it, so the first pages stay.
  public static func lifo(maxPages: Int? = nil, maxBytes: Int? = nil, maxAge: Duration? = nil) -> Self {
    Self(order: .lastIn, maxPages: maxPages, maxBytes: maxBytes, maxAge: maxAge)
  }

  /// Evicts in the app's own order, which costs a sort each time that a limit is passed.
  /// `evictsFirst` says whether its first entry should go before its second.
  public static func custom(
    maxPages: Int? = nil, maxBytes: Int? = nil, maxAge: Duration? = nil,
    evictsFirst: @escaping @Sendable (PageCacheEntry, PageCacheEntry) -> Bool
  ) -> Self {
    Self(order: .custom(evictsFirst), maxPages: maxPages, maxBytes: maxBytes, maxAge: maxAge)
  }

  var hasLimits: Bool { maxPages != nil || maxBytes != nil || maxAge != nil }

  var hasNegativeLimit: Bool { min(maxPages ?? 0, maxBytes ?? 0) < 0 || maxAge ?? .zero < .zero }

  /// The app's order of eviction. It runs the app's code, so never call it under a lock.
  func rank(_ entries: [PageCacheEntry]) -> [PageID] {
    guard case .custom(let evictsFirst) = order else { return [] }
    return entries.sorted(by: evictsFirst).map(\.id)
  }
}
