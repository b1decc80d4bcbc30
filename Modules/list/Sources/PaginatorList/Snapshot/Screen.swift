import PaginatorAsync

/// The visible rows: a timeline as seen through the pending edits and the filter.
struct Screen<Item: Sendable, ID: Hashable & Sendable> {
  typealias Pending = PendingOverlay<Item, ID>

  /// Pending inserts have labels beyond this, on either side.
  private static var insertLabels: Int64 { .max / 2 }

  private(set) var tree: RowTree<Item, ID>?
  /// How many rows the filter hides, in all and in each chunk.
  private(set) var filteredCount = 0
  private var filteredAt: [Int64: Int] = [:]
  private var filter: (@Sendable (Item) -> Bool)?
  /// How many rows each page shows, for those that show any.
  private var rowsOfPage: [Int: Int] = [:]
  /// Each pending insert that shows has a leaf of its own, beyond the labels of all chunks.
  private var labelOfInsert: [ID: Int64] = [:]
  private var showsInserts = Sides(false)

  var count: Int { tree?.rowCount ?? 0 }

  /// How many pages have a visible row.
  var pageCount: Int { rowsOfPage.count }

  /// The indices of the visible rows, without the pending inserts beyond them.
  var pagedIndices: Range<Int> {
    rowsBefore(label: -Self.insertLabels)..<rowsBefore(label: Self.insertLabels)
  }

  func shows(page: Int) -> Bool { rowsOfPage[page] != nil }

  func id(at index: Int) -> ID? { (0..<count).contains(index) ? PagedItems(tree: tree).id(at: index) : nil }

  func index(of id: ID, in timeline: Timeline<Item, ID>) -> Int? {
    guard let label = timeline.rows.chunk(holding: id)?.label ?? labelOfInsert[id],
      let place = tree?.place(of: label)
    else { return nil }
    return place.rows.ids.firstIndex(of: id).map { place.rowsBefore + $0 }
  }

  /// The row's index, or if it is hidden, that of the last visible row of its chunk or before.
  func nearestIndex(to id: ID, in timeline: Timeline<Item, ID>) -> Int? {
    index(of: id, in: timeline)
      ?? timeline.rows.chunk(holding: id).map { max(rowsBefore(label: $0.label + 1) - 1, 0) }
  }

  /// How many visible rows come before a page.
  func index(before page: Int, in timeline: Timeline<Item, ID>) -> Int {
    timeline.rows.chunks[page].map { rowsBefore(label: $0.label) } ?? 0
  }

  /// The inner gaps, each with the index of the row after it. Of those with no visible row between them, apps
  /// see only the first.
  func gaps(in timeline: Timeline<Item, ID>) -> [(gap: InnerGap, index: Int)] {
    guard timeline.pages.hasGaps else { return [] }
    var indices: Set<Int> = []
    return timeline.pages.segments.all.dropFirst().compactMap { segment in
      guard let index = segment.pages.first.map({ index(before: $0, in: timeline) }) else { return nil }
      return segment.gapBefore.isHidden || indices.insert(index).inserted ? (segment.gapBefore, index) : nil
    }
  }

  func shown(_ row: Row<Item, ID>, under pending: Pending) -> ShownRow<Item, ID>? {
    guard let shown = pending.overriding(row), filter?(shown.item) ?? true else { return nil }
    return shown
  }

  /// Brings up to date the chunks that have changed, and the rows whose pending edits have.
  mutating func show(
    _ changes: RowChunks<Item, ID>.Changes, rows edited: Set<ID>, of timeline: Timeline<Item, ID>,
    _ pending: Pending
  ) {
    // This runs for every row that appears, and usually nothing has changed.
    var inserts = edited
    var chunks = changes.chunks
    for id in edited { if let number = timeline.rows.chunkNumber(holding: id) { chunks.insert(number) } }
    // A pending insert shows only while the timeline lacks its ID.
    func noteInserts(among rows: ShownRows<Item, ID>) {
      if !pending.isEmpty { inserts.formUnion(rows.ids.lazy.filter(pending.isInsert)) }
    }
    for (label, page) in changes.vacated {
      noteInserts(among: set(ShownRows(), at: label, page: page))
      noteFiltered(0, at: label)
    }
    for number in chunks {
      guard let chunk = timeline.rows.chunks[number] else { continue }
      let rows = shown(chunk.rows, under: pending)
      noteInserts(among: set(rows, at: chunk.label, page: chunk.page))
      noteInserts(among: rows)
      if filter != nil {
        noteFiltered(chunk.rows.count { pending.overriding($0) != nil } - rows.count, at: chunk.label)
      }
    }
    guard !pending.isEmpty || !labelOfInsert.isEmpty else { return }
    for side in PageDirection.both where showsInserts[side] != timeline.pages.holdsEnd(side) {
      showsInserts[side].toggle()
      inserts.formUnion(pending.rows)
    }
    // All go before any comes, since a row that has got another ID keeps its label.
    let leaves = inserts.map { (id: $0, leaf: leaf(ofInsert: $0, timeline, pending)) }
    for (id, leaf) in leaves {
      if let old = labelOfInsert[id], old != leaf?.label { set(ShownRows(), at: old, page: nil) }
      labelOfInsert[id] = leaf?.label
    }
    for case (_, let leaf?) in leaves { set(ShownRows([leaf.row]), at: leaf.label, page: nil) }
  }

  /// Shows every row, after a change of timeline or feed.
  mutating func showAnew(_ timeline: Timeline<Item, ID>, _ pending: Pending) {
    self = Screen(filter: filter)
    showEveryChunk(of: timeline, pending)
  }

  /// Chunks that look as they did keep their leaves, so the changes between snapshots stay quick to find.
  mutating func setFilter(
    _ filter: (@Sendable (Item) -> Bool)?, of timeline: Timeline<Item, ID>, _ pending: Pending
  ) {
    (self.filter, filteredCount, filteredAt) = (filter, 0, [:])
    showEveryChunk(of: timeline, pending)
  }

  private mutating func showEveryChunk(of timeline: Timeline<Item, ID>, _ pending: Pending) {
    let everything = RowChunks<Item, ID>.Changes(chunks: Set(timeline.rows.chunks.keys))
    show(everything, rows: Set(pending.rows), of: timeline, pending)
  }

  private mutating func noteFiltered(_ count: Int, at label: Int64) {
    filteredCount += count - (filteredAt[label] ?? 0)
    filteredAt[label] = count > 0 ? count : nil
  }

  private func rowsBefore(label: Int64) -> Int { tree?.place(of: label).rowsBefore ?? 0 }

  private func shown(_ rows: [Row<Item, ID>], under pending: Pending) -> ShownRows<Item, ID> {
    guard pending.isEmpty, filter == nil else {
      return ShownRows(rows.compactMap { shown($0, under: pending) })
    }
    return ShownRows(ids: rows.map { $0.id }, items: rows.map { $0.item }, versions: rows.map { $0.version })
  }

  private func leaf(ofInsert id: ID, _ timeline: Timeline<Item, ID>, _ pending: Pending) -> (
    label: Int64, row: ShownRow<Item, ID>
  )? {
    guard let insert = pending.insert(of: id), showsInserts[insert.side] || insert.isAlwaysVisible,
      !timeline.rows.contains(id), let row = pending.insertedRow(id), filter?(row.item) ?? true
    else { return nil }
    return ((Self.insertLabels + Int64(insert.token)) * Int64(insert.side.step), row)
  }

  /// Gives the rows that were there. Rows that look as they did keep their leaf, so that no snapshot is published
  /// for nothing.
  @discardableResult
  private mutating func set(_ rows: ShownRows<Item, ID>, at label: Int64, page: Int?) -> ShownRows<Item, ID> {
    let old = tree?.place(of: label).rows ?? ShownRows()
    if old.looksLike(rows) { return old }
    tree = RowTree.setting(rows, at: label, in: tree)
    if let page, rows.count != old.count {
      let count = rowsOfPage[page, default: 0] + rows.count - old.count
      rowsOfPage[page] = count > 0 ? count : nil
    }
    return old
  }
}

extension Screen {
  private init(filter: (@Sendable (Item) -> Bool)?) { self.filter = filter }
}
