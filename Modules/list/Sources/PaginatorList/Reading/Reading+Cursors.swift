import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// A cursor from which to read on.
struct Way {
  let key: String
  /// Its reply follows this cut.
  let cut: Cut
  /// The piece that has the key.
  let piece: Piece
  /// How many gaps lie between its cut and the rows that it was sought for.
  let gapsPassed: Int
}

/// Reading on by cursors, which are evidence in themselves.
extension Reading {
  /// The nearest cursor toward `side` at or before a cut. Only the ends of a reply have one, so a reply that
  /// has been cut is read again from an earlier row.
  ///
  /// - Parameter limit: No way beyond this cut will do.
  func way(behind cut: Cut, toward side: PageDirection, notBeyond limit: Cut? = nil) -> Way? {
    var gapsPassed = 0
    for index in timeline.indices(from: cut, toward: side.opposite) {
      if timeline.parts[index].gap != nil { gapsPassed += 1 }
      guard let piece = timeline.parts[index].piece else { continue }
      let (far, near) = (Cut.beside(index, on: side), Cut.beside(index, on: side.opposite))
      if let key = onwardKey(of: index, toward: side), !far.isBeyond(limit ?? far, toward: side) {
        return Way(key: key, cut: far, piece: piece, gapsPassed: gapsPassed)
      }
      // The piece before has the same key, or a newer one.
      let previous = timeline.piece(from: near, toward: side.opposite)
      guard previous.flatMap({ onwardKey(of: $0, toward: side) }) == nil else { continue }
      let ledThisWay = piece.direction.map { $0 == side } ?? (previous == nil && side != source.firstPageSide)
      let key = piece.reply.key
      let keyMoves = key == source.firstKey || source.skips(key, toward: piece.direction ?? side.opposite)
      if ledThisWay, piece.reachesEnd[side.opposite], !keyMoves, !source.isRejected(key, of: piece.reply) {
        return Way(key: key, cut: near, piece: piece, gapsPassed: gapsPassed)
      }
    }
    return nil
  }

  func follow(_ way: Way, toward side: PageDirection, since newest: Piece? = nil) throws -> Move {
    let isAtEdge = !timeline.hasAnyRow(beyond: way.cut, toward: side)
    let date = max(way.piece.reply.requestedAt, newest?.reply.requestedAt ?? .distantPast)
    var reply = try page(way.key, since: date, mayStandIn: isAtEdge)
    // An empty reply from the caches may be read again below, and come back full.
    var hasSkipped: Bool { source.skips(way.key, toward: side) && !reply.rows.isEmpty }
    if !hasSkipped, isOutdated(reply, beside: way.piece), !source.traits.isStable {
      if let move = try standIn(reply, beside: way.piece, after: way.cut, toward: side) { return move }
      reply = try check(way.key)
    }
    if !hasSkipped, isAtEdge, goesRound(reply, from: way.cut, toward: side), !reply.page.isStale {
      if !reply.isFromSource { reply = try check(way.key) }
      if goesRound(reply, from: way.cut, toward: side) { throw PaginatorError(.keyCycle, key: way.key) }
    }
    if hasSkipped { return try newestRows(reply, at: side) }
    let run = try extending(Run([Piece(reply, direction: side)], toward: side), from: way.cut)
    return try laying(run, after: way.cut, readFrom: way.piece)
  }

  /// The move that lays a run. If that would take away newer rows beyond a gap, only because the row that it
  /// follows stands on the wrong side of them, that row goes instead.
  func laying(_ run: Run, after cut: Cut, readFrom piece: Piece? = nil) throws -> Move {
    guard let last = timeline.nextRowInSegment(from: cut, toward: run.side.opposite),
      let origin = piece ?? timeline.parts[last.part].piece,
      try isMisplaced(last.row, of: origin, before: cut, givenBy: run)
    else { return .lay(run, after: cut) }
    return .letGo(timeline.cut(beside: last, on: run.side.opposite), cut)
  }

  private func isMisplaced(_ row: RowHandle, of origin: Piece, before cut: Cut, givenBy run: Run) throws
    -> Bool
  {
    let (side, reply) = (run.side, run.pieces[0].reply)
    guard !isAllThereIs(reply), timeline.hasAnyRow(beyond: cut, toward: side) else { return false }
    let passed = timeline.parts(between: cut, and: timeline.landing(of: run, after: cut).end, toward: side)
    let newer = passed.drop { $0.gap == nil }.compactMap(\.piece).filter {
      $0.reply.recency > origin.reply.recency
    }
    let own = Set(run.rows)
    let losing = newer.filter { $0.rows.contains { !own.contains($0) && !timeline.isRepeated($0) } }

    // They have that row too, so the two segments overlap.
    //
    //     held   1 2 3 | ·· 2 x 3 4 5     →   1 2 ·· 2 x 3 4 5
    //     reply          4 5
    if !losing.isEmpty, !own.contains(row), newer.contains(where: { $0.rows.contains(row) }) { return true }

    // The run ends the feed with no trace of them, though the feed still has them.
    //
    //     held   8 9 | ·· 1 2 3           →   8 ·· 1 2 3
    //     reply        (end)
    guard !run.hasMore, let lost = losing.first(where: { $0.rows.count >= 2 }),
      own.isDisjoint(with: lost.rows),
      !source.isRejected(lost.reply.key, of: lost.reply)
    else { return false }
    let again = try check(lost.reply.key, after: reply)
    return !Set(lost.rows.pairs).isDisjoint(with: again.rows.pairs)
  }

  /// Whether the source is out of reach, so that no better reply can be had.
  func isAllThereIs(_ reply: Reply) -> Bool { reply.page.isStale || freshness == .cacheOnly }

  /// A cached page that is older than the rows beside it is no evidence.
  func isOutdated(_ reply: Reply, beside piece: Piece) -> Bool {
    // One from the future was read before the clock was set back.
    let isOlder = reply.requestedAt < piece.reply.requestedAt || reply.requestedAt > now
    return isAllThereIs(reply) && isOlder
  }

  /// Such a page shows beyond a gap, from its last held row on. Newer replies have passed the rows before
  /// that, and may have passed whole pages. Nil if they have passed all that the caches have, or if rows
  /// have been let go since the piece came. The same cached pages could then come and go for ever.
  func standIn(_ first: Reply, beside piece: Piece, after cut: Cut, toward side: PageDirection) throws
    -> Move?
  {
    guard !source.hasLedNowhere(from: piece) else { return nil }
    var reply = first
    for _ in 0..<maxEmptyPages {
      let run = Run([Piece(reply, direction: side)], toward: side)
      let heldCount = run.rows.lastIndex(where: timeline.has).map { $0 + 1 } ?? 0
      if heldCount < run.rows.count { return .layApart(run.droppingFirst(heldCount), after: cut, Gap()) }
      guard let key = reply.key(toward: side), let next = try cached(key) else { break }
      reply = next
    }
    return nil
  }

  func onwardKey(of index: Int, toward side: PageDirection) -> String? {
    guard let piece = timeline.parts[index].piece, let key = piece.key(toward: side),
      !source.isRejected(key, of: piece.reply)
    else { return nil }
    // A link that skips leads into no gap but the one beyond all rows.
    let mayBeUsed =
      !source.skips(key, toward: side) || !timeline.hasAnyRow(beyond: .beside(index, on: side), toward: side)
    return mayBeUsed ? key : nil
  }

  /// The reply to a link such as `since_id`. A full page leaves a gap. After a short one, reading on should
  /// meet the rows.
  private func newestRows(_ reply: Reply, at edge: PageDirection) throws -> Move {
    let run = Run([Piece(reply, direction: nil)], toward: edge.opposite)
    let isShort = reply.rows.count < source.pageSize
    let wanted = isShort ? reply.rows.count + 2 : 2
    var extended = try extending(run, from: timeline.end(edge), to: wanted)
    // With no key toward them, it would pass for the whole feed.
    extended.hasMore = extended.hasMore || !isShort
    return isShort && !run.hasMore
      ? .lay(Run([Piece(reply, direction: nil)], toward: edge), after: timeline.cutBeyondPieces(edge))
      : .layOutermost(extended, isNewest: true)
  }

  /// Whether a reply brings nothing new, and leads on to a key that has been followed.
  private func goesRound(_ reply: Reply, from cut: Cut, toward side: PageDirection) -> Bool {
    guard let next = reply.key(toward: side), reply.rows.allSatisfy(timeline.hasFromReply) else {
      return false
    }
    let followed = timeline.indices(from: cut, toward: side.opposite).lazy.map { timeline.parts[$0] }
    return followed.prefix { $0.gap == nil }.contains { $0.piece?.reply.key == next }
  }
}
