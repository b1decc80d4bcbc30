import PaginatorAsync

/// Replaces outdated rows, a few pages at a time, in a timeline that has kept them through a refresh in place.
///
/// 1. The draft of a reload is grafted over the rows that it covers, with a hidden gap on each side.
/// 2. A fill of a hidden gap first clears the outdated rows that its run has come past, so the gap moves along.
struct Recheck<Item: Sendable, ID: Hashable & Sendable> {
  let context: ListContext<Item, ID>

  /// Returns false, and changes nothing, if no shared rows show where the draft lies.
  func graft(_ draft: Timeline<Item, ID>, onto timeline: inout Timeline<Item, ID>) -> Bool {
    var isGrafted = false
    for segment in draft.pages.segments.all {
      let run = draft.run(of: segment)
      let ends = PageDirection.both.filter {
        draft.pages.isAtEnd($0) && draft.pages.segment(at: $0)?.id == segment.id
      }
      guard let ties = outerTies(of: run, in: timeline) else { continue }
      replace(ties, reaching: ends, with: run, in: &timeline)
      isGrafted = true
    }
    return isGrafted
  }

  /// Takes out the outdated rows that a run from `frontier` holds or has passed.
  func clearWay(
    for seam: Seam<Item, ID>, from frontier: Frontier, sparing inView: Set<ID>,
    in timeline: inout Timeline<Item, ID>
  ) {
    guard let far = timeline.pages.segments.segments(beyond: frontier).first, far.isOutdated else { return }
    let back = frontier.direction.opposite
    let entries = seam.run.entries(toward: back).filter { $0.row != nil }
    let overlap = Overlap(entries, along: far.id, of: timeline, toward: back, context: context)
    var gone = entries.map(\.id).filter { timeline.segment(of: $0) == far.id }
    if seam.endsFeed {
      gone += timeline.run(of: far).pages.flatMap(\.rows).map(\.id)
    } else if let tie = overlap.pairedTies?.first
      ?? (overlap.passedOver.count <= context.pageSize ? overlap.lastTieID : nil)
    {
      gone += timeline.rows(beyond: tie, toward: back).map(\.id)
    }
    if gone.isEmpty, entries.count >= max(context.pageSize, 2) {
      timeline.changePages { $0.changeGap(frontier.gap) { $0.isHidden = false } }
    }
    // A row that was passed over never had its place here, so the run does not show that it is gone.
    let spared = timeline.take(gone).filter { row in
      row.standing == .passedOver && inView.contains(row.id) && !seam.run.contains { $0 == row.id }
    }
    timeline.putBack(spared, at: frontier, toward: frontier.direction)
  }

  private func outerTies(of run: Run<Item, ID>, in timeline: Timeline<Item, ID>) -> Sides<ID>? {
    let entries = run.entries(toward: .forward).filter { $0.row != nil }
    let held = Set(entries.compactMap { timeline.segment(of: $0.id) })
    let overlaps = timeline.pages.segments.all.filter { held.contains($0.id) }
      .map { Overlap(entries, along: $0.id, of: timeline, toward: .forward, context: context) }
      .compactMap(\.pairedTies)
    guard let first = overlaps.first?.first, let last = overlaps.last?.last else { return nil }
    return Sides(backward: first, forward: last)
  }

  private func replace(
    _ ties: Sides<ID>, reaching ends: [PageDirection], with run: Run<Item, ID>,
    in timeline: inout Timeline<Item, ID>
  ) {
    // With a page of new rows beyond its ties, a run shows that more may be missing there.
    func staysClose(_ side: PageDirection) -> Bool {
      run.entries(toward: side.opposite).prefix { $0.id != ties[side] }.count { $0.row != nil }
        < max(context.pageSize, 2)
    }
    if let before = timeline.neighbours(
      beyond: ties.backward, toward: .backward, limit: 1, where: { _ in true }
    ).first {
      timeline.split(after: before, isHidden: staysClose(.backward))
    }
    timeline.split(after: ties.forward, isHidden: staysClose(.forward))
    let segments = timeline.pages.segments
    let bound = { [timeline] (side: PageDirection) in
      ends.contains(side) ? segments.index(at: side) : segments.index(of: timeline.segment(of: ties[side]))
    }
    guard let first = bound(.backward), let last = bound(.forward) else { return }

    timeline.take(run.pages.flatMap(\.rows).map(\.id))
    var seam = Seam(run, toward: .forward, verdict: .closed)
    seam.leavesGap = true
    timeline.put(seam, at: segments.frontier(of: segments.all[last].id, toward: .forward), context: context)
    let outer = segments.all[first].gapBefore
    timeline.takePages(segments.all[first...last].flatMap(\.pages), keepingGapOn: .backward)
    timeline.changePages { pages in
      pages.changeGap(outer.id) { ($0.isInOrder, $0.isHidden) = (outer.isInOrder, outer.isHidden) }
      for side in ends { pages.leaveTrail(at: side) }
    }
    // An outdated segment with no rows has nothing to check, and its key may be wrong.
    for segment in timeline.pages.segments.all where segment.isOutdated && timeline.isEmpty(segment) {
      timeline.takePages(segment.pages)
    }
    timeline.tidy(context: context)
  }
}
