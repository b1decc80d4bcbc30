import PaginatorList
import PaginatorTesting

/// What the model's app has done to its list, as far as the checks must know.
struct AppHistory {
  var pushed: Set<Int> = []
  var moved: Set<Int> = []
  /// It shows one row in so many.
  var filter = 1
  var pending: [(edit: PagedPendingEdit<ModelRow>, id: Int)] = []
  var visibleDrafts: Set<Int> = []
  /// Rows from before this call were out of date at a moment when a list renews them.
  var firstFreshCall = 0

  func isOwnRow(_ id: Int) -> Bool { id < 0 || pushed.contains(id) || moved.contains(id) }

  func isHidden(_ id: Int) -> Bool { id % filter != 0 || pending.contains { $0.id == id } }
}

/// Checks each snapshot that a list publishes, against the server and the snapshot before.
final class ListChecks {
  /// More than reading the longest feed several times over.
  static let runawayCalls = 3000

  static let runaway = "it loads for ever"

  private let server: BusyServer
  /// The IDs of the last snapshot to be checked.
  private(set) var shownIDs: [Int] = []
  private var shownSegments: [[Int]] = []
  /// Whether it has a segment that shows no row, and so may lie anywhere.
  private var hasHiddenSegment = false
  /// For each ID that is shown, the call that gave it when it came into the list.
  private var placingCalls: [Int: Int] = [:]
  /// Whether the app hid a row in the last snapshot.
  private var wasHidden = { (_: Int) in false }
  private var snapshotCount = 0
  private var anchorVersion = 0

  init(server: BusyServer) { self.server = server }

  /// - Parameter mayTakeRows: A command of the app's may have taken the rows on the screen away.
  func run(
    on snapshots: [PagedListSnapshot<ModelRow, Int>], app: AppHistory, screen: SimulatedScreen<Int>,
    mayTakeRows: Bool
  ) throws {
    var view = RowsInView(height: screen.height, rows: screen.visibleRows, offset: screen.offset)
    for snapshot in snapshots {
      server.log?("  -> \(snapshot.summary)")
      snapshotCount += 1
      try require(max(server.calls, snapshotCount) < Self.runawayCalls, Self.runaway)
      try require(!server.loopBreaker.hasTripped, Self.runaway)
      let formerCalls = placingCalls
      // They outlast a relaunch, as the saved rows do.
      if snapshot.hasLoaded {
        // A row that came in while the app hid it may have been given again since.
        let cameAt = { (row: ModelRow) in
          self.wasHidden(row.id) ? self.server.firstCalls[row.id] ?? row.call : row.call
        }
        placingCalls = Dictionary(snapshot.items.map { ($0.id, formerCalls[$0.id] ?? cameAt($0)) }) { $1 }
        wasHidden = app.isHidden
        placingCalls.merge(formerCalls.filter { app.isHidden($0.key) }) { $1 }
      }
      // Pages that show no row may be of any age.
      let mayHideOldPages = server.setup.maxPages != nil || app.filter != 1
      let firstCall = mayHideOldPages ? 1 : max(placingCalls.values.min() ?? 1, 1)
      try SnapshotCheck(server: server, firstCall: firstCall, pushed: app.pushed, isHidden: app.isHidden).run(
        on: snapshot)

      let (ids, inView) = (snapshot.items.map(\.id), view.rows.filter(screen.visibleRows.contains))
      // A search that fails can leave a segment on the wrong side of a gap. A reply then shows it to be
      // displaced.
      let ranks = shownIDs.filter { $0 >= 0 && !server.records[$0].hasMoved }.map { server.records[$0].rank }
      let wasInOrder = ranks == ranks.sorted() && !hasHiddenSegment
      hasHiddenSegment =
        server.hasChanged && !snapshot.gaps.isEmpty && snapshot.segments.contains(where: \.isEmpty)
      let (before, segments) = (shownIDs, server.hasChanged ? shownSegments : [])
      shownSegments = snapshot.segments
      shownIDs = ids
      let isTold = snapshot.anchorVersion != anchorVersion
      anchorVersion = snapshot.anchorVersion
      view.follow(ids, anchor: isTold ? snapshot.anchor : nil)
      guard !mayTakeRows, wasInOrder, server.showsSlides || !server.hasChanged else { continue }
      let check = ReaderCheck(
        server: server, before: before, after: ids, segmentsBefore: segments, placingCalls: formerCalls,
        pushed: app.pushed, isHidden: app.isHidden)
      try check.run(on: inView, from: view)
    }
    let drafts = app.pending.map(\.id).filter { app.visibleDrafts.contains($0) && $0 % app.filter == 0 }
    try require(drafts.allSatisfy(shownIDs.contains), "a draft that is always visible is not")
  }
}

/// The rows that would be in view if a screen drew every snapshot, and held its row when it was told to.
struct RowsInView {
  let height: Int
  var rows: [Int]
  var offset: Int

  /// - Parameter anchor: The row to hold, if the app is told to scroll. Otherwise it keeps its offset.
  mutating func follow(_ ids: [Int], anchor: Int?) {
    if let anchor, let index = ids.firstIndex(of: anchor) {
      offset = index - (rows.firstIndex(of: anchor) ?? 0)
    }
    offset = max(min(offset, ids.count - height), 0)
    rows = Array(ids.dropFirst(offset).prefix(height))
  }
}
