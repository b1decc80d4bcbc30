import PaginatorAsync

/// Where the reader is, and how fast they move. The reader is the first row in view.
///
/// It goes by the indices of the rows as they were last shown. When those change, ``follow(_:from:staysAtTop:)``
/// takes the reader along, and says which row the app must hold still.
struct Reader {
  /// What an appearance means.
  enum Appearance {
    /// The reader has scrolled to the row.
    case move
    /// The row has come to where the reader is.
    case arrival
    /// The screen is on its way to the reader's rows, or has been left behind.
    case shift
  }

  var pace = ReadingPace()
  private var viewport = Viewport()
  /// The index of the last row that the reader has scrolled to.
  private var lastReached: Int?
  /// That row was the last one loaded.
  private var isWaiting = false
  private var shift: Shift?
  /// No row has appeared since the list opened, or since the screen showed every row.
  private var mayHaveRoom = false
  /// The app has not scrolled after the reader's rows, and nobody has scrolled to those that it shows.
  private var isLeftBehind = false
  /// The row that the app has been told to scroll to. For a jump, `offset` is the index at the top of its screen
  /// until it has.
  private var destination: (row: RowHandle, offset: Int?, until: Duration)?
  private var toldTop: ToldTop?
  /// Counts the app's calls other than reports. One pass of a screen's layout has none in between.
  private var pass = 0

  var rowsInUse: Set<RowHandle> { viewport.reported }

  /// Whether the app has ever reported a row.
  var hasScreen: Bool { viewport.hasScreen }

  /// Whether the app has said that every row has left.
  var hasLeft: Bool { viewport.isExact && viewport.reported.isEmpty }

  /// Whether the screen may have yet to show a change, and would then not show an index.
  func isShifting(awayFrom index: Int) -> Bool { shift.map { !$0.isDrawn && !$0.isHeld(index) } ?? false }

  /// The indices that nothing automatic may drop.
  func view(of rows: RowOrder) -> Range<Int> {
    let place = viewport.place(among: rows)
    // Rows that have been taken for echoes may be on the screen with the reader's.
    return shift.map { viewport.widening(place.hull(with: $0.held), among: rows) } ?? place
  }

  /// The index of the first row in view. Nil if the list has no screen, and was not opened at a row.
  func top(of rows: RowOrder) -> Int? {
    if let toldTop, toldTop.isAtTop, !viewport.isExact,
      let index = viewport.place(among: rows).first(where: { rows.anyRow(at: $0) == toldTop.row })
    {
      return index
    }
    let view = likeliestView(of: rows)
    // A row that a change has just brought there is not the reader's until it has appeared.
    return (shift == nil ? nil : view.first { viewport.isReported(at: $0, among: rows) }) ?? view.first
  }

  /// The index of the last row that the reader has scrolled to, or else of the first in view.
  func lastReached(of rows: RowOrder) -> Int? { lastReached ?? top(of: rows) }

  /// Nil if no row is in view that the reader has come to.
  func outlook(on list: ShownList) -> Outlook? {
    let visible = viewport.visible(among: list.rows)
    guard !visible.isEmpty, !isLeftBehind else { return nil }
    return Outlook(
      visible: visible, index: lastReached, direction: pace.direction,
      distance: pace.distance(list.config.prefetch, pageSize: list.pageSize), rowCount: list.count)
  }

  // MARK: - What the app reports

  mutating func noteAppearance(of row: RowHandle, at index: Int, in list: ShownList) -> Appearance {
    let isRepeat = viewport.reported.contains(row)
    let isJump = takeDestination(ifAt: row, in: list)
    if shift?.isDrawn == false { viewport.forgetRows { !list.shows($0) } }
    // If the row that is held still comes back, what has seemed to be a scroll was the screen's old offset.
    let isWayBack = isJump && shift == nil
    let appearance = isWayBack ? .move : meaning(of: row, at: index, isRepeat: isRepeat, in: list)
    if !viewport.isExact, appearance != .shift {
      viewport.measureHeight(at: index, among: list.rows, inPass: pass, at: list.uptime)
      measureFromTop(to: index, isMove: appearance == .move, in: list)
    }
    if isJump { toldTop = ToldTop(row, listedCount: list.count - index, at: list.uptime) }
    viewport.record(row)
    mayHaveRoom = false
    guard appearance == .move else {
      if shift?.echoes.isEmpty ?? true { viewport.takeInReportedRows(among: list.rows) }
      // The screen has come to rest a little off where it was expected.
      if appearance == .arrival, !viewport.expects(index) { moveViewport(to: index, in: list) }
      return appearance
    }

    // The app has scrolled there, which says nothing of where the reader is heading.
    let distance = isJump ? 0 : index - (lastReached ?? index)
    let hasTurned =
      isRepeat && distance * pace.direction.step < 0 && viewport.place(among: list.rows).contains(index)
    if hasTurned { viewport.height.noteTurn(across: abs(distance), at: list.uptime) }
    pace.noteMove(by: distance, at: list.uptime, wasWaiting: isWaiting)
    isWaiting = index == (pace.direction == .forward ? list.count - 1 : 0)
    lastReached = index
    shift = nil
    isLeftBehind = false
    moveViewport(to: index, isJump: isJump, in: list)
    return .move
  }

  mutating func noteDisappearance(of row: RowHandle, in list: ShownList) {
    viewport.noteDisappearance(of: row, inPass: pass, at: list.uptime, among: list.rows)
    shift?.noteDisappearance(of: row, at: list.uptime)
  }

  /// The app does something else than report rows, so its layout is over.
  mutating func endPass() { pass += 1 }

  /// Comes before each event. An app that has not scrolled after the reader's rows by now will not.
  mutating func noteTime(in list: ShownList) {
    guard let overdue = shift, list.uptime > overdue.endsAt else { return }
    shift = nil
    guard let index = overdue.echoes.last.flatMap(list.index) else { return }
    // If the reader's rows have not left, the screen is only taller than it seemed.
    isLeftBehind = !viewport.isExact || !viewport.areReported(overdue.held, among: list.rows)
    moveViewport(to: index, in: list)
    lastReached = nil
  }

  /// The reader has been away, so they are heading nowhere until they scroll again.
  mutating func noteReturn() {
    lastReached = nil
    pace.forgetReader()
  }

  // MARK: - What the list does

  /// The app is told to scroll: to the row at an index, or to where the list opens.
  mutating func open(at index: Int, row: RowHandle?, from offset: Int, in list: ShownList) {
    viewport.open(at: row != nil || hasScreen ? index : nil, isTop: row != nil, among: list.rows)
    mayHaveRoom = viewport.height.rows == nil && !viewport.isExact
    viewport.height.noteChange(toRowCount: list.count, mayHaveRoom: mayHaveRoom, at: list.uptime)
    toldTop = nil
    destination = row.map { ($0, offset, list.uptime + Shift.duration) }
    shift = nil
    isLeftBehind = false
    isWaiting = false
    noteReturn()
  }

  /// Takes the reader along when the rows have changed. Gives the row to hold still, if the app must scroll.
  ///
  /// - Parameter staysAtTop: A screen at the very top is to show the rows that come there.
  mutating func follow(_ list: ShownList, from former: RowOrder, staysAtTop: Bool) -> RowHandle? {
    let view = likeliestView(of: former)
    let mayBeInView = viewport.place(among: former).hull(with: view)
    // A screen that shows every row may have room for more, above the reader's too.
    let height = viewport.isExact ? viewport.height.rows : viewport.height.most
    let fittingCount = max(view.count, height ?? 0)
    mayHaveRoom = mayHaveRoom || fittingCount >= min(former.count, list.count)
    viewport.height.noteChange(toRowCount: list.count, mayHaveRoom: mayHaveRoom, at: list.uptime)
    // Nobody can scroll such a screen.
    if mayHaveRoom { isLeftBehind = false }
    guard let first = view.first else {
      if hasScreen { open(at: list.openingIndex, row: nil, from: 0, in: list) }
      return nil
    }
    defer { if shift?.echoes.isEmpty ?? true { viewport.takeInReportedRows(among: list.rows) } }
    let probes = [mayBeInView.lowerBound, first, mayBeInView.upperBound - 1]
    guard probes.contains(where: { former.anyRow(at: $0) != list.rows.anyRow(at: $0) }) else { return nil }

    let top = top(of: former) ?? first
    let held =
      staysAtTop && top == 0 ? nil : HeldPlace(of: top..<mayBeInView.upperBound, in: former, now: list)
    let distance = held?.distance ?? 0
    // Without exits, one appearance says nothing of a screen.
    let mayEcho = distance != 0 && (view.count > 1 || viewport.isExact) && !mayHaveRoom
    var place = mayBeInView.shifted(by: distance)
    // The screen may begin above its likeliest top, and rows may have come in between.
    if mayBeInView.lowerBound < top {
      place = extending(place, upTo: former.anyRow(at: mayBeInView.lowerBound), in: list)
    }
    viewport.put(at: place, likeliest: view.shifted(by: distance), among: list.rows)
    shift = Shift(
      to: view.shifted(by: distance), holding: held, among: list.count,
      from: mayEcho ? view.moved(into: list.count) : nil,
      after: mayHaveRoom ? nil : shift, at: list.uptime)
    lastReached = lastReached.flatMap { list.count > 0 ? min(max($0 + distance, 0), list.count - 1) : nil }
    if list.count == 0 { shift = nil }
    guard hasScreen else { return nil }
    // The list now ends above the screen. An app that skips this snapshot would stay down there.
    if distance == 0, first >= list.count { return shift.flatMap { list.rows.row(at: $0.held.lowerBound) } }
    guard distance != 0 else { return nil }
    if let row = awaitedRow(atOffset: first, in: list) { return row }
    destination = held.map { ($0.row, nil, list.uptime + Shift.duration) }
    return held?.row
  }

  // MARK: -

  private func likeliestView(of rows: RowOrder) -> Range<Int> {
    guard let shift, !shift.isDrawn || !shift.echoes.isEmpty else { return viewport.likeliest(among: rows) }
    // If none of the reader's rows has left, those that have appeared beside them share a taller screen.
    let isTaller = viewport.isExact && shift.isDrawn && viewport.areReported(shift.held, among: rows)
    return viewport.screen(
      from: isTaller ? viewport.widening(shift.held, among: rows) : shift.held, among: rows)
  }

  /// Some indices, and those up to a row that lies at most a page above them.
  private func extending(_ place: Range<Int>, upTo row: RowHandle?, in list: ShownList) -> Range<Int> {
    guard let index = row.flatMap(list.index) else { return place }
    let isJustAbove = index < place.lowerBound && place.lowerBound - index <= list.pageSize
    return isJustAbove ? index..<place.upperBound : place
  }

  private mutating func meaning(of row: RowHandle, at index: Int, isRepeat: Bool, in list: ShownList)
    -> Appearance
  {
    guard var current = shift else { return viewport.isReturning(row, at: index) ? .arrival : .move }
    defer { shift = current }
    current.noteDrawing(at: list.uptime)
    guard current.isHeld(index) else {
      // A reader who scrolls on begins beside their rows, and must never be left waiting at an edge.
      let isBeside = [current.held, viewport.place(among: list.rows)].contains { $0.distance(to: index) == 1 }
      let mayBeScroll = isBeside && current.echoes.isEmpty
      return !mayBeScroll && current.takeAsEcho(row, at: index) ? .shift : .move
    }
    viewport.forget(current.takeReturn(), depth: depth(in: list), among: list.rows)
    guard !current.isScrolledTo(row) else {
      current.hasLeftPlace = true
      return .shift
    }
    return isRepeat && !current.hasLeftPlace ? .move : .arrival
  }

  /// Whether a row appears because the app has scrolled to it, as it was told.
  private mutating func takeDestination(ifAt row: RowHandle, in list: ShownList) -> Bool {
    guard var awaited = destination, awaited.row == list.anchor, list.uptime <= awaited.until else {
      return false
    }
    // A table holds its row with no appearance. If that comes after the drawing, the reader has scrolled to it.
    if awaited.offset == nil { awaited.until = min(awaited.until, list.uptime + Shift.twoFrames) }
    destination = row == awaited.row ? nil : awaited
    return row == awaited.row
  }

  /// The first row that the reader scrolls to after the app has shows how tall the screen is.
  private mutating func measureFromTop(to index: Int, isMove: Bool, in list: ShownList) {
    guard let top = toldTop, let topIndex = list.index(of: top.row) else { return toldTop = nil }
    let distance = index - topIndex
    if top.isScroll(to: distance, at: list.uptime) {
      toldTop = nil
      if top.isAtTop { viewport.height.noteLikely(distance) }
    } else if isMove, distance < 0 {
      toldTop = nil
    } else {
      toldTop?.noteDrawing(to: distance, at: list.uptime)
    }
  }

  /// A screen may draw a jump's rows at its old offset before it scrolls. The reader is not there.
  private func awaitedRow(atOffset offset: Int, in list: ShownList) -> RowHandle? {
    guard let destination, destination.offset == offset, list.uptime <= destination.until,
      !viewport.reported.contains(destination.row), list.index(of: destination.row) != nil
    else { return nil }
    return destination.row
  }

  private mutating func moveViewport(to index: Int, isJump: Bool = false, in list: ShownList) {
    viewport.move(
      to: index, isJump: isJump, among: list.rows, depth: depth(in: list), pageSize: list.pageSize)
  }

  private func depth(in list: ShownList) -> Int {
    viewport.height.depth(pageSize: list.pageSize, maxPages: list.config.maxPages)
  }
}

/// What the reader sees at one moment, and how far ahead they look.
struct Outlook {
  /// The indices that may be in view.
  let visible: Range<Int>
  /// The index of the last row that the reader has scrolled to, if they have since they came.
  let index: Int?
  let direction: PageDirection
  /// How many rows ahead to load, or nil if scrolling loads nothing.
  let distance: Double?
  let rowCount: Int

  /// How many pages after the next one begin within the reader's distance.
  func pagesAhead(toward side: PageDirection, rowsPerPage: Int) -> Int {
    guard side == direction, let distance, let index else { return 0 }
    let remaining = side == .forward ? rowCount - 1 - index : index
    return Int(min(max((distance - Double(remaining)) / Double(rowsPerPage), 0), 1000))
  }
}
