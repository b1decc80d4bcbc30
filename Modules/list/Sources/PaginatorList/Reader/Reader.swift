import PaginatorAsync

/// Where the reader is, and how fast they move. The reader is a range of rows.
struct Reader {
  /// The last row to appear, or the anchor until one has.
  var row: RowHandle?
  private var hasAppeared = false
  /// The last row to appear was the last one loaded.
  private var isWaiting = false
  /// The rows that were in view when the list changed around them. They count until another row appears, even
  /// if they were dropped and came back, since the screen may have shown neither.
  private var displaced: Set<RowHandle> = []
  /// Those of them that `maxPages` has dropped.
  private var droppedFromView: [RowHandle] = []
  private var viewport = Viewport()
  private(set) var pace = ReadingPace()

  var rowsInUse: [RowHandle] { Array(viewport.rows) + displaced + [row ?? .missing] }

  var hasSeenRows: Bool { row != nil || !viewport.rows.isEmpty }

  /// The row to come back to: the first in view if that is known, and otherwise the last to appear.
  func place(in list: ShownList) -> RowHandle? {
    (viewport.isExact ? rowsInView(of: list).first : nil) ?? row
  }

  /// Returns false if that says nothing of where the reader is.
  mutating func noteAppearance(of new: RowHandle, in list: ShownList) -> Bool {
    guard let index = list.index(of: new) else { return false }
    // A change can put a row among those in view, and a repeated one shows elsewhere when a page comes or
    // goes.
    let hasChangedPlace = viewport.rowsHaveChanged && list.timeline.isRepeated(new)
    if hasAppeared, hasChangedPlace || isAmongRowsInView(index, of: list) {
      viewport.noteArrival(of: new, at: list.uptime)
      displaced.insert(new)
      return false
    }
    let distance = index - ((hasAppeared ? row.flatMap(list.index) : nil) ?? index)
    let hasTurned = distance * pace.direction.step < 0
    viewport.noteAppearance(of: new, distance: distance, hasTurned: hasTurned, at: list.uptime)
    pace.noteMove(by: distance, at: list.uptime, wasWaiting: isWaiting)
    row = new
    hasAppeared = true
    if !displaced.isEmpty {
      viewport.forget(droppedFromView.filter { !list.timeline.holds($0) })
      displaced = []
      droppedFromView = []
    }
    isWaiting = index == (pace.direction == .forward ? list.screen.count - 1 : 0)
    return true
  }

  /// A row that stands beyond the timeline may come to have a place in it while it stays in view.
  mutating func noteAppearanceBeyondRows(of row: RowHandle) { viewport.record(row) }

  /// The reader's row stays the last to appear, until that leaves too while others stay.
  mutating func noteDisappearance(of gone: RowHandle, in list: ShownList) {
    viewport.noteDisappearance(of: gone)
    displaced.remove(gone)
    guard gone == row, let index = list.nearestIndex(to: gone) else { return }
    let distance = { (other: RowHandle) in abs((list.index(of: other) ?? index) - index) }
    row = rowsInView(of: list).min { distance($0) < distance($1) } ?? row
  }

  /// Comes before rows go in, which may put any number between those in view. Gives the rows in view.
  @discardableResult
  mutating func holdRowsInView(of list: ShownList) -> [RowHandle] {
    let rows = rowsInView(of: list)
    displaced.formUnion(rows)
    return rows
  }

  mutating func noteChangeOfRows(at uptime: Duration) { viewport.noteChangeOfRows(at: uptime) }

  mutating func noteLatency(_ latency: Duration) { pace.noteLatency(latency) }

  /// Nil if no row is in view.
  func outlook(on list: ShownList) -> Outlook? {
    guard !viewport.rows.isEmpty else { return nil }
    let index = hasAppeared ? row.flatMap(list.nearestIndex) : nil
    let depth = depth(in: list)
    return Outlook(
      index: index, direction: pace.direction,
      distance: pace.distance(list.config.prefetch, pageSize: list.pageSize),
      rowCount: list.screen.count
    ) { [viewport, displaced] other in
      guard let row = list.screen.row(at: other), viewport.hasAppeared(row) else { return false }
      return abs(other - (index ?? other)) < depth || displaced.contains(row)
    }
  }

  /// The rows that nothing automatic may drop, in the feed's order.
  func rowsInView(of list: ShownList) -> [RowHandle] { rowsInView(within: depth(in: list), of: list) }

  /// Comes before a refresh, jump or switch replaces the rows. Those in view that it brings back stay in
  /// view.
  mutating func leave(_ list: ShownList) {
    let inView = rowsInView(within: viewport.reach(going: pace.direction), of: list)
    // One appearance in a longer list says nothing of a screen.
    let showsScreen = viewport.isExact || inView.count > 1 || list.screen.pagedIndices.count == 1
    // A row that the app has moved to an end may show beyond the timeline.
    let moved = viewport.rows.filter { list.timeline.has($0) && !list.timeline.holds($0) }
    viewport.keepOnly(showsScreen ? inView + moved : [])
    row = nil
    hasAppeared = false
    isWaiting = false
    displaced = []
    droppedFromView = []
    pace.forgetReader()
  }

  /// Comes when the parts that showed some rows have been dropped.
  mutating func noteDrop(of rows: [RowHandle], from timeline: Timeline) {
    let dropped = rows.filter { !timeline.holds($0) }
    if let row, !timeline.holds(row) { self.row = nil }
    droppedFromView += dropped.filter(displaced.contains)
    viewport.forget(dropped.filter { !displaced.contains($0) })
  }

  /// A row has got another ID.
  mutating func rename(_ old: RowHandle, to new: RowHandle) {
    viewport.rename(old, to: new)
    if row == old { row = new }
  }

  private func isAmongRowsInView(_ index: Int, of list: ShownList) -> Bool {
    let inView = viewport.isExact ? viewport.rows.compactMap(list.index) : []
    let near = inView.filter { abs($0 - index) <= list.pageSize }
    return near.contains { $0 < index } && near.contains { $0 > index }
  }

  private func depth(in list: ShownList) -> Int {
    viewport.depth(pageSize: list.pageSize, maxPages: list.config.maxPages)
  }

  /// The rows that have appeared and are less than `reach` rows from the reader's. Until one appears after a
  /// refresh, they are those that were in view before it.
  private func rowsInView(within reach: Int, of list: ShownList) -> [RowHandle] {
    let indices: [Int]
    if hasAppeared, !viewport.isExact, let index = row.flatMap(list.nearestIndex) {
      let near = index - reach + 1..<index + reach
      indices = near + displaced.compactMap(list.index).filter { !near.contains($0) }
    } else {
      indices = viewport.rows.compactMap(list.index)
    }
    return indices.sorted().compactMap(list.screen.row).filter(viewport.hasAppeared)
  }
}

/// What the reader sees at one moment, and how far ahead they look.
struct Outlook {
  /// The index of the last row to appear, if one has since the rows were replaced.
  let index: Int?
  let direction: PageDirection
  /// How many rows ahead to load, or nil if scrolling loads nothing.
  let distance: Double?
  let rowCount: Int
  /// Whether the row at an index is in view.
  let sees: (Int) -> Bool

  /// How many pages after the next one begin within the reader's distance.
  func pagesAhead(toward side: PageDirection, rowsPerPage: Int) -> Int {
    guard side == direction, let distance, let index else { return 0 }
    let remaining = side == .forward ? rowCount - 1 - index : index
    return Int(min(max((distance - Double(remaining)) / Double(rowsPerPage), 0), 1000))
  }
}
