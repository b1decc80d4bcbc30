import Foundation
import PaginatorAsync

/// A timeline, the app's edits, the staged rows and the screen, kept in step.
struct ListContent<Item: Sendable, ID: Hashable & Sendable> {
  private(set) var timeline = Timeline<Item, ID>()
  private(set) var screen = Screen<Item, ID>()
  var edits = Edits<Item, ID>()
  private(set) var staged: StagedRows<Item, ID>?
  /// The newest rows that the list has had, from before it dropped that end. They are not new when they come back.
  private var formerNewestRows: [ID]?
  /// Whether the staged rows must be counted again although the screen is as it was.
  private var stagedRowsHaveChanged = false
  /// The timeline is still that of the feed before a switch, whose keys mean nothing to the new one.
  private(set) var isOldFeed = false

  /// The chunks that have changed since the table was last told of their values.
  private var unreportedChunks: Set<Int> = []

  /// Whether it holds pages of the current feed.
  var hasLoaded: Bool { timeline.isLoaded && !isOldFeed }

  /// The timeline, if it holds pages of the current feed.
  var current: Timeline<Item, ID>? { hasLoaded ? timeline : nil }

  func holds(_ id: ID) -> Bool { timeline.rows.contains(id) || edits.pending.isInsert(id) }

  /// A row of the timeline, or one that has been sent to a place beyond it.
  func row(_ id: ID) -> Row<Item, ID>? { timeline.rows[id] ?? (isOldFeed ? nil : edits.pending.sentRow(id)) }

  func index(of id: ID) -> Int? { screen.index(of: id, in: timeline) }

  func page(of id: ID) -> Int? { timeline.rows.chunk(holding: id)?.page }

  func newestRows(context: ListContext<Item, ID>) -> [ID]? {
    let (pages, side) = (timeline.pages, timeline.pages.firstPageSide)
    guard hasLoaded, pages.nearestStop(side) == nil,
      pages.isAtEnd(side) || pages.hasPage(withKey: context.firstKey)
    else { return formerNewestRows }
    return timeline.landmarks(beyond: nil, toward: side.opposite, limit: min(max(context.pageSize, 10), 100))
  }

  /// Comes before rows are dropped or replaced.
  mutating func rememberNewestRows(or saved: [ID]? = nil, context: ListContext<Item, ID>) {
    formerNewestRows = newestRows(context: context) ?? saved
  }

  mutating func clear() {
    edits.pending.dropSentRows()
    (staged, formerNewestRows) = (nil, nil)
    install(Timeline())
  }

  /// Brings the screen up to date. Changes to `edits` show only after this.
  mutating func show() {
    let changes = timeline.takeChanges()
    if !changes.chunks.isEmpty { unreportedChunks.formUnion(changes.chunks) }
    screen.show(changes, rows: edits.pending.takeChangedRows(), of: timeline, edits.pending)
  }

  /// Shows what the table has posted, of which it need not be told.
  mutating func showPosted() {
    let unreported = unreportedChunks
    show()
    unreportedChunks = unreported
  }

  mutating func reportEveryRow() { unreportedChunks = Set(timeline.rows.chunks.keys) }

  /// The rows that may have come or changed since this was last called, a chunk at a time.
  mutating func takeUnreportedRows() -> [(rows: [Row<Item, ID>], areStale: Bool)] {
    guard !unreportedChunks.isEmpty else { return [] }
    defer { unreportedChunks = [] }
    let chunks = hasLoaded ? unreportedChunks.sorted().compactMap { timeline.rows.chunks[$0] } : []
    return chunks.map { ($0.rows, timeline.pages[$0.page]?.page.isStale == true) }
  }

  /// Brings up to date what follows from the rows, at the end of an event.
  mutating func finishEvent(since lastShown: RowTree<Item, ID>?, context: ListContext<Item, ID>) {
    if hasLoaded { edits.pending.retireSentRows(in: timeline) }
    if timeline.total.advance != 0 { timeline.total.limitAdvance(to: edits.pending.reachOfTotal) }
    show()
    guard var rows = staged, stagedRowsHaveChanged || screen.tree !== lastShown else { return }
    let isLeft = rows.recount(beside: timeline, known: Set(newestRows(context: context) ?? [])) {
      !edits.pending.isInsert($0.id) && screen.shown($0, under: edits.pending) != nil
    }
    (staged, stagedRowsHaveChanged) = (isLeft ? rows : nil, false)
  }

  mutating func stage(_ run: Run<Item, ID>, at side: PageDirection, rule: SeamRule<Item, ID>) {
    if staged?.side != side { staged = StagedRows(at: side) }
    staged?.add(run, rule: rule)
    stagedRowsHaveChanged = true
  }

  mutating func takeStaged() -> StagedRows<Item, ID>? { staged.take() }

  mutating func install(_ new: Timeline<Item, ID>) {
    (timeline, isOldFeed) = (new, false)
    edits.pending.dropKeptRows()
    edits.pending.retireMovedRows(before: new.pages.outline(at: .backward)?.requestedAt ?? .distantFuture)
    showAnew()
  }

  mutating func switchFeed(keepingRows: Bool) {
    (staged, formerNewestRows) = (nil, nil)
    if !keepingRows { timeline = Timeline() }
    isOldFeed = timeline.isLoaded
    edits.switchFeed(keepingRows: isOldFeed)
    showAnew()
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    show()
    screen.setFilter(filter, of: timeline, edits.pending)
    stagedRowsHaveChanged = true
  }

  @discardableResult
  mutating func change<Result>(_ change: (inout Timeline<Item, ID>) -> Result) -> Result {
    defer { show() }
    stagedRowsHaveChanged = true
    return change(&timeline)
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    edits.record(edit, in: timeline, context: context)
    if !isOldFeed { timeline.apply(edit, context: context) }
    staged?.apply(edit, context: context)
    stagedRowsHaveChanged = true
  }

  /// Takes a value that the table has.
  mutating func adopt(_ item: Item, for id: ID, from date: Date, context: ListContext<Item, ID>) {
    if timeline.rows.contains(id) {
      timeline.adopt(item, for: id, from: date, context: context)
    } else if let place = edits.pending.insert(of: id) {
      edits.pending.showSent(item, id: id, at: place, from: date, context: context)
    }
  }

  /// Changes the timeline without showing that yet.
  mutating func revise(_ change: (inout Timeline<Item, ID>) -> Void) { change(&timeline) }

  private mutating func showAnew() {
    _ = timeline.takeChanges()
    reportEveryRow()
    screen.showAnew(timeline, edits.pending)
  }
}
