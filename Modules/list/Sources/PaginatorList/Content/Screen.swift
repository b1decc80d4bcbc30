import PaginatorAsync

/// The visible rows: a timeline as seen through the pending edits, the embedded items and the filters.
struct Screen<Item: Sendable, ID: Hashable & Sendable> {
  typealias Pending = PendingOverlay<Item, ID>

  /// Pending inserts have labels beyond this, on either side.
  private static var insertLabels: Int64 { .max / 2 }

  private(set) var tree: RowTree<Item, ID>?
  /// How many rows the filter hides, in all and in each part.
  private(set) var filteredCount = 0
  private var filteredAt: [Int64: Int] = [:]
  private var filter: (@Sendable (Item) -> Bool)?
  /// That of the current feed.
  var table: ItemTable<Item, ID>?
  /// Each pending insert that shows has a leaf of its own, beyond the labels of all parts.
  private var labelOfInsert: [ID: Int64] = [:]
  private var showsInserts = Sides(false)

  var count: Int { tree?.rowCount ?? 0 }

  /// The indices of the visible rows, without the pending inserts beyond them.
  var pagedIndices: Range<Int> {
    guard !labelOfInsert.isEmpty else { return 0..<count }
    return indices(ofLabel: -Self.insertLabels).lowerBound..<indices(ofLabel: Self.insertLabels).lowerBound
  }

  var shownInserts: some Sequence<ID> { labelOfInsert.keys }

  func index(ofInsert id: ID) -> Int? { labelOfInsert[id].map { indices(ofLabel: $0).lowerBound } }

  /// Nil for a pending insert.
  func row(at index: Int) -> RowHandle? {
    guard let tree, index >= 0, index < tree.rowCount else { return nil }
    var index = index
    let handle = tree.leaf(holding: &index).rows.handles[index]
    return handle == .missing ? nil : handle
  }

  func index(of row: RowHandle, label: Int64) -> Int? {
    guard let place = tree?.place(of: label) else { return nil }
    return place.rows.handles.firstIndex(of: row).map { place.rowsBefore + $0 }
  }

  func indices(ofLabel label: Int64) -> Range<Int> {
    guard let place = tree?.place(of: label) else { return 0..<0 }
    return place.rowsBefore..<place.rowsBefore + place.rows.count
  }

  /// Nil if a filter hides the row.
  func presented(_ row: ShownRow<Item, ID>) -> ShownRow<Item, ID>? {
    let item = table?.ownEmbedding.shown(row.item, id: row.id) ?? row.item
    guard filter?(item) ?? true, table?.filter?(item) ?? true else { return nil }
    return ShownRow(id: row.id, item: item, version: row.version)
  }

  func shown(_ row: Row<Item, ID>, under pending: Pending) -> ShownRow<Item, ID>? {
    pending.overriding(row).flatMap(presented)
  }

  mutating func removeAll() { self = Screen(filter: filter, table: table) }

  /// It takes effect as the parts are shown again.
  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) { self.filter = filter }

  /// Shows one part. Gives the pending inserts whose IDs have come or gone there, since each shows only while
  /// the timeline lacks it.
  mutating func show(
    _ handles: [RowHandle], at label: Int64, items: [RowHandle: Row<Item, ID>], under pending: Pending
  )
    -> [ID]
  {
    var rows = ShownRows<Item, ID>(capacity: handles.count)
    var filtered = 0
    let hasPending = !pending.isEmpty
    let showsRowsAsGiven = filter == nil && table?.filter == nil && table?.ownEmbedding.links.isEmpty != false
    for handle in handles {
      guard let row = items[handle],
        let shown = hasPending
          ? pending.overriding(row) : ShownRow(id: row.id, item: row.item, version: row.version)
      else { continue }
      if let shown = showsRowsAsGiven ? shown : presented(shown) {
        rows.append(shown, handle: handle)
      } else {
        filtered += 1
      }
    }
    filteredCount += filtered - (filteredAt[label] ?? 0)
    filteredAt[label] = filtered > 0 ? filtered : nil
    let old = set(rows, at: label)
    return hasPending ? (old.ids + rows.ids).filter(pending.isInsert) : []
  }

  /// Brings some pending inserts up to date. `ends` says which ends of the feed the timeline holds.
  mutating func showInserts(
    _ changed: Set<ID>, at ends: Sides<Bool>, under pending: Pending, isHeld: (ID) -> Bool
  ) {
    let ids = ends == showsInserts ? changed : changed.union(pending.rows)
    showsInserts = ends
    // All go before any comes, since a row that has got another ID keeps its label.
    let leaves = ids.map { (id: $0, leaf: isHeld($0) ? nil : leaf(ofInsert: $0, pending)) }
    for (id, leaf) in leaves {
      if let old = labelOfInsert[id], old != leaf?.label { set(ShownRows(), at: old) }
      labelOfInsert[id] = leaf?.label
    }
    for case (_, let leaf?) in leaves { set(ShownRows([leaf.row]), at: leaf.label) }
  }

  private func leaf(ofInsert id: ID, _ pending: Pending) -> (label: Int64, row: ShownRow<Item, ID>)? {
    guard let insert = pending.insert(of: id), showsInserts[insert.side] || insert.isAlwaysVisible,
      let row = pending.insertedRow(id).flatMap(presented)
    else { return nil }
    return ((Self.insertLabels + Int64(insert.token)) * Int64(insert.side.step), row)
  }

  /// Gives the rows that were there. Rows that look as they did keep their leaf, so that no snapshot is
  /// published for nothing.
  @discardableResult
  private mutating func set(_ rows: ShownRows<Item, ID>, at label: Int64) -> ShownRows<Item, ID> {
    let old = tree?.place(of: label).rows ?? ShownRows()
    if !old.looksLike(rows) { tree = RowTree.setting(rows, at: label, in: tree) }
    return old
  }
}

extension Screen {
  private init(filter: (@Sendable (Item) -> Bool)?, table: ItemTable<Item, ID>?) {
    self.filter = filter
    self.table = table
  }
}
