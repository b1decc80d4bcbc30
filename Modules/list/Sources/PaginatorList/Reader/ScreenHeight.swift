/// How many rows a screen shows, for an app that does not say when a row leaves. It shows in three ways:
///
/// - The first rows are laid out at once, and so are those that come while the screen has room.
/// - All of them appear again at once, as when a detail is popped.
/// - The reader turns round, and the next row to appear is the one beyond the screen's other end.
struct ScreenHeight {
  /// A screen is not expected to show more than this, or than a page.
  static var usual: Int { 16 }
  /// The height to allow for until one shows.
  private static var tallest: Int { 64 }
  private static var tallestLayout: Int { 256 }
  /// Rows that appear closer together than this are being laid out.
  private static var frame: Duration { .milliseconds(20) }
  /// Not even a fling brings rows closer together than this.
  private static var shortestFrame: Duration { .milliseconds(8) }

  /// Nil until the screen has been seen to be full.
  private(set) var rows: Int?
  /// What it has last seemed to be, if that is less. Rows that may be in view are never dropped on its word.
  private var lately: Int?
  /// When the last row of the first layout appeared. Nil while the screen has room for the next.
  private var lastLaidOutAt: Duration?
  private var laidOutCount = 0
  /// The most rows that a screen with room to spare has been given.
  private var offeredCount = 0
  /// The rows that have last appeared at once.
  private var burst = (pass: 0, count: 0, lastAt: Duration.zero)
  private var lastChangeAt = Duration.zero

  /// Whether the first layout is over. So many rows without a pause cannot be told from one long fling.
  var hasScrolled: Bool { rows != nil || laidOutCount > Self.tallestLayout }

  /// The height by which to guess the first row in view.
  var likely: Int? { rows.map { min($0, lately ?? $0) } }

  /// The most rows that it may show, since rows differ in height.
  var most: Int? { rows.map { $0 + $0 / 2 + 1 } }

  /// The most rows that are taken for one screen, and not for a fling that was too quick to tell.
  func plausible(pageSize: Int) -> Int { max(pageSize, Self.usual, min(offeredCount, Self.tallest)) }

  /// How many rows, from the last to appear, may be in view. It leaves room in `maxPages` for one row more and
  /// the page being loaded, unless the screen is known to need that room.
  func depth(pageSize: Int, maxPages: Int?) -> Int {
    let likely = max(most ?? Self.tallest, pageSize - 1)
    guard let pages = maxPages.map({ min($0, Self.tallestLayout) }) else { return likely }
    let needed = rows.flatMap { (1..<max(pages * pageSize, 1)).contains($0) ? $0 : nil } ?? 1
    return min(likely, max(max(pages - 1, 1) * pageSize - 1, needed))
  }

  /// Whether the exact number of rows that have appeared could tell it anything new.
  func dependsOnCount(ofAtMost count: Int, among rowCount: Int) -> Bool {
    !hasScrolled && count >= min(laidOutCount, rowCount)
  }

  /// `earlierCount` is how many rows have appeared before this one, of the list's `rowCount`.
  mutating func noteAppearance(earlierCount: Int, of rowCount: Int, inPass pass: Int, at uptime: Duration) {
    defer { noteBurst(inPass: pass, at: uptime) }
    // A screen that shows every row may be of any height.
    guard !hasScrolled, earlierCount < rowCount else { return }
    let isLate = uptime - (lastLaidOutAt ?? uptime) > Self.frame
    lastLaidOutAt = uptime
    if isLate { rows = laidOutCount } else { laidOutCount = max(laidOutCount, earlierCount + 1) }
  }

  /// The reader has turned round, and the row that has appeared lies `distance` from the last.
  mutating func noteTurn(across distance: Int, at uptime: Duration) { grow(to: distance, at: uptime) }

  /// The screen has been seen to hold so many rows, from its top to the next one.
  mutating func noteLikely(_ count: Int) { lately = count }

  /// The rows have changed. A screen that `mayHaveRoom` lays out those that come.
  mutating func noteChange(toRowCount count: Int, mayHaveRoom: Bool, at uptime: Duration) {
    lastChangeAt = uptime
    guard mayHaveRoom, !hasScrolled else { return }
    lastLaidOutAt = nil
    offeredCount = max(offeredCount, count)
  }

  private mutating func noteBurst(inPass pass: Int, at uptime: Duration) {
    let goesOn = burst.pass == pass && uptime - burst.lastAt < Self.shortestFrame
    burst = (pass, goesOn ? burst.count + 1 : 1, uptime)
    grow(to: burst.count, at: uptime)
  }

  private mutating func grow(to count: Int, at uptime: Duration) {
    // After a change, the screen may be drawn at two offsets.
    guard uptime > lastChangeAt + Shift.duration else { return }
    rows = rows.map { max($0, min(count, Self.tallestLayout)) }
    lately = lately.map { max($0, count) }
  }
}
