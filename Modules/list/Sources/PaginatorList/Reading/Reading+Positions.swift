import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Reading on by offsets or page numbers. Rows slide between two requests, so the key alone is no evidence.
///
/// 1. Ask for the expected key. Its overlap, or else its total and age, nearly always shows that it leads on.
/// 2. If pages cannot overlap, read the page before again.
/// 3. If rows have slid, have ``Find`` look for them.
extension Reading {
  /// For how long a page counts as unmoved if the total has not changed, and if there is none.
  private static var trustedAge: (withTotal: TimeInterval, without: TimeInterval) { (60, 5) }

  /// Reads what follows the piece at `index`.
  func findOn(from index: Int, toward side: PageDirection, _ positions: Positions) throws -> Move {
    let cut = Cut.beside(index, on: side)
    guard let piece = timeline.parts[index].piece else { return .lost(cut, toward: side) }
    let isAtEdge = !timeline.hasAnyRow(beyond: cut, toward: side)
    let lettingGo = Move.letGo(timeline.segmentEnd(from: cut, toward: side.opposite), cut)
    // Reading on from a stray copy would take away the rows that lie between it and the first.
    if !isAtEdge, timeline.isStrayCopy(before: cut, toward: side) { return lettingGo }
    let key = expectedKey(from: piece, toward: side, positions)
    let ahead = timeline.gap(from: cut, toward: side).flatMap {
      timeline.piece(from: .beside($0, on: side), toward: side)
    }
    let date = max(
      piece.reply.requestedAt, ahead.flatMap { timeline.parts[$0].piece?.reply.requestedAt } ?? .distantPast)
    var expected = try page(key, since: date, mayStandIn: isAtEdge)
    func layingExpected() throws -> Move {
      .lay(try extending(Run([Piece(expected, direction: side)], toward: side), from: cut), after: cut)
    }

    if isOutdated(expected, beside: piece) {
      // If the feed has shrunk since, it may have rows that are gone.
      let hasShrunk = piece.reply.growth(since: expected.total) < 0
      if !hasShrunk, let move = try standIn(expected, beside: piece, after: cut, toward: side) { return move }
      expected = try check(key)
    }
    let lastRows = timeline.rowsInSegment(from: cut, toward: side.opposite).prefix(2).map(\.row)
    // A piece with no rows marks no place, and nor do rows that the app has taken away. It must not take the
    // rows beyond it away, nor stand for rows cut from it.
    let marksNoPlace = timeline.rowsInSegment(from: cut, toward: side.opposite).allSatisfy(timeline.isHidden)
    if marksNoPlace, !isAtEdge || lastRows.isEmpty && !piece.isWhole, !adjoins(piece, expected, toward: side)
    {
      return lettingGo
    }
    guard !lastRows.isEmpty, source.order != .none else { return try layingExpected() }
    try checkServerKnowsPosition(expected, after: piece, toward: side)
    let repeatsLastRows = lastRows.count == 2 && lastRows.allSatisfy(expected.rows.contains)
    let isAllThereIs = isAllThereIs(expected)
    // The overlap is one row. If the app has moved that, a slide may have put it here again.
    let mayHaveMoved = piece.reply.requestedAt <= source.shiftedAt && !expected.hasSameTotal(as: piece.reply)
    let needsPair = !isAllThereIs && mayHaveMoved
    if !repeatsLastRows, !needsPair, adjoins(piece, expected, toward: side) { return try layingExpected() }
    if isAllThereIs, let move = try standIn(expected, beside: piece, after: cut, toward: side) { return move }

    // It may be older than the rows that it is to follow, if it has loaded ahead or was cached.
    let mayBeOlder = !expected.isAskedAfter(piece.reply) || !expected.isFromSource
    if isAllThereIs || mayBeOlder && !repeatsLastRows { expected = try check(key, after: piece.reply) }
    var sighted = [Piece(expected, direction: side)]
    let hasOverlap = (side == .forward ? expected.rowBefore : piece.rowBefore) != nil
    if !hasOverlap, !repeatsLastRows, piece.key(toward: side) == key {
      let again = try check(piece.reply.key, after: expected)
      // An empty reply lacks even its overlap, so the feed may have been shorter just then.
      if side == .forward, again.rowBefore != nil, expected.rows.isEmpty, again.rows == piece.reply.rows {
        expected = try check(key, after: again)
      }
      if isUnmoved(piece, readAgainAs: again, around: expected, toward: side) { return try layingExpected() }
      sighted = [Piece(again, direction: side)]
      if adjoins(sighted[0], expected, toward: side) { sighted.append(Piece(expected, direction: side)) }
    }
    return try search(from: index, Find.Sighting(Run(sighted, toward: side)), positions, isAtEdge: isAtEdge)
  }

  /// Whether a page was the same both before and after the next one was read, so that nothing has slid
  /// between them.
  private func isUnmoved(
    _ piece: Piece, readAgainAs again: Reply, around next: Reply, toward side: PageDirection
  )
    -> Bool
  {
    let (earlier, later) = side == .forward ? (again, next) : (next, again)
    let failsOverlap = later.rowBefore != nil && later.rowBefore != earlier.rows.last
    guard again.rows == piece.reply.rows, again.hasSameTotal(as: next), !failsOverlap,
      !isCutShort(next, before: piece, toward: side)
    else { return false }
    if again.rowBefore != nil, source.order == .unproven { source.order = .steady }
    return true
  }

  /// Whether a reply is known to follow a piece, with no search. An overlap that matches also proves the
  /// source's order.
  func adjoins(_ piece: Piece, _ reply: Reply, toward side: PageDirection, wereNeighbours: Bool = false)
    -> Bool
  {
    let isLinked = piece.reachesEnd[side] && piece.reply.isLinked(to: reply, toward: side)
    guard reply.offset != nil else {
      let hasSkipped = source.skips(reply.key, toward: side) && piece.key(toward: side) == reply.key
      return isLinked && !hasSkipped && !isCutShort(reply, before: piece, toward: side)
    }
    let (last, overlap) =
      side == .forward
      ? (piece.rows.last ?? piece.rowBefore, reply.rowBefore) : (reply.rows.last, piece.rowBefore)
    if let overlap {
      // A row that is pinned to every reply is the last of a page that has lost all others.
      if timeline.isRepeated(overlap), !reply.hasSameTotal(as: piece.reply), !wereNeighbours { return false }
      if overlap == last, reply.rowBefore != nil, source.order == .unproven { source.order = .steady }
      return overlap == last
    }

    let (earlier, later) = side == .forward ? (piece.reply, reply) : (reply, piece.reply)
    guard isLinked, reply.hasSameTotal(as: piece.reply), !isCutShort(reply, before: piece, toward: side),
      later.page.droppedItems.mayFollow(earlier.page.droppedItems)
    else { return false }
    // Or the overlap was a row that the source has left out of both.
    if wereNeighbours || later.page.droppedItems.includesPrecedingItem { return true }
    // Where pages overlap, age speaks only for cached ones that were read in their order, and have rows.
    let wereReadInOrder = earlier.requestedAt <= later.requestedAt
    if source.overlaps, reply.isFromSource || reply.rows.isEmpty || !wereReadInOrder { return false }
    if isAllThereIs(reply) { return true }

    let dates = [piece.reply.requestedAt, reply.requestedAt]
    let isEdited = dates.contains { $0 <= source.shiftedAt } || earlier.page.isEdited
    let hasTotal = reply.total ?? reply.page.totalPages != nil
    let age = abs(dates[0].timeIntervalSince(dates[1]))
    let isRecent = age <= (hasTotal ? Self.trustedAge.withTotal : Self.trustedAge.without)
    return !isEdited && (isRecent || source.traits.pagesPlainly)
  }

  /// The rows from an offset on: a page and the row before it, or two pages.
  func read(at offset: Int, toward side: PageDirection, _ positions: Positions) throws -> Run {
    guard !source.overlaps else {
      let start = side == .forward ? (offset > 0 ? offset + 1 : 0) : offset + 1 - positions.rowsPerPage
      let run = Run(
        [Piece(try check(positions.key(holding: start, isAligned: false)), direction: side)], toward: side)
      // With no total, only the page after it shows that a short first page is the whole feed.
      let mayBeWholeFeed =
        !run.hasMoreBehind && run.pieces[0].reply.total == nil && run.rows.count < source.pageSize
      return mayBeWholeFeed
        ? try extending(run, from: timeline.end(side.opposite), to: run.rows.count + 1) : run
    }
    let first = Piece(try check(positions.key(holding: offset)), direction: side)
    guard let key = first.key(toward: side) else { return Run([first], toward: side) }
    let second = try check(key)
    return Run(
      adjoins(first, second, toward: side) ? [first, Piece(second, direction: side)] : [first], toward: side)
  }

  private func expectedKey(from piece: Piece, toward side: PageDirection, _ positions: Positions) -> String {
    // New rows have most likely come at the top. The overlap shows whether they have.
    let growth =
      side == .forward && source.overlaps ? source.growth(since: piece.reply) : 0
    if growth > 0, piece.freshness != .fresh, let start = piece.offset {
      return positions.key(holding: start + piece.rows.count + growth, isAligned: false)
    }
    // Where the feed has ended, its last page is read again. Some servers refuse the one after.
    if piece.reachesEnd[side] { return piece.key(toward: side) ?? piece.reply.key }
    let start = piece.offset ?? 0
    let offset =
      side == .forward ? start + piece.rows.count : start - (source.overlaps ? positions.rowsPerPage : 1)
    return positions.key(holding: offset, isAligned: !source.overlaps)
  }

  /// Two keys that give the same rows, and still do when both are read again, are one page to the server.
  private func checkServerKnowsPosition(_ expected: Reply, after piece: Piece, toward side: PageDirection)
    throws
  {
    func repeats(_ later: Reply, _ earlier: Reply) -> Bool {
      // After a first page of one row, that row rightly precedes the next page.
      let isOverlap = earlier.rowsRead.count == 1 && later.rowBefore != nil
      return !earlier.rows.isEmpty && !isOverlap && later.rowsRead.starts(with: earlier.rowsRead)
        && later.hasSameTotal(as: earlier)
    }
    guard !source.overlaps, side == .forward, piece.key(toward: side) == expected.key, !expected.page.isStale,
      repeats(expected, piece.reply)
    else { return }
    let again = try check(piece.reply.key, after: expected)
    guard repeats(expected, again), repeats(try check(expected.key, after: again), again) else { return }
    let reason = "two positions give the same rows, so the server may not know the position's parameter"
    throw PaginatorError(.keyCycle, key: expected.key, reason: reason)
  }

  /// A server whose cap varies may end a backward page before the rows that it was to reach.
  private func isCutShort(_ reply: Reply, before piece: Piece, toward side: PageDirection) -> Bool {
    side == .backward && piece.reply.page.keyClosingGap(after: reply.page) != nil
  }
}
