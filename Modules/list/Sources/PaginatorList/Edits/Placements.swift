import Foundation
import PaginatorAsync

/// The inserts and moves made since the oldest running load began. The paginator edits what it still holds, but a
/// page may have left it already.
struct Placements<Item: Sendable, ID: Hashable & Sendable> {
  private var entries: [(tick: Int, date: Date, edit: ListEdit<Item, ID>)] = []
  private var compactedCount = 0

  func edits(since date: Date) -> [ListEdit<Item, ID>] { entries.filter { $0.date > date }.map(\.edit) }

  mutating func add(_ edit: ListEdit<Item, ID>, tick: Int, date: Date) {
    entries.append((tick, date, edit))
    if entries.count > 2 * compactedCount + 16 { compact() }
  }

  /// With nil, forgets all.
  mutating func forget(before tick: Int?) {
    guard !entries.isEmpty else { return }
    entries.removeFirst(tick.map { tick in entries.prefix { $0.tick < tick }.count } ?? entries.count)
    compactedCount = min(compactedCount, entries.count)
  }

  /// A load may wait for ever. Only a row's last place counts, unless another row was put beside an earlier one.
  private mutating func compact() {
    var superseded: Set<ID> = []
    entries = entries.reversed().filter { entry in
      guard superseded.isDisjoint(with: entry.edit.ids) else { return false }
      superseded.formUnion(entry.edit.ids)
      if let neighbour = entry.edit.neighbour { superseded.remove(neighbour) }
      return true
    }.reversed()
    compactedCount = entries.count
  }
}
