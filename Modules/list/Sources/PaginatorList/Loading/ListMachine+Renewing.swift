import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// When rows become stale, and how those near the reader are renewed. No timer runs: rows are judged when
/// the reader comes back, and when the feed is invalidated.
extension ListMachine {
  /// After so many steps by position that have not renewed its first stale piece, a renewal leaves the rest
  /// as they are.
  private static var mostFruitlessSearches: Int { 4 }

  /// How many of the newest pages are staged in search of the reader's stale rows.
  private static var mostStagedPages: Int { 3 }

  // MARK: - Becoming stale

  /// Comes at `start`, `retry` and `loadLatest`.
  ///
  /// - Parameter triesAgain: Rows that a renewal has not helped get another. A poll would pay for that each time.
  func markExpiredRows(triesAgain: Bool = true) {
    guard list.hasLoaded else { return }
    let staleCount = timeline.staleCount
    list.timeline.setFreshness { [now, source] piece in
      triesAgain && piece.freshness == .stale ? .due : source.freshness(of: piece, at: now)
    }
    // Checks can stage any number of pages, so those are judged when they are revealed.
    list.staged?.judge = { [now, source] in source.freshness(of: $0, at: now) }
    // Their speed from before they left would have pages renewed that they may never come to.
    if timeline.staleCount > staleCount { list.reader.noteReturn() }
  }

  /// A renewal that is under way finishes first, or a busy feed would never show.
  func feedWasInvalidated() {
    markEverythingStale()
    guard !list.hasLoaded, loads[.opening] == nil, let failure = loads.failure(of: .opening) else { return }
    open(failure.order.destination, for: [])
  }

  /// Asks the server again for a piece that may lack an edit. Until it answers, the piece is stale.
  func doubt(partAt index: Int) {
    guard timeline.parts[index].piece?.freshness == .fresh else { return }
    list.timeline.setFreshness(.due, ofPart: index)
    oweRenewal()
  }

  /// Comes when the app has put a row at an end. One that came from a cache is a guess, so the rows between
  /// are looked for, and a gap stands in for them meanwhile.
  ///
  ///     1 2 3 (9)     →   1 2 3 ·· (9)
  func doubtEnd(_ side: PageDirection) {
    let cut = timeline.cutBeyondPieces(side)
    guard !config.showsPlaceholders, let reply = timeline.edgePiece(side)?.reply,
      source.isGuess(end: side, of: reply),
      timeline.gap(from: cut, toward: side) == timeline.edgeGap(side)
    else { return }
    list.timeline.replace(between: cut, and: cut, with: [.gap(Gap())])
    // A stale page is read again anyway, and that also shows which of the app's older rows are gone.
    guard timeline.edgePiece(side)?.freshness == .fresh else { return }
    catchUp(at: side, for: []).freshSince = now
  }

  func markEverythingStale() {
    invalidatedInEvent = event
    guard list.hasLoaded else { return }
    list.timeline.setFreshness { _ in .due }
    list.staged?.timeline.setFreshness { _ in .due }
    oweRenewal()
  }

  private func oweRenewal() {
    owesRenewal = true
    isOffline = false
    loads.forgetFailures { $0 == .renewal }
    wake()
  }

  // MARK: - Renewing

  /// Whether a renewal is running for more than the reader's approach.
  var isRenewingOnRequest: Bool { loads[.renewal].map { $0.order.cause != .approach } ?? false }

  /// The callers wait for that, or for a renewal that is under way.
  func renewRowsInView(for callers: [Int]) {
    let isUnderWay = isRenewingOnRequest
    guard isUnderWay || !list.dueParts(for: .comeback, askedBefore: .max).isEmpty else {
      return loads.resume(callers)
    }
    isOffline = false
    unasked.windows = 0
    loads.request(.renewal, Load.Order(cause: .comeback), for: callers, restarts: !isUnderWay)
  }

  func stepRenewing(_ load: Load) throws -> Progress {
    var due = list.dueParts(for: load.order.cause, askedBefore: load.start?.event ?? 0)
    // A reply that ends on new rows leaves a gap, which should not show for so little.
    let away = source.firstPageSide.opposite
    if let own = load.ownGap, let gap = timeline.innerGap(own.id), due.isEmpty {
      let beside = [away, away.opposite].compactMap { timeline.piece(from: .beside(gap, on: $0), toward: $0) }
      due = beside.filter { timeline.parts[$0].piece?.freshness == .due }
    }
    guard !due.isEmpty else { return .done }
    let firstDue = timeline.parts[due[0]].piece
    if isRanked, list.reader.top(of: list.rows) ?? 0 == 0, firstDue.map(isOld) == true {
      startOver(for: load)
      return .done
    }
    // Each step by position may cost several searches.
    let hasGivenUp = source.positions != nil && load.countedSteps >= Self.mostFruitlessSearches
    let move: Move
    if hasGivenUp {
      move = .lost(Cut(part: due[0]), toward: away)
    } else if let staged = list.staged, let newest = staged.lastRun, list.stagedCount > 0 {
      guard let beside = try renewing(due, beside: staged, newest: newest, for: load) else { return .goesOn }
      move = beside
    } else {
      move = try reading(for: load).renewing(due)
    }

    // Nobody has seen the cached first page that the list opened with, so the source's simply takes its
    // place.
    if case .layOutermost(let run, _) = move, timeline.pieceCount == 1, !list.reader.hasScreen,
      list.anchor == nil,
      list.isUnedited
    {
      list.timeline.letGo(between: timeline.end(.backward), and: timeline.end(.forward))
      try make(.layOutermost(run, isNewest: true), for: load)
    } else if case .lost(let cut, _) = move {
      list.timeline.setFreshness(.stale, ofPart: cut.part)
    } else {
      try make(move, for: load)
      if load.order.cause == .command, let row = list.readersRow { list.setAnchor(to: row, scrolls: false) }
    }
    if let firstDue, timeline.hasWhole(firstDue) { load.countedSteps += 1 }
    return load.stepCount + 1 < Self.mostSteps.checking ? .goesOn : .rests
  }

  /// A new reply is stale too if it may lack an edit, and starting over for that might never end.
  private func isOld(_ piece: Piece) -> Bool {
    let unjudged = Piece(piece.reply, direction: nil)
    return !piece.reply.isFromSource || freshness(of: unjudged) == .due
      || source.freshness(of: unjudged, at: now) == .due
  }

  /// Renews rows beside the staged ones, and shows none of those. Nil if more have been staged for now.
  ///
  ///     staged  7 6 5 4 3
  ///     held        5 4 3 2 1       5 4 3 come from the staged reply
  private func renewing(_ due: [Int], beside staged: StagedRows, newest: Run, for load: Load) throws -> Move?
  {
    var reading = reading(for: load)
    let side = staged.side
    let lost = Move.lost(Cut(part: due[0]), toward: side)
    if timeline.holdsEnd(side), timeline.outermostPiece(side).map(due.contains) == true {
      let isOwnReply = newest.sent >= load.start?.event ?? 0
      guard staged.timeline.edgePiece(side).map(staged.judge) == .fresh || isOwnReply else {
        list.stage(judged(try reading.newestRun()))
        return nil
      }
      if let move = list.heldPart(of: newest) { return move }
      if isQuickerThrough(newest), newest.pieces.count < Self.mostStagedPages {
        guard let longer = try reading.readingOn(fromNewest: newest) else { return lost }
        list.stage(judged(longer))
        return nil
      }
    }
    reading.renewsFromFirstPage = false
    let move = try reading.renewing(due)
    switch move {
    case .layOutermost: return lost
    case .lay(let run, let cut) where run.side == side && timeline.holdsEnd(side):
      guard !timeline.hasAnyRow(beyond: timeline.landing(of: run, after: cut).end, toward: side) else {
        return move
      }
      guard let last = run.rows.lastIndex(where: timeline.has) else { return lost }
      // Whatever lies beyond them waits for the app.
      list.timeline.holdsNewestRows[side] = true
      return last == run.rows.count - 1 ? move : .lay(run.keepingFirst(last + 1), after: cut)
    default: return move
    }
  }

  /// Whether the outermost rows are best reached by reading on from the newest. So they are if the total says
  /// that few lie between, or if no cursor leads back to them from older rows.
  private func isQuickerThrough(_ newest: Run) -> Bool {
    let side = newest.side.opposite
    guard source.positions != nil else {
      return !timeline.pieces.contains { $0.reply.key(toward: side) != nil }
    }
    let growth = newest.pieces[0].reply.growth(since: timeline.edgePiece(side)?.reply.total)
    return growth < (Self.mostStagedPages - 1) * source.pageSize
  }
}
