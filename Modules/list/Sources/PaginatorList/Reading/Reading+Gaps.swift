import PaginatorAsync

/// Which way leads beyond an edge, or into an inner gap.
extension Reading {
  /// Reads on from the outermost rows. Where the feed has ended, that is a catch-up.
  func beyondEdge(_ side: PageDirection) throws -> Move {
    guard let index = timeline.outermostPiece(side), let piece = timeline.parts[index].piece else {
      return try latest()
    }
    let cut = Cut.beside(index, on: side)

    // A dropped page comes back from the caches as it was, if it still adjoins the edge.
    var returning: Move?
    var predatesCatchUp = false
    if let dropped = timeline.dropped[side].last, dropped.wasCut != true, let reply = try cached(dropped.key)
    {
      returning = bringingBack(reply, as: dropped, beside: piece, after: cut, toward: side)
      let isFresh = !reply.page.isStale && reply.requestedAt >= source.freshSince
      predatesCatchUp = reply.key(toward: side) == nil && reply.requestedAt < source.caughtUpAt[side]
      if case .lay? = returning, let returning, isFresh && !predatesCatchUp || freshness == .cacheOnly {
        return returning
      }
    }
    do {
      let move = try readOn(from: index, toward: side)
      if case .layApart = move, case .lay? = returning, let returning, !predatesCatchUp { return returning }
      return move
    } catch let error as PaginatorError where error.isTransient && freshness == .usual {
      guard let move = try returning ?? unconfirmedPage(beyond: index, toward: side) else { throw error }
      return move
    }
  }

  /// A cached page shows beyond a gap if nothing speaks against it, and only the source could confirm it.
  private func unconfirmedPage(beyond index: Int, toward side: PageDirection) throws -> Move? {
    guard source.positions != nil, let piece = timeline.parts[index].piece, let key = piece.key(toward: side),
      let reply = try cached(key)
    else { return nil }
    var offline = self
    offline.freshness = .cacheOnly
    guard offline.adjoins(piece, reply, toward: side) else { return nil }
    return try standIn(reply, beside: piece, after: .beside(index, on: side), toward: side)
  }

  /// Reads into the gap at `index`, toward `preferred` if the source can go that way.
  func intoGap(at index: Int, toward preferred: PageDirection) throws -> Move {
    let sides = [preferred, preferred.opposite]
    func frontier(_ side: PageDirection) -> Int? {
      timeline.piece(from: .beside(index, on: side.opposite), toward: side.opposite)
    }
    func piece(_ side: PageDirection) -> Piece? { frontier(side).flatMap { timeline.parts[$0].piece } }

    // Only the app's own rows lie beyond it, so it is as good as an edge.
    if let side = sides.first(where: { !timeline.hasPiece(beyond: .beside(index, on: $0), toward: $0) }) {
      return try beyondEdge(side)
    }
    if let positions = source.positions {
      let hasBetterSide = isEasier(from: piece(preferred.opposite), than: piece(preferred), toward: preferred)
      let hasFailed =
        timeline.parts[index].gap?.lostWay == preferred || piece(preferred)?.reply === source.soughtInVain
      var lost: Move?
      for side in hasBetterSide || hasFailed ? sides.reversed() : sides {
        guard let start = frontier(side) else { continue }
        let move = try findOn(from: start, toward: side, positions)
        guard case .lost = move else {
          if lost != nil { source.soughtInVain = piece(side.opposite)?.reply }
          return move
        }
        lost = lost ?? move
      }
      return try lost ?? latest()
    }

    let ways = sides.compactMap { side in
      way(behind: .beside(index, on: side.opposite), toward: side).map { (way: $0, side: side) }
    }
    let near = ways.first { way, side in
      let reread = timeline.rowsInSegment(from: way.cut, toward: side).prefix(2 * source.pageSize + 1)
      return way.gapsPassed == 0 && Array(reread).count <= 2 * source.pageSize
    }
    if near?.side != preferred, let old = frontier(preferred),
      let move = try pastOldFirstPage(old, toward: preferred)
    {
      return move
    }
    // Failing those, reading down from an earlier gap or the first page comes to it.
    let roundabout = ways.first { $0.side != source.firstPageSide }
    guard let choice = near ?? ways.first(where: { $0.way.gapsPassed == 0 }) ?? roundabout else {
      return try latest()
    }
    let move = try follow(choice.way, toward: choice.side, since: piece(choice.side.opposite))
    guard tearsSegment(move), let other = ways.first(where: { $0.side != choice.side }) else { return move }
    return try follow(other.way, toward: other.side, since: piece(choice.side))
  }

  /// A page that was once the first has no key toward the rows that have come since, but the page after it
  /// may.
  private func pastOldFirstPage(_ index: Int, toward side: PageDirection) throws -> Move? {
    let far = Cut.beside(index, on: side.opposite)
    guard let piece = timeline.parts[index].piece, piece.reply.key == source.firstKey, source.leads[side],
      piece.reply.key(toward: side) == nil, timeline.piece(from: far, toward: side.opposite) == nil,
      let onward = onwardKey(of: index, toward: side.opposite),
      let key = try page(onward, since: piece.reply.requestedAt).key(toward: side),
      !source.skips(key, toward: side)
    else { return nil }
    let move = try follow(Way(key: key, cut: far, piece: piece, gapsPassed: 0), toward: side)
    return tearsSegment(move) ? nil : move
  }

  /// Whether a reply from within a segment has failed to meet the rows there, and so would leave another gap.
  private func tearsSegment(_ move: Move) -> Bool {
    guard case .lay(let run, let cut) = move, timeline.hasRow(behind: cut, toward: run.side.opposite) else {
      return false
    }
    return !timeline.landing(of: run, after: cut).isTied
  }

  private func readOn(from index: Int, toward side: PageDirection) throws -> Move {
    guard let piece = timeline.parts[index].piece else { return try latest() }
    if let positions = source.positions {
      let isAtStart = side == .backward && piece.reachesEnd.backward && piece.key(toward: side) == nil
      return isAtStart ? try latest() : try findOn(from: index, toward: side, positions)
    }
    let isFirstPage = side == source.firstPageSide && piece.reply.key == source.firstKey
    if isFirstPage, piece.reachesEnd[side], piece.key(toward: side) == nil { return try latest() }
    let way = way(behind: .beside(index, on: side), toward: side)
    // A link that skips would leave the dropped pages behind.
    let isStraight =
      way.map { $0.cut == .beside(index, on: side) && !source.skips($0.key, toward: side) } ?? false
    if !isStraight, let move = try fromDroppedPage(beside: piece, at: side) { return move }
    guard let way, side != source.firstPageSide || way.gapsPassed == 0 else { return try latest() }
    return try follow(way, toward: side)
  }

  /// The source leads only the other way, so a dropped page is read toward the rows that are held.
  private func fromDroppedPage(beside piece: Piece, at edge: PageDirection) throws -> Move? {
    let held = timeline.rows(from: timeline.end(edge), toward: edge.opposite)
    let outermostRow = held.first { !timeline.isRepeated($0.row) }?.row
    for dropped in timeline.dropped[edge].suffix(DroppedPage.mostPassedOver + 1).reversed() {
      guard dropped.key != source.firstKey, !timeline.pieces.contains(where: { $0.reply.key == dropped.key }),
        !source.isRejected(dropped.key, of: piece.reply)
      else { return nil }
      var reply = try page(dropped.key)
      // Where it overlaps them, only a reply that is as new as they are may take their place.
      if reply.rows.contains(where: { timeline.has($0) && !timeline.isRepeated($0) }),
        reply.requestedAt < piece.reply.requestedAt
      {
        reply = try check(dropped.key)
      }
      var run = Run([Piece(reply, direction: nil)], toward: edge.opposite)
      // One that begins among the held rows would take away those before it.
      let start = run.rows.first { !timeline.isRepeated($0) }
      if let start, start != outermostRow, timeline.hasFromReply(start) { continue }
      // A source that leads one way gives no key the other way, though its feed goes on.
      run.hasMoreBehind = run.hasMoreBehind || !source.leads[edge]
      run.hasMore = run.hasMore || !source.leads[run.side]
      return .layOutermost(try extending(run, from: timeline.end(edge)), isNewest: false)
    }
    return nil
  }

  private func bringingBack(
    _ reply: Reply, as dropped: DroppedPage, beside piece: Piece, after cut: Cut, toward side: PageDirection
  ) -> Move? {
    var run = Run([Piece(reply, direction: dropped.isForward.map(PageDirection.init))], toward: side)
    // A source that leads one way gives no key the other way, though its feed goes on.
    run.hasMore = run.hasMore || !source.leads[side] && reply.key != source.firstKey
    // Its rows are held further back, and it is too old to show that those beside it are gone.
    guard !timeline.isOvertaken(at: cut, by: run) else { return nil }
    // However long ago the two were read, they were neighbours when it was dropped.
    let wereNeighbours = dropped.wasGiven(by: reply)
    let mayHaveSlid = !wereNeighbours && reply.offset != nil && isOutdated(reply, beside: piece)
    return !mayHaveSlid && adjoins(piece, reply, toward: side, wereNeighbours: wereNeighbours)
      ? .lay(run, after: cut) : .layApart(run, after: cut, Gap())
  }

  /// Whether a gap is better read from its `far` side, where the rows are newer and so need no search. That
  /// is so if one page crosses it, or if no total says how far the `near` rows have slid.
  private func isEasier(from far: Piece?, than near: Piece?, toward side: PageDirection) -> Bool {
    guard let far, let near, let farStart = far.offset, let nearStart = near.offset else { return false }
    let isNewer = far.reply.recency > near.reply.recency
    let slid = nearStart + far.reply.growth(since: near.reply.total)
    let width = side == .forward ? farStart - slid - near.rows.count : slid - farStart - far.rows.count
    return isNewer && (near.reply.total == nil || width < source.pageSize)
  }
}
