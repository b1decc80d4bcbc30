import Foundation
import PaginatorAsync

/// Decides when a fill begins, and what follows one: at an edge, in an inner gap, or for the latest rows.
struct Filler<Item: Sendable, ID: Hashable & Sendable> {
  typealias Parts = ListParts<Item, ID>

  /// A reload that is to take over a fill's callers.
  enum Handover {
    case refreshInPlace(Demand)
    case openFirstPage(Demand)
  }

  /// How many loads into inner gaps one appearance may cause. Rows that go in far from the reader, or that are
  /// dropped again, bring no row into view, and a gap may be endless.
  private static var mostUnaskedFills: Int { 10 }

  /// A gap that reading down from the first page does not reach lies among rows that are not where they stand.
  private static var mostRestarts: Int { 2 }

  private var unaskedFills = 0
  private var rejection = Rejection()
  /// The edge whose catch-up a refresh has taken over. It has failed if the refresh leaves the same key there.
  private var rejectedCatchUp: PageDirection?
  /// When the app last asked for a catch-up. An end that was read before then is not believed when it comes back.
  private var lastCatchUpAt = Sides(Date.distantPast)

  mutating func noteAppearance() { unaskedFills = 0 }

  mutating func forgetRejection() { rejection = Rejection() }

  mutating func noteCatchUp(at side: PageDirection, now: Date) { lastCatchUpAt[side] = now }

  /// Whether an edge has failed on a key that the source will only reject again.
  func isStuck(_ list: Parts) -> Bool {
    PageDirection.both.contains { list.loads.error(at: .edge($0)) != nil && rejection(at: $0, list) != nil }
  }

  /// Starts the fills that the reader or the app wants.
  mutating func startFills(_ list: inout Parts) {
    guard !list.loads.isReloading else { return }
    if let side = rejectedCatchUp.take(), rejection(at: side, list) != nil { catchUp(at: side, &list) }
    let wants = list.shown.wantedFills(context: list.context)
    for (slot, isUrgent) in wants where slot.side == nil {
      list.loads.want(slot, isUrgent: isUrgent)
    }
    startWaitingFills(&list)
    // Pages added to outdated rows would have to be checked in turn, so a check gets there first.
    for (slot, isUrgent) in wants {
      guard let side = slot.side, !waitsForReveal(at: side, list),
        list.content.timeline.pages.segment(at: side)?.isOutdated != true || !isChecking(list)
      else { continue }
      list.loads.want(slot, isUrgent: isUrgent)
    }
    startWaitingFills(&list)
  }

  private func catchUp(at side: PageDirection, _ list: inout Parts) {
    list.loads.request(
      .edge(side), for: Demand(isAutomatic: true, isCatchUp: true))
  }

  /// Whether all that lies beyond an edge is new, and the app is holding new rows back. Even a first page may link to them.
  private func waitsForReveal(at side: PageDirection, _ list: Parts) -> Bool {
    let isStaging =
      list.loads.demand(at: .latest(side))?.isStaged == true
      || list.content.staged.map { $0.side == side && $0.count > 0 } == true
    return isStaging && list.content.newestRows(context: list.context)?.first.map(list.content.holds) == true
  }

  private func isChecking(_ list: Parts) -> Bool {
    list.content.timeline.pages.segments.gaps.contains {
      $0.isHidden && list.loads.demand(at: .gap($0.id)) != nil
    }
  }

  private mutating func startWaitingFills(_ list: inout Parts) {
    for slot in list.loads.slots {
      if case .gap(let id) = slot { review(id, &list) }
      guard list.loads.isWaiting(at: slot) else { continue }
      let isUnasked =
        if case .gap = slot { list.loads.demand(at: slot)?.callers.isEmpty == true } else { false }
      if isUnasked, unaskedFills >= Self.mostUnaskedFills {
        list.loads.rest(slot)
        continue
      }
      guard var fill = list.content.hasLoaded ? makeFill(for: slot, &list) : nil else {
        if list.loads.isWaiting(at: slot) { list.loads.stop(slot) }
        continue
      }
      if isUnasked { unaskedFills += 1 }
      let step = fill.begin(in: list.content.timeline.facing(fill.route?.frontier), context: list.context)
      _ = follow(step, of: fill, at: slot, &list)
    }
  }

  mutating func receive(
    _ reply: Result<Run<Item, ID>.Page, PaginatorError>, for fill: Fill<Item, ID>, at slot: LoadSlot,
    _ list: inout Parts
  ) -> Handover? {
    var fill = fill
    let step = fill.receive(reply, in: list.content.timeline.facing(fill.route?.frontier), rule: list.rule)
    return follow(step, of: fill, at: slot, &list)
  }

  /// Other loads close inner gaps, drop them and change their sides.
  private func review(_ gap: PagedListGap.ID, _ list: inout Parts) {
    guard list.content.current?.pages.segments.gap(gap) != nil else { return list.loads.stop(.gap(gap)) }
    if let route = list.loads.fill(at: .gap(gap))?.route,
      list.content.timeline.pages.number(at: route.frontier) != route.page
    {
      list.loads.requeue(.gap(gap))
    }
  }

  /// Nil if there is nothing to load, or the slot has failed at once.
  private func makeFill(for slot: LoadSlot, _ list: inout Parts) -> Fill<Item, ID>? {
    switch slot {
    case .latest(let side):
      list.shown.changePages { $0.noteLatestPage(at: side) }
      return Fill(latestAt: side)
    case .gap(let id):
      guard let gap = list.content.timeline.pages.segments.gap(id) else { return nil }
      let wanted = gap.isHidden ? nil : list.loads.demand(at: slot)?.direction
      let direction = wanted ?? list.shown.outlook(context: list.context).direction(into: gap)
      let route = GapRoute(into: id, preferring: direction, of: list.content.timeline, context: list.context)
      if route == nil, !list.content.timeline.pages.segments.isOutdated(beside: id) {
        // No reload will come to check these rows, so nothing shows that they are neighbours.
        list.shown.changePages { $0.changeGap(id) { $0.isHidden = false } }
      }
      guard route?.leads(straightInto: id) == false, list.content.timeline.pages.hasHiddenGaps else {
        return route.map(Fill.init)
      }
      // A way round would stop at each hidden gap, so the rows that have been checked count as outdated again.
      list.shown.changePages { $0.outdate() }
      return makeFill(for: slot, &list)
    case .edge(let side):
      let isAtEnd = list.content.timeline.pages.isAtEnd(side)
      if isAtEnd, list.loads.demand(at: slot)?.isCatchUp != true { return nil }
      guard let error = rejection(at: side, list) else { return Fill(side, isCatchUp: isAtEnd) }
      list.loads.fail(slot, with: error)
      return nil
    }
  }

  private func rejection(at side: PageDirection, _ list: Parts) -> PaginatorError? {
    let pages = list.content.timeline.pages
    return rejection.error(for: pages.wayIn(side)?.key ?? pages.outline(at: side)?.key)
  }

  private mutating func follow(
    _ step: Fill<Item, ID>.Step, of fill: Fill<Item, ID>, at slot: LoadSlot, _ list: inout Parts
  )
    -> Handover?
  {
    guard let demand = list.loads.demand(at: slot) else { return nil }
    switch (step, slot, fill.route) {
    case (.fetch(let key, let policy), _, _):
      list.prepareToFetch(key, policy)
      list.loads.send(key, policy, for: fill, at: slot, list.context)
    case (.finish(let seam), .gap(let id), let route?): finish(id, by: route, with: seam, for: demand, &list)
    case (.finish(let seam), .latest(let side), _):
      list.loads.stop(slot)
      // The app has new rows to show, so an earlier failure to get some is no news.
      list.loads.forgetReloadFailure()
      let rule = list.rule
      list.note(
        demand.isStaged
          ? list.shown.stage(seam.run, at: side, rule: rule)
          : list.shown.showLatest(seam.run, at: side, rule: rule))
    case (.finish(let seam), _, _): return finish(fill, with: seam, for: demand, &list)
    case (.fail(let error), _, let route?) where error.code == .invalidKey && route.way.kind != .first:
      abandon(route, at: slot, &list)
    case (.fail(let error), .edge, _) where rejection.note(error):
      rejectedCatchUp = fill.isCatchUp ? fill.direction : nil
      return .refreshInPlace(demand)
    case (.fail(let error), _, _): list.loads.fail(slot, with: error)
    }
    return nil
  }

  /// The route has not led into its gap, so the fill begins again by the next.
  private func abandon(_ route: GapRoute, at slot: LoadSlot, _ list: inout Parts) {
    if let page = route.page { list.shown.changePages { $0.noteAstray(page) } }
    list.loads.requeue(slot)
  }

  private func finish(
    _ id: PagedListGap.ID, by route: GapRoute, with seam: Seam<Item, ID>, for demand: Demand,
    _ list: inout Parts
  ) {
    let (slot, rule) = (LoadSlot.gap(id), list.rule)
    guard let gap = list.content.timeline.pages.segments.gap(id) else { return }
    if seam.verdict == .unknown, route.way.kind != .first { return abandon(route, at: slot, &list) }
    if route.way.kind == .first, gap.restarts >= Self.mostRestarts {
      list.note(list.shown.keepOnlyReadersSegment(isExplicit: !demand.callers.isEmpty, context: list.context))
      return list.loads.rest(slot)
    }
    let isBesideReader =
      route.frontier
      == Frontier(gap: id, direction: list.shown.outlook(context: list.context).direction(into: gap))
    let growth =
      seam.verdict == .unknown
      ? list.shown.showLatest(seam.run, at: route.frontier.direction.opposite, rule: rule)
      : list.shown.fill(
        route.frontier, with: seam, isExplicit: !demand.callers.isEmpty,
        keeping: list.loads.frontierPages.filter { $0 != route.page }, rule: rule)
    list.note(growth)

    // A segment that has become the edge may have ended the feed only before the app asked for a catch-up.
    for side in growth.movedEdges where list.content.timeline.pages.isAtEnd(side) {
      guard let end = list.content.timeline.pages.outline(at: side), end.requestedAt < lastCatchUpAt[side]
      else { continue }
      catchUp(at: side, &list)
    }

    let isOpen = list.content.timeline.pages.segments.gap(id)?.isHidden == gap.isHidden
    let isInGap = route.leads(straightInto: id)
    let restarts = isInGap && growth.addedRows ? 0 : gap.restarts + (route.way.kind == .first ? 1 : 0)
    list.shown.changePages { $0.changeGap(id) { $0.restarts = restarts } }
    // Rows that go in elsewhere leave the gap as it was, so they count as none.
    let hasServed = growth.addedRows && (demand.callers.isEmpty ? isBesideReader : isInGap)
    if !isOpen || hasServed || gap.isHidden && seam.run.hasRows {
      return list.loads.stop(slot)
    }
    let goesOn =
      demand.emptyPages + 1 < list.context.config.maxEmptyPages && (demand.isUrgent || !growth.addedRows)
    if goesOn { list.loads.requeue(slot, addingEmptyPages: 1) } else { list.loads.rest(slot) }
  }

  private mutating func finish(
    _ fill: Fill<Item, ID>, with seam: Seam<Item, ID>, for demand: Demand, _ list: inout Parts
  )
    -> Handover?
  {
    let (side, slot, context) = (fill.direction, LoadSlot.edge(fill.direction), list.context)
    if seam.run.pages.contains(where: { $0.outline.page.origin == .source }) { rejection.noteLoadedPage() }
    let isExplicit = demand.isExplicit && !demand.callers.isEmpty && !demand.isCatchUp
    let growth = list.shown.grow(
      by: seam, mayDropReader: isExplicit, keeping: list.loads.frontierPages, context: context)
    // Prefetching back what was dropped would undo the app's own load, or repeat this one for ever.
    list.note(growth, restsAt: { isExplicit || $0 == side })

    guard list.loads.demand(at: slot) != nil else { return nil }
    let isAtEnd = list.content.timeline.pages.isAtEnd(side)
    if isAtEnd, !fill.isCatchUp, demand.isCatchUp || endPredatesCatchUp(side, list) {
      // An ordinary load may have found its end in a cache, so a catch-up is still owed.
      list.loads.request(
        slot, for: Demand(isAutomatic: !demand.isCatchUp, isCatchUp: true))
      list.loads.requeue(slot)
    } else if growth.addedRows || isAtEnd {
      list.loads.stop(slot)
    } else if demand.emptyPages + 1 < context.config.maxEmptyPages {
      list.loads.requeue(slot, addingEmptyPages: 1)
    } else if isFarPastEnd(list.content.timeline, context) {
      // The first page is better than a blank screen.
      return .openFirstPage(demand)
    } else {
      list.loads.rest(slot)
    }
    return nil
  }

  private func isFarPastEnd(_ timeline: Timeline<Item, ID>, _ context: ListContext<Item, ID>) -> Bool {
    timeline.isBlank(context) && timeline.pages.isAtEnd(.forward)
      && timeline.pages.outline(at: .forward)?.key != context.firstKey
  }

  private func endPredatesCatchUp(_ side: PageDirection, _ list: Parts) -> Bool {
    guard let end = list.content.timeline.pages.outline(at: side), end.page.origin != .source else {
      return false
    }
    return end.requestedAt < lastCatchUpAt[side]
  }
}
