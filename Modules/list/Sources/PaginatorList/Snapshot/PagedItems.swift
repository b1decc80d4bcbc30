/// The visible items of a snapshot. Copying it is O(1), and reaching an index O(log n).
public struct PagedItems<Item: Sendable, ID: Hashable & Sendable>: RandomAccessCollection, Sendable {
  @usableFromInline typealias Leaf = RowLeaf<Item, ID>

  @usableFromInline let tree: RowTree?

  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of items.
  @inlinable public var endIndex: Int { tree?.rowCount ?? 0 }

  /// The item at `index`, which as with any collection must be valid.
  @inlinable @inline(__always) public subscript(index: Int) -> Item {
    precondition(tree != nil, "Index out of range")
    // Binding the tree would count a reference to it.
    return tree.unsafelyUnwrapped.withLeaf(holding: index) { $0.typed(Leaf.self).item(at: $1) }
  }

  /// The ID of the item at `index`, which must be valid.
  public func id(at index: Int) -> ID {
    guard let tree else { return [][index] }
    return tree.withLeaf(holding: index) { $0.typed(Leaf.self).ids[$0.offset(at: $1)] }
  }

  /// The next index.
  @inlinable public func index(after index: Int) -> Int { index + 1 }

  /// An iterator that searches once for each page, and not for each item.
  @inlinable public func makeIterator() -> Iterator { Iterator(tree: tree) }

  /// Goes through the items in order.
  public struct Iterator: IteratorProtocol, Sendable {
    @usableFromInline let tree: RowTree?
    /// The current leaf, which `tree` keeps alive. Counting references to it would take longer than a short page does.
    @usableFromInline var leaf: Unmanaged<RowTree>?
    @usableFromInline var count = 0
    @usableFromInline var index = 0
    /// How many rows the earlier leaves have.
    @usableFromInline var passed = 0

    @inlinable init(tree: RowTree?) { self.tree = tree }

    /// The next item, or nil after the last.
    @inlinable @inline(__always)
    public mutating func next() -> Item? {
      guard index < count || enterNextLeaf() else { return nil }
      defer {
        index &+= 1
        withExtendedLifetime(tree) {}
      }
      return leaf.unsafelyUnwrapped._withUnsafeGuaranteedRef { $0.typed(Leaf.self).item(at: index) }
    }

    @inlinable @inline(__always)
    mutating func enterNextLeaf() -> Bool {
      guard passed + count < tree?.rowCount ?? 0 else { return false }
      passed += count
      (leaf, count) = tree.unsafelyUnwrapped.withLeaf(holding: passed) { leaf, _ in
        (Unmanaged.passUnretained(leaf), leaf.rowCount)
      }
      index = 0
      return true
    }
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
