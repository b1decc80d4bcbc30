import PaginatorAsync

/// Makes a list's visible rows: its timeline as seen through the pending edits, the embedded items and the
/// filters.
final class Screen<Item: Sendable, ID: Hashable & Sendable> {
  typealias Pending = PendingOverlay<Item, ID>
  private typealias Leaf = RowLeaf<Item, ID>

  /// It takes effect as the rows are next shown.
  var filter: (@Sendable (Item) -> Bool)?
  /// That of the current feed.
  var table: ItemTable<Item, ID>?
  /// How many rows the filters hide.
  private(set) var filteredCount = 0

  private let list: ShownList
  /// The rows of each part, before the filters.
  private var unfiltered: [Int64: RowTree] = [:]
  /// Each pending insert that shows has a leaf of its own, beyond the labels of all parts.
  private var labelOfInsert: [ID: Int64] = [:]
  private var showsInserts = Sides(false)

  init(of list: ShownList) { self.list = list }

  var shownInserts: some Sequence<ID> { labelOfInsert.keys }

  /// The list's own filter together with its table's. Nil if there is neither.
  private var isVisible: ((Item) -> Bool)? {
    guard let own = filter, let shared = table?.filter else { return filter ?? table?.filter }
    return { own($0) && shared($0) }
  }

  func index(ofInsert id: ID) -> Int? { labelOfInsert[id].map { list.rows.indices(ofLabel: $0).lowerBound } }

  /// Nil if a filter hides the row.
  func presented(_ row: ShownRow<Item, ID>) -> ShownRow<Item, ID>? {
    let item = table?.ownEmbedding.shown(row.item, id: row.id) ?? row.item
    return isVisible?(item) == false ? nil : ShownRow(id: row.id, item: item, version: row.version)
  }

  func removeAll() {
    list.rows = RowOrder()
    filteredCount = 0
    unfiltered = [:]
    labelOfInsert = [:]
    showsInserts = Sides(false)
  }

  /// Shows one part. Gives the pending inserts whose IDs have come or gone there, since each shows only while
  /// the timeline lacks it.
  func show(_ handles: [RowHandle], at label: Int64, from rows: RowStore<Item, ID>, under pending: Pending)
    -> [ID]
  {
    let leaf = handles.isEmpty ? nil : leaf(of: handles, at: label, from: rows, under: pending)
    let old = unfiltered[label]
    unfiltered[label] = leaf
    show(leaf, at: label, replacing: old, isVisible)
    guard !pending.isEmpty else { return [] }
    return ((old?.typed(Leaf.self).ids ?? []) + (leaf?.ids ?? [])).filter(pending.isInsert)
  }

  /// Puts the rows of every part through the filters again.
  func filterAnew() {
    let isVisible = isVisible
    for (label, leaf) in unfiltered { show(leaf.typed(Leaf.self), at: label, replacing: leaf, isVisible) }
  }

  /// Brings some pending inserts up to date. `ends` says which ends of the feed the timeline holds.
  func showInserts(
    _ changed: Set<ID>, at ends: Sides<Bool>, under pending: Pending, isHeld: (ID) -> Bool,
    handle: (ID) -> RowHandle
  ) {
    let ids = ends == showsInserts ? changed : changed.union(pending.rows)
    showsInserts = ends
    // All go before any comes, since a row that has got another ID keeps its label.
    var leaves: [RowTree] = []
    for id in ids {
      let leaf = isHeld(id) ? nil : leaf(ofInsert: id, pending, handle: handle)
      let label = leaf?.labels.lowerBound
      if let old = labelOfInsert[id], old != label { list.rows.set(nil, at: old) }
      labelOfInsert[id] = label
      if let leaf { leaves.append(leaf) }
    }
    for leaf in leaves { list.rows.set(leaf, at: leaf.labels.lowerBound) }
  }

  private func leaf(
    of handles: [RowHandle], at label: Int64, from rows: RowStore<Item, ID>, under pending: Pending
  ) -> Leaf? {
    var ids: [ID] = []
    var items: [Item] = []
    var marks: [RowTree.Mark] = []
    ids.reserveCapacity(handles.count)
    items.reserveCapacity(handles.count)
    marks.reserveCapacity(handles.count)
    let embedding = table?.ownEmbedding.links.isEmpty == false ? table?.ownEmbedding : nil
    func append(_ item: Item, id: ID, _ mark: RowTree.Mark) {
      ids.append(id)
      if let embedding { items.append(embedding.shown(item, id: id)) } else { items.append(item) }
      marks.append(mark)
    }

    let hasPending = !pending.isEmpty
    for handle in handles {
      guard let row = rows[handle] else { continue }
      if !hasPending {
        append(row.item, id: row.id, .init(handle: handle, version: row.version))
      } else if let edited = pending.overriding(row) {
        append(edited.item, id: row.id, .init(handle: handle, version: edited.version))
      }
    }
    return marks.isEmpty ? nil : Leaf(ids: ids, items: items, marks: marks, at: label)
  }

  private func show(_ leaf: Leaf?, at label: Int64, replacing old: RowTree?, _ isVisible: ((Item) -> Bool)?) {
    let shown = if let isVisible { leaf?.filtered(isVisible) } else { leaf }
    let formerCount = list.rows.set(shown, at: label)
    filteredCount += (leaf?.rowCount ?? 0) - (shown?.rowCount ?? 0)
    filteredCount -= (old?.rowCount ?? 0) - formerCount
  }

  private func leaf(ofInsert id: ID, _ pending: Pending, handle: (ID) -> RowHandle) -> RowTree? {
    guard let insert = pending.insert(of: id), showsInserts[insert.side] || insert.isAlwaysVisible,
      let row = pending.insertedRow(id).flatMap(presented)
    else { return nil }
    let label = (RowOrder.insertLabels + Int64(insert.token)) * Int64(insert.side.step)
    return Leaf(
      ids: [id], items: [row.item], marks: [.init(handle: handle(id), version: row.version)], at: label)
  }
}
