import PaginatorAsync

/// The state of a list's refresh, or of one of its edges or gaps.
public struct PagedLoadState: Equatable, Sendable {
  /// Whether a load is running, or waiting for a refresh to end.
  public var isLoading = false
  /// Why the last load failed. It stays until a retry or a refresh.
  public var error: PaginatorError?
  /// For an edge: the feed ends here.
  public var isAtEnd = false
  /// For an edge or a gap: more can be loaded. Before the first page has arrived, neither this nor `isAtEnd` is true.
  public var hasMore = false

  /// Creates the state of a list that has not started.
  public init() {}
}
