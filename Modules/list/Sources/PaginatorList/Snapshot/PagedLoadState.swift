import PaginatorAsync

/// The state of a list's refresh, or of one of its edges or gaps.
public struct PagedLoadState: Equatable, Sendable {
  /// Whether a load is running, or waiting for a refresh to end.
  public var isLoading = false
  /// Why the last load failed. It stays until a retry or a refresh.
  ///
  /// | Code | Beside a failure of the source, it means |
  /// |---|---|
  /// | `cancelled` | A load was cancelled, and not by the list or its caller |
  /// | `feedChanged` | Rows have slid, and a search of about 12 replies did not find them |
  /// | `invalidKey` | The source rejected a cursor, and reading on from an earlier page did not help |
  /// | `invalidPage` | The source claims `checksOverlap`, but gave no `precedingItem` |
  /// | `keyCycle` | The feed goes round, or the server ignores the position's parameter |
  public var error: PaginatorError?
  /// For an edge: the feed ends here.
  public var isAtEnd = false
  /// For an edge or a gap: more can be loaded. Before the first page has arrived, neither this nor `isAtEnd` is true.
  public var hasMore = false

  /// Creates the state of a list that has not started.
  public init() {}
}
