import PaginatorAsync

/// Replaces the rows of superseded pages as a fill from newer rows comes to them, so that the gap moves along.
///
/// With the timeline `a b ·· c d e f g`, the run `c e f` gives `a b c e f ·· g`. The run is left with nothing to
/// meet, so a ``Meeting`` closes the gap only when no superseded page is left across it.
struct Renewal<Item: Sendable, ID: Hashable & Sendable> {
  let frontier: Frontier
  let inView: Set<ID>
  /// Only the app's own fill lets rows `inView` go that are not shown to be deleted.
  let isExplicit: Bool
  let context: ListContext<Item, ID>

  private var side: PageDirection { frontier.direction }

  /// Takes out the old rows that a run holds or has passed, and gives the run with the values that it is to put in.
  /// Nil if there are none to renew.
  func clearWay(for run: Run<Item, ID>, in timeline: inout Timeline<Item, ID>) -> Run<Item, ID>? {
    let old = timeline.pages.segments.segments(beyond: frontier).filter(timeline.pages.isSuperseded)
    guard !old.isEmpty, !timeline.pages.isSuperseded(at: frontier) else { return nil }
    let renewed = merging(run, withRowsOf: Set(old.map(\.id)), in: timeline)
    let entries = run.entries(toward: side).filter { $0.row != nil }
    for segment in old {
      clear(segment, for: entries, in: &timeline)
      guard !timeline.isEmpty(segment) else { continue }
      timeline.takePages(Array(side.ordered(segment.pages).prefix { !timeline.rows.hasRows(inPage: $0) }))
    }
    return renewed
  }

  private func merging(_ run: Run<Item, ID>, withRowsOf segments: Set<Int>, in timeline: Timeline<Item, ID>)
    -> Run<Item, ID>
  {
    var run = run
    for page in run.pages.indices {
      run.pages[page].rows = run.pages[page].rows.map { row in
        guard timeline.segment(of: row.id).map(segments.contains) == true, var held = timeline.rows[row.id]
        else { return row }
        held.merge(row, context: context)
        held.standing = row.standing
        return held
      }
    }
    return run
  }

  private func clear(
    _ segment: Segment, for entries: [Run<Item, ID>.Entry], in timeline: inout Timeline<Item, ID>
  ) {
    let overlap = Overlap(entries, along: segment.id, of: timeline, toward: side, context: context)
    let own = Set(entries.map(\.id))
    let rows = side.ordered(timeline.run(of: segment).pages.flatMap(\.rows))
    let reach = rows.firstIndex { $0.id == overlap.lastTieID } ?? 0
    // No reply need ever hold the app's own rows.
    let isLeftOut = { (row: Row<Item, ID>) in row.standing != .local && !own.contains(row.id) }
    let (behind, ahead) = (rows[..<reach].filter(isLeftOut), rows[reach...].filter(isLeftOut))

    // A lone tie may have been re-ranked, and rows after the last may have been pushed along.
    let isShown = overlap.hasPairedTies || overlap.ties.count > 1 && behind.count <= context.pageSize
    var doubted = !isShown && behind.count <= context.pageSize ? behind : []
    if overlap.hasTrailingRows && ahead.count <= context.pageSize
      || ahead.allSatisfy({ $0.standing == .passedOver })
    {
      doubted += ahead
    }
    let isSpared = doubted.contains { inView.contains($0.id) && !(isExplicit && $0.standing == .passedOver) }
    timeline.take(rows.map(\.id).filter(own.contains) + (isShown ? behind.map(\.id) : []))
    if isSpared { timeline.passOver(doubted.map(\.id)) } else { timeline.take(doubted.map(\.id)) }

    let passed = rows[..<reach].filter { $0.standing == .local }.map(\.id)
    timeline.putBack(timeline.take(side.ordered(passed)), at: frontier, toward: side)
  }
}
