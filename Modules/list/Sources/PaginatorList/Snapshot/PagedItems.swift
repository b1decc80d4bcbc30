/// The visible items of a snapshot. Copying it is O(1), and reaching an index O(log n).
public struct PagedItems<Item: Sendable, ID: Hashable & Sendable>: RandomAccessCollection, Sendable {
  let tree: RowTree<Item, ID>?

  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of items.
  public var endIndex: Int { tree?.rowCount ?? 0 }

  /// The item at `index`, which as with any collection must be valid.
  public subscript(index: Int) -> Item { row(at: index).item }

  /// The ID of the item at `index`, which must be valid.
  public func id(at index: Int) -> ID { row(at: index).id }

  func row(at index: Int) -> ShownRow<Item, ID> {
    // An empty array fails on a bad index just as a leaf does.
    tree?.row(at: index) ?? [][index]
  }
}

extension PagedItems: Equatable where Item: Equatable {
  /// Whether both hold equal items in the same order.
  public static func == (left: Self, right: Self) -> Bool {
    left.tree === right.tree || (left.count == right.count && left.elementsEqual(right))
  }
}

extension PagedItems: CustomStringConvertible {
  /// The items, as an array would show them.
  public var description: String { Array(self).description }
}
