/// What a paginator knows of one page right now, without reading its store.
public enum PaginatorPageResult<Item: Sendable>: Sendable {
  /// The page is not in memory and is not being loaded.
  case absent
  /// The page is being read from the store or the source.
  case loading
  /// The page is in memory. It may be stale.
  case success(PaginatorPage<Item>)
  /// The last load failed. The next fetch tries again.
  case error(PaginatorError)
}

extension PaginatorPageResult: Equatable where Item: Equatable {}
