import Foundation

/// Which record of a store holds each saved edit, and which records are to be written.
///
/// New edits go on the open shelf, so an edit writes one small record and the index. Other shelves are not written
/// again, which lets two processes share a store. One is deleted when later edits have replaced all of its own.
struct Shelves<Item: Sendable, ID: Hashable & Sendable> {
  typealias Edit = SavedEdit<Item, ID>

  private static var shelfSize: Int { 16 }

  private(set) var index = LogIndex()
  /// The shelves that the index names, and that are yet to be read.
  private(set) var unread: Set<String> = []
  private var edits: [String: [Edit.Key: Edit]] = [:]
  private var shelfOfEdit: [Edit.Key: String] = [:]
  private var open: String?
  /// The shelves to write or, if the index no longer names them, to delete.
  private var unsaved: Set<String> = []
  private(set) var hasChanges = false

  /// The edits that have been made or read, oldest first.
  var all: [Edit] { edits.values.flatMap { $0.values }.sorted { $0.date < $1.date } }

  subscript(key: Edit.Key) -> Edit? { shelfOfEdit[key].flatMap { edits[$0]?[key] } }

  func hasUnread(for hints: [EditHint]) -> Bool { unread.contains { mayHold(hints, on: $0) } }

  func firstUnread(for hints: [EditHint]) -> String? { unread.sorted().first { mayHold(hints, on: $0) } }

  private func mayHold(_ hints: [EditHint], on shelf: String) -> Bool {
    index.labels[shelf]?.mayHold(hints) == true
  }

  /// Takes in the stored index. Another process may have added shelves to it.
  mutating func adopt(_ stored: LogIndex) {
    index.forgottenUntil = max(index.forgottenUntil, stored.forgottenUntil)
    noteTime(stored.writtenAt, aheadUntil: stored.aheadUntil)
    for (key, label) in stored.labels where index.labels[key] == nil && !unsaved.contains(key) {
      index.labels[key] = label
      unread.insert(key)
    }
  }

  mutating func noteTime(_ now: Date, aheadUntil: Date) {
    index.writtenAt = max(index.writtenAt, now)
    index.aheadUntil = max(index.aheadUntil, aheadUntil)
  }

  /// Takes in a shelf that has been read, or with no edits one that is lost.
  mutating func adopt(_ stored: [Edit], shelf: String) {
    guard unread.remove(shelf) != nil else { return }
    edits[shelf] = [:]
    if index.labels[shelf]?.hints == nil {
      index.labels[shelf]?.hints = stored.map { $0.hint }
      hasChanges = true
    }
    for edit in stored {
      if self[edit.key]?.date ?? .distantPast < edit.date { put(edit, on: shelf) }
    }
    discardIfEmpty(shelf)
  }

  mutating func add(_ edit: Edit) {
    let hasRoom = open.flatMap { edits[$0] }.map { $0.count < Self.shelfSize || $0[edit.key] != nil } ?? false
    let shelf = (hasRoom ? open : nil) ?? LogIndex.newShelfKey()
    open = shelf
    if !hasRoom { index.labels[shelf] = .init() }
    put(edit, on: shelf)
    markUnsaved([shelf])
  }

  /// It may stay in the store, and come back in the next launch, where it is forgotten again.
  mutating func remove(_ key: Edit.Key) {
    guard let shelf = shelfOfEdit.removeValue(forKey: key) else { return }
    edits[shelf]?[key] = nil
    discardIfEmpty(shelf)
  }

  mutating func forget(until date: Date) {
    guard date > index.forgottenUntil else { return }
    index.forgottenUntil = date
    hasChanges = true
  }

  /// Keeps the shelves a quarter full on average, by moving the edits of the emptiest to the open one.
  mutating func compact() {
    while unread.isEmpty, edits.count > shelfOfEdit.count / 4 + 8 {
      let emptiest = edits.filter { $0.key != open }.min { $0.value.count < $1.value.count }
      if let emptiest { empty(emptiest.key) }
    }
  }

  /// Moves a shelf's edits to the open one, which deletes it.
  mutating func empty(_ shelf: String) {
    for edit in edits[shelf].map({ Array($0.values) }) ?? [] { add(edit) }
  }

  mutating func markUnsaved(_ shelves: some Sequence<String>) {
    unsaved.formUnion(shelves)
    hasChanges = true
  }

  /// For a store that has lost its index, and perhaps the rest.
  mutating func markAllUnsaved() { markUnsaved(edits.keys) }

  /// The shelves to write, with their versions, and those to delete. Nil if not even the index has changed.
  mutating func takeUnsaved() -> (written: [(key: String, version: Int, edits: [Edit])], deleted: [String])? {
    guard hasChanges else { return nil }
    var written: [(key: String, version: Int, edits: [Edit])] = []
    for key in unsaved.sorted() {
      guard let shelf = edits[key]?.values.sorted(by: { $0.date < $1.date }) else { continue }
      let version = (index.labels[key]?.version ?? 0) &+ 1
      index.labels[key] = .init(version: version, hints: shelf.map { $0.hint })
      written.append((key, version, shelf))
    }
    let deleted = unsaved.filter { index.labels[$0] == nil }.sorted()
    unsaved = []
    hasChanges = false
    return (written, deleted)
  }

  private mutating func put(_ edit: Edit, on shelf: String) {
    if shelfOfEdit[edit.key] != shelf { remove(edit.key) }
    edits[shelf, default: [:]][edit.key] = edit
    shelfOfEdit[edit.key] = shelf
  }

  private mutating func discardIfEmpty(_ shelf: String) {
    guard edits[shelf]?.isEmpty == true else { return }
    edits[shelf] = nil
    index.labels[shelf] = nil
    markUnsaved([shelf])
  }
}
