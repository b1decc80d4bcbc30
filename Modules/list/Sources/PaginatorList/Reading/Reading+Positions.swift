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
      if !hasShrunk, let move = try standIn(expected, after: cut, toward: side) { return move }
      expected = try check(key)
    }
    let lastRows = timeline.rowsInSegment(from: cut, toward: side.opposite).prefix(2).map(\.row)
    // A piece with no rows marks no place. It must not take the rows beyond it away, nor stand for rows cut
    // from it.
    if lastRows.isEmpty, !isAtEdge || !piece.isWhole, !adjoins(piece, expected, toward: side) {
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
    if isAllThereIs, let move = try standIn(expected, after: cut, toward: side) { return move }

    // It may be older than the rows that it is to follow, if it has loaded ahead or was cached.
    let mayBeOlder = !expected.isAskedAfter(piece.reply) || !expected.isFromSource
    if isAllThereIs || mayBeOlder && !repeatsLastRows { expected = try check(key, after: piece.reply) }
    var sighted = [Piece(expected, direction: side)]
    let hasOverlap = (side == .forward ? expected.rowBefore : piece.rowBefore) != nil
    if !hasOverlap, !repeatsLastRows, piece.key(toward: side) == key {
      // The page before was the same both before and after this one was read, so nothing slid between them.
      let again = Piece(try check(piece.reply.key, after: expected), direction: side)
      let isSame = again.reply.rows == piece.reply.rows && again.reply.hasSameTotal(as: expected)
      let failsOverlap = side == .backward && again.rowBefore != nil && again.rowBefore != expected.rows.last
      if isSame, !failsOverlap, !isCutShort(expected, before: piece, toward: side) {
        if again.rowBefore != nil, source.order == .unproven { source.order = .steady }
        return try layingExpected()
      }
      sighted = adjoins(again, expected, toward: side) ? [again] + sighted : [again]
    }
    return try search(from: index, Find.Sighting(Run(sighted, toward: side)), positions, isAtEdge: isAtEdge)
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
    // Where the feed has ended, its last page is read again. Some servers refuse the one after.
    if piece.reachesEnd[side] { return piece.key(toward: side) ?? piece.reply.key }
    let start = piece.offset ?? 0
    let offset =
      side == .forward ? start + piece.rows.count : start - (source.overlaps ? positions.rowsPerPage : 1)
    return positions.key(holding: offset, isAligned: !source.overlaps)
  }

  private func search(from index: Int, _ expected: Find.Sighting, _ positions: Positions, isAtEdge: Bool)
    throws
    -> Move
  {
    let side = expected.run.side
    let cut = Cut.beside(index, on: side)
    let mostRows = max(Find.budget * 4 * positions.rowsPerPage, 100)
    let held = Array(timeline.rowsInSegment(from: cut, toward: side.opposite).prefix(mostRows).reversed())
    let removed = Set(
      held.filter { timeline.parts[$0.part].piece?.hidden.contains($0.row) == true }.map(\.row))
    let repeated = Dictionary(grouping: held, by: \.row).filter { row, places in
      places.count > 1 || held.count == 1 && timeline.parts(having: row).count > 1
    }.keys
    guard let piece = timeline.parts[index].piece, let first = held.first else {
      return .lost(cut, toward: side)
    }
    let start = piece.offset ?? 0
    let isOnlySegment = isAtEdge && timeline.gaps.count <= 2 && timeline.segments.count == 1
    let find = Find(
      held: held.map(\.row), removed: removed, repeated: Set(repeated),
      pinned: expected.reply.pinnedRow(sharedWith: piece.reply),
      lastOffset: side == .forward ? start + piece.rows.count - 1 : start,
      total: piece.reply.total, side: side, pageSize: positions.rowsPerPage, isAllThatIsHeld: isOnlySegment,
      hints: hints(for: held, toward: side) + [source.overtakenAt].compactMap { $0 })

    // Rows that seem to have slid for no reason may come from a server that ignores the overlap.
    let order = source.order
    let isWholeFeed = !expected.run.hasMore && !expected.run.hasMoreBehind
    let isExplained = expected.reply.growth(since: find.total) != 0 || isWholeFeed
    let needsProof = order == .unproven && source.overlaps && !isExplained
    var tie: Find.Tie?
    var sightings = [expected]
    if try !needsProof || keepsOrder(expected.reply, positions) {
      tie = try find.run(from: expected) { offset in
        sightings.append(Find.Sighting(try read(at: offset, toward: side, positions)))
        return sightings[sightings.count - 1]
      } keepsOrder: {
        try needsProof || keepsOrder(expected.reply, positions)
      }
    }
    if source.order != order, source.order != .steady {
      return try findOn(from: index, toward: side, positions)
    }
    if let tie { return try laying(tie, among: held, of: find) }

    let newest = sightings.map(\.reply).max { $0.recency < $1.recency } ?? expected.reply
    let growth = newest.growth(since: find.total)
    // At an edge the rows stay, and the reader goes on beyond a gap, unless that has led nowhere before.
    let hasLedNowhere = piece.reply.timing.sent < source.lastLetGoInEvent
    if isAtEdge, !hasLedNowhere {
      if growth < 0 {
        sightings[0] = Find.Sighting(try read(at: find.lastOffset + growth, toward: side, positions))
      }
      // The last row alone proves nothing, but is the likeliest place to go on from.
      let usable = sightings.filter {
        !$0.run.rows.isEmpty && !timeline.holdsInEarlierSegment($0.run, than: cut)
      }
      let withLastRow = usable.first { $0.rows.contains(held[held.count - 1].row) && repeated.isEmpty }
      let others = growth < 0 ? usable.filter { $0.reply === sightings[0].reply } : usable
      if let way = withLastRow ?? others.first(where: { !$0.run.rows.allSatisfy(timeline.has) }) {
        return .layApart(way.run, after: cut, Gap(lostWay: side))
      }
    }
    // The feed has shrunk, so rows that cannot be found are gone.
    return growth < 0 ? .letGo(timeline.cut(beside: first, on: side.opposite), cut) : .lost(cut, toward: side)
  }

  /// If one of some rows has been read since the last of them: where that puts the last, and where it stood.
  private func hints(for held: [HeldRow], toward side: PageDirection) -> [Int] {
    let pieces = held.compactMap { timeline.parts[$0.part].piece }
    guard let newest = pieces.max(by: { $0.reply.recency < $1.reply.recency })?.reply,
      let last = pieces.last, newest.recency > last.reply.recency,
      let place = pieces.lastIndex(where: { $0.reply === newest }), let start = pieces[place].offset
    else { return [] }
    let before = start + held[place].offset - side.step
    return [before + side.step * (held.count - place - 1), before]
  }

  /// The rows before the tie that are the same in both are laid too, which renews them. One that the app has
  /// removed is not.
  private func laying(_ tie: Find.Tie, among held: [HeldRow], of find: Find) throws -> Move {
    let (sighting, side) = (tie.sighting, tie.sighting.run.side)
    var (heldCount, seenCount) = (tie.heldCount, tie.seenCount)
    while heldCount > 0, seenCount > sighting.lead, held[heldCount - 1].row == sighting.rows[seenCount - 1],
      timeline.hasFromReply(held[heldCount - 1].row)
    {
      heldCount -= 1
      seenCount -= 1
    }
    var run = sighting.run.droppingFirst(min(seenCount - sighting.lead, sighting.run.rows.count))
    var cut =
      heldCount > 0
      ? timeline.cut(beside: held[heldCount - 1], on: side) : timeline.cut(beside: held[0], on: side.opposite)
    let last = timeline.cut(beside: held[held.count - 1], on: side)
    if heldCount == 0, seenCount == 0, !run.hasMoreBehind {
      // It begins the feed, so nothing lies before it. If an earlier segment has these rows, this one is a
      // stray copy.
      if timeline.holdsInEarlierSegment(run, than: cut) { return .letGo(cut, last) }
      cut = timeline.end(side.opposite)
    }
    // Only a row that differs shows what has become of the last held ones, so it reads on as far as that.
    // At an edge it reads a page further, since they may then go.
    let sameCount = tie.seenCount - seenCount
    let isAtEdge = !timeline.hasAnyRow(beyond: last, toward: side)
    let restCount = held.count - tie.heldCount
    let mayPassRest = isAtEdge && (1..<max(find.pageSize, 1)).contains(restCount)
    run = try extending(run, from: cut, to: mayPassRest ? sameCount + restCount + find.pageSize : 2)
    for _ in 0..<Find.budget {
      let landing = timeline.landing(of: run, after: cut)
      let endsOnHeldRow = !landing.leavesGap || run.rows.count <= sameCount
      guard endsOnHeldRow, last.isBeyond(landing.end, toward: side) else {
        // A few deleted rows at an edge would otherwise stay beyond a gap, and be searched for in vain.
        let newCount = Set(run.rows).subtracting(find.held).count
        run.passesRest = mayPassRest && newCount >= find.pageSize && !find.hasGrown(beyond: tie)
        return .lay(run, after: cut)
      }
      run = try extending(run, from: cut, to: run.rows.count + 1)
    }
    // What it has read is a better hint for the next search, but only once.
    return hints(for: held, toward: side).isEmpty ? .lay(run, after: cut) : .lost(last, toward: side)
  }

  /// Whether two reads, a row or two apart, share half their pairs. A burst spoils one try, and a shuffled
  /// feed all. If not, the feed is paged plainly until a refresh.
  private func keepsOrder(_ reply: Reply, _ positions: Positions) throws -> Bool {
    var earlier = reply
    var givesSameRows = false
    var triesLeft = 4.0
    for attempt in 1... {
      guard triesLeft > 0 else { break }
      guard earlier.rows.count >= 2 else { return true }
      let step = attempt.isMultiple(of: 2) ? 2 : 1
      let key =
        source.overlaps
        ? positions.key(holding: (earlier.page.offset ?? 0) + step, isAligned: false) : reply.key
      let later = try check(key, attempt: attempt)
      let sharedCount = Set(earlier.rows.pairs).intersection(later.rows.pairs).count
      if source.overlaps, later.rows == earlier.rows, later.hasSameTotal(as: earlier) {
        givesSameRows = true
      } else if 2 * sharedCount >= earlier.rows.count - 1 - step || earlier.rows.count < 4 && !givesSameRows {
        if source.order == .unproven { source.order = .steady }
        return true
      }
      // A change in the total shows a burst, though some shuffled feeds also guess theirs.
      triesLeft -= later.hasSameTotal(as: earlier) ? 1 : 0.5
      earlier = later
    }
    source.order = givesSameRows ? .wholePages : .none
    return false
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
