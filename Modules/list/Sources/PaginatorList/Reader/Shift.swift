/// A change of the rows that a screen is yet to show, and the appearances that it causes.
///
/// A screen keeps its offset, so other rows appear on it until its app has scrolled after the reader's. Some
/// apps never do. Those appearances are *echoes*: the reader has not moved, and they load nothing.
///
///     before    [ a b c ] d e
///     after     [ x y z ] w [ a b c ] d e
///                 echoes      held
struct Shift {
  /// How long a screen may take to draw a change, animate it and scroll.
  static var duration: Duration { .milliseconds(500) }
  /// A screen that is drawn at its old offset scrolls in the next frame.
  static var twoFrames: Duration { .milliseconds(34) }

  /// Where the reader's rows are now.
  let held: Range<Int>
  /// By how many rows the screen may lie above those and below. An app that skips a snapshot in which the
  /// reader's row has risen keeps it lower, and one that cannot keep a row on its line puts it at the top.
  private let slack: (above: Int, below: Int)
  /// The row that the app is told to scroll to.
  private let anchor: RowHandle?
  let endsAt: Duration
  /// The indices in view if the screen has kept its offset, since this change or since an earlier one.
  private(set) var offsets: [Range<Int>]
  /// The rows that have echoed since the screen was last at the reader's.
  private(set) var echoes: [RowHandle] = []
  /// Whether the screen has been seen on its way, so that the reader's rows are to appear again.
  var hasLeftPlace = false
  /// When a row last appeared or left since.
  private var lastReportAt: Duration?
  /// Whether the reports have come without a pause. After one, it is the reader who scrolls.
  private var isDrawing = true

  var isDrawn: Bool { lastReportAt != nil }

  /// `offset` is where the screen was, if its rows have moved from there.
  init(
    to place: Range<Int>, holding row: HeldPlace?, among rowCount: Int, from offset: Range<Int>?,
    after earlier: Shift?,
    at uptime: Duration
  ) {
    held = place.moved(into: rowCount)
    let skipped = earlier.flatMap { $0.isDrawn ? nil : $0.slack } ?? (above: 0, below: 0)
    slack.above = skipped.above + max(row?.rise ?? 0, 0) + max(-place.lowerBound, 0)
    slack.below = skipped.below + (row?.line ?? 0)
    anchor = row?.distance == 0 ? nil : row?.row
    endsAt = uptime + Self.duration
    // An app that never scrolls is at the first, and one that does at the last, so a few will do.
    offsets = (earlier?.offsets.prefix(3) ?? []) + (offset.map { [$0] } ?? [])
    echoes = earlier?.echoes ?? []
    hasLeftPlace = !echoes.isEmpty
  }

  /// Whether an index may be in view on a screen that holds the reader's row.
  func isHeld(_ index: Int) -> Bool {
    (held.lowerBound - slack.above..<held.upperBound + slack.below).contains(index)
  }

  /// Takes an appearance outside `held` as an echo, if it can be one.
  mutating func takeAsEcho(_ row: RowHandle, at index: Int) -> Bool {
    guard isDrawing, offsets.contains(where: { $0.contains(index) }) else { return false }
    echoes.append(row)
    hasLeftPlace = true
    return true
  }

  mutating func noteDrawing(at uptime: Duration) {
    if uptime - (lastReportAt ?? uptime) >= Self.twoFrames { isDrawing = false }
    lastReportAt = uptime
  }

  /// Whether a row appears because the app has scrolled to it, as it was told.
  func isScrolledTo(_ row: RowHandle) -> Bool { row == anchor && isDrawing }

  mutating func noteDisappearance(of row: RowHandle, at uptime: Duration) {
    noteDrawing(at: uptime)
    echoes.removeAll { $0 == row }
  }

  /// A row in `held` has appeared, so the app has scrolled there. Gives the echoes, which have left.
  mutating func takeReturn() -> [RowHandle] {
    if !echoes.isEmpty { offsets = [] }
    defer { echoes = [] }
    return echoes
  }
}
