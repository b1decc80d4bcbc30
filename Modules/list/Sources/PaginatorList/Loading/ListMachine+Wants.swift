import PaginatorAsync

/// What the reader wants loaded. It is worked out from the list as it is, after every event, since rows that
/// stay in view never appear again.
extension ListMachine {
  private static var mostUnaskedFills: Int { 10 }
  /// How many gaps on each side of the reader are looked at.
  private static var nearGapCount: Int { 4 }
  private static var mostPagesAhead: Int { 8 }

  func startWantedLoads() {
    guard list.hasLoaded, loads[.opening] == nil else { return }
    // Staging keeps rows in view from moving, and there are none.
    if list.stagedCount > 0, list.rows.pagedIndices.isEmpty || !timeline.hasRows { list.revealStaged() }
    if list.staged?.lastRun == nil, list.stagedCount == 0 { list.revealStaged() }
    wantRenewal()
    guard !config.showsPlaceholders else { return wantPages() }
    if let goal = goalForBlankScreen {
      if loads[.renewal] == nil { want(goal, isUrgent: true) }
      return
    }
    guard let outlook = list.outlook else { return }

    if config.fillsGapsOnScroll { wantGaps(outlook) }
    let paged = list.rows.pagedIndices
    for side in PageDirection.both where leadsOn(at: side) && !waitsForReveal(at: side) {
      let last = side == .forward ? paged.upperBound - 1 : paged.lowerBound
      want(.edge(side), beyond: last, toward: side, outlook)
    }
  }

  private func wantGaps(_ outlook: Outlook) {
    for index in list.innerGaps(nearest: Self.nearGapCount) {
      guard let gap = timeline.parts[index].gap, gap.lostWay == nil else { continue }
      // A load that is crossing it from one side would lose its rows to a fill from the other.
      guard !loads.loads.contains(where: { $0.ownGap?.id == gap.id && $0.goal != .gap(gap.id) }) else {
        continue
      }
      let place = list.rows.indices(ofLabel: timeline.labels[index]).lowerBound
      let isAhead =
        outlook.index.map { $0 < place }
        ?? (outlook.visible.contains(place - 1) || place == list.rows.count)
      want(.gap(gap.id), beyond: isAhead ? place - 1 : place, toward: isAhead ? .forward : .backward, outlook)
    }
  }

  /// With no row to show, the list reads on until it has one.
  var goalForBlankScreen: Load.Goal? {
    guard !config.showsPlaceholders, list.rows.pagedIndices.isEmpty else { return nil }
    if let side = PageDirection.both.first(where: leadsOn) { return .edge(side) }
    return config.fillsGapsOnScroll ? timeline.gaps.first.map { .gap($0.id) } : nil
  }

  /// Has the pages within the reader's distance load beside the one that an edge is waiting for. Their keys
  /// must be known, and a total or an overlap must show whether rows have slid between two replies.
  func loadAhead(at side: PageDirection) {
    guard let load = loads[.edge(side)], load.start != nil, !load.order.isCatchUp,
      source.traits.numbering != nil,
      let positions = source.positions, timeline.dropped[side].isEmpty, let outlook = list.outlook,
      let edge = timeline.edgePiece(side),
      edge.reply.total != nil || source.overlaps, !edge.reply.rows.isEmpty,
      let key = edge.key(toward: side), load.inquiry.needed.first?.ask.key == key,
      let own = positions.offset(of: edge.reply.key), let next = positions.offset(of: key), own != next
    else { return }
    let count = min(outlook.pagesAhead(toward: side, rowsPerPage: edge.reply.rows.count), Self.mostPagesAhead)
    let room = config.maxPages.map { $0 - 2 } ?? .max
    var offset = next
    for _ in 0..<max(min(count, room), 0) {
      offset += next - own
      guard offset >= 0, offset < min(edge.reply.total ?? .max, Positions.limit / 2) else { return }
      let later = positions.key(holding: offset, isAligned: false)
      let (ask, policy) = reading(for: load).plainAsk(later, since: edge.reply.requestedAt)
      loads.sendAhead(ask, policy, of: load)
    }
  }

  private func wantRenewal() {
    // The latest rows may take the place of the stale ones.
    guard loads[.renewal] == nil, PageDirection.both.allSatisfy({ loads[.latest($0)] == nil }) else { return }
    let cause: RenewalCause = owesRenewal ? .command : .approach
    owesRenewal = false
    guard timeline.dueCount > 0, !isOffline, unasked.windows < Self.mostWindows,
      !list.dueParts(for: cause, askedBefore: .max).isEmpty
    else { return }
    loads.want(.renewal, isUrgent: true)?.order.cause = cause
  }

  /// `last` is the index of the last row on the way there. A load is urgent if the reader can see that they
  /// wait for it.
  private func want(_ goal: Load.Goal, beyond last: Int, toward side: PageDirection, _ outlook: Outlook) {
    guard let distance = outlook.distance else { return }
    let remaining = outlook.index.map { (last - $0) * side.step }
    // Only drafts lie beyond an edge's last row.
    let isPastIt = side == .forward ? outlook.visible.lowerBound > last : outlook.visible.upperBound <= last
    let seesDraftsBeyond = goal == .edge(side) && isPastIt
    if outlook.visible.contains(last) || seesDraftsBeyond { return want(goal, isUrgent: true) }
    // Within `maxPages`, a prefetch could drop what the reader is waiting for.
    let mustWait = loads[.renewal] != nil || config.maxPages != nil && loads.loads.contains(where: \.isUrgent)
    guard side == outlook.direction, let remaining, Double(remaining) <= distance, loads[goal] == nil,
      !mustWait,
      list.hasRoom(toward: side)
    else { return }
    want(goal, isUrgent: false)
  }

  private func want(_ goal: Load.Goal, isUrgent: Bool) {
    guard case .gap = goal else { return _ = loads.want(goal, isUrgent: isUrgent) }
    guard loads[goal] != nil || unasked.fills < Self.mostUnaskedFills, loads[.renewal] == nil else { return }
    if loads.want(goal, isUrgent: isUrgent) != nil { unasked.fills += 1 }
  }

  /// Whether all that lies beyond an edge is new, and the app is holding new rows back. Even a first page may
  /// link to them.
  private func waitsForReveal(at side: PageDirection) -> Bool {
    let isStaging =
      loads[.latest(side)]?.order.isStaged == true || list.staged?.side == side && list.stagedCount > 0
    return isStaging && timeline.holdsNewestRows[side]
  }
}
