import Foundation
import PaginatorAsync

/// The one rule that says whether rows can be missing between a timeline's edge and a run.
///
/// They are neighbours only on evidence:
/// 1. A key led from one to the other, and the source shows no sign that rows slid meanwhile.
/// 2. They share rows, in a way that a pinned or re-ranked row could not explain. See ``Overlap``.
/// 3. The run is all that there is to miss: the whole feed, or its beginning when the segment has no landmark.
///
/// Anything else leaves a gap.
struct SeamRule<Item: Sendable, ID: Hashable & Sendable> {
  typealias Outline = PageOutline<Item, ID>

  /// What the reason for a load adds to the evidence, or asks of it.
  enum Occasion {
    case usual
    /// The run is the very page that was dropped from this edge, so its age does not count against it.
    case returning
    /// The run is a page that was first read as `earlier`, before the timeline's pages were.
    case rereading(earlier: Outline)
    /// Rows added since the edge was read count as missing too.
    case catchUp
  }

  /// What shows that rows have slid between two requests.
  private enum Sign {
    /// Keys name rows, so nothing slides.
    case none
    /// Each page names the row before it.
    case precedingRow
    /// The total has changed, or the app has removed a row.
    case count
  }

  private static var fewRows: Int { 2 }

  let context: ListContext<Item, ID>
  private let sign: Sign
  private let lastRemovalAt: Date

  init(context: ListContext<Item, ID>, lastRemovalAt: Date) {
    self.context = context
    self.lastRemovalAt = lastRemovalAt
    sign = !context.traits.isPositional ? .none : context.traits.checksOverlap ? .precedingRow : .count
  }

  /// Refuses a reply that lacks the evidence which its source promises, since no seam could ever be judged.
  func admit(_ reply: Run<Item, ID>.Page) -> Result<Run<Item, ID>.Page, PaginatorError> {
    let outline = reply.outline
    guard sign == .precedingRow, outline.page.origin == .source, hasRowsBefore(outline),
      outline.precedingID == nil, !outline.ids.isEmpty, !outline.page.isEdited, !outline.skippedPrecedingRow
    else { return .success(reply) }
    var error = PaginatorError(
      .invalidPage, reason: "the source's traits say checksOverlap, but the page has no precedingItem")
    error.key = outline.key
    return .failure(error)
  }

  func judge(
    _ run: Run<Item, ID>, against timeline: Timeline<Item, ID>, toward side: PageDirection,
    on occasion: Occasion = .usual
  ) -> Seam<Item, ID> {
    var seam = Seam(run, toward: side, verdict: .closed)
    guard let edge = timeline.pages.outline(at: side), let nearest = run.outline(at: side.opposite) else {
      return seam
    }
    if case .catchUp = occasion { seam.isCatchUp = true }
    seam.endsFeed = endsFeed(run, side, timeline)
    seam.leavesGap = predates(nearest, edge, on: occasion)

    // Where the edge's rows are held across a gap, there is nothing to close a seam with.
    if timeline.pages.segments.count > 1, timeline.pages.segment(at: side).map(timeline.isEmpty) == true,
      !timeline.reaches(endOf: edge, toward: side, context: context)
    {
      seam.overlap = Overlap(entries: run.entries(toward: side))
      seam.leavesGap = true
      return seam
    }

    let lastRow = timeline.outermostLandmark(side)
    let linked = linkedPage(to: nearest, in: timeline, toward: side, hasRows: lastRow != nil, on: occasion)
    let origin = linked.flatMap { page in
      lastLandmark(of: page, in: timeline, toward: side)
        ?? (page.page !== edge.page || page.ids.contains(where: timeline.rows.contains) ? nil : lastRow)
    }
    if linked != nil, origin == lastRow, !seam.isCatchUp, !run.contains(where: timeline.rows.contains) {
      return seam
    }

    let (entries, segment) = (run.entries(toward: side), timeline.pages.segment(at: side)?.id)
    var overlap = Overlap(entries, along: segment, of: timeline, toward: side, context: context)
    if linked != nil, !showsSlide(overlap) {
      overlap = Overlap(entries, along: segment, of: timeline, toward: side, origin: origin, context: context)
    }
    let beginsFeed = endsFeed(run, side.opposite, timeline)
    let isExhaustive =
      beginsFeed && (seam.endsFeed && overlap.ties.isEmpty == overlap.entries.isEmpty || lastRow == nil)
    seam.overlap = overlap
    seam.keepsLeadingRows = linked != nil || !overlap.isEvidence

    if linked == nil, !isExhaustive, !overlap.isEvidence {
      seam.verdict = .unknown
      // Where the segment's first row is all that is left of it, no search can find a second.
      let isLastSurvivor =
        overlap.firstTieID != nil && !overlap.hasEarlierLandmarks && (beginsFeed || !overlap.hasLeadingRows)
      if !isLastSurvivor { detach(&seam) }
      // It may as well be a pinned row, with the others pushed far along.
      let mostDeleted = max(Self.fewRows, deletedCount(run, since: edge))
      if overlap.isFrayedOutward, overlap.passedOver.count > mostDeleted { seam.leavesGap = true }
    } else if linked == nil, !beginsFeed, doubtsBeginning(overlap, edge, side, isCatchUp: seam.isCatchUp) {
      (seam.verdict, seam.doubt) = (.frayed, side.opposite)
      if seam.isCatchUp { detach(&seam) }
    } else if overlap.isFrayedOutward, !seam.endsFeed {
      seam.verdict = .frayed
    }

    // The rows that the run lacks were deleted, or else its new rows came in before them and pushed them along.
    if seam.verdict != .closed, overlap.isFrayedOutward, !seam.endsFeed {
      let canLookFarther = run.outline(at: side)?.key(toward: side) != nil
      let hasLookedFarther = overlap.ties.last.map { overlap.entries[$0].page } != run.pages.count - 1
      if canLookFarther, !hasLookedFarther { seam.doubt = seam.doubt ?? side }
      if canLookFarther && (!hasLookedFarther || seam.isCatchUp) || !isDeleted(overlap, run, edge) {
        seam.leavesGap = true
      }
    }
    return seam
  }

  /// A source that leads only forward has no key to show it, but its keys count rows.
  private func hasRowsBefore(_ page: Outline) -> Bool {
    guard page.key != context.firstKey else { return false }
    return page.key(toward: .backward) != nil || Int(page.key) ?? 0 > Int(context.firstKey) ?? .max
  }

  /// Whether a cached page is too old to say anything of the rows beside the edge.
  private func predates(_ page: Outline, _ edge: Outline, on occasion: Occasion) -> Bool {
    if case .returning = occasion { return false }
    guard !context.traits.isStable, page.page.origin != .source else { return false }
    return page.requestedAt < edge.requestedAt || context.isInFuture(page.requestedAt)
  }

  /// The page of the timeline that `page` follows by a key, with no sign of a slide.
  private func linkedPage(
    to page: Outline, in timeline: Timeline<Item, ID>, toward side: PageDirection, hasRows: Bool,
    on occasion: Occasion
  ) -> Outline? {
    guard let edge = timeline.pages.outline(at: side) else { return nil }
    // The edge's own page, read again, follows what that page followed.
    let isEdgeAgain = edge.key == page.key && edge.key(toward: side) != page.key
    guard let inner = isEdgeAgain ? timeline.pages.outlineBehindEdge(side) : edge,
      timeline.reaches(endOf: inner, toward: side, context: context)
    else { return nil }
    let (earlier, later) = side == .forward ? (inner, page) : (page, inner)
    if sign == .precedingRow, hasRows || !earlier.ids.isEmpty, !later.skippedPrecedingRow {
      return continues(earlier, in: later) ? inner : nil
    }
    guard leads(from: earlier, to: later) else { return nil }
    return sign == .none || hasStoodStill(inner, page, toward: side, on: occasion) ? inner : nil
  }

  /// Whether `later` begins with the last row of `earlier`, after any pinned rows that both begin with.
  private func continues(_ earlier: Outline, in later: Outline) -> Bool {
    guard let last = earlier.ids.last, let preceding = later.precedingID else { return false }
    return preceding == last
      || later.readIDs.drop(while: context.pins.contains).first == last
  }

  private func leads(from earlier: Outline, to later: Outline) -> Bool {
    // The first key of a cursor source names whatever rows come first, so it links nothing.
    let links = { (key: String?, page: Outline) in
      key == page.key && (sign != .none || key != context.firstKey)
    }
    return (links(earlier.page.nextKey, later) || links(later.page.prevKey, earlier))
      && later.page.keyClosingGap(after: earlier.page) == nil
  }

  /// Whether nothing shows that rows slid between the requests for two pages whose keys count rows.
  private func hasStoodStill(
    _ inner: Outline, _ page: Outline, toward side: PageDirection, on occasion: Occasion
  )
    -> Bool
  {
    let isSameTotal = page.growth(since: inner.page.totalCount) ?? 0 == 0
    switch occasion {
    case .returning: return isSameTotal
    case .rereading(let earlier):
      // The same row ended the page before and after. That outweighs a total, which may be an estimate.
      let boundary = page.outermostID(toward: side.opposite)
      let key = page.key(toward: side.opposite)
      if boundary != nil, boundary == earlier.outermostID(toward: side.opposite), key == inner.key,
        key == earlier.key(toward: side.opposite)
      {
        return true
      }
    case .usual, .catchUp: break
    }
    // The clock has been set back, so the times cannot rule out a removal in between.
    if context.isInFuture(inner.requestedAt), !context.isInFuture(page.requestedAt) { return false }
    let older = inner.requestedAt < page.requestedAt ? inner : page
    return isSameTotal && !older.page.hasLostItems && lastRemovalAt < older.requestedAt
  }

  private func lastLandmark(of page: Outline, in timeline: Timeline<Item, ID>, toward side: PageDirection)
    -> ID?
  {
    let isLandmark = { (id: ID) in
      timeline.place(of: id, inSegmentAt: side)?.standing == .landmark && !context.pins.contains(id)
    }
    return side == .forward ? page.ids.last(where: isLandmark) : page.ids.first(where: isLandmark)
  }

  /// Whether the rows that a linked run shares have slid into it. A ranked feed repeats rows too, but here and
  /// there, and its new rows must not be hidden above the reader.
  private func showsSlide(_ overlap: Overlap<Item, ID>) -> Bool {
    // The row that the link rests on may be the one that has moved.
    if overlap.hasPairedTies, overlap.passedOver.count <= 1, sign == .precedingRow { return true }
    guard overlap.isEvidence, !overlap.isFrayedOutward else { return false }
    return sign == .count || overlap.passedOver.isEmpty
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
    overlap.passedOver.count <= max(context.pageSize, deletedCount(run, since: edge))
  }

  /// By how much the total has fallen.
  private func deletedCount(_ run: Run<Item, ID>, since edge: Outline) -> Int {
    -(run.outline(at: .forward)?.growth(since: edge.page.totalCount) ?? 0)
  }

  /// A one-way source gives no key in its other direction, wherever the page lies.
  private func endsFeed(_ run: Run<Item, ID>, _ side: PageDirection, _ timeline: Timeline<Item, ID>) -> Bool {
    guard let page = run.outline(at: side), page.key(toward: side) == nil else { return false }
    return sign != .none || page.key == context.firstKey || timeline.pages.leads[side]
      || run.pages.contains { $0.outline.key(toward: side) != nil }
  }

  /// Makes the whole run a segment of its own.
  private func detach(_ seam: inout Seam<Item, ID>) {
    seam.overlap = seam.overlap.map { Overlap(entries: $0.entries) }
    seam.leavesGap = true
  }
}
