import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The generic side of a list: it gives each ID a handle, holds the items, and makes the snapshots. Where
/// rows stand and what is loaded is up to its ``ListMachine``.
final class ListContent<Item: Sendable, ID: Hashable & Sendable> {
  typealias Snapshot = PagedListSnapshot<Item, ID>

  let identify: @Sendable (Item) -> ID
  let duplicates: PagedDuplicatePolicy<Item>
  let machine: ListMachine
  /// The current feed's edits.
  var feed: FeedEdits<Item, ID>? {
    didSet { screen.table = feed?.table }
  }
  /// Whether one row comes before another, if the app has said.
  var order: (@Sendable (Item, Item) -> Bool)?
  var recentPushes = RecentPushes<ID>()
  /// The newest that a reply has carried, and when that was asked for.
  var extra: (value: PageExtra, requestedAt: Date)?

  /// For each row that a timeline has, hidden and staged ones too.
  var rows: [RowHandle: Row<Item, ID>] = [:]
  var pending = PendingOverlay<Item, ID>()
  var feedTotal = FeedTotal<ID>()
  /// The rows that the table has yet to be told of.
  var unreported: [(rows: [Row<Item, ID>], areStale: Bool)] = []
  /// The screen and the reader's part when the rows were last saved.
  var lastSaved: (tree: RowTree<Item, ID>?, label: Int64)?
  private(set) var screen = Screen<Item, ID>()

  private(set) var handles: [ID: RowHandle] = [:]
  private var lastHandle = 0
  private var handleCountAfterSweep = 0
  private var lastVersion = 0
  /// The rows whose items have changed since they were last shown.
  private var changedRows: [RowHandle] = []
  private var lastShown: RowTree<Item, ID>?
  private var isNewTimeline = false
  private let lineage = Snapshot.Lineage()

  init(
    identify: @escaping @Sendable (Item) -> ID, duplicates: PagedDuplicatePolicy<Item>, pageSize: Int,
    config: PagedListConfig, paginator: any Paginator<Item>
  ) {
    self.identify = identify
    self.duplicates = duplicates
    let list = ShownList(
      config: config, pageSize: pageSize, shownSide: duplicates.movesToEnd ? .forward : .backward)
    let source = SourceFacts(
      of: SourceFacts.Declared(by: paginator), pageSize: pageSize,
      showsPlaceholders: config.showsPlaceholders)
    machine = ListMachine(config: config, source: source, list: list)
    list.screen = self
  }

  var list: ShownList { machine.list }
  var hasLoaded: Bool { list.hasLoaded }

  var snapshot: Snapshot {
    var snapshot = Snapshot(tree: screen.tree, lineage: lineage)
    snapshot.refresh = machine.refreshState
    snapshot.previous = machine.state(at: .backward)
    snapshot.next = machine.state(at: .forward)
    // A table's total is the feed's only once the server has no more.
    snapshot.totalCount = machine.source.traits.isBackfilled && !snapshot.next.isAtEnd ? nil : feedTotal.count
    snapshot.hasLoaded = hasLoaded
    snapshot.isStale = list.isStale
    snapshot.gapList = GapList(of: list.timeline, states: machine.gapStates)
    if hasLoaded, list.timeline.incompleteCount > 0 {
      snapshot.leftOutSources = list.timeline.pieces.reduce(into: [:]) { sources, piece in
        sources.merge(piece.reply.page.leftOutSources) { first, _ in first }
      }
    }
    snapshot.pageExtra = list.timeline.isLoaded ? extra?.value : nil
    snapshot.stagedCount = list.stagedCount
    snapshot.hiddenCount = screen.filteredCount
    snapshot.placeholders = list.slots.placeholders
    snapshot.anchor = list.anchor.flatMap { rows[$0]?.id }
    snapshot.anchorVersion = list.anchorVersion
    snapshot.anchorSlot = list.anchor.flatMap(list.slot)
    return snapshot
  }

  // MARK: - Rows by their IDs

  func handle(for id: ID) -> RowHandle {
    if let known = handles[id] { return known }
    lastHandle += 1
    handles[id] = lastHandle
    return lastHandle
  }

  /// The handle of a row that the timeline holds.
  func heldHandle(_ id: ID) -> RowHandle? { handles[id].flatMap { list.timeline.holds($0) ? $0 : nil } }

  func holds(_ id: ID) -> Bool { heldHandle(id) != nil }

  /// Whether a reply has put the row where it shows.
  func hasFromReply(_ id: ID) -> Bool { handles[id].map(list.timeline.hasFromReply) ?? false }

  /// A row of the timeline, or one that has been sent to a place beyond it.
  func row(_ id: ID) -> Row<Item, ID>? {
    heldHandle(id).flatMap { rows[$0] } ?? (list.isOldFeed ? nil : pending.sentRow(id))
  }

  func newVersion() -> Int {
    lastVersion += 1
    return lastVersion
  }

  func setItem(_ item: Item, of handle: RowHandle, id: ID, from date: Date, isFromTable: Bool) {
    let row = Row(id: id, item: item, version: newVersion(), valueDate: date, isFromTable: isFromTable)
    if rows.updateValue(row, forKey: handle) != nil { changedRows.append(handle) }
  }

  // MARK: - Events

  func endEvent() -> [ListEffect] {
    let effects = machine.endEvent()
    if feedTotal.advance != 0 { feedTotal.limitAdvance(to: pending.reachOfTotal) }
    // Sweeping when the handles have doubled costs each of them a constant.
    if handles.count > 2 * max(handleCountAfterSweep, rows.count) + 500 {
      let inUse = machine.rowsInUse
      handles = handles.filter { inUse.contains($0.value) }
      handleCountAfterSweep = handles.count
    }
    return effects
  }

  func itemAppeared(_ id: ID) {
    guard let index = handles[id].flatMap(list.index) ?? screen.index(ofInsert: id) else { return }
    machine.noteAppearance(of: handle(for: id), at: index)
  }

  func itemDisappeared(_ id: ID) { list.noteDisappearance(of: handles[id] ?? .missing) }

  func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    screen.setFilter(filter)
    filterAnew()
  }

  /// Has rows drawn again, although their own values are the same.
  func touch(_ ids: some Sequence<ID>) {
    for id in ids {
      pending.touch(id, newVersion: newVersion)
      guard let handle = handles[id], rows[handle] != nil else { continue }
      rows[handle]?.version = newVersion()
      changedRows.append(handle)
    }
  }

  func filterAnew() {
    showEveryPart()
    list.recountStaged(list.staged?.timeline.parts.flatMap(\.rows) ?? [])
    machine.wake()
  }

  func perform(_ command: PagedListCommand<ID>, caller: Int) {
    list.reader.endPass()
    switch command.kind {
    case .start(let position): machine.start(at: position.map(destination), caller: caller)
    case .jump(let position): machine.jump(to: destination(of: position), caller: caller)
    case .refresh: machine.refresh(for: [caller])
    case .refreshInPlace: machine.refreshInPlace(for: [caller])
    case .load(let side): machine.load(at: side, isCatchUp: false, caller: caller)
    case .catchUp(let side): machine.load(at: side, isCatchUp: true, caller: caller)
    case .loadLatest(let side, let isStaged): machine.loadLatest(at: side, isStaged: isStaged, caller: caller)
    case .fill(let gap, let side): machine.fill(gap, toward: side, caller: caller)
    case .retry: machine.retry(caller: caller)
    case .settle: machine.loads.resumeWhenSettled(caller)
    }
  }

  func switchFeed(
    to feed: SourceFacts.Declared, keepingRows: Bool, debounce: Duration?, caller: Int
  ) {
    recentPushes = RecentPushes()
    pending.switchFeed(keepingRows: keepingRows && list.timeline.isLoaded)
    let source = SourceFacts(
      of: feed, pageSize: machine.source.pageSize,
      showsPlaceholders: machine.config.showsPlaceholders)
    machine.switchFeed(to: source, keepingRows: keepingRows, debounce: debounce, caller: caller)
    showEveryPart()
  }

  func feedWasPurged(isCurrent: Bool) {
    guard isCurrent || list.isOldFeed else { return }
    pending.dropSentRows()
    if isCurrent { machine.feedWasPurged() } else { list.clear() }
    if isCurrent { handles = [:] }
  }

  func close() {
    machine.stop()
    pending.dropSentRows()
    list.clear()
  }

  private func showEveryPart() {
    show(labels: Set(list.timeline.labels), edited: Set(pending.rows).union(screen.shownInserts))
  }

  private func show(labels: Set<Int64>, edited: Set<ID>) {
    let timeline = list.timeline
    var inserts = edited
    for label in labels {
      let index = timeline.index(ofLabel: label)
      let isThere = index < timeline.labels.count && timeline.labels[index] == label
      let shown = isThere ? timeline.shownRows(ofPart: index) : []
      inserts.formUnion(screen.show(shown, at: label, items: rows, under: pending))
    }
    let showsInserts = Sides(backward: timeline.holdsEnd(.backward), forward: timeline.holdsEnd(.forward))
    screen.showInserts(inserts, at: showsInserts, under: pending, isHeld: holds)
  }
}

extension ListContent: ListScreen {
  var count: Int { screen.count }
  var pagedIndices: Range<Int> { screen.pagedIndices }
  var total: Int? { feedTotal.count }

  func row(at index: Int) -> RowHandle? { screen.row(at: index) }

  func anyRow(at index: Int) -> RowHandle? { screen.tree?.anyRow(at: index, handles: handles) }

  func index(of row: RowHandle, label: Int64) -> Int? { screen.index(of: row, label: label) }

  func indices(ofLabel label: Int64) -> Range<Int> { screen.indices(ofLabel: label) }

  func wouldShow(_ handle: RowHandle) -> Bool {
    guard let row = rows[handle] else { return false }
    return !pending.isInsert(row.id) && screen.shown(row, under: pending) != nil
  }

  func wouldShowAny(of reply: Reply) -> Bool {
    guard let page = reply.items as? PaginatorPage<Item> else { return true }
    return page.content.contains { screen.presented(ShownRow(id: identify($0), item: $0, version: 0)) != nil }
  }

  func beginAnew() {
    rows = [:]
    feedTotal = FeedTotal()
    lastSaved = nil
    extra = nil
    isNewTimeline = true
    screen.removeAll()
    pending.dropKeptRows()
    pending.retireMovedRows(before: list.timeline.pieces.map(\.reply.requestedAt).min() ?? .distantFuture)
  }

  func show() -> (any RowOrder)? {
    // This runs for every row that appears, and usually nothing has changed.
    let changes = list.timeline.takeChanges()
    let stagedChanges = list.staged?.timeline.takeChanges()
    let hasPartsChanged = !changes.labels.isEmpty || isNewTimeline
    if hasLoaded, hasPartsChanged { pending.retireSentRows(isHeld: holds, isAtEnd: list.timeline.isAtEnd) }
    let edited = pending.takeChangedRows()
    let departed = changes.departed + (stagedChanges?.departed ?? [])
    let touched = changedRows + edited.compactMap { handles[$0] }
    changedRows = []

    if isNewTimeline {
      showEveryPart()
    } else if hasPartsChanged || !touched.isEmpty || !edited.isEmpty {
      show(labels: changes.labels.union(touched.compactMap(list.timeline.label)), edited: edited)
    }
    if let staged = list.staged?.timeline {
      let inParts =
        rows(at: changes.labels, of: list.timeline) + rows(at: stagedChanges?.labels ?? [], of: staged)
      list.recountStaged(inParts + touched + departed)
    }
    for row in departed where !list.timeline.has(row) && list.staged?.timeline.has(row) != true {
      rows[row] = nil
    }

    defer { lastShown = screen.tree }
    isNewTimeline = false
    let hasChanged = screen.tree !== lastShown || hasPartsChanged && machine.config.showsPlaceholders
    return hasChanged ? FormerRows(tree: lastShown, content: self) : nil
  }

  private func rows(at labels: Set<Int64>, of timeline: Timeline) -> [RowHandle] {
    labels.map(timeline.index).filter { $0 < timeline.parts.count }.flatMap { timeline.parts[$0].rows }
  }
}

/// A list's visible rows, as they were before a change.
private struct FormerRows<Item: Sendable, ID: Hashable & Sendable>: RowOrder {
  let tree: RowTree<Item, ID>?
  unowned let content: ListContent<Item, ID>

  var count: Int { tree?.rowCount ?? 0 }

  func anyRow(at index: Int) -> RowHandle? { tree?.anyRow(at: index, handles: content.handles) }
}

extension RowTree {
  /// A draft's leaf has no handle, though the draft has one once it has appeared.
  fileprivate func anyRow(at index: Int, handles: [ID: RowHandle]) -> RowHandle? {
    guard index >= 0, index < rowCount else { return nil }
    var index = index
    let rows = leaf(holding: &index).rows
    return rows.handles[index] == .missing ? handles[rows.ids[index]] : rows.handles[index]
  }
}
