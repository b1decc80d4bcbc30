/// Turns the changes between two snapshots' items into those between their slots.
///
/// The items that stay are fixed points. Between two of them, old and new slots are paired from the start, and the
/// rest are deleted or inserted.
struct SlotDifference {
  /// One snapshot's slots, passed in order.
  private struct Walk {
    let placeholders: Placeholders
    let itemCount: Int
    /// The items that do not stay, last first.
    var leaving: [Int]
    var item = 0
    var slot = 0

    var isAtEnd: Bool { item >= itemCount }

    /// How many items from here on stay, with no placeholder between them.
    var stayingCount: Int {
      let next = placeholders.runs.firstIndex(afterAll: { $0.item <= item })
      return min(leaving.last ?? itemCount, placeholders.runs.dropFirst(next).first?.item ?? itemCount) - item
    }

    /// Goes to the next item that stays. Gives the slots passed, and those of them that have an item.
    mutating func passOthers() -> (slots: Range<Int>, filled: [Int]) {
      var filled: [Int] = []
      while leaving.last == item {
        filled.append(placeholders.slot(ofItem: leaving.removeLast()))
        item += 1
      }
      let start = slot
      slot = placeholders.slot(ofItem: item)
      return (start..<slot, filled)
    }
  }

  private(set) var changes = PagedSlotChanges()

  init<Item, ID>(_ items: PagedListChanges, from older: PagedSlots<Item, ID>, to newer: PagedSlots<Item, ID>)
  {
    changes.reloadsAll = items.reloadsAll
    guard !items.reloadsAll else { return }
    var old = Walk(
      placeholders: older.placeholders, itemCount: older.items.count,
      leaving: (items.deletes + items.moves.map(\.from)).sorted(by: >))
    var new = Walk(
      placeholders: newer.placeholders, itemCount: newer.items.count,
      leaving: (items.inserts + items.moves.map(\.to)).sorted(by: >))
    var reloads = items.reloads.map(older.placeholders.slot)
    while true {
      reloads += pair(old.passOthers(), with: new.passOthers())
      if old.isAtEnd || new.isAtEnd { break }
      let count = min(old.stayingCount, new.stayingCount)
      (old.item, old.slot, new.item, new.slot) = (
        old.item + count, old.slot + count, new.item + count, new.slot + count
      )
    }
    for slot in Set(reloads).sorted() {
      let start = changes.reloads.last?.upperBound == slot ? changes.reloads.removeLast().lowerBound : slot
      changes.reloads.append(start..<slot + 1)
    }
  }

  /// Gives the old slots to reload.
  private mutating func pair(
    _ old: (slots: Range<Int>, filled: [Int]), with new: (slots: Range<Int>, filled: [Int])
  ) -> [Int] {
    let paired = min(old.slots.count, new.slots.count)
    if old.slots.count > paired { changes.deletes.append(old.slots.dropFirst(paired)) }
    if new.slots.count > paired { changes.inserts.append(new.slots.dropFirst(paired)) }
    let shift = old.slots.lowerBound - new.slots.lowerBound
    return (old.filled + new.filled.map { $0 + shift }).filter { $0 < old.slots.lowerBound + paired }
  }
}
