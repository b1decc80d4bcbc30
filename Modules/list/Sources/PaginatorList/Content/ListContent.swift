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
  var rows = RowStore<Item, ID>()
  var pending = PendingOverlay<Item, ID>()
  var feedTotal = FeedTotal<ID>()
  /// The rows that the table has yet to be told of. Every event asks, and nil is quicker to tell than an empty
  /// array of a generic type.
  var unreported: [(rows: [Row<Item, ID>], areStale: Bool)]?
  /// The screen and the reader's part when the rows were last saved.
  var lastSaved: (rows: RowOrder, label: Int64)?
  let screen: Screen<Item, ID>

  private(set) var handles: [ID: RowHandle] = [:]
  private var lastHandle = 0
  private var handleCountAfterSweep = 0
  private var lastVersion = 0
  /// The rows whose items have changed since they were last shown.
  private var changedRows: [RowHandle] = []
  private var lastShown = RowOrder()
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
    screen = Screen(of: list)
    list.screen = self
  }

  var list: ShownList { machine.list }
  var hasLoaded: Bool { list.hasLoaded }

  var outline: ListOutline {
    machine.outline(total: feedTotal.count, hiddenCount: screen.filteredCount, extra: extra?.value)
  }

  func snapshot(of outline: ListOutline) -> Snapshot {
    Snapshot(outline, anchor: outline.anchor.flatMap { rows[$0]?.id }, lineage: lineage)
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
    if rows[handle] != nil { changedRows.append(handle) }
    rows[handle] = row
  }

  // MARK: - Events

  func endEvent() -> [ListEffect] {
    let effects = machine.endEvent()
    if feedTotal.advance != 0 { feedTotal.limitAdvance(to: pending.reachOfTotal) }
    // Sweeping when the handles have doubled costs each of them a constant.
    if handles.count > 2 * max(handleCountAfterSweep, rows.count) + 500 {
      let inUse = machine.rowsInUse
      handles = handles.filter { inUse.contains($0.value) || pending.isInsert($0.key) }
      handleCountAfterSweep = handles.count
    }
    return effects
  }

  func itemAppeared(_ id: ID) {
    guard let row = handles[id], let index = list.index(of: row) ?? screen.index(ofInsert: id) else { return }
    machine.noteAppearance(of: row, at: index)
  }

  func itemDisappeared(_ id: ID) { list.noteDisappearance(of: handles[id] ?? .missing) }

  func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    screen.filter = filter
    filterAnew()
  }

  /// Has rows drawn again, although their own values are the same.
  func touch(_ ids: some Sequence<ID>) {
    for id in ids {
      pending.touch(id, newVersion: newVersion)
      guard let handle = handles[id], let row = rows[handle] else { continue }
      rows[handle] = row.with(version: newVersion())
      changedRows.append(handle)
    }
  }

  func filterAnew() {
    screen.filterAnew()
    show(labels: [], edited: everyInsert)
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
    guard isCurrent else { return list.clear() }
    handles = [:]
    machine.feedWasPurged()
  }

  func close() {
    machine.stop()
    pending.dropSentRows()
    list.clear()
  }

  private var everyInsert: Set<ID> { Set(pending.rows).union(screen.shownInserts) }

  private func showEveryPart() { show(labels: Set(list.timeline.labels), edited: everyInsert) }

  private func show(labels: Set<Int64>, edited: Set<ID>) {
    let timeline = list.timeline
    var inserts = edited
    for label in labels {
      let index = timeline.index(ofLabel: label)
      let isThere = index < timeline.labels.count && timeline.labels[index] == label
      let shown = isThere ? timeline.shownRows(ofPart: index) : []
      inserts.formUnion(screen.show(shown, at: label, from: rows, under: pending))
    }
    let showsInserts = Sides(backward: timeline.holdsEnd(.backward), forward: timeline.holdsEnd(.forward))
    screen.showInserts(inserts, at: showsInserts, under: pending, isHeld: holds, handle: handle)
  }
}

extension ListContent: ListScreen {
  var total: Int? { feedTotal.count }

  func wouldShow(_ handle: RowHandle) -> Bool {
    guard let row = rows[handle] else { return false }
    return !pending.isInsert(row.id) && pending.overriding(row).flatMap(screen.presented) != nil
  }

  func wouldShowAny(of reply: Reply) -> Bool {
    guard let page = reply.items as? PaginatorPage<Item> else { return true }
    return page.content.contains { screen.presented(ShownRow(id: identify($0), item: $0, version: 0)) != nil }
  }

  func beginAnew() {
    rows = RowStore()
    feedTotal = FeedTotal()
    lastSaved = nil
    extra = nil
    isNewTimeline = true
    screen.removeAll()
    pending.dropKeptRows()
    pending.retireMovedRows(before: list.timeline.pieces.map(\.reply.requestedAt).min() ?? .distantFuture)
  }

  func show() -> RowOrder? {
    // This runs for every row that appears, and usually nothing has changed.
    let hasNews =
      isNewTimeline || list.timeline.hasChanges || list.staged != nil || !changedRows.isEmpty
      || pending.hasChangedRows
    let hasPartsChanged = hasNews && showChanges()
    guard list.rows != lastShown || hasPartsChanged && machine.config.showsPlaceholders else { return nil }
    defer { lastShown = list.rows }
    return lastShown
  }

  /// Returns whether any part has changed.
  private func showChanges() -> Bool {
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
    for row in departed where !list.hasInEitherTimeline(row) {
      rows[row] = nil
    }
    isNewTimeline = false
    return hasPartsChanged
  }

  private func rows(at labels: Set<Int64>, of timeline: Timeline) -> [RowHandle] {
    labels.map(timeline.index).filter { $0 < timeline.parts.count }.flatMap { timeline.parts[$0].rows }
  }
}
