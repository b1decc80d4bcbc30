import Foundation

/// The latest committed edit of each item, for the pages that were requested before it.
struct EditJournal<Item: Sendable, ID: Hashable & Sendable> {
  typealias Record = SharedItems<Item, ID>.Record

  /// What the journal makes of one page.
  struct Revision {
    /// For each row that changes, the record whose item takes its place. That may have another ID, or no item.
    var rows: [ID: Record] = [:]
    /// Until this date, a page may lack an edit, or hold an item that is in doubt.
    var doubtedUntil = Date.distantPast
    /// Until this date, a page's values cannot be compared with others by when it was requested.
    var undatedUntil = Date.distantPast

    func applied(to items: [Item], identify: (Item) -> ID) -> [Item] {
      let ids = items.map(identify)
      return zip(ids, items).compactMap { id, item in
        guard let record = rows[id] else { return item }
        return record.id != id && ids.contains(record.id) ? nil : record.item
      }
    }
  }

  private let capacity: Int
  private var records: [ID: Record] = [:]
  /// The edits from the oldest on, with some that later ones have replaced.
  private var order: ArraySlice<(id: ID, editedAt: Date)> = []
  private var changedIDs: Set<ID>?
  private var latestDate = Date.distantPast
  /// Pages from before this date may lack an edit that the journal no longer has.
  private(set) var forgottenUntil = Date.distantPast

  init(capacity: Int, tracksChanges: Bool) {
    self.capacity = capacity
    changedIDs = tracksChanges ? [] : nil
  }

  var isFull: Bool { records.count >= capacity }

  subscript(id: ID) -> Record? { records[id] }

  func revision(of ids: [ID], requestedAt: Date) -> Revision {
    var revision = Revision(doubtedUntil: forgottenUntil, undatedUntil: forgottenUntil)
    guard !records.isEmpty else { return revision }
    for id in ids {
      guard var record = records[id], record.version.asOf > requestedAt else { continue }
      // Bounded, since records from a store could form a ring.
      for _ in 0..<8 { record = record.successor.flatMap { records[$0] } ?? record }
      revision.rows[id] = record
      if record.isInDoubt { revision.doubtedUntil = max(revision.doubtedUntil, record.version.asOf) }
    }
    return revision
  }

  mutating func add(_ record: Record) {
    set(record)
    order.append((record.id, record.editedAt))
    trim()
  }

  /// Takes a value from the server in the place of an older edit. Pages from before the edit still need it.
  mutating func note(_ version: ItemVersion<Item>, of id: ID) {
    guard let old = records[id], version.asOf > old.version.asOf else { return }
    let record = Record(id: id, version, editedAt: old.editedAt)
    set(record, isWorthSaving: old.isInDoubt || !areKnownEqual(old.item, record.item))
  }

  /// Takes in what an earlier launch saved.
  mutating func merge(_ saved: [Record], now: Date) {
    for record in saved {
      let own = records[record.id]
      if let own, own.version.asOf >= record.version.asOf || record.version.asOf > now {
        set(own)
      } else {
        set(record, isWorthSaving: own != nil)
      }
    }
    sortOrder()
    trim()
  }

  mutating func forget(until date: Date) {
    forgottenUntil = max(forgottenUntil, date)
    latestDate = max(latestDate, date)
  }

  /// Lets go of edits that every page is known to have.
  mutating func discard(through date: Date) {
    while let oldest = order.first, oldest.editedAt <= date { removeOldest() }
  }

  /// After the clock is set back, whatever lies in the future has happened by now.
  mutating func noteTime(_ now: Date) {
    guard latestDate > now + 1 else { return }
    for var record in records.values where record.version.asOf > now {
      record.version.asOf = now
      set(
        Record(
          id: record.id, record.version, editedAt: min(record.editedAt, now), successor: record.successor))
    }
    (forgottenUntil, latestDate) = (min(forgottenUntil, now), now)
    sortOrder()
  }

  /// The records that are to be saved, with nil for those that are to be deleted.
  mutating func takeChanges() -> [(id: ID, record: Record?)] {
    guard let ids = changedIDs, !ids.isEmpty else { return [] }
    changedIDs = []
    return ids.map { ($0, records[$0]) }
  }

  private mutating func set(_ record: Record, isWorthSaving: Bool = true) {
    records[record.id] = record
    latestDate = max(latestDate, record.version.asOf)
    if isWorthSaving { changedIDs?.insert(record.id) }
  }

  private mutating func trim() {
    while records.count > capacity, let oldest = order.first {
      if removeOldest() { forget(until: oldest.editedAt) }
    }
    if order.count > 2 * records.count + 32 { sortOrder() }
  }

  /// Returns false if a later edit had replaced it.
  @discardableResult
  private mutating func removeOldest() -> Bool {
    guard let (id, editedAt) = order.popFirst(), records[id]?.editedAt == editedAt else { return false }
    records[id] = nil
    changedIDs?.insert(id)
    return true
  }

  private mutating func sortOrder() {
    order = records.values.map { ($0.id, $0.editedAt) }.sorted { $0.editedAt < $1.editedAt }[...]
  }
}
