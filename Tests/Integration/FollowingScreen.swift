import PaginatorList
import SQLiteExample

/// Twenty slots of a list, which scroll so that the list's anchor stays where it is among them.
struct FollowingScreen {
  private let list: PagedListOf<SQLiteRow>
  private(set) var shown: PagedListOf<SQLiteRow>.Snapshot
  private(set) var top: Int

  var slots: Range<Int> { top..<top + 20 }
  var rows: [SQLiteRow?] { slots.map { shown.slots[$0] } }

  init(_ list: PagedListOf<SQLiteRow>, top: Int) {
    (self.list, shown, self.top) = (list, list.snapshot, top)
    for slot in slots { list.slotAppeared(slot) }
  }

  mutating func show(_ snapshot: PagedListOf<SQLiteRow>.Snapshot) {
    let before = rows.map { $0?.id }
    if snapshot.anchorVersion != shown.anchorVersion, let slot = snapshot.anchorSlot {
      top = slot - (before.firstIndex(of: snapshot.anchor) ?? 0)
    }
    shown = snapshot
    // As in a table view, a row that stays on the screen does not appear again.
    for slot in slots where !before.contains(shown.slots.id(at: slot)) { list.slotAppeared(slot) }
  }
}
