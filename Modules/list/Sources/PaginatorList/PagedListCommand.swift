import PaginatorAsync

/// A command for ``PagedList/perform(_:completion:)``. Each does what the async method of the same name does.
public struct PagedListCommand<ID: Hashable & Sendable>: Hashable, Sendable {
  indirect enum Kind: Hashable {
    case start(PagedListPosition<ID>?)
    case jump(PagedListPosition<ID>)
    case refresh, refreshInPlace, retry, settle
    case load(PageDirection)
    case catchUp(PageDirection)
    case loadLatest(PageDirection, isStaged: Bool)
    case fill(PagedListGap.ID, toward: PageDirection?)
  }

  let kind: Kind

  /// Loads the first page. Once the list has started, it renews the rows in view that have expired.
  public static var start: Self { Self(kind: .start(nil)) }
  /// Opens at a position, unless the list has started.
  public static func start(at position: PagedListPosition<ID>) -> Self { Self(kind: .start(position)) }
  /// Opens at a position, in place of what is shown.
  public static func jump(to position: PagedListPosition<ID>) -> Self { Self(kind: .jump(position)) }
  /// Loads the page after the last.
  public static var loadNext: Self { Self(kind: .load(.forward)) }
  /// Loads the page before the first.
  public static var loadPrevious: Self { Self(kind: .load(.backward)) }
  /// Asks an ended edge for what has arrived since.
  public static func catchUp(_ direction: PageDirection = .forward) -> Self {
    Self(kind: .catchUp(direction))
  }
  /// Loads the first page anew as the newest rows, and keeps every other row.
  public static func loadLatest(at edge: PagedListEdge, staged: Bool = false) -> Self {
    Self(kind: .loadLatest(edge.side, isStaged: staged))
  }
  /// Loads one page into an inner gap.
  public static func fill(_ gap: PagedListGap.ID, from edge: PagedListEdge? = nil) -> Self {
    Self(kind: .fill(gap, toward: edge?.side.opposite))
  }
  /// Loads the first page anew.
  public static var refresh: Self { Self(kind: .refresh) }
  /// Loads the pages around the reader anew.
  public static var refreshInPlace: Self { Self(kind: .refreshInPlace) }
  /// Repeats what failed.
  public static var retry: Self { Self(kind: .retry) }
  /// Waits until nothing is loading.
  public static var settled: Self { Self(kind: .settle) }
}
