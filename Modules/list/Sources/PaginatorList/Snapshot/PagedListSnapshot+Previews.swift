import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Fixed states, for previews and tests.
extension PagedListSnapshot {
  /// A list that is loading its first page.
  public static var loading: Self {
    var snapshot = Self(ListOutline(), anchor: nil, lineage: Lineage())
    snapshot.refresh.isLoading = true
    return snapshot
  }

  /// A list whose feed has no items.
  public static var empty: Self {
    var snapshot = Self(ListOutline(), anchor: nil, lineage: Lineage())
    (snapshot.hasLoaded, snapshot.previous.isAtEnd, snapshot.next.isAtEnd) = (true, true, true)
    return snapshot
  }

  /// A list whose first page has failed, as if its source had thrown `error`.
  public static func failed(_ error: any Error) -> Self {
    var snapshot = Self(ListOutline(), anchor: nil, lineage: Lineage())
    snapshot.refresh.error = PaginatorError(sourceError: error)
    return snapshot
  }

  /// A list that has loaded all of its feed. Of items with one ID, the first is kept.
  public static func loaded(_ items: [Item]) -> Self where Item: Identifiable, ID == Item.ID {
    var snapshot = Self(items)
    (snapshot.previous.isAtEnd, snapshot.next.isAtEnd) = (true, true)
    return snapshot
  }

  /// Creates a snapshot of `Identifiable` items. Of items with one ID, the first is kept.
  public init(_ items: [Item]) where Item: Identifiable, ID == Item.ID { self.init(items, id: \.id) }
}
