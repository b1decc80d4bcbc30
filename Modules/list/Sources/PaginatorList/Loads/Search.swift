import PaginatorAsync

/// Reads around a reply that does not plainly follow a timeline's edge, until ``SeamRule`` can close the seam.
///
/// Replies are gathered out of sight into stretches, which are small timelines, so the same rule judges the seams
/// between them. After each reply, the stretch that meets the edge best decides what to read next:
///
/// - None meets it: read inward, toward the edge. Leap to where the change in the total says that the edge has
///   gone. Then read outward, in case the edge has been pushed past.
/// - Frayed: read one more page, on the side of the doubt.
/// - Closed, but ending far short of the edge: leap over the rows that the timeline has.
/// - Closed: finish. A catch-up first reads on to the end.
///
/// When the budget is spent or a request fails, it finishes with the best that it has, and leaves a gap.
struct Search<Item: Sendable, ID: Hashable & Sendable> {
  typealias Step = LoadStep<Seam<Item, ID>>

  private struct Stretch {
    var timeline: Timeline<Item, ID>
    /// A reply from that side has not met it, so it grows no more there.
    var isStopped = Sides(false)
    /// Pages read outward only to look for the edge. They are let go if it is not found.
    var scoutedPages = 0
  }

  private enum Probe {
    case extend(stretch: Int, PageDirection)
    case leap
  }

  private static var catchUpBudget: Int { 20 }

  private let outward: PageDirection
  private let isCatchUp: Bool
  private var stretches: [Stretch]
  /// The stretch to show beyond a gap if none meets the edge.
  private var fallback = 0
  /// The stretch that a leap began.
  private var landing: Int?
  private var hasLeapt = false
  private var pagesRead = Sides(0)
  private var probe = Probe.leap

  private var inward: PageDirection { outward.opposite }

  init(from first: Timeline<Item, ID>, toward outward: PageDirection, isCatchUp: Bool) {
    self.outward = outward
    self.isCatchUp = isCatchUp
    stretches = [Stretch(timeline: first)]
  }

  mutating func receive(
    _ result: Result<Run<Item, ID>.Page, PaginatorError>, in timeline: Timeline<Item, ID>,
    rule: SeamRule<Item, ID>
  ) -> Step {
    switch (result, probe) {
    case (.success(let reply), _): take(reply, for: timeline, rule)
    case (.failure(let error), _) where isCatchUp: return .fail(error)
    case (.failure(let error), _) where timeline.pages.isInner(outward) && error.isTransient:
      return .fail(error)
    // A guess need not be a key that the source takes.
    case (.failure(let error), .leap) where !error.isTransient: break
    case (.failure, _): return finish(best(against: timeline, rule), in: timeline, rule)
    }
    return next(in: timeline, rule: rule)
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    for index in stretches.indices { stretches[index].timeline.apply(edit, context: context) }
  }

  mutating func next(in timeline: Timeline<Item, ID>, rule: SeamRule<Item, ID>) -> Step {
    let context = rule.context
    let (index, seam) = best(against: timeline, rule)
    let step: Step? =
      switch seam.verdict {
      case .unknown: lookForEdge(of: timeline, context)
      case .frayed:
        seam.doubt.flatMap { extend(index, $0, context) }
          ?? (isCatchUp ? extend(index, outward, context) : nil)
      case .closed: isCatchUp ? extend(index, outward, context) : leapOverHeldRows(after: seam, context)
      }
    return step ?? finish((index, seam), in: timeline, rule)
  }

  private mutating func lookForEdge(of timeline: Timeline<Item, ID>, _ context: ListContext<Item, ID>)
    -> Step?
  {
    guard let first = stretches[0].timeline.pages.outline(at: inward),
      let edge = timeline.pages.outline(at: outward)
    else { return nil }
    let growth = first.growth(since: edge.page.totalCount) ?? 0
    // A preceding row that is wrong shows a slide. A total may have changed for rows beyond the edge alone.
    let hasSlid = context.traits.checksOverlap || pagesRead[inward] > 0
    if hasSlid, abs(growth) > context.pageSize, let key = edge.key(toward: outward),
      let step = leap(to: first.key(growth, rowsAfter: key, context: context), context)
    {
      return step
    }
    if let step = checkLanding(context) { return step }
    let near = stretches.indices.filter { $0 != landing }
    for index in near {
      if let step = extend(index, inward, context) { return step }
    }
    guard context.traits.isPositional && growth * outward.step >= 0 || isCatchUp else { return nil }
    for index in near {
      if let step = extend(index, outward, context) { return step }
    }
    return nil
  }

  private mutating func leapOverHeldRows(after seam: Seam<Item, ID>, _ context: ListContext<Item, ID>)
    -> Step?
  {
    guard let held = seam.overlap?.passedOver.count, held > context.pageSize,
      let last = seam.run.outline(at: outward), let key = last.key(toward: outward)
    else { return nil }
    return leap(to: last.key(held * outward.step, rowsAfter: key, context: context), context)
      ?? checkLanding(context)
  }

  private mutating func leap(to key: String?, _ context: ListContext<Item, ID>) -> Step? {
    guard let key, !isCatchUp, !hasLeapt, spend(inward, context) else { return nil }
    (hasLeapt, probe) = (true, .leap)
    return .fetch(key, Freshness.since(context.now).policy())
  }

  /// A leap aims just past the edge, so the page before it is the one that should share rows.
  private mutating func checkLanding(_ context: ListContext<Item, ID>) -> Step? {
    guard let landing, stretches[landing].timeline.pages.numbers.count == 1 else { return nil }
    return extend(landing, inward, context)
  }

  private mutating func extend(_ index: Int, _ side: PageDirection, _ context: ListContext<Item, ID>) -> Step?
  {
    let pages = stretches[index].timeline.pages
    guard !stretches[index].isStopped[side], let key = pages.outline(at: side)?.key(toward: side),
      !pages.hasPage(withKey: key), spend(side, context)
    else { return nil }
    probe = .extend(stretch: index, side)
    return .fetch(key, Freshness.since(context.now).policy())
  }

  private mutating func spend(_ side: PageDirection, _ context: ListContext<Item, ID>) -> Bool {
    guard pagesRead[side] < (isCatchUp ? Self.catchUpBudget : context.config.maxRereadPages) else {
      return false
    }
    pagesRead[side] += 1
    return true
  }

  private mutating func take(
    _ reply: Run<Item, ID>.Page, for timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>
  ) {
    var reply = reply
    if !isCatchUp { reply.rows.removeAll { timeline.removedIDs.contains($0.id) } }
    var alone = Stretch(timeline: Timeline(reply, context: rule.context))
    guard case .extend(let index, let side) = probe else {
      (landing, fallback) = (stretches.count, stretches.count)
      return stretches.append(alone)
    }
    // A long chat has many pushed rows to confirm before a catch-up comes to those that it missed.
    let isPushed = { (row: Row<Item, ID>) in timeline.rows.place(of: row.id)?.standing == .local }
    if isCatchUp, !reply.rows.isEmpty, reply.rows.allSatisfy(isPushed), isNew(reply) { pagesRead[side] -= 1 }

    let edge = side == inward ? timeline.pages.outline(at: outward) : nil
    let seam = rule.judge(
      Run(pages: [reply]), against: stretches[index].timeline, toward: side,
      on: edge.map { .rereading(earlier: $0) } ?? .usual)
    if seam.verdict == .closed, !seam.leavesGap {
      stretches[index].timeline.splice(seam, context: Self.deferringMerges(to: timeline, rule.context))
      if side == outward { stretches[index].scoutedPages += 1 }
    } else {
      stretches[index].isStopped[side] = true
      alone.isStopped[side.opposite] = true
      if side == inward, index == fallback, !isCatchUp { fallback = stretches.count }
      stretches.append(alone)
    }
  }

  /// A row that the list holds is merged when the search ends, so until then its latest value will do.
  private static func deferringMerges(to timeline: Timeline<Item, ID>, _ context: ListContext<Item, ID>)
    -> ListContext<Item, ID>
  {
    guard let merge = context.duplicates.merge else { return context }
    var deferring = context
    deferring.duplicates.merge = { [rows = timeline.rows, identify = context.identify] old, new in
      rows.contains(identify(new)) ? new : merge(old, new)
    }
    return deferring
  }

  private func isNew(_ reply: Run<Item, ID>.Page) -> Bool {
    reply.rows.allSatisfy { row in !stretches.contains { $0.timeline.rows.contains(row.id) } }
  }

  private func judge(_ run: Run<Item, ID>, against timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>)
    -> Seam<Item, ID>
  {
    rule.judge(run, against: timeline, toward: outward, on: isCatchUp ? .catchUp : .usual)
  }

  /// The stretch with the best verdict, and of those the one that reaches farthest.
  private func best(against timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>) -> (Int, Seam<Item, ID>)
  {
    let seams = stretches.map { judge($0.timeline.run(at: outward), against: timeline, rule) }
    let rank = { (index: Int) in (seams[index].verdict, -(seams[index].overlap?.passedOver.count ?? 0)) }
    let index = seams.indices.max { rank($0) < rank($1) }.flatMap { seams[$0].verdict == .unknown ? nil : $0 }
    return (index ?? fallback, seams[index ?? fallback])
  }

  private func finish(
    _ best: (index: Int, seam: Seam<Item, ID>), in timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>
  ) -> Step {
    guard best.seam.verdict == .unknown, best.seam.leavesGap, !isCatchUp else { return .finish(best.seam) }
    let pages = outward.ordered(best.seam.run.pages)
    let kept = pages.prefix(max(pages.count - stretches[best.index].scoutedPages, 1))
    return .finish(judge(Run(pages: outward.ordered(Array(kept))), against: timeline, rule))
  }
}
