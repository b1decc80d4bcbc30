/// The page that a source made from closures is asked for.
public struct HTTPPageQuery: Hashable, Sendable {
  /// The cursor, or nil for the first page.
  public var cursor: String?
  /// How many items to ask for.
  public var pageSize: Int

  /// Creates a query.
  public init(cursor: String?, pageSize: Int) {
    self.cursor = cursor
    self.pageSize = pageSize
  }
}
