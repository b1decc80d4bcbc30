import Foundation

/// The newest value of each item that is in use, and of the last items to be edited.
struct ItemValues<Item: Sendable, ID: Hashable & Sendable> {
  typealias Record = SharedItems<Item, ID>.Record

  struct Entry {
    var version: ItemVersion<Item>
    /// Set while its edit is remembered, for the pages that were requested before it.
    var editedAt: Date?
    /// The ID of the item that took this one's place.
    var successor: ID?
    /// The numbers of the members that have held the row.
    var holders: [Int] = []
    /// The least ``Sighting/depth`` at which it has come.
    var depth = 0
    fileprivate var serial = 0

    init(_ version: ItemVersion<Item>) { self.version = version }
  }

  private let maxEdits: Int
  /// How many of the last values to come are kept although nobody uses them.
  private let recentCount: Int
  private var entries: [ID: Entry] = [:]
  /// The edits from the oldest on, with some that later ones have replaced.
  private var order: ArraySlice<(id: ID, editedAt: Date)> = []
  private var isInOrder = true
  private var editCount = 0
  private var lastSerial = 0
  private var countAfterSweep = 0
  /// Pages from before this date may lack an edit that is no longer remembered.
  private(set) var forgottenUntil = Date.distantPast

  init(maxEdits: Int, recentCount: Int) {
    self.maxEdits = maxEdits
    self.recentCount = recentCount
  }

  var hasEdits: Bool { editCount > 0 }

  /// Sweeping when the entries have doubled costs each of them a constant.
  var isDueForSweep: Bool { entries.count > 2 * countAfterSweep + 100 }

  /// Every remembered edit.
  var records: [Record] { entries.keys.compactMap(record) }

  subscript(id: ID) -> Entry? { entries[id] }

  /// Nil unless the item's edit is remembered.
  func record(of id: ID) -> Record? {
    guard let entry = entries[id], let editedAt = entry.editedAt else { return nil }
    return Record(id: id, entry.version, editedAt: editedAt, successor: entry.successor)
  }

  /// The entry of an item, if a value from `date` lacks its remembered edit.
  func edit(of id: ID, after date: Date) -> Entry? {
    entries[id].flatMap { $0.editedAt != nil && $0.version.asOf > date ? $0 : nil }
  }

  /// The ID that a row from `date` has now.
  func currentID(of id: ID, since date: Date) -> ID {
    var current = id
    // Bounded, since records from a store could form a ring.
    for _ in 0..<8 {
      guard let successor = edit(of: current, after: date)?.successor else { break }
      current = successor
    }
    return current
  }

  mutating func set(_ entry: Entry, for id: ID) {
    var entry = entry
    lastSerial += 1
    entry.serial = lastSerial
    let old = entries.updateValue(entry, forKey: id)
    guard let editedAt = entry.editedAt, editedAt != old?.editedAt else { return }
    if old?.editedAt == nil { editCount += 1 }
    // A store gives its edits in any order.
    if editedAt < order.last?.editedAt ?? .distantPast { isInOrder = false }
    order.append((id, editedAt))
    if order.count > 2 * editCount + 32 { tidyOrder() }
  }

  mutating func addHolder(_ numbers: [Int], of id: ID, isMember: (Int) -> Bool) {
    guard let others = entries[id]?.holders.filter(isMember) else { return }
    entries[id]?.holders = others.isEmpty ? numbers : others + numbers
  }

  /// Forgets the oldest edit if there are too many, or with `all` if there is any. Gives its item's ID.
  mutating func forgetEdit(all: Bool = false) -> ID? {
    guard editCount > (all ? 0 : maxEdits) else { return nil }
    if !isInOrder { tidyOrder() }
    while let (id, editedAt) = order.popFirst() {
      guard entries[id]?.editedAt == editedAt else { continue }
      entries[id]?.editedAt = nil
      if entries[id]?.version.item == nil { entries[id] = nil }
      editCount -= 1
      forgottenUntil = max(forgottenUntil, editedAt)
      return id
    }
    return nil
  }

  /// Lets go of the values that are neither edits, recent nor in use.
  mutating func sweep(isInUse: (ID, _ holders: [Int]) -> Bool) {
    let lastOldSerial = lastSerial - recentCount
    var unused: [ID] = []
    for (id, entry) in entries where entry.editedAt == nil && entry.serial <= lastOldSerial {
      if !isInUse(id, entry.holders) { unused.append(id) }
    }
    for id in unused { entries[id] = nil }
    countAfterSweep = entries.count
  }

  mutating func removeAll(at date: Date) {
    let hadEdits = hasEdits
    let until = forgottenUntil
    self = ItemValues(maxEdits: maxEdits, recentCount: recentCount)
    forgottenUntil = hadEdits ? date : until
  }

  private mutating func tidyOrder() {
    order = order.filter { entries[$0.id]?.editedAt == $0.editedAt }.sorted { $0.editedAt < $1.editedAt }[...]
    isInOrder = true
  }
}
