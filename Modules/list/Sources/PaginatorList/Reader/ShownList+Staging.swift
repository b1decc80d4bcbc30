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
  var lastReplies: [Reply] = []
}

extension ShownList {
  var stagedCount: Int { staged?.counted.count ?? 0 }

  /// The newest rows that the list has had.
  var newestRows: [RowHandle]? {
    let side: PageDirection =
      timeline.holdsNewestRows.forward && !timeline.holdsNewestRows.backward ? .forward : .backward
    guard hasLoaded, timeline.holdsEnd(side) else { return formerNewestRows }
    return timeline.rows(from: timeline.end(side), toward: side.opposite).prefix(min(max(pageSize, 10), 100))
      .map(\.row)
  }

  /// Holds the latest rows back. Returns false, and does not, if the list has them all.
  func stage(_ run: Run) -> Bool {
    let side = run.side.opposite
    guard staged != nil || !run.rows.allSatisfy(timeline.has) else { return false }
    if staged?.side != side { staged = StagedRows(side: side, known: Set(newestRows ?? [])) }
    // Rows that the list lacks have their items by now, and only the last replies can have news of the
    // others.
    for reply in staged?.lastReplies ?? [] { reply.items = nil }
    staged?.lastReplies = run.pieces.map(\.reply)
    let end = staged?.timeline.end(side) ?? Cut(part: 0)
    staged?.timeline.lay(run, after: end)
    screen.takeStaged(run.pieces)
    return true
  }

  /// Lays the staged rows, the oldest first.
  func revealStaged() {
    guard let rows = staged else { return }
    let side = rows.side
    // They stay staged meanwhile, so that their items are kept.
    staged?.lastReplies = []
    for segment in side.ordered(rows.timeline.segments) where !segment.isEmpty {
      var run = Run(side.opposite.ordered(segment), toward: side.opposite)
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
    guard let rows = staged, let last = rows.lastReplies.first, run.sent > last.timing.sent else { return }
    let reachesEnd = run.side == rows.side && !run.hasMore
    let hasFirstPage = run.pieces.contains { $0.reply.key == last.key && $0.isWhole }
    if reachesEnd || hasFirstPage || rows.counted.isEmpty { discardStagedRows() }
  }

  private func discardStagedRows() {
    let rows = staged?.timeline.parts.flatMap(\.rows) ?? []
    staged = nil
    timeline.noteDeparture(of: rows)
  }
}
