/// The rows in which two trees differ: those outside the nodes that they share.
struct RowDifference<Item: Sendable, ID: Hashable & Sendable> {
  private struct Placed {
    let row: ShownRow<Item, ID>
    let index: Int
    /// How many shared rows come before it. A row that crosses any of them has moved.
    let sharedBefore: Int
  }

  /// Walks one tree in order.
  private struct Walk {
    var stack: [RowTree<Item, ID>]
    var unshared: [Placed] = []

    /// Replaces the next node by its children, or takes a leaf's rows.
    mutating func open(sharedBefore: Int) {
      guard let node = stack.popLast() else { return }
      if let (left, right) = node.children { stack += [right, left] }
      for row in node.rows {
        unshared.append(Placed(row: row, index: sharedBefore + unshared.count, sharedBefore: sharedBefore))
      }
    }
  }

  private var old: Walk
  private var new: Walk

  init(from oldTree: RowTree<Item, ID>?, to newTree: RowTree<Item, ID>?) {
    (old, new) = (Walk(stack: oldTree.map { [$0] } ?? []), Walk(stack: newTree.map { [$0] } ?? []))
    var shared = 0
    while !old.stack.isEmpty || !new.stack.isEmpty {
      let (left, right) = (old.stack.last, new.stack.last)
      if let left, left === right {
        shared += left.rowCount
        old.stack.removeLast()
        new.stack.removeLast()
      } else if Self.opensFirst(left, right) {
        old.open(sharedBefore: shared)
      } else {
        new.open(sharedBefore: shared)
      }
    }
  }

  func changes(isSame: (ShownRow<Item, ID>, ShownRow<Item, ID>) -> Bool) -> PagedListChanges {
    var changes = PagedListChanges()
    var unmatched = Dictionary(old.unshared.map { ($0.row.id, $0) }) { first, _ in first }
    var pairs: [(old: Placed, new: Placed)] = []
    for row in new.unshared {
      if let match = unmatched.removeValue(forKey: row.row.id) {
        pairs.append((match, row))
      } else {
        changes.inserts.append(row.index)
      }
    }
    changes.deletes = unmatched.values.map(\.index)

    // As few rows as possible count as moved.
    let unmoved = pairs.filter { $0.old.sharedBefore == $0.new.sharedBefore }.map(\.old.index)
    let staying = Set(longestRise(in: unmoved, isBelow: <))
    for (before, after) in pairs {
      switch (staying.contains(before.index), isSame(before.row, after.row)) {
      case (true, true): break
      case (true, false): changes.reloads.append(before.index)
      case (false, true): changes.moves.append(PagedListChanges.Move(from: before.index, to: after.index))
      case (false, false):
        changes.deletes.append(before.index)
        changes.inserts.append(after.index)
      }
    }
    changes.deletes.sort()
    changes.inserts.sort()
    return changes
  }

  /// The node that starts earlier, or else the larger, cannot be the one that is shared.
  private static func opensFirst(_ node: RowTree<Item, ID>?, _ other: RowTree<Item, ID>?) -> Bool {
    guard let node, let other else { return node != nil }
    return (node.labels.lowerBound, other.leafCount) <= (other.labels.lowerBound, node.leafCount)
  }
}
