/// Neighbouring items with one key, among ``PagedSections``.
public struct PagedSection<Item: Sendable, ItemID: Hashable & Sendable, Key: Hashable & Sendable>:
  Identifiable,
  Sendable
{
  /// Names a section for as long as it has items. It is more than the key, since a key can come again after others.
  public struct ID: Hashable, Sendable, CustomStringConvertible {
    let key: Key
    /// Zero unless another section had the key when this one began.
    var serial = 0

    /// The key, with a number if another section had it first.
    public var description: String { serial == 0 ? "\(key)" : "\(key) (\(serial))" }
  }

  /// A section's items, from index zero.
  public struct Items: RandomAccessCollection, Sendable {
    let all: PagedItems<Item, ItemID>
    let range: Range<Int>

    /// Zero.
    public var startIndex: Int { 0 }
    /// The number of items.
    public var endIndex: Int { range.count }

    /// The item at `index`, which as with any collection must be valid.
    public subscript(index: Int) -> Item { all[range[range.lowerBound + index]] }

    /// The ID of the item at `index`, for `itemAppeared`.
    public func id(at index: Int) -> ItemID { all.id(at: range[range.lowerBound + index]) }
  }

  /// It is unique among the sections.
  public let id: ID
  /// The items. There is at least one.
  public let items: Items
  let allGaps: [PagedListGap]

  /// What the items have in common.
  public var key: Key { id.key }

  /// The gaps before its items, with indices into `items`. A gap after every item is the last section's.
  public var gaps: [PagedListGap] {
    allGaps.filter { items.range.contains(min($0.index, items.all.count - 1)) }.map { gap in
      var own = gap
      own.index -= items.range.lowerBound
      return own
    }
  }
}
