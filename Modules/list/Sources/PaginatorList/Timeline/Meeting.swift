import PaginatorAsync

/// Puts a run into an inner gap, and closes the gap if the run comes to rows across it or to the feed's end.
///
/// With the timeline `a b ·· x ·· f g h`, the run `c d g n h` from `b` meets the last segment:
/// 1. The part that they share is woven into that segment, which gives `f g n h`.
/// 2. `x` was not on the way. It is passed over, or if its place was never known, put behind a gap before `a`.
/// 3. `c d` follow `b`, `f` is passed over too, and the gap closes: `a b x c d f g n h`.
struct Meeting<Item: Sendable, ID: Hashable & Sendable> {
  private let seam: Seam<Item, ID>
  private let rule: SeamRule<Item, ID>
  private let frontier: Frontier

  private var side: PageDirection { frontier.direction }
  private var context: ListContext<Item, ID> { rule.context }

  /// `seam` ties the run to the segment at `frontier`.
  init(_ seam: Seam<Item, ID>, at frontier: Frontier, rule: SeamRule<Item, ID>) {
    (self.seam, self.frontier, self.rule) = (seam, frontier, rule)
  }

  func apply(to timeline: inout Timeline<Item, ID>) {
    defer { timeline.tidy(context: context) }
    let tie = weaveSharedRows(into: &timeline)
    let own = tie.map { judge(seam.run.ending(before: $0, toward: side), against: timeline) }
    if let tie, let own, own.verdict != .unknown, isAhead(tie, in: timeline) {
      close(with: own, before: tie, in: &timeline)
    } else if seam.endsFeed {
      let whole = tie == nil ? seam : judge(seam.run, against: timeline)
      clearWay(to: nil, in: &timeline)
      timeline.changePages { $0.leaveTrail(at: side) }
      timeline.put(whole, at: nil, context: context)
    } else {
      timeline.put(tie == nil ? seam : judge(seam.run, against: timeline), at: frontier, context: context)
      // With no row left to meet across the gap, the run's own key leads on.
      if timeline.pages.segments.segments(beyond: frontier).allSatisfy(timeline.isEmpty) {
        clearWay(to: nil, in: &timeline)
      }
    }
  }

  private func judge(_ run: Run<Item, ID>, against timeline: Timeline<Item, ID>) -> Seam<Item, ID> {
    rule.judge(run, against: timeline.facing(frontier), toward: side)
  }

  private func isAhead(_ id: ID, in timeline: Timeline<Item, ID>) -> Bool {
    timeline.pages.segments.segments(beyond: frontier).contains { $0.id == timeline.segment(of: id) }
  }

  /// Gives the first row at which the run is tied to a segment across the gap.
  private func weaveSharedRows(into timeline: inout Timeline<Item, ID>) -> ID? {
    let (back, entries) = (side.opposite, seam.run.entries(toward: side.opposite))
    let held = Set(entries.compactMap { timeline.segment(of: $0.id) })
    func overlap(_ entries: [Run<Item, ID>.Entry], _ segment: Int) -> Overlap<Item, ID> {
      Overlap(entries, along: segment, of: timeline, toward: back, context: context)
    }
    let met = timeline.pages.segments.segments(beyond: frontier).filter { held.contains($0.id) }
      .map { (segment: $0.id, overlap: overlap(entries, $0.id)) }
      .filter { $0.overlap.isEvidence || isWholeSegment($0.overlap) }
      .max { $0.overlap.ties.last ?? 0 < $1.overlap.ties.last ?? 0 }
    guard let met, let last = met.overlap.ties.last else { return nil }

    var shared = Seam(seam.run, toward: back, verdict: .closed)
    shared.overlap = overlap(Array(entries[...last]), met.segment)
    (shared.keepsLeadingRows, shared.addsPages) = (false, false)
    if shared.overlap?.ties.last == last {
      timeline.put(
        shared, at: timeline.pages.segments.frontier(of: met.segment, toward: back), context: context)
    }
    return entries[last].id
  }

  /// Whether the one shared row is all that its segment has.
  private func isWholeSegment(_ overlap: Overlap<Item, ID>) -> Bool {
    overlap.beginsSegment && overlap.passedOver.isEmpty
  }

  private func close(with own: Seam<Item, ID>, before tie: ID, in timeline: inout Timeline<Item, ID>) {
    clearWay(to: timeline.segment(of: tie), in: &timeline)
    var own = own
    own.endsFeed = false
    timeline.put(own, at: frontier, context: context)
    // The splice may have taken rows from across the gap, and so opened others there.
    guard isAhead(tie, in: timeline) else { return }
    clearWay(to: timeline.segment(of: tie), in: &timeline)

    let passed = timeline.take(
      side.opposite.ordered(timeline.rows(beyond: tie, toward: side.opposite)).map(\.id))
    let pages = side.ordered(timeline.pages.segments.segments(beyond: frontier).first?.pages ?? [])
    timeline.takePages(Array(pages.prefix { !timeline.rows.hasRows(inPage: $0) }))
    passOver(passed, in: &timeline)
    timeline.changePages { $0.close(frontier.gap) }
  }

  /// Takes away the segments between the gap and `target`, or with nil all beyond the gap, but not their rows.
  private func clearWay(to target: Int?, in timeline: inout Timeline<Item, ID>) {
    guard let near = timeline.pages.segments.segment(at: frontier)?.id else { return }
    let inOrder = timeline.pages.segments.ids(inOrderWith: near)
    for skipped in timeline.pages.segments.segments(beyond: frontier).prefix(while: { $0.id != target }) {
      let behind = timeline.pages.segments.frontier(of: near, toward: side.opposite)
      let mayLieBehind = behind != nil || !timeline.pages.isAtEnd(side.opposite)
      let run = timeline.run(of: skipped)
      let rows = timeline.takePages(skipped.pages, keepingGapOn: side.opposite)
      if inOrder.contains(skipped.id) || !mayLieBehind || !rows.contains(where: { $0.standing == .landmark })
      {
        passOver(rows, in: &timeline)
      } else {
        var moved = Seam(run, toward: side.opposite, verdict: .closed)
        moved.leavesGap = true
        timeline.put(moved, at: behind, context: context)
        timeline.changePages { $0.changeGap(behind?.gap) { $0.isInOrder = false } }
      }
    }
  }

  /// The rows are gone from the server or lie elsewhere. Their own pages' keys would mislead, so they join the page
  /// beside the gap.
  private func passOver(_ rows: [Row<Item, ID>], in timeline: inout Timeline<Item, ID>) {
    var rows = rows
    for index in rows.indices where rows[index].standing != .stray { rows[index].standing = .passedOver }
    timeline.putBack(rows, at: frontier, toward: side)
  }
}
