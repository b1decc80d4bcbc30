/// One optional item for each row of a feed, with nil for a placeholder. Its memory follows the loaded rows alone,
/// and reaching an index is O(log n).
public struct PagedSlots<Item: Sendable, ID: Hashable & Sendable>: RandomAccessCollection, Sendable {
  let items: PagedItems<Item, ID>
  let placeholders: Placeholders

  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of items and placeholders.
  public var endIndex: Int { items.count + placeholders.count }

  /// The item in a slot. It is nil for a placeholder, and for an index that a shrinking feed has left behind.
  public subscript(index: Int) -> Item? { itemIndex(at: index).map { items[$0] } }

  /// The ID of the item in a slot, or nil where the item is.
  public func id(at index: Int) -> ID? { itemIndex(at: index).map(items.id) }

  private func itemIndex(at slot: Int) -> Int? {
    guard slot >= 0, slot < endIndex, case .item(let index) = placeholders.content(ofSlot: slot) else {
      return nil
    }
    return index
  }
}

extension PagedSlots: Equatable where Item: Equatable {
  /// Whether both have equal items in the same slots. Placeholders cost nothing to compare.
  public static func == (left: Self, right: Self) -> Bool {
    left.placeholders == right.placeholders && left.items == right.items
  }
}

extension PagedSlots: CustomStringConvertible {
  /// How many slots there are, and how many have an item.
  public var description: String { "\(count) slots, \(items.count) loaded" }
}
