import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The one rule that says whether rows can be missing between a timeline's edge and a run.
///
/// They are neighbours only on evidence:
/// 1. A key led from one to the other, and the source shows no sign that rows slid meanwhile. See ``KeyLink``.
/// 2. They share rows, in a way that a pinned or re-ranked row could not explain. See ``Overlap``.
/// 3. The run is all that there is to miss: the whole feed, or its beginning when the segment has only local rows.
///
/// Anything else leaves a gap.
struct SeamRule<Item: Sendable, ID: Hashable & Sendable> {
  typealias Outline = PageOutline<Item, ID>

  /// How many rows may be deleted right after a few that could be pinned, before that is doubted.
  static var fewRows: Int { 2 }
  static var mostPins: Int { 3 }

  let context: ListContext<Item, ID>
  let lastRemovalAt: Date

  /// Refuses a reply that lacks the evidence which its source promises, since no seam could ever be judged.
  func admit(_ reply: Run<Item, ID>.Page) -> Result<Run<Item, ID>.Page, PaginatorError> {
    let outline = reply.outline
    guard SlideSign(context.traits) == .precedingRow, outline.page.origin == .source, hasRowsBefore(outline),
      outline.precedingID == nil, !outline.ids.isEmpty, !outline.page.isEdited, !outline.skippedPrecedingRow
    else { return .success(reply) }
    var error = PaginatorError(
      .invalidPage, reason: "the source's traits say checksOverlap, but the page has no precedingItem")
    error.key = outline.key
    return .failure(error)
  }

  /// The error for a first page that plainly lies at the other end of its feed than `side`.
  func misplacement(ofFirstPage page: Outline, at side: PageDirection, of timeline: Timeline<Item, ID>)
    -> PaginatorError?
  {
    let leadsOnlyOutward = page.key(toward: side) != nil && page.key(toward: side.opposite) == nil
    // A short feed may link to rows that are yet to come.
    let far = timeline.pages.outline(at: side.opposite)
    let isAtFarEnd = far?.key == page.key && min(page.ids.count, far?.ids.count ?? 0) >= context.pageSize
    guard leadsOnlyOutward, context.traits.isPositional || isAtFarEnd else {
      return nil
    }
    let (asked, found) = side == .forward ? ("end", "start") : ("start", "end")
    return PaginatorError(
      .invalidConfig,
      reason: "loadLatest was asked for the \(asked) of the feed, but its first page is at the \(found)")
  }

  func judge(
    _ run: Run<Item, ID>, against timeline: Timeline<Item, ID>, toward side: PageDirection,
    on occasion: SeamOccasion<Item, ID> = .usual
  ) -> Seam<Item, ID> {
    var seam = Seam(run, toward: side, verdict: .closed)
    guard let edge = timeline.pages.outline(at: side), let nearest = run.outline(at: side.opposite) else {
      return seam
    }
    if case .catchUp = occasion { seam.isCatchUp = true }
    seam.endsFeed = endsFeed(run, side, timeline)
    seam.predatesEdge = predates(nearest, edge, on: occasion)
    seam.leavesGap = seam.predatesEdge
    seam.supersededAt = edge.supersededAt ?? (seam.predatesEdge ? edge.requestedAt : nil)
    // There is no row to close the seam with, and a gap lies behind it anyway.
    if timeline.isVacant(at: side) {
      seam.detach()
      return seam
    }

    let link = KeyLink(
      to: nearest, from: timeline, toward: side, on: occasion, lastRemovalAt: lastRemovalAt, context: context)
    if link?.startsAtEdge == true, !seam.isCatchUp, !run.reaches(toward: side, where: timeline.rows.contains)
    {
      return seam
    }

    let overlap = overlap(of: run, along: timeline, toward: side, link: link)
    seam.overlap = overlap
    if context.traits.isPositional, !overlap.hasPairedTies, goesBack(overlap, in: timeline, from: side) {
      seam.verdict = .unknown
      seam.detach()
      return seam
    }
    seam.keepsLeadingRows = link != nil || !overlap.isEvidence
    if link == nil { weighTies(of: &seam, overlap, against: timeline, edge: edge) }
    if overlap.isFrayedOutward, !seam.endsFeed { weighFray(of: &seam, overlap, edge: edge) }
    return seam
  }

  /// Judges a run of the feed's newest rows, which belong beyond everything at that edge.
  func judge(newest run: Run<Item, ID>, against timeline: Timeline<Item, ID>, toward side: PageDirection)
    -> Seam<Item, ID>
  {
    var seam = Seam(run, toward: side, verdict: .closed)
    (seam.isNewest, seam.isCatchUp, seam.endsFeed) = (true, true, true)
    let overlap = overlap(of: run, along: timeline, toward: side, link: nil)
    let isWholeFeed = endsFeed(run, side.opposite, timeline)
    seam.overlap = overlap
    // Ties with other rows behind them in each may be pinned rows. A lone one may have risen past dropped pages.
    let isMet =
      overlap.isEvidence && !overlap.isFrayedInward
      && (overlap.hasPairedTies || timeline.pages.nearestStop(side) == nil)
    seam.keepsLeadingRows = isWholeFeed || !overlap.hasEarlierLandmarks
    let isSameFeed =
      !overlap.ties.isEmpty || overlap.entries.isEmpty || !timeline.hasPlacedRows(inSegmentAt: side)
    if isMet || isWholeFeed && isSameFeed { return seam }
    seam.verdict = .unknown
    seam.detach()
    return seam
  }

  /// A linked run lies where its key says, unless its ties show that rows have slid after all.
  private func overlap(
    of run: Run<Item, ID>, along timeline: Timeline<Item, ID>, toward side: PageDirection,
    link: KeyLink<Item, ID>?
  ) -> Overlap<Item, ID> {
    let (entries, segment) = (run.entries(toward: side), timeline.pages.segment(at: side)?.id)
    let byTies = Overlap(entries, along: segment, of: timeline, toward: side, context: context)
    guard let link, !showsSlide(byTies) else { return byTies }
    return Overlap(entries, along: segment, of: timeline, toward: side, origin: link.origin, context: context)
  }

  /// Whether a run goes on with rows from a segment that is known to lie behind the edge's. Then one row that it
  /// shares with the edge has been re-ranked.
  private func goesBack(
    _ overlap: Overlap<Item, ID>, in timeline: Timeline<Item, ID>, from side: PageDirection
  ) -> Bool {
    guard timeline.pages.hasGaps, let tie = overlap.ties.last, let own = timeline.pages.segment(at: side)?.id
    else { return false }
    let (segments, rest) = (timeline.pages.segments, Array(overlap.entries[tie...]))
    let behind = side.ordered(segments.all).map(\.id).prefix { $0 != own }
    return segments.ids(inOrderWith: own).intersection(behind).intersection(
      rest.compactMap { timeline.segment(of: $0.id) }
    ).contains {
      Overlap(rest, along: $0, of: timeline, toward: side, context: context).hasPairedTies
    }
  }

  /// A ranked feed repeats rows too, but here and there, and its new rows must not be hidden above the reader.
  private func showsSlide(_ overlap: Overlap<Item, ID>) -> Bool {
    switch SlideSign(context.traits) {
    case .none: overlap.isEvidence && overlap.passedOver.isEmpty
    case .count: overlap.isEvidence && !overlap.isFrayedOutward
    // The one row that the link rests on may have been re-ranked.
    case .precedingRow:
      overlap.isEvidence
        && (overlap.passedOver.count <= 1 || overlap.pairedTies?.first == overlap.entries.first?.id)
    }
  }

  /// Judges a run to which no key has led.
  private func weighTies(
    of seam: inout Seam<Item, ID>, _ overlap: Overlap<Item, ID>, against timeline: Timeline<Item, ID>,
    edge: Outline
  ) {
    let side = seam.direction
    let beginsFeed = endsFeed(seam.run, side.opposite, timeline)
    // A whole feed that shares no row with the segment is another feed, unless it is empty.
    let isWholeFeed = beginsFeed && seam.endsFeed && (!overlap.ties.isEmpty || overlap.entries.isEmpty)
    if isWholeFeed || beginsFeed && !timeline.hasPlacedRows(inSegmentAt: side) { return }

    if !overlap.isEvidence {
      seam.verdict = .unknown
      // Where the segment's first row is all that is left of it, no search can find a second.
      let isLastSurvivor = overlap.beginsSegment && (beginsFeed || !overlap.hasLeadingRows)
      if !isLastSurvivor { seam.detach() }
      if overlap.isFrayedOutward, !isDeleted(overlap, seam.run, edge) { seam.leavesGap = true }
    } else if !beginsFeed, doubtsBeginning(overlap, edge, side, isCatchUp: seam.isCatchUp) {
      (seam.verdict, seam.doubt) = (.frayed, side.opposite)
      if seam.isCatchUp { seam.detach() }
    }
  }

  /// The rows that the run has passed over were deleted, or else its new rows have pushed them along.
  private func weighFray(of seam: inout Seam<Item, ID>, _ overlap: Overlap<Item, ID>, edge: Outline) {
    let side = seam.direction
    let canLookFarther = seam.run.outline(at: side)?.key(toward: side) != nil
    let hasLookedFarther = overlap.ties.last.map { overlap.entries[$0].page } != seam.run.pages.count - 1
    seam.verdict = min(seam.verdict, .frayed)
    if canLookFarther, !hasLookedFarther { seam.doubt = seam.doubt ?? side }
    let mayTurnUp = canLookFarther && (!hasLookedFarther || seam.isCatchUp)
    if mayTurnUp || !isDeleted(overlap, seam.run, edge) { seam.leavesGap = true }
  }

  /// Whether the run should be read back before its ties are believed, since they may be pinned rows.
  private func doubtsBeginning(
    _ overlap: Overlap<Item, ID>, _ edge: Outline, _ side: PageDirection, isCatchUp: Bool
  ) -> Bool {
    guard let first = overlap.ties.first.map({ overlap.entries[$0] }) else { return false }
    guard isCatchUp else { return overlap.isFrayedInward && first.page == 0 }
    // In an edited page from a cache, rows that the app pushed cannot be told from the server's.
    let mayBePushed =
      edge.page.isEdited && edge.ids.contains(first.id) && edge.outermostID(toward: side.opposite) != first.id
    return overlap.isFrayedInward || mayBePushed && overlap.hasEarlierLandmarks
  }

  /// Whether the rows passed over are few enough, or the total has fallen enough, to take them for deleted.
  private func isDeleted(_ overlap: Overlap<Item, ID>, _ run: Run<Item, ID>, _ edge: Outline) -> Bool {
    let growth = run.outline(at: .forward)?.growth(since: edge.page.totalCount) ?? 0
    // The segment's first few rows may be pinned above new ones, which have pushed the others far along.
    let mayBePinned = overlap.beginsSegment && overlap.ties.count <= Self.mostPins
    let few = !mayBePinned ? context.pageSize : growth > context.pageSize ? 0 : Self.fewRows
    return overlap.passedOver.count <= max(few, -growth)
  }

  /// Whether a cached page is too old to say anything of the rows beside the edge.
  private func predates(_ page: Outline, _ edge: Outline, on occasion: SeamOccasion<Item, ID>) -> Bool {
    if case .returning = occasion { return false }
    guard !context.traits.isStable, page.page.origin != .source else { return false }
    return page.requestedAt < edge.requestedAt || context.isInFuture(page.requestedAt)
  }

  /// A one-way source gives no key in its other direction, wherever the page lies.
  private func endsFeed(_ run: Run<Item, ID>, _ side: PageDirection, _ timeline: Timeline<Item, ID>) -> Bool {
    guard let page = run.outline(at: side), page.key(toward: side) == nil else { return false }
    return context.traits.isPositional || page.key == context.firstKey || timeline.pages.leads[side]
      || run.pages.contains { $0.outline.key(toward: side) != nil }
  }

  /// A source that leads only forward has no key to show it, but its keys count rows.
  private func hasRowsBefore(_ page: Outline) -> Bool {
    guard page.key != context.firstKey else { return false }
    return page.key(toward: .backward) != nil || Int(page.key) ?? 0 > Int(context.firstKey) ?? .max
  }
}
