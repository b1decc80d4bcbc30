import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// The shared items of a simulation across its launches, and what every list must show of their edits.
final class SimulatedSharing {
  typealias Items = SharedItems<TracedRow, Int>

  private struct Edit {
    /// Nil for a removal.
    let like: Int?
    /// How many source calls had begun.
    let calls: Int
  }

  let store: InMemoryPageStore<Items.Record>?
  private(set) var items: Items?
  private let world: SimulatedWorld
  private let maxEdits: Int
  private var edits: [Int: Edit] = [:]
  private var pending: [(edit: PagedPendingEdit<TracedRow>, id: Int, like: Int?)] = []
  private var detail: (id: Int, value: Box<TracedRow?>, observation: PaginatorExecution)?
  private var lastLike = 0
  private var launches = 0
  private var latestTime = Date.distantPast
  /// The time from which the clock was set back. Until it is past that, dates say nothing of what came first.
  private var setBackFrom = Date.distantPast

  init(in world: SimulatedWorld, hasStore: Bool, maxEdits: Int) {
    (self.world, self.maxEdits, store) = (world, maxEdits, hasStore ? InMemoryPageStore() : nil)
  }

  func launch(in group: PaginatorGroup) {
    items = Items(id: { $0.id }, group: group, store: store, maxEdits: maxEdits)
    launches += 1
    if store == nil { edits = [:] }
  }

  func quit(random: inout SeededRandom) {
    let outcome = Box<Result<Void, PaginatorError>?>(nil)
    // The first may report what a feed's store failed to do earlier.
    for _ in 0..<2 {
      outcome.value = nil
      items?.flush { outcome.value = $0 }
      world.clock.settle()
    }
    world.require(outcome.value != nil && outcome.value?.error == nil, "a flush of a sound store failed")
    detail?.observation.cancel()
    (items, pending, detail) = (nil, [], nil)
    // As a directory's limit would.
    guard let store, random.chance(0.3) else { return }
    let (losesIndex, losesRecords) = (random.chance(0.5), random.chance(0.5))
    store.pages = store.pages.filter { $0.value.content.isEmpty ? !losesIndex : !losesRecords }
  }

  func noteLogout() {
    world.require((0..<30).allSatisfy { items?[$0] == nil }, "a shared item outlived a purge")
    for (edit, _, _) in pending { edit.commit() }
    (edits, pending) = ([:], [])
  }

  func edit(_ id: Int, through list: PagedListOf<TracedRow>, random: inout SeededRandom) {
    guard let items else { return }
    lastLike += 1
    let (like, usesList) = (lastLike, random.chance(0.5))
    let change: @Sendable (inout TracedRow) -> Void = { ($0.isLiked, $0.like) = (true, like) }
    let isBusy = pending.contains { $0.id == id }
    switch random.int(below: 10) {
    case 0..<3 where !isBusy:
      if (usesList ? list.update(id, change) : items.update(id, change)) != .notFound { record(like, of: id) }
    case 3 where !isBusy:
      _ = usesList ? list.remove(id) : items.remove(id)
      record(nil, of: id)
    case 4..<6 where !isBusy:
      let edit = usesList ? list.beginUpdate(id, change) : items.beginUpdate(id, change)
      if edit.result != .notFound { pending.append((edit, id, like)) }
    case 6 where !isBusy: pending.append((items.beginRemove(id), id, nil))
    case 7:
      detail?.observation.cancel()
      let value = Box<TracedRow?>(nil)
      detail = (id, value, items.observe(id) { value.value = $0 })
    default:
      guard !pending.isEmpty else { return }
      let (edit, id, like) = pending.remove(at: random.int(below: pending.count))
      guard random.chance(0.6) else { return edit.rollBack() }
      edit.commit()
      record(like, of: id)
    }
  }

  func check(_ lists: [PagedListOf<TracedRow>]) {
    if world.clock.now < latestTime { setBackFrom = latestTime }
    latestTime = max(latestTime, world.clock.now)
    if isClockBehind { edits = [:] }
    var agreed: [Int: TracedRow] = [:]
    for snapshot in lists.map(\.snapshot) {
      for row in snapshot.items {
        if let (_, _, like) = pending.first(where: { $0.id == row.id }) {
          world.require(row.like == like, "a list does not show the pending edit of \(row.id)")
        } else if let edit = edits[row.id], !snapshot.isStale {
          world.require(
            row.like == edit.like || row.call > edit.calls, "an older value of \(row.id) passes as fresh")
        }
        // Without a store, values from an earlier launch have no dates to be compared by.
        guard !snapshot.isStale, store != nil || launches == 1, !world.wasClockSetBack.value else { continue }
        world.require(agreed[row.id] ?? row == row, "two lists disagree on \(row.id)")
        world.require(items?[row.id] == row, "the shared items disagree with a list on \(row.id)")
        if let detail, detail.id == row.id {
          world.require(detail.value.value == row, "a detail screen disagrees with a list on \(row.id)")
        }
        agreed[row.id] = row
      }
    }
  }

  private var isClockBehind: Bool { world.clock.now <= setBackFrom }

  private func record(_ like: Int?, of id: Int) {
    edits[id] = isClockBehind ? nil : Edit(like: like, calls: world.callCount.value)
  }
}
