import PaginatorAsync

/// What the pending edits make of one row.
struct PendingRow<Item: Sendable> {
  enum Value {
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
    /// It has been committed, and is shown only until the timeline gets to its place.
    let isSent: Bool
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
  private(set) var sentRows: Set<ID> = []

  var isEmpty: Bool { entries.isEmpty && keptEntries?.isEmpty != false }

  var rows: some Sequence<ID> { entries.keys }

  func isInsert(_ id: ID) -> Bool { insert(of: id) != nil }

  func insert(of id: ID) -> PendingRow<Item>.Insert? { entries[id]?.row.insert }

  func insertedRow(_ id: ID) -> ShownRow<Item, ID>? {
    guard let (row, version) = entries[id], case .replaced(let item) = row.value else { return nil }
    return ShownRow(id: id, item: item, version: version)
  }

  /// The row as it is to be shown, or nil if it is being removed.
  func overriding(_ row: Row<Item, ID>) -> ShownRow<Item, ID>? {
    let entry = (keptEntries ?? entries)[row.id]
    return switch entry?.row.value {
    case .replaced(let item)?: ShownRow(id: row.id, item: item, version: entry?.version ?? 0)
    case .hidden?: nil
    case .unchanged?, nil: ShownRow(id: row.id, item: row.item, version: row.version)
    }
  }

  mutating func set(_ row: PendingRow<Item>?, for id: ID, isOfKeptRows: Bool, tick: Int) {
    changedRows.insert(id)
    // Negative, so that it never equals the version of the row beneath.
    let entry = row.map { (row: $0, version: -tick) }
    guard !isOfKeptRows else {
      keptEntries?[id] = entry
      return
    }
    entries[id] = entry
    if row?.insert?.isSent == true { sentRows.insert(id) } else { sentRows.remove(id) }
  }

  /// The new feed's hub posts its own.
  mutating func switchFeed(keepingRows: Bool) {
    keptEntries = keepingRows ? keptEntries ?? entries : nil
    (entries, sentRows) = ([:], [])
  }

  mutating func dropKeptRows() { keptEntries = nil }

  /// The rows whose pending edits have changed since this was last called.
  mutating func takeChangedRows() -> Set<ID> {
    defer { changedRows = [] }
    return changedRows
  }
}
