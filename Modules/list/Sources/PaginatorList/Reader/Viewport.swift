import PaginatorAsync

/// Which rows are in view. Once the app has said that a row has left, they are exactly those that have
/// appeared and not left. Until then it is an estimate.
///
/// By that estimate a row may be in view if it has appeared, and lies within a screen's height of the last
/// one to appear. The height shows when the first rows are laid out at once, and when the reader turns round,
/// since the next row to appear is then the one beyond the screen's other end.
struct Viewport {
  /// The height to assume until one shows.
  private static var tallest: Int { 64 }
  private static var tallestLayout: Int { 256 }
  private static var smallestJump: Int { 16 }
  /// Rows that appear closer together than this are being laid out.
  private static var frame: Duration { .milliseconds(20) }

  /// How long a screen may take to show a snapshot.
  private static var redraw: Duration { .milliseconds(100) }

  /// When each row last appeared, as a count of appearances.
  private var appearances: [RowHandle: Int] = [:]
  private var count = 0
  private var height: Int?
  /// Whether the screen has been seen to change size, so that its height may be too low.
  private var changesSize = false
  /// Whether the list has changed since the last row appeared.
  private(set) var rowsHaveChanged = false
  /// Whether only rows that a change has brought have appeared since, which do not show where the reader is.
  private var followsArrival = false
  /// Until when a row that appears is being laid out and not scrolled to. Nil once the reader has scrolled.
  private var layoutEndsAt: Duration? = .zero

  /// Whether the last row to appear came with a change of the list, and so may be anywhere on the screen.
  private var isRedrawing = false
  private var lastAppearedAt = Duration.zero
  /// Rows that have all appeared without a pause cannot be told from one long fling.
  private var hasPaused = false

  private(set) var isExact = false

  var rows: some Collection<RowHandle> { appearances.keys }

  func hasAppeared(_ row: RowHandle) -> Bool { appearances[row] != nil }

  /// How far from the last row to appear another may still be in view. A screen that grows shows more rows at
  /// its bottom, which looks like scrolling forward, so only a reader going backward is held to the height.
  func reach(going direction: PageDirection) -> Int {
    let likely = height.map { $0 + $0 / 2 + 1 } ?? Self.tallest
    return direction == .backward && !changesSize ? likely : max(likely, Self.tallest)
  }

  /// How many rows, from the last to appear, to treat as in view. It leaves room in `maxPages` for one row
  /// more and the page being loaded, unless the screen is known to need that room.
  func depth(pageSize: Int, maxPages: Int?) -> Int {
    if isExact { return .max }
    let likely = max(reach(going: .backward), pageSize - 1)
    guard let pages = maxPages.map({ min($0, Self.tallestLayout) }) else { return likely }
    let needed = height.flatMap { (1..<max(pages * pageSize, 1)).contains($0) ? $0 : nil } ?? 1
    return min(likely, max(max(pages - 1, 1) * pageSize - 1, needed))
  }

  /// `distance` is from the last row to appear, and `hasTurned` says that the reader was going the other way.
  mutating func noteAppearance(of row: RowHandle, distance: Int, hasTurned: Bool, at uptime: Duration) {
    guard distance != 0 || !hasAppeared(row) else { return }
    if isExact { return record(row) }
    if let deadline = layoutEndsAt.take() {
      if count > 0, uptime - lastAppearedAt > Self.frame { hasPaused = true }
      if count == 0 || uptime <= deadline, appearances.count < Self.tallestLayout,
        hasPaused || !hasAppeared(row)
      {
        layoutEndsAt = max(deadline, uptime + Self.frame)
      } else if hasPaused {
        height = max(height ?? 0, appearances.count)
      }
    }
    let wasRedrawing = isRedrawing
    let isStep = abs(distance) == 1 && !hasTurned
    isRedrawing = rowsHaveChanged ? !isStep : isRedrawing && uptime - lastAppearedAt <= Self.frame
    lastAppearedAt = uptime
    // No screen is taller than the rows that have appeared on it, though they may be laid out in any order.
    let isFar = abs(distance) > min(reach(going: .forward), appearances.count + Self.smallestJump)
    let isJump = isFar && !followsArrival
    followsArrival = false
    if rowsHaveChanged {
      // The rows have moved, and not the reader, so the distance says nothing.
      rowsHaveChanged = false
    } else if isJump {
      appearances = [:]
    } else if hasTurned, hasAppeared(row), layoutEndsAt == nil, !wasRedrawing {
      // A turn that is shorter than the screen shows that it changes size, which also looks like a turn.
      if abs(distance) == 1, height ?? 1 > 1 { changesSize = true }
      height = max(height ?? 0, abs(distance))
    }
    record(row)
  }

  /// A row has come into view by a change of the list, and not by scrolling.
  mutating func noteArrival(of row: RowHandle, at uptime: Duration) {
    followsArrival = followsArrival || rowsHaveChanged
    rowsHaveChanged = false
    isRedrawing = true
    lastAppearedAt = uptime
    record(row)
  }

  mutating func noteDisappearance(of row: RowHandle) { (appearances[row], isExact) = (nil, true) }

  mutating func noteChangeOfRows(at uptime: Duration) {
    rowsHaveChanged = true
    if layoutEndsAt != nil { layoutEndsAt = uptime + Self.redraw }
  }

  mutating func forget(_ rows: some Sequence<RowHandle>) {
    for row in rows { appearances[row] = nil }
  }

  mutating func keepOnly(_ rows: [RowHandle]) {
    appearances = Dictionary(rows.map { ($0, count) }) { first, _ in first }
  }

  mutating func rename(_ row: RowHandle, to new: RowHandle) {
    if let appearance = appearances.removeValue(forKey: row) { appearances[new] = appearance }
  }

  mutating func record(_ row: RowHandle) {
    count += 1
    appearances[row] = count
    if appearances.count > 4 * Self.tallestLayout {
      appearances = appearances.filter { count - $0.value < 2 * Self.tallestLayout }
    }
  }
}
