/// Which of a list's indices are in view: a run of rows that the app has reported.
///
/// Once the app has said that a row has left, the reports are exact. Until then, a row may be in view if it
/// has appeared and lies within a screen's height of the last to appear.
struct Viewport {
  /// A row that appears farther than this from the others begins a new run.
  private static var mostSkipped: Int { 4 }
  /// When a screen leaves, its rows do so closer together than this.
  private static var exitTime: Duration { .milliseconds(100) }
  private static var mostRemembered: Int { 1024 }

  /// The rows that have left since one last appeared.
  private enum Exits {
    case none
    /// They have left together, in this pass.
    case first(pass: Int)
    /// More have left later.
    case later
  }

  private(set) var isExact = false
  var height = ScreenHeight()
  /// The rows that have appeared and not left. They may be in view without appearing again, even after a
  /// refresh has taken them away and brought them back.
  private(set) var reported: Set<RowHandle> = []
  /// It still has the rows that have just left, since they may all be leaving.
  private var range = 0..<0
  /// Without exits, the part of `range` that is likeliest to be in view.
  private var guess = 0..<0
  /// Whether more rows have appeared in this run than any screen shows.
  private var isLongRun = false
  private var exits = Exits.none
  private var lastExitAt = Duration.zero

  /// Whether a row has ever appeared.
  private(set) var hasScreen = false

  /// The rows that may be in view now. It is empty if they have all left.
  func visible(among rows: RowOrder) -> Range<Int> {
    // Rows that have been forgotten will not appear again on a screen that has shown them all along.
    let showsEveryRow = !isExact && range.count == rows.count && rows.count <= height.rows ?? 0
    guard !showsEveryRow else { return range }
    var (lower, upper) = (range.lowerBound, range.upperBound)
    while lower < upper, !isReported(at: lower, among: rows) { lower += 1 }
    while lower < upper, !isReported(at: upper - 1, among: rows) { upper -= 1 }
    return lower..<upper
  }

  /// Likewise, but a screen that has left, or is yet to be drawn, counts as being where it will return.
  func place(among rows: RowOrder) -> Range<Int> {
    guard isExact else { return range }
    let visible = visible(among: rows)
    return visible.isEmpty ? range : visible
  }

  /// The rows that are likeliest to be in view.
  func likeliest(among rows: RowOrder) -> Range<Int> {
    isExact ? screen(from: place(among: rows), among: rows) : guess
  }

  /// Some rows, and those that will fill the screen with them. Rows that have gone from the list are on it
  /// until it is drawn, so the reports say how many it shows.
  func screen(from place: Range<Int>, among rows: RowOrder) -> Range<Int> {
    guard isExact, !place.isEmpty else { return place }
    return (place.lowerBound..<place.lowerBound + max(place.count, reported.count)).moved(into: rows.count)
  }

  /// Some indices, and the reported rows that adjoin them.
  func widening(_ indices: Range<Int>, among rows: RowOrder) -> Range<Int> {
    var (lower, upper) = (indices.lowerBound, indices.upperBound)
    while isReported(at: lower - 1, among: rows) { lower -= 1 }
    while isReported(at: upper, among: rows) { upper += 1 }
    return lower..<upper
  }

  func areReported(_ indices: Range<Int>, among rows: RowOrder) -> Bool {
    indices.allSatisfy { isReported(at: $0, among: rows) }
  }

  /// Whether the screen is thought to show an index.
  func expects(_ index: Int) -> Bool { (isExact ? range : guess).contains(index) }

  /// Whether a row is one that has left, on its way back.
  func isReturning(_ row: RowHandle, at index: Int) -> Bool {
    isExact && range.contains(index) && !reported.contains(row)
  }

  // MARK: - Reports

  /// Comes before an appearance is recorded, for an app that does not say when rows leave.
  mutating func measureHeight(at index: Int, among rows: RowOrder, inPass pass: Int, at uptime: Duration) {
    // Rows in `range` that have not appeared have only come in between the others. Finding those is slow.
    let matters = height.dependsOnCount(ofAtMost: range.count, among: rows.count)
    var earlierCount = matters ? range.count { isReported(at: $0, among: rows) } : range.count
    // A row may join two runs, as when older rows fill the room above the first.
    if !height.hasScrolled, isReported(at: index + 1, among: rows) {
      earlierCount = max(earlierCount, widening(index..<index + 1, among: rows).count - 1)
    }
    height.noteAppearance(earlierCount: earlierCount, of: rows.count, inPass: pass, at: uptime)
  }

  /// A row has appeared, and the screen has not moved.
  mutating func record(_ row: RowHandle) {
    reported.insert(row)
    hasScreen = true
    exits = .none
  }

  /// The screen has moved to a row. `depth` is how many rows may be in view, if that is not known exactly.
  ///
  /// - Parameter isJump: The app has been told to scroll there, so rows that have not appeared on the way were passed over.
  mutating func move(to index: Int, isJump: Bool, among rows: RowOrder, depth: Int, pageSize: Int) {
    let own = index..<index + 1
    let before = isExact ? visible(among: rows) : range
    let continuesRun = !before.isEmpty && before.distance(to: index) <= (isJump ? 1 : Self.mostSkipped)
    let former = range
    range = continuesRun ? before.hull(with: own) : own
    takeInReportedRows(among: rows)
    guard !isExact else { return }

    let near = index - depth + 1..<index + depth
    forgetRows(in: range, outside: near, among: rows)
    if former.hull(with: range) != range { forgetRows(in: former, outside: near, among: rows) }
    // A refresh leaves rows behind that are in no run.
    if reported.count > Self.mostRemembered { reported = Set(range.compactMap(rows.anyRow)) }
    isLongRun = continuesRun && isLongRun
    guess = continuesRun ? guess.hull(with: own) : range
    let tallest = height.plausible(pageSize: pageSize)
    if height.rows ?? guess.count > min(tallest, depth) { isLongRun = true }
    // With no height to go by, only the last row to appear is sure to be in view.
    let count = height.likely.flatMap { $0 <= tallest ? $0 : nil } ?? (isLongRun ? 1 : tallest)
    range = range.clamped(to: near)
    guess = guess.clamped(to: index - count + 1..<index + count).clamped(to: range)
  }

  /// Rows that have left earlier were scrolled off. Those that leave together may be the whole screen, whose
  /// place is to be kept. A call of the app's in between parts them only once, since one may follow each.
  mutating func noteDisappearance(
    of row: RowHandle, inPass pass: Int, at uptime: Duration, among rows: RowOrder
  ) {
    isExact = true
    var othersWereScrolledOff = uptime - lastExitAt >= Self.exitTime
    switch exits {
    case .none: exits = .first(pass: pass)
    case .first(pass), .later: break
    case .first:
      othersWereScrolledOff = true
      exits = .later
    }
    if othersWereScrolledOff { range = place(among: rows) }
    lastExitAt = uptime
    reported.remove(row)
  }

  /// Takes back echoes, for an app that will not say that those rows have left. Near the list's end they may
  /// not have, since a screen cannot scroll past that.
  mutating func forget(_ echoes: [RowHandle], depth: Int, among rows: RowOrder) {
    guard !isExact, !echoes.isEmpty else { return }
    let isNearEnd = rows.count - range.lowerBound < (height.rows == nil ? 0 : depth)
    let lastScreen = isNearEnd ? (rows.count - depth..<rows.count).compactMap(rows.anyRow) : []
    reported.subtract(Set(echoes).subtracting(lastScreen))
  }

  /// Takes back rows that have left the list, once the screen has been drawn without them.
  mutating func forgetRows(where isGone: (RowHandle) -> Bool) {
    if !isExact { reported = reported.filter { !isGone($0) } }
  }

  // MARK: - Changes of the list

  /// The app is told to scroll to an index: to the top of its screen, or else to an end of the list.
  mutating func open(at index: Int?, isTop: Bool, among rows: RowOrder) {
    let own = index.map { $0..<$0 + 1 } ?? 0..<0
    let screen = index.map { $0..<$0 + max(guess.count, 1) } ?? 0..<0
    put(at: own, likeliest: own, among: rows)
    takeInReportedRows(among: rows)
    guess = isTop ? screen.clamped(to: 0..<rows.count) : screen.moved(into: rows.count)
    isLongRun = false
  }

  /// The screen is, or is about to be, at other indices.
  mutating func put(at place: Range<Int>, likeliest: Range<Int>, among rows: RowOrder) {
    range = place.moved(into: rows.count)
    guess = likeliest.moved(into: rows.count)
    exits = .none
  }

  /// Rows that have stayed in view do not appear again, so the run goes on over those beside it.
  mutating func takeInReportedRows(among rows: RowOrder) {
    guard !range.isEmpty else { return }
    range = widening(range, among: rows)
    // No row has been scrolled off a screen that is still being laid out.
    guard !isLongRun else { return }
    guard let height = height.likely else { return guess = range }
    let screen = (guess.lowerBound..<guess.lowerBound + height).moved(into: rows.count)
    guess = guess.hull(with: screen.clamped(to: range))
  }

  func isReported(at index: Int, among rows: RowOrder) -> Bool {
    rows.anyRow(at: index).map(reported.contains) ?? false
  }

  private mutating func forgetRows(
    in indices: Range<Int>, outside kept: Range<Int>, among rows: RowOrder
  ) {
    let staying = kept.clamped(to: indices)
    for index in indices.lowerBound..<staying.lowerBound {
      reported.remove(rows.anyRow(at: index) ?? .missing)
    }
    for index in staying.upperBound..<indices.upperBound {
      reported.remove(rows.anyRow(at: index) ?? .missing)
    }
  }
}
