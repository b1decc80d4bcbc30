/// What identifies a page in the caches.
public struct PageID: Hashable, Sendable, Codable {
  /// The page's key, after ``PaginatorConfig/cacheKey`` if that is set.
  public var key: String
  /// The number of items asked for.
  public var pageSize: Int

  /// Creates an identity.
  public init(key: String, pageSize: Int) {
    self.key = key
    self.pageSize = pageSize
  }
}
