import Foundation

/// What is known of a cached page without decoding it.
public struct PageCacheEntry: Hashable, Sendable {
  /// Which page it is.
  public var id: PageID
  /// The space that it takes.
  public var byteCount: Int
  /// When it was requested from the source. Age, and first-in order across launches, count from here.
  public var requestedAt: Date
  /// When it was last read or written.
  public var lastUsedAt: Date
  /// The page's `metadata`, from a store that can list it. A custom eviction order can go by it.
  public var metadata: [String: String]?

  /// Creates an entry that has not been read since it was requested.
  public init(id: PageID, byteCount: Int, requestedAt: Date) {
    self.id = id
    self.byteCount = byteCount
    self.requestedAt = requestedAt
    lastUsedAt = requestedAt
  }
}
