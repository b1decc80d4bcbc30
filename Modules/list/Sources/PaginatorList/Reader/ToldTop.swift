/// The row that an app has scrolled to the top of its screen, as it was told, until the reader scrolls on.
///
/// Without exits, nothing else shows which of the rows that have appeared is the first. The next row that the
/// reader comes to shows how tall the screen is.
///
///     a b [ c d e ] f      a and b were drawn before it scrolled to c, and f is three rows on
struct ToldTop {
  let row: RowHandle
  /// How many rows the list had from that one on.
  private let listedCount: Int
  /// How many of those the screen has drawn.
  private var drawnCount = 1
  private var lastDrawnAt: Duration

  init(_ row: RowHandle, listedCount: Int, at uptime: Duration) {
    self.row = row
    self.listedCount = listedCount
    lastDrawnAt = uptime
  }

  /// Whether the list was long enough for the screen to begin there.
  var isAtTop: Bool { drawnCount < listedCount }

  /// Whether the reader has scrolled to a row so far below it, and the screen has not just drawn that.
  func isScroll(to distance: Int, at uptime: Duration) -> Bool {
    distance >= drawnCount && uptime - lastDrawnAt >= Shift.twoFrames
  }

  mutating func noteDrawing(to distance: Int, at uptime: Duration) {
    drawnCount = max(drawnCount, distance + 1)
    lastDrawnAt = uptime
  }
}
