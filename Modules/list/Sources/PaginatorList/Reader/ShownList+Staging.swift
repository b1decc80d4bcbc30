import PaginatorAsync

/// The latest rows, loaded but not shown: a small timeline of first pages, beside the one that the reader
/// sees.
struct StagedRows {
  let side: PageDirection
  var timeline = Timeline()
  /// The new rows that would show if they were revealed.
  var counted: Set<RowHandle> = []
  /// The newest rows that the list had when the first were staged.
  let known: Set<RowHandle>
  /// Nil while it has only pushed rows.
  var lastRun: Run?
  var isBeingRevealed = false
  /// How fresh a piece was when the reader last came back.
  var judge: (Piece) -> Piece.Freshness = \.freshness
}

extension ShownList {
  var stagedCount: Int { staged?.counted.count ?? 0 }

  /// The newest rows that the list has had.
  var newestRows: [RowHandle]? {
    let side = newestEdge ?? newestSide
    guard hasLoaded, timeline.holdsEnd(side) else { return formerNewestRows }
    return timeline.rows(from: timeline.end(side), toward: side.opposite).prefix(min(max(pageSize, 10), 100))
      .map(\.row)
  }

  func isStaged(_ row: RowHandle) -> Bool { staged?.counted.contains(row) == true }

  /// Whether the list's own timeline has a row, or the staged one.
  func hasInEitherTimeline(_ row: RowHandle) -> Bool {
    timeline.has(row) || staged?.timeline.has(row) == true
  }

  private func beginStaging(at side: PageDirection) {
    if staged?.side != side { staged = StagedRows(side: side, known: Set(newestRows ?? [])) }
  }

  /// Holds the latest rows back.
  func stage(_ run: Run) {
    let side = run.side.opposite
    beginStaging(at: side)
    // Rows that the list lacks have their items by now, and only the last replies can have news of the
    // others.
    for old in staged?.lastRun?.pieces ?? [] where !run.pieces.contains(where: { $0.reply === old.reply }) {
      old.reply.items = nil
    }
    staged?.lastRun = run
    let end = staged?.timeline.end(side) ?? Cut(part: 0)
    // A run that comes to the list's own rows has passed all that were staged, so those that it lacks are gone.
    var passing = run
    if run.rows.pairs.last.map({ timeline.has($0, toward: run.side) }) == true { passing.hasMore = false }
    staged?.timeline.lay(passing, after: end)
    screen.takeStaged(run.pieces)
    show()
  }

  /// Holds a pushed row back with those that are older, or it would show with a hole behind it. Returns false
  /// if none is staged at that end, and it may not be the first.
  func stage(pushed row: RowHandle, at side: PageDirection, mayBeFirst: Bool = false) -> Bool {
    guard stagedCount > 0 ? staged?.side == side : mayBeFirst else { return false }
    beginStaging(at: side)
    if staged?.timeline.holds(row) == false { staged?.timeline.put(row, at: side, capacity: pageSize) }
    return true
  }

  /// The move that lays a run of the latest rows from its first tie on, if that is with older rows.
  func heldPart(of run: Run) -> Move? {
    let (side, pairs) = (run.side, run.rows.pairs)
    guard let start = pairs.firstIndex(where: { timeline.has($0, toward: side) }),
      let tie = timeline.cuts(after: pairs[start], toward: side).first
    else { return nil }
    let behind = Array(timeline.rowsInSegment(from: tie, toward: side.opposite))
    // Of the held rows before the tie, those that the run lacks have been deleted. Others have been re-ranked.
    let replaced = behind.prefix(2) + behind.dropFirst(2).prefix { !run.rows.contains($0.row) }
    guard let outermost = replaced.last,
      timeline.parts[outermost.part].piece?.reply.timing.sent ?? 0 < run.sent,
      timeline.parts[behind[1].part].piece?.reply.timing.sent ?? 0 < run.sent
    else { return nil }
    return .lay(run.droppingFirst(start), after: timeline.cut(beside: outermost, on: side.opposite))
  }

  /// Lays the staged rows, the oldest first.
  func revealStaged() {
    guard let rows = staged else { return }
    let side = rows.side
    // They stay staged meanwhile, so that their items are kept.
    staged?.isBeingRevealed = true
    for segment in side.ordered(rows.timeline.segments) where !segment.isEmpty {
      var run = Run(side.opposite.ordered(segment), toward: side.opposite)
      run.setFreshness(rows.judge)
      run.hasMore = rows.timeline.edgeGap(side.opposite) != nil || run.hasMore
      if timeline.hasNewerPiece(under: run, after: timeline.end(side)) {
        layNewRows(of: run, counted: rows.counted)
      } else {
        _ = layOutermostAlone(run, isNewest: true, Laying())
      }
    }
    discardStagedRows()
  }

  /// Replies that have come since a run was staged know better what lies around its new rows. So it goes in
  /// only from the tie before those, if it begins with one, to the first tie after them.
  private func layNewRows(of whole: Run, counted: Set<RowHandle>) {
    guard let lastNew = whole.rows.lastIndex(where: counted.contains) else { return }
    let (pairs, side) = (whole.rows.pairs, whole.side)
    let tie = pairs.dropFirst(lastNew).firstIndex(where: { timeline.has($0, toward: side) })
    let run = whole.keepingFirst(tie.map { $0 + 2 } ?? whole.rows.count)
    if let cut = pairs.first.flatMap({ timeline.cuts(after: $0, toward: side).first }) {
      _ = lay(run.droppingFirst(2), after: cut, Laying())
    } else {
      _ = layOutermostAlone(run, isNewest: true, Laying())
    }
  }

  /// Counts some rows again, whose items or places may have changed.
  func recountStaged(_ rows: some Sequence<RowHandle>) {
    for row in rows {
      let isStaged = staged?.timeline.holds(row) == true && staged?.known.contains(row) == false
      if isStaged, !timeline.holds(row), screen.wouldShow(row) {
        staged?.counted.insert(row)
      } else {
        staged?.counted.remove(row)
      }
    }
  }

  /// Staged rows must not be laid over a later reply that has come to them by itself.
  func dropStagedRows(overtakenBy run: Run) {
    guard let rows = staged, !rows.isBeingRevealed, let last = rows.lastRun, run.sent > last.sent else {
      return
    }
    let reachesEnd = run.side == rows.side && !run.hasMore
    let hasFirstPage = run.pieces.contains { $0.reply.key == last.pieces[0].reply.key && $0.isWhole }
    // A cursor from an empty page above leads to the same rows by another key.
    let hasFirstRows = last.rows.pairs.first.map(run.rows.pairs.contains) ?? false
    if reachesEnd || hasFirstPage || hasFirstRows || rows.counted.isEmpty { discardStagedRows() }
  }

  /// The pushed rows go in, unless a reply has brought them.
  private func discardStagedRows() {
    guard let parts = staged?.timeline.parts, let side = staged?.side else { return }
    let rows = parts.flatMap(\.rows)
    let pushed = parts.filter { $0.piece == nil }.flatMap(\.rows).filter { !timeline.holds($0) }
    for row in side.ordered(pushed) { timeline.put(row, at: side, capacity: pageSize) }
    screen.putInOrder(side.ordered(pushed))
    screen.report(pushed, areStale: false)
    staged = nil
    timeline.noteDeparture(of: rows)
    show()
  }
}
