import PaginatorList
import PaginatorTesting

/// What a list promises of a screen that scrolls when it is told to.
struct ScreenCheck {
  let server: BusyServer
  let app: AppHistory
  let screen: SimulatedScreen<Int>
  let snapshot: PagedListSnapshot<ModelRow, Int>

  /// The first row in view is still there after a redraw, unless it has left or the screen cannot go so far.
  ///
  /// - Parameter history: The IDs when the screen was last drawn, and in each snapshot since.
  func checkHeldStill(_ first: Int?, at formerOffset: Int, through history: [[Int]], isAppsChange: Bool)
    throws
  {
    let isSteady = { (id: Int) in !app.isOwnRow(id) && !server.records[id].hasMoved }
    // A reader at the very top is shown what the app puts there.
    guard let first, isSteady(first), !(isAppsChange && formerOffset == 0) else { return }
    // When two neighbours change places, nothing shows which of them has been re-ranked.
    let around =
      history[0].firstIndex(of: first).map { history[0].dropFirst(max($0 - 1, 0)).prefix($0 == 0 ? 2 : 3) }
      ?? []
    let earlier = Set(history[0].prefix { $0 != first })
    for ids in history {
      // Order across a gap is not promised, and a row that passes a whole segment seems re-ranked.
      let passedCount = ids.drop { $0 != first }.count(where: earlier.contains)
      guard passedCount < 2 || snapshot.gaps.isEmpty else { return }
      guard ids.filter(around.contains) == around.filter(ids.contains) else { return }
      // Where segments are out of order, a row may show in another one.
      let ranks = ids.filter(isSteady).map { server.records[$0].rank }
      guard let index = ids.firstIndex(of: first), ids.count - index >= screen.height, ranks == ranks.sorted()
      else { return }
    }
    try require(screen.visibleRows.first == first, "the reader is not held still", "\(first)")
  }

  /// Rows that were out of date at the last moment to renew them are renewed, or the snapshot says so.
  func checkFreshOrStale() throws {
    guard !snapshot.isStale else { return }
    let old = snapshot.items.filter { row in
      screen.visibleRows.contains(row.id) && !app.isOwnRow(row.id) && !row.isLiked
        && row.call < app.firstFreshCall
    }
    try require(old.isEmpty, "old rows in view pass as fresh", old.map(\.id).runs)
  }
}
