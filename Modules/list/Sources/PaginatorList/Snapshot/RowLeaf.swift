/// The rows of one part, with any that a filter hides. Each field has its own array, so that reading items or
/// IDs touches nothing else.
@usableFromInline
final class RowLeaf<Item: Sendable, ID: Hashable & Sendable>: RowTree, @unchecked Sendable {
  let ids: [ID]
  @usableFromInline let items: [Item]

  /// At least one row must show.
  init(ids: [ID], items: [Item], marks: [Mark], showing offsets: [Int]? = nil, at label: Int64) {
    self.ids = ids
    self.items = items
    super.init(marks: marks, showing: offsets, at: label)
  }

  @inlinable @inline(__always)
  func item(at index: Int) -> Item { items[offset(at: index)] }

  /// The same rows, of which only some show. Nil if none does.
  func filtered(_ isVisible: (Item) -> Bool) -> RowLeaf? {
    let offsets = items.withUnsafeBufferPointer { findOffsets(in: $0, where: isVisible) }
    guard offsets.count < marks.count else { return self }
    guard !offsets.isEmpty else { return nil }
    return RowLeaf(ids: ids, items: items, marks: marks, showing: offsets, at: labels.lowerBound)
  }
}

/// `~Copyable` has each element lent. Generic code would copy it first, which takes longer than most filters.
private func findOffsets<Element: ~Copyable>(
  in elements: UnsafeBufferPointer<Element>, where matches: (borrowing Element) -> Bool
) -> [Int] {
  var offsets: [Int] = []
  offsets.reserveCapacity(elements.count)
  for offset in 0..<elements.count where matches(elements[offset]) { offsets.append(offset) }
  return offsets
}

/// What only a leaf can say. An index counts its visible rows.
extension RowTree {
  /// The types must be those of its list.
  @inlinable @inline(__always)
  final func typed<Item, ID>(_ type: RowLeaf<Item, ID>.Type) -> RowLeaf<Item, ID> {
    unsafeDowncast(self, to: type)
  }

  @inlinable @inline(__always)
  final func offset(at index: Int) -> Int { offsets?[index] ?? index }

  final func mark(at index: Int) -> Mark { marks[offset(at: index)] }

  final func index(of row: RowHandle) -> Int? {
    guard let offset = marks.firstIndex(where: { $0.handle == row }) else { return nil }
    guard let offsets else { return offset }
    return offsets.firstIndex(of: offset)
  }

  final func looksLike(_ other: RowTree) -> Bool {
    self === other || rowCount == other.rowCount && sameEnds(as: other).leading == rowCount
  }

  /// How many rows at the start, and how many others at the end, are as in `other`.
  final func sameEnds(as other: RowTree) -> (leading: Int, trailing: Int) {
    let most = min(rowCount, other.rowCount)
    var leading = 0
    while leading < most, mark(at: leading) == other.mark(at: leading) { leading += 1 }
    var trailing = 0
    while leading + trailing < most,
      mark(at: rowCount - 1 - trailing) == other.mark(at: other.rowCount - 1 - trailing)
    {
      trailing += 1
    }
    return (leading, trailing)
  }
}
