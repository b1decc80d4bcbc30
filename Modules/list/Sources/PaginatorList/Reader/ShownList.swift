import PaginatorAsync

/// The items of a list's rows, and which of them show. It is all that the machine knows of ``ListContent``.
protocol ListScreen: AnyObject {
  /// The number of rows in the whole feed, with the app's edits.
  var total: Int? { get }

  /// Whether the filter and the pending edits would let a staged row show.
  func wouldShow(_ row: RowHandle) -> Bool
  /// Whether the filter would let any row of a reply show, which has yet to be taken.
  func wouldShowAny(of reply: Reply) -> Bool

  /// Takes the items of pieces that have been laid, and makes the app's later edits in them.
  ///
  /// - Parameter kept: The rows that were held and fresh, for which the duplicate policy decides.
  /// - Returns: The replies that may lack an edit.
  func take(_ pieces: [Piece], kept: Set<RowHandle>) -> [Reply]
  func takeStaged(_ pieces: [Piece])
  /// Moves rows that the app has put in to where the list's order says, if it has one.
  func putInOrder(_ rows: [RowHandle])
  /// Has the table of items know that the list holds some rows.
  func report(_ rows: [RowHandle], areStale: Bool)
  /// Comes when another timeline has been put in, before its pieces are taken.
  func beginAnew()
  /// Brings the visible rows up to date with the timeline. If they have changed, gives them as they were.
  func show() -> RowOrder?
}

/// A timeline, its screen and its reader. Whatever changes the rows goes through here, so that it spares the
/// reader's.
final class ShownList {
  /// How a run is laid.
  struct Laying {
    /// It takes the place of stale rows, and shows the local rows that it passes to be gone.
    var isRenewal = false
    var mayDropReader = false
    /// It is a dropped page on its way back, read from its far side.
    var isReturn = false
  }

  /// What a move has done.
  struct Outcome {
    var addsRows = false
    var passesHeldRows = false
    /// The inner gap that follows the run, if one does, and on which side.
    var gap: (id: PagedListGap.ID, side: PageDirection)?
    /// The edges that have other rows now.
    var movedEdges: [PageDirection] = []
    /// The edges at which `maxPages` dropped pages.
    var evictedEdges: [PageDirection] = []
  }

  let config: PagedListConfig
  let pageSize: Int
  /// Its content owns it.
  // swift-format-ignore: NeverUseImplicitlyUnwrappedOptionals
  unowned var screen: (any ListScreen)!
  var uptime = Duration.zero

  var timeline = Timeline()
  /// The visible rows, which its screen keeps up to date.
  var rows = RowOrder()
  /// The timeline is still that of the feed before a switch, whose keys mean nothing to the new one.
  private(set) var isOldFeed = false
  var staged: StagedRows?
  /// The end with the newest rows, if the list is to check that by itself.
  var newestEdge: PageDirection?
  /// The newest rows that the list has had, from before it dropped that end. They are not new when they come
  /// back.
  var formerNewestRows: [RowHandle]?
  /// The keys of the last pages that have come in at an edge.
  var lastArrivals: [String] = []
  var reader = Reader()
  var slots = SlotView()
  /// The row that the app should scroll to.
  private(set) var anchor: RowHandle?
  private(set) var anchorVersion = 0
  /// How things stood before this event first changed the rows.
  private var eventStart: (reader: Reader, rows: RowOrder, anchor: RowHandle?, anchorVersion: Int)?

  init(config: PagedListConfig, pageSize: Int, shownSide: PageDirection) {
    self.config = config
    self.pageSize = min(max(pageSize, 1), 10_000)
    timeline.shownSide = shownSide
  }

  var count: Int { rows.count }

  /// Whether it holds pages of the current feed.
  var hasLoaded: Bool { timeline.isLoaded && !isOldFeed }

  /// Whether the app has put no row among those of the replies.
  var isUnedited: Bool { timeline.parts.count == timeline.pieceCount + timeline.gaps.count }

  var rowsInUse: Set<RowHandle> {
    let parts = timeline.parts + (staged?.timeline.parts ?? [])
    let held = parts.flatMap { $0.rows + [$0.piece?.rowBefore ?? .missing] }
    return Set(
      held + Array(reader.rowsInUse) + (formerNewestRows ?? []) + [
        anchor ?? .missing, slots.reader.row ?? .missing,
      ])
  }

  func index(of row: RowHandle) -> Int? {
    timeline.label(showing: row).flatMap { rows.index(of: row, label: $0) }
  }

  /// Whether a row is visible, if only as a draft beyond the timeline.
  func shows(_ row: RowHandle) -> Bool {
    let drafts = [0..<rows.pagedIndices.lowerBound, rows.pagedIndices.upperBound..<count]
    return index(of: row) != nil || drafts.joined().contains { rows.anyRow(at: $0) == row }
  }

  /// The row's index, or if it is hidden, that of the last visible row of its part or before.
  func nearestIndex(to row: RowHandle) -> Int? {
    guard let label = timeline.label(showing: row) else { return nil }
    return rows.index(of: row, label: label) ?? max(rows.indices(ofLabel: label).upperBound - 1, 0)
  }

  /// Shows what has changed, and keeps the reader at their rows.
  ///
  /// - Parameter isAppsChange: A reader at the very top is to see a row that the app puts there.
  func show(isAppsChange: Bool = false) {
    guard let former = screen.show() else { return }
    guard !config.showsPlaceholders else { return layOutSlots(after: former, isAppsChange: isAppsChange) }
    // Nobody sees the steps of one event, such as a page and the drop that it causes. So each begins anew.
    let start = eventStart ?? (reader, former, anchor, anchorVersion)
    eventStart = start
    reader = start.reader
    anchor = start.anchor
    anchorVersion = start.anchorVersion
    if let row = reader.follow(self, from: start.rows, staysAtTop: isAppsChange) {
      setAnchor(to: row, scrolls: true)
    } else if let row = anchor, !timeline.holds(row) || index(of: row).map(reader.isShifting) == true {
      // An app that skips snapshots may have yet to scroll to it.
      anchor = readersRow
    }
  }

  /// The rows as they are now go to the app, or the reader has been put among them.
  func forgetFormerRows() { eventStart = nil }

  func setAnchor(to row: RowHandle?, scrolls: Bool) {
    anchor = row
    if scrolls { anchorVersion &+= 1 }
  }

  // MARK: - Laying

  func lay(_ run: Run, after cut: Cut, _ laying: Laying) -> Outcome {
    change(by: run, laying) { timeline in
      let isTied = timeline.landing(of: run, after: cut).isTied && run.hasMore
      timeline.lay(run, after: cut, dropsLocalRows: laying.isRenewal)
      return isTied
    }
  }

  func layApart(_ run: Run, after cut: Cut, beyond gap: Gap, _ laying: Laying) -> Outcome {
    change(by: run, laying) { timeline in
      timeline.layApart(run, after: cut, beyond: gap)
      return false
    }
  }

  /// The newest rows come after any that were staged.
  func layOutermost(_ run: Run, isNewest: Bool, _ laying: Laying) -> Outcome {
    if isNewest { revealStaged() }
    return layOutermostAlone(run, isNewest: isNewest, laying)
  }

  func layOutermostAlone(_ run: Run, isNewest: Bool, _ laying: Laying) -> Outcome {
    let edge = run.side.opposite
    return change(by: run, laying, evictingFrom: run.side) { timeline in
      timeline.lay(run, after: timeline.end(edge), dropsLocalRows: laying.isRenewal)
      if isNewest { timeline.dropped[edge] = [] }
      timeline.holdsNewestRows[edge] = isNewest && run.pieces[0].offset == nil
      return false
    }
  }

  func letGo(between one: Cut, and other: Cut) {
    timeline.letGo(between: one, and: other)
    show()
  }

  /// Shows a new timeline in the place of the last.
  func install(_ draft: Timeline, at destination: Destination, firstKey: String) {
    let leavesRows = rows.pagedIndices.count > 0
    formerNewestRows = newestRows ?? destination.newestRows
    if isOldFeed { slots.reader.leaveRows() }
    let (offset, formerRow) = (reader.top(of: rows) ?? 0, readersRow)
    replaceTimeline(with: draft)

    var row = destination.rows.first { index(of: $0.row) != nil }?.row
    if config.showsPlaceholders { row = openSlots(at: row, destination, firstKey: firstKey) }
    if !config.showsPlaceholders {
      // A short first page may be a chat's or a feed's, so only appearances show where the screen goes.
      let opensAtEitherEnd = PageDirection.both.allSatisfy { timeline.holdsNewestRows[$0] }
      let top = row ?? (opensAtEitherEnd ? formerRow : nil)
      reader.open(at: top.flatMap(index) ?? openingIndex, row: row, from: offset, in: self)
    }
    setAnchor(to: row, scrolls: leavesRows || row != nil)
    let key = draft.pieces.first { $0.reply.key == destination.key }?.reply
    _ = evict(from: .backward, new: key.map { [$0] } ?? [], sparesReader: true, sparing: .nothing)
  }

  func switchFeed(keepingRows: Bool) {
    staged = nil
    formerNewestRows = nil
    isOldFeed = keepingRows && timeline.isLoaded
    guard !isOldFeed else { return }
    anchor = nil
    replaceTimeline(with: Timeline())
    reader.open(at: 0, row: nil, from: 0, in: self)
  }

  func clear() {
    reader = Reader()
    anchor = nil
    formerNewestRows = nil
    replaceTimeline(with: Timeline())
  }

  func replaceTimeline(with draft: Timeline) {
    let side = timeline.shownSide
    timeline = draft
    timeline.shownSide = side
    isOldFeed = false
    staged = nil
    lastArrivals = []
    screen.beginAnew()
    take(Array(draft.pieces), kept: [], isRenewal: false)
    // The reader does not follow their rows into it.
    forgetFormerRows()
    if screen.show() != nil, config.showsPlaceholders { layOutSlots() }
  }

  /// Has the screen take the items of pieces that have just been laid.
  func take(_ pieces: [Piece], kept: Set<RowHandle>, isRenewal: Bool) {
    let doubted = screen.take(pieces, kept: kept)
    guard !doubted.isEmpty else { return }
    for index in timeline.parts.indices {
      guard let piece = timeline.parts[index].piece, piece.freshness == .fresh,
        doubted.contains(where: { $0 === piece.reply })
      else { continue }
      // A renewal's own reply has been asked for again already.
      timeline.setFreshness(isRenewal ? .stale : .due, ofPart: index)
    }
  }

  /// `lay` returns whether the run has passed rows that were held.
  private func change(
    by run: Run, _ laying: Laying, evictingFrom far: PageDirection? = nil, _ lay: (inout Timeline) -> Bool
  ) -> Outcome {
    let laid = run.rows
    let unseen = laid.filter { index(of: $0) == nil }
    let kept = laying.isRenewal ? [] : Set(laid.filter(isHeldAndFresh))
    let edges = PageDirection.both.map { timeline.edgePiece($0)?.reply }
    let count = rows.count
    var outcome = Outcome()
    outcome.passesHeldRows = lay(&timeline)
    take(run.pieces, kept: kept, isRenewal: laying.isRenewal)
    show()
    dropStagedRows(overtakenBy: run)

    outcome.addsRows = rows.count > count || unseen.contains { index(of: $0) != nil }
    outcome.movedEdges = zip(PageDirection.both, edges).filter { timeline.edgePiece($0)?.reply !== $1 }.map(
      \.0)
    outcome.gap = gap(following: run).map { ($0, run.side) }
    let isAtEdge = outcome.movedEdges.contains(run.side) && far == nil
    if isAtEdge, !laying.mayDropReader, keepsComingBack(run) { return outcome }
    let sparing: Sparing =
      if isAtEdge, !laying.mayDropReader {
        .nothing
      } else if laying.isRenewal || laying.isReturn, outcome.gap == nil {
        .rowsUpToReader
      } else {
        .ownRows
      }
    outcome.evictedEdges = evict(
      from: far ?? run.side.opposite, new: run.pieces.map(\.reply), sparesReader: !laying.mayDropReader,
      sparing: sparing)
    return outcome
  }

  private func isHeldAndFresh(_ row: RowHandle) -> Bool {
    timeline.part(showing: row).map { timeline.parts[$0].piece?.freshness ?? .fresh == .fresh } ?? false
  }

  private func gap(following run: Run) -> PagedListGap.ID? {
    guard let last = run.pieces.last,
      let index = timeline.parts(of: last.reply, near: last.rows).outermost(run.side),
      timeline.piece(from: .beside(index, on: run.side), toward: run.side) == nil,
      let gap = timeline.gap(from: .beside(index, on: run.side), toward: run.side),
      gap != timeline.edgeGap(run.side)
    else { return nil }
    return timeline.parts[gap].gap?.id
  }
}
