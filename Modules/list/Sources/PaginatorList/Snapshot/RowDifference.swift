/// The rows in which two trees differ: those outside the nodes that they share, and the ends that their leaves do.
struct RowDifference {
  private struct Placed {
    let leaf: RowTree
    let offset: Int
    let index: Int
    /// How many shared rows come before it. A row that crosses any of them has moved.
    let sharedBefore: Int

    var version: Int { leaf.marks[offset].version }
  }

  private typealias Pair = (old: Placed, new: Placed, isSame: Bool)

  private var old: [Placed] = []
  private var new: [Placed] = []
  /// How many shared rows the comparison has passed.
  private var shared = 0

  init(from oldTree: RowTree?, to newTree: RowTree?) { compare(oldTree, newTree) }

  /// `areEqual` is asked only of items whose versions differ.
  func changes<Item, ID>(of type: RowLeaf<Item, ID>.Type, areEqual: (Item, Item) -> Bool) -> PagedListChanges
  {
    var unmatched: [ID: Int] = [:]
    for (number, row) in old.enumerated() { unmatched[row.leaf.typed(type).ids[row.offset]] = number }
    var changes = PagedListChanges()
    var pairs: [Pair] = []
    for row in new {
      let leaf = row.leaf.typed(type)
      guard let number = unmatched.removeValue(forKey: leaf.ids[row.offset]) else {
        changes.inserts.append(row.index)
        continue
      }
      let match = old[number]
      let isSame =
        match.version == row.version
        || areEqual(match.leaf.typed(type).items[match.offset], leaf.items[row.offset])
      pairs.append((match, row, isSame))
    }
    changes.deletes = unmatched.values.map { old[$0].index }
    Self.add(pairs, to: &changes)
    return changes
  }

  private static func add(_ pairs: [Pair], to changes: inout PagedListChanges) {
    // As few rows as possible count as moved.
    let unmoved = pairs.filter { $0.old.sharedBefore == $0.new.sharedBefore }.map(\.old.index)
    let staying = Set(longestRise(in: unmoved, isBelow: <))
    for (before, after, isSame) in pairs {
      switch (staying.contains(before.index), isSame) {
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
  }

  /// Halves the range of labels, until both trees have the same node for it, or it has only one label.
  private mutating func compare(_ before: RowTree?, _ after: RowTree?) {
    guard before !== after else { return shared += before?.rowCount ?? 0 }
    let low = min(before?.labels.lowerBound ?? .max, after?.labels.lowerBound ?? .max)
    let high = max(before?.labels.upperBound ?? .min, after?.labels.upperBound ?? .min)
    guard low < high else { return compareLeaves(before, after) }
    let (beforeHalves, afterHalves) = (before?.halves(of: low...high), after?.halves(of: low...high))
    compare(beforeHalves?.lower, afterHalves?.lower)
    compare(beforeHalves?.upper, afterHalves?.upper)
  }

  private mutating func compareLeaves(_ before: RowTree?, _ after: RowTree?) {
    let ends = after.flatMap { before?.sameEnds(as: $0) } ?? (leading: 0, trailing: 0)
    let sharedBefore = shared + ends.leading
    func add(_ leaf: RowTree?, to placed: inout [Placed]) {
      guard let leaf else { return }
      for index in ends.leading..<leaf.rowCount - ends.trailing {
        placed.append(
          Placed(
            leaf: leaf, offset: leaf.offset(at: index), index: sharedBefore + placed.count,
            sharedBefore: sharedBefore))
      }
    }
    add(before, to: &old)
    add(after, to: &new)
    shared = sharedBefore + ends.trailing
  }
}
