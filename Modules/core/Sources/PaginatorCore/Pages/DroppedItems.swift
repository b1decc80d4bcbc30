/// What a page says of the items that its source read and left out, as `compactMap` does.
@_spi(Siblings) public struct DroppedItems: Hashable, Sendable {
  private static let countName = "paginator.dropped"
  private static let precedingName = "paginator.precedingSkipped"
  private static let lastName = "paginator.lastSkipped"
  /// Stands for an item that could not be decoded, and so has no print.
  private static let unknown = "true"

  /// How many items `compactMap` dropped from the page.
  public internal(set) var count: Int
  /// The prints of the item before the page and of its last, if they were left out.
  var preceding: String?
  var last: String?

  init(_ metadata: [String: String]) {
    count = metadata[Self.countName].flatMap { Int(position: $0) } ?? 0
    (preceding, last) = (metadata[Self.precedingName], metadata[Self.lastName])
  }

  /// Whether the item before the page was left out, so that the page has no `precedingItem`.
  public var includesPrecedingItem: Bool { preceding != nil }

  /// False if they show that this page does not begin where `earlier` ends: only one of the two lacks the item at
  /// which they should meet, or they lack different ones.
  public func mayFollow(_ earlier: DroppedItems) -> Bool {
    preceding == earlier.last || preceding == Self.unknown
  }

  func write(to metadata: inout [String: String]) {
    metadata[Self.countName] = count > 0 ? "\(count)" : nil
    (metadata[Self.precedingName], metadata[Self.lastName]) = (preceding, last)
  }
}

extension PaginatorPage {
  /// The items that the source read and left out.
  @_spi(Siblings) public var droppedItems: DroppedItems { DroppedItems(metadata) }

  /// Whether the server itself gave no items.
  var cameEmpty: Bool { content.isEmpty && droppedItems.count == 0 }
}
