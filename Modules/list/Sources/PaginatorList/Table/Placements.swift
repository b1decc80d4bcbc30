import Foundation
import PaginatorAsync

/// An insert, move or dismissal in one feed.
final class Placement<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  let id: ID
  /// The row's value at the time. A dismissal has none, and nor has the move of an unknown row.
  let version: ItemVersion<Item>
  let date: Date
  /// Nil for a dismissal.
  let target: InsertionTarget<ID>?
  /// Whether the row leaves any place that it had. If not, a page that has it keeps it there.
  let isMove: Bool

  init(id: ID, version: ItemVersion<Item>, date: Date, target: InsertionTarget<ID>?, isMove: Bool) {
    self.id = id
    self.version = version
    self.date = date
    self.target = target
    self.isMove = isMove
  }

  /// The row beside which it puts its own.
  var neighbour: ID? {
    if case .beside(let id, _)? = target { id } else { nil }
  }
}

/// A feed's latest placements, oldest first. They are made again in each page that was requested before them.
struct Placements<Item: Sendable, ID: Hashable & Sendable> {
  private static var capacity: Int { 2500 }

  private(set) var all: [Placement<Item, ID>] = []
  private(set) var ids: Set<ID> = []
  /// Pages from before this date may lack a placement that is no longer remembered.
  private(set) var forgottenUntil = Date.distantPast
  private var countAfterTidying = 0

  var isDueForTidying: Bool {
    all.count > min(2 * countAfterTidying + 16, Self.capacity + Self.capacity / 10)
  }

  func after(_ date: Date) -> ArraySlice<Placement<Item, ID>> {
    all[all.firstIndex(afterAll: { $0.date <= date })...]
  }

  func last(of id: ID) -> Placement<Item, ID>? { ids.contains(id) ? all.last { $0.id == id } : nil }

  func all(of id: ID) -> [Placement<Item, ID>] { ids.contains(id) ? all.filter { $0.id == id } : [] }

  /// A store gives them in any order, and may give one twice.
  mutating func add(_ placement: Placement<Item, ID>) {
    let index = after(placement.date).startIndex
    guard index == 0 || all[index - 1].date != placement.date || all[index - 1].id != placement.id else {
      return
    }
    all.insert(placement, at: index)
    ids.insert(placement.id)
  }

  /// Drops those that later ones have made needless, and then the oldest of too many. Gives those.
  mutating func tidy() -> [Placement<Item, ID>] {
    var kept: [Placement<Item, ID>] = []
    var dropped: [Placement<Item, ID>] = []
    var movedLater: Set<ID> = []
    for placement in all.reversed() {
      let isNeedless = movedLater.contains(placement.id)
      guard !isNeedless, kept.count < Self.capacity else {
        if !isNeedless { forgottenUntil = max(forgottenUntil, placement.date) }
        dropped.append(placement)
        continue
      }
      kept.append(placement)
      if placement.isMove { movedLater.insert(placement.id) }
      // B was put beside A, and A moved on. A's earlier place is still needed to find B's.
      if let neighbour = placement.neighbour { movedLater.remove(neighbour) }
    }
    all = kept.reversed()
    ids = Set(all.map { $0.id })
    countAfterTidying = all.count
    return dropped
  }

  mutating func removeAll(at date: Date) {
    let until = all.isEmpty ? forgottenUntil : date
    self = Placements()
    forgottenUntil = until
  }
}
