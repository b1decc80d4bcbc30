import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What each kind of load does, one step at a time.
extension ListMachine {
  enum Progress {
    case done
    case goesOn
    /// It has not got what it was for, and scrolling is not to start it again at once.
    case rests
  }

  /// The most steps of a catch-up or renewal, and of a load that passes held rows on its way.
  static var mostSteps: (checking: Int, passing: Int) { (20, 200) }

  /// Runs a load's steps until it waits for a reply, or ends.
  func run(_ load: Load) {
    load.isDue = false
    guard list.hasLoaded || load.goal == .opening else { return loads.stop(load) }
    load.start = load.start ?? (event, now)
    while true {
      load.inquiry.beginRun()
      do {
        switch try step(load) {
        case .done: return loads.finish(load)
        case .rests: return loads.rest(load)
        case .goesOn: load.stepCount += 1
        }
        guard loads[load.goal] === load else { return }
        guard load.stepCount < Self.mostSteps.passing else { return loads.rest(load) }
      } catch let error as PaginatorError {
        guard takesAnotherWay(load, after: error) else {
          return loads.fail(load, with: error, readersKey: list.readersKey)
        }
      } catch {
        return loads.sendNeeded(of: load)
      }
      load.inquiry.endStep()
    }
  }

  func reading(for load: Load) -> Reading {
    let isFresh = load.goal == .renewal || load.order.destination?.isFresh == true
    let since = load.freshSince ?? (isFresh ? load.start?.date : nil)
    return Reading(
      timeline: timeline, source: source, inquiry: load.inquiry,
      freshness: since.map { .since($0) } ?? .usual, now: now,
      maxEmptyPages: config.maxEmptyPages, isRetry: load.earlierError != nil)
  }

  /// A piece is stale if it came so, or was asked for before the last invalidation.
  func freshness(of piece: Piece) -> Piece.Freshness {
    let reply = piece.reply
    let isOld =
      reply.timing.sent < invalidatedInEvent || !reply.isFromSource && reply.requestedAt < source.freshSince
    return reply.page.isStale || isOld ? .due : piece.freshness
  }

  func judged(_ run: Run) -> Run {
    var run = run
    run.setFreshness(freshness)
    return run
  }

  private func step(_ load: Load) throws -> Progress {
    switch load.goal {
    case .opening: try stepOpening(load)
    case .page(let index): try stepAtIndex(index, load)
    case _ where config.showsPlaceholders: try stepAmongPlaceholders(load)
    case .renewal: try stepRenewing(load)
    case .latest(let side): try stepLatest(load, at: side)
    case .edge(let side): try load.order.isCatchUp ? stepCatchingUp(load, at: side) : stepAtEdge(load, side)
    case .gap(let id): try stepInGap(load, id)
    }
  }

  /// After a rejected cursor it reads on from an earlier row, and after a second one from the first page.
  private func takesAnotherWay(_ load: Load, after error: PaginatorError) -> Bool {
    let isCursor = source.positions == nil && error.key != source.firstKey
    guard error.code == .invalidKey, isCursor, load.goal != .opening, load.rejectedKeys.count < 2,
      !load.rejectedKeys.contains(error.key)
    else { return false }
    if load.rejectedKeys.isEmpty, let key = error.key {
      source.rejections.events[key] = event
    } else {
      source.rejections = SourceFacts.Rejections(expiredInEvent: event)
    }
    source.freshSince = now
    load.rejectedKeys.append(error.key)
    return true
  }

  // MARK: - The steps

  private func stepOpening(_ load: Load) throws -> Progress {
    if let problem = config.problem { throw PaginatorError(.invalidConfig, reason: problem) }
    if let problem = source.gridProblem { throw problem }
    let destination = load.order.destination ?? Destination(key: source.firstKey)
    if destination.isRefresh { try downloadNewestRows(for: load) }
    var draft = try reading(for: load).opening(at: destination)
    if config.showsPlaceholders { draft = try indexing(draft) }
    if destination.isFresh, let start = load.start { source.freshSince = start.date }
    let cameStale = draft.pieces.contains { $0.reply.page.isStale }
    draft.setFreshness { hasOldIndexes($0.reply) ? .due : freshness(of: $0) }
    list.install(draft, at: destination, firstKey: source.firstKey)
    loads.forgetFailures()
    wake()
    for side in PageDirection.both where endsWithEarlyRows.remove(side) != nil && timeline.holdsEnd(side) {
      doubtEnd(side)
    }

    // The callers wait for stale rows to be renewed, and with nothing to show for the pages that follow.
    owesRenewal = timeline.dueCount > 0
    let hasNewestRows = draft.pieces.contains { $0.reply.key == source.firstKey && $0.reply.isFromSource }
    if hasNewestRows { noteOpenedAtNewestRows() }
    // A table's first page says nothing of the server's.
    if source.traits.isBackfilled, !destination.isRefresh { checkedAt = nil }
    if checkForNewRows(for: load.callers) { return .done }
    if owesRenewal, cameStale || !isOffline {
      let callers = cameStale || draft.dueCount == 0 ? load.callers : []
      loads.request(.renewal, Load.Order(cause: .command), for: callers, restarts: true)
      owesRenewal = false
    } else if let goal = goalForBlankScreen {
      loads.request(goal, for: load.callers).countedSteps += 1
    }
    return .done
  }

  private func stepAtEdge(_ load: Load, _ side: PageDirection) throws -> Progress {
    if side == .forward, let nextBatch { return try stepBackfilling(load, nextBatch) }
    guard timeline.edgeGap(side) != nil else { return .done }
    let outcome = try make(crossingOwnGap(of: load) ?? reading(for: load).beyondEdge(side), for: load)
    // Rows that go in elsewhere, on the way to it, leave the edge as it was.
    let hasGrown = outcome.addsRows && outcome.movedEdges.contains(side)
    guard !hasGrown, leadsOn(at: side) else { return .done }
    let progress = progress(of: load, after: outcome)
    // The list was opened far past the feed's end. The first page is better than a blank screen.
    if progress == .rests, side == .backward, timeline.isAtEnd(.forward), source.positions != nil,
      !timeline.hasRows
    {
      open(nil, for: load.callers)
    }
    return progress
  }

  /// Reads an ended edge again, and on to the feed's end. At an edge that has not ended, it loads one page.
  private func stepCatchingUp(_ load: Load, at side: PageDirection) throws -> Progress {
    guard load.stepCount > 0 || timeline.isAtEnd(side) else {
      load.order.isCatchUp = false
      return try stepAtEdge(load, side)
    }
    let move: Move
    if let crossing = try crossingOwnGap(of: load) {
      move = crossing
    } else {
      let lastRead = timeline.edgePiece(side)?.reply.timing.sent
      if timeline.isAtEnd(side), lastRead ?? 0 >= load.start?.event ?? 0, load.stepCount > 0 { return .done }
      load.freshSince = load.start?.date
      move = try reading(for: load).beyondEdge(side)
    }
    let outcome = try make(move, for: load)
    // Steps among held rows, on the way to the edge, do not count.
    if outcome.movedEdges.contains(side) || !outcome.passesHeldRows { load.countedSteps += 1 }
    let isCutOff = outcome.evictedEdges.contains(side)
    return isCutOff || load.countedSteps >= Self.mostSteps.checking ? .done : .goesOn
  }

  /// A load that has left a gap on its way goes on from there. The same way would only leave it again.
  private func crossingOwnGap(of load: Load) throws -> Move? {
    guard let own = load.ownGap, load.goal != .gap(own.id), let gap = timeline.innerGap(own.id) else {
      return nil
    }
    return try reading(for: load).intoGap(at: gap, toward: own.side)
  }

  private func stepInGap(_ load: Load, _ id: PagedListGap.ID) throws -> Progress {
    guard let index = timeline.innerGap(id) else { return .done }
    let side = load.order.direction ?? list.direction(intoGapAt: index)
    // A step may put the reader's row on the other side, and turning round would undo it.
    load.order.direction = side
    let outcome = try make(
      crossingOwnGap(of: load) ?? reading(for: load).intoGap(at: index, toward: side), for: load)
    if source.positions == nil, timeline.innerGap(id) == nil { giveStaleRowsASecondTry() }
    // Rows that go in elsewhere, on the way to it, leave the gap as it was.
    return outcome.addsRows && outcome.gap?.id == id ? .done : progress(of: load, after: outcome)
  }

  /// A cursor may now lead to stale rows that no renewal could reach across a gap. Each gets one such try, since
  /// its renewal may open that gap again.
  private func giveStaleRowsASecondTry() {
    guard timeline.staleCount > timeline.dueCount else { return }
    let stale = Array(timeline.pieces.filter { $0.freshness == .stale })
    list.timeline.setFreshness { $0.freshness == .stale && !$0.reply.hasHadSecondTry ? .due : $0.freshness }
    for piece in stale { piece.reply.hasHadSecondTry = true }
  }

  private func stepLatest(_ load: Load, at side: PageDirection) throws -> Progress {
    try downloadNewestRows(for: load)
    try checkFirstPage(try reading(for: load).check(source.firstKey), liesAt: side)
    source.nameFirstPageSide(side)
    let run = try newestRunWithARowToShow(for: load)
    // The app has new rows to show, so an earlier failure to get some is no news.
    loads.forgetFailures { $0 == .opening || $0 == .renewal }
    if load.order.isCheck { loads.stopAll { $0.goal == .renewal && $0.earlierError != nil } }
    checkedAt = now
    let isStaged = load.order.isStaged && (!load.order.isCheck || list.isReaderAway(from: side))
    if isStaged, list.staged != nil || !run.rows.allSatisfy(timeline.has) {
      list.stage(judged(run))
      source.noteNewestRows(run)
    } else {
      try make(.layOutermost(run, isNewest: true), for: load)
    }
    renewRowsInView(for: load.callers)
    return .done
  }

  /// The first page, and while the filter hides all that is new, the pages after it.
  private func newestRunWithARowToShow(for load: Load) throws -> Run {
    let reading = reading(for: load)
    var run = try reading.newestRun()
    while !run.pieces.map(\.reply).contains(where: list.screen.wouldShowAny),
      !run.rows.suffix(1).contains(where: list.hasInEitherTimeline)
    {
      guard let longer = try reading.readingOn(fromNewest: run) else { break }
      run = longer
    }
    return run
  }

  private func progress(of load: Load, after outcome: ShownList.Outcome) -> Progress {
    // A cursor from far back passes many held rows before it comes to new ones.
    if !outcome.passesHeldRows || source.positions != nil { load.countedSteps += 1 }
    return load.countedSteps < config.maxEmptyPages ? .goesOn : .rests
  }

  // MARK: - Making a move

  @discardableResult
  func make(_ move: Move, for load: Load) throws -> ShownList.Outcome {
    var laying = ShownList.Laying(
      isRenewal: load.goal == .renewal, mayDropReader: load.mayDropReader)
    var outcome = ShownList.Outcome()
    switch move {
    case .lay(let run, let cut) where leavesNoRows(run, after: cut): startOver(for: load)
    case .layOutermost(let run, _) where leavesNoRows(run, after: timeline.end(run.side.opposite)):
      startOver(for: load)
    case .lay(let run, let cut):
      // Only a newer reply takes rows away, so one that is outdated is read again.
      let isOvertaken = timeline.isOvertaken(at: cut, by: run)
      let isStandIn = run.pieces.contains(where: \.reply.page.isStale)
      guard !timeline.hasNewerPiece(under: run, after: cut), !(isOvertaken && isStandIn) else {
        load.freshSince = now
        load.inquiry.ahead = []
        return outcome
      }
      if isOvertaken { source.lastLetGoInEvent = event }
      outcome = list.lay(judged(run), after: cut, laying)
    case .layApart(let run, let cut, let gap):
      outcome = list.layApart(judged(run), after: cut, beyond: gap, laying)
    case .layOutermost(let run, let isNewest):
      if isNewest { source.noteNewestRows(run) }
      // Even the first page is a return if it is the only way back to the rows beyond an edge.
      let growsEdge = load.goal == .edge(run.side.opposite) && !load.order.isCatchUp
      laying.isReturn = !isNewest || growsEdge
      outcome = list.layOutermost(judged(run), isNewest: isNewest, laying)
    case .letGo(let one, let other): letGo(between: one, and: other, for: load)
    case .lost(let cut, let side): try giveUp(before: cut, toward: side, for: load)
    }

    load.ownGap = outcome.gap ?? load.ownGap
    switch load.goal {
    case .renewal, .latest:
      // The edges may be other rows now, which stay in view and so wake nothing.
      loads.resting.subtract(PageDirection.both.map(Load.Goal.edge))
    default: break
    }
    // Prefetching back what was dropped would undo the app's own load.
    if laying.mayDropReader { loads.resting.formUnion(outcome.evictedEdges.map(Load.Goal.edge)) }
    forgetFailures(ofEdges: outcome.movedEdges + outcome.evictedEdges)
    return outcome
  }

  /// Whether an empty run would take all rows away. Only the first page may show that the feed is empty.
  private func leavesNoRows(_ run: Run, after cut: Cut) -> Bool {
    guard run.rows.isEmpty, timeline.hasRows, !run.pieces.contains(where: { $0.reply.key == source.firstKey })
    else { return false }
    return !timeline.hasAnyRow(outside: cut, and: timeline.landing(of: run, after: cut).end)
  }

  /// If no rows would be left, these stay until the first page has come.
  private func letGo(between one: Cut, and other: Cut, for load: Load) {
    source.lastLetGoInEvent = event
    let leavesRows = timeline.hasAnyRow(outside: one, and: other)
    if leavesRows { list.letGo(between: one, and: other) } else { startOver(for: load) }
  }

  func startOver(for load: Load) {
    // If the first page fails, the same load would only come to this again.
    loads.resting.insert(load.goal)
    // The first page may have some of the reader's rows after all.
    let rows = isRanked ? [] : list.readersRows(reach: 10)
    open(Destination(key: source.firstKey, rows: rows, isFresh: true), for: load.callers)
  }

  /// A search has failed, and so does its load. If the app then tries again in vain, the rows that cannot be
  /// placed go.
  private func giveUp(before cut: Cut, toward side: PageDirection, for load: Load) throws {
    let index = timeline.gap(from: cut, toward: side)
    let gap = index.flatMap { timeline.parts[$0].gap }
    // A load that has left this gap on its way elsewhere is no second try at it.
    let isPassing = gap.map { load.ownGap?.id == $0.id && load.goal != .gap($0.id) } ?? false
    let hasFailedBefore = load.earlierError?.code == .feedChanged || gap?.lostWay != nil && !isPassing
    if hasFailedBefore, !load.callers.isEmpty {
      return letGo(between: timeline.segmentEnd(from: cut, toward: side.opposite), and: cut, for: load)
    }
    if let index, var gap {
      gap.lostWay = side
      list.timeline.set(.gap(gap), at: index)
    }
    throw PaginatorError(.feedChanged, reason: "the rows to read on from cannot be found")
  }

  private func forgetFailures(ofEdges edges: [PageDirection]) {
    loads.forgetFailures { goal in
      if case .gap(let id) = goal { return timeline.innerGap(id) == nil }
      return edges.contains { goal == .edge($0) }
    }
  }

  /// Throws if the first page plainly lies at the other end of its feed.
  private func checkFirstPage(_ reply: Reply, liesAt side: PageDirection) throws {
    let leadsOnlyOutward = reply.key(toward: side) != nil && reply.key(toward: side.opposite) == nil
    // A short feed may link to rows that are yet to come.
    let far = timeline.edgePiece(side.opposite)?.reply
    let isAtFarEnd = far?.key == reply.key && min(reply.rows.count, far?.rows.count ?? 0) >= source.pageSize
    guard leadsOnlyOutward, reply.offset != nil || isAtFarEnd else { return }
    let asked = side == .forward ? "end" : "start"
    let found = side == .forward ? "start" : "end"
    throw PaginatorError(
      .invalidConfig,
      reason: "loadLatest was asked for the \(asked) of the feed, but its first page is at the \(found)")
  }
}
