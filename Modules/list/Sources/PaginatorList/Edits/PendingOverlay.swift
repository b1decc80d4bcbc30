import Foundation
import PaginatorAsync

/// What the pending edits make of one row.
struct PendingRow<Item: Sendable> {
  indirect enum Value {
    case replaced(Item)
    case hidden
    /// The edits wait for the row's value.
    case unchanged
  }

  /// A pending insert into the list's own feed. Later tokens lie farther out.
  struct Insert {
    let token: Int
    let side: PageDirection
    /// It shows even while that edge is not loaded.
    let isAlwaysVisible: Bool
    /// It was moved there from a page, so it goes with the next refresh, as that page does.
    var isMoved = false

    /// The place of a committed insert, beyond whatever is loaded.
    static func sent(to side: PageDirection, token: Int) -> Self {
      Self(token: token, side: side, isAlwaysVisible: true)
    }

    static func moved(to side: PageDirection, token: Int) -> Self {
      Self(token: token, side: side, isAlwaysVisible: true, isMoved: true)
    }
  }

  let value: Value
  var insert: Insert?
}

/// The pending edits as one list shows them. They lie over the rows, and touch neither timeline nor caches.
struct PendingOverlay<Item: Sendable, ID: Hashable & Sendable> {
  private typealias Entry = (row: PendingRow<Item>, version: Int)

  private var entries: [ID: Entry] = [:]
  /// Those of the feed before a switch, while its rows are kept.
  private var keptEntries: [ID: Entry]?
  private var changedRows: Set<ID> = []
  /// The committed inserts and moves that show until the timeline gets to their row or their place.
  private var sent: [ID: (row: Row<Item, ID>, place: PendingRow<Item>.Insert, date: Date)] = [:]

  var isEmpty: Bool { entries.isEmpty && sent.isEmpty && keptEntries?.isEmpty != false }

  var hasChangedRows: Bool { !changedRows.isEmpty }

  var rows: some Sequence<ID> { Array(entries.keys) + sent.keys }

  /// How far the pending edits could lower or raise the feed's total.
  var reachOfTotal: ClosedRange<Int> {
    let removals = entries.values.count { if case .hidden = $0.row.value { true } else { false } }
    return -removals...entries.values.count { $0.row.insert != nil }
  }

  func isInsert(_ id: ID) -> Bool { insert(of: id) != nil }

  func insert(of id: ID) -> PendingRow<Item>.Insert? { entries[id]?.row.insert ?? sent[id]?.place }

  func sentRow(_ id: ID) -> Row<Item, ID>? { sent[id]?.row }

  func insertedRow(_ id: ID) -> ShownRow<Item, ID>? {
    if let row = sent[id]?.row { return overriding(row, by: entries[id]) }
    guard let (row, version) = entries[id], case .replaced(let item) = row.value else { return nil }
    return ShownRow(id: id, item: item, version: version)
  }

  /// The row as it is to be shown, or nil if it is being removed.
  func overriding(_ row: Row<Item, ID>) -> ShownRow<Item, ID>? {
    overriding(row, by: (keptEntries ?? entries)[row.id])
  }

  private func overriding(_ row: Row<Item, ID>, by entry: Entry?) -> ShownRow<Item, ID>? {
    switch entry?.row.value {
    case .replaced(let item)?: ShownRow(id: row.id, item: item, version: entry?.version ?? 0)
    case .hidden?: nil
    case .unchanged?, nil: ShownRow(id: row.id, item: row.item, version: row.version)
    }
  }

  mutating func set(_ row: PendingRow<Item>?, for id: ID, isOfKeptRows: Bool, version: Int) {
    changedRows.insert(id)
    let entry = row.map { (row: $0, version: version) }
    if isOfKeptRows { keptEntries?[id] = entry } else { entries[id] = entry }
  }

  mutating func touch(_ id: ID, newVersion: () -> Int) {
    guard entries[id] != nil || sent[id] != nil else { return }
    entries[id]?.version = newVersion()
    keptEntries?[id]?.version = newVersion()
    if let row = sent[id]?.row { sent[id]?.row = row.with(version: newVersion()) }
    changedRows.insert(id)
  }

  mutating func showSent(_ row: Row<Item, ID>, at place: PendingRow<Item>.Insert, now: Date) {
    sent[row.id] = (row, place, now)
    changedRows.insert(row.id)
  }

  mutating func applyToSentRows(_ edit: ListEdit<Item, ID>, valueDate: Date, version: Int, now: Date) {
    guard !sent.isEmpty else { return }
    switch edit.outsideItsFeed {
    case .put(let item, let itemID, let id)?:
      guard let place = stopShowingSent(id) else { return }
      showSent(Row(id: itemID, item: item, version: version, valueDate: valueDate), at: place, now: now)
    case .remove(let id)?: stopShowingSent(id)
    default: break
    }
  }

  mutating func retireSentRows(isHeld: (ID) -> Bool, isAtEnd: (PageDirection) -> Bool) {
    for (id, entry) in sent where isHeld(id) || isAtEnd(entry.place.side) { stopShowingSent(id) }
  }

  /// Comes when the rows are replaced by those of a request at `date`.
  mutating func retireMovedRows(before date: Date) {
    for (id, entry) in sent where entry.place.isMoved && entry.date < date { stopShowingSent(id) }
  }

  /// The new feed's table posts its own.
  mutating func switchFeed(keepingRows: Bool) {
    keptEntries = keepingRows ? keptEntries ?? entries : nil
    (entries, sent) = ([:], [:])
  }

  mutating func dropKeptRows() { keptEntries = nil }

  /// The rows whose pending edits have changed since this was last called.
  mutating func takeChangedRows() -> Set<ID> {
    defer { changedRows = [] }
    return changedRows
  }

  mutating func dropSentRows() { for id in sent.keys { stopShowingSent(id) } }

  @discardableResult
  private mutating func stopShowingSent(_ id: ID) -> PendingRow<Item>.Insert? {
    guard let place = sent.removeValue(forKey: id)?.place else { return nil }
    changedRows.insert(id)
    return place
  }
}
