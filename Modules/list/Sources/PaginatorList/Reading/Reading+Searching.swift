import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What a list does when rows have slid under keys that count.
extension Reading {
  /// Has ``Find`` look for the rows as far as the piece at `index`, and says what to do with its result.
  func search(from index: Int, _ expected: Find.Sighting, _ positions: Positions, isAtEdge: Bool)
    throws
    -> Move
  {
    let side = expected.run.side
    let cut = Cut.beside(index, on: side)
    let mostRows = max(Find.budget * 4 * positions.rowsPerPage, 100)
    let held = Array(timeline.rowsInSegment(from: cut, toward: side.opposite).prefix(mostRows).reversed())
    let removed = Set(held.filter(timeline.isHidden).map(\.row))
    // Segments may overlap, so another one counts only against a row that is all there is to look for,
    // or one that began the feed and so may be pinned.
    let repeated = Dictionary(grouping: held, by: \.row).filter { row, places in
      let beganFeed = places[0].offset == 0 && timeline.parts[places[0].part].piece?.offset == 0
      let near = held.count == 1 || beganFeed ? timeline.parts.indices : timeline.segment(at: cut)
      return places.count > 1 || timeline.parts(having: row).count(where: near.contains) > 1
    }.keys
    guard let piece = timeline.parts[index].piece, let first = held.first else {
      return .lost(cut, toward: side)
    }
    let start = piece.offset ?? 0
    let isOnlySegment = isAtEdge && timeline.gaps.count <= 2 && timeline.segments.count == 1
    let ahead = timeline.rowsInSegment(from: cut, toward: side).prefix(mostRows).map(\.row)
    let trailHints = hintsByTrail(
      for: held.map(\.row), before: Array(ahead), since: piece.reply, toward: side)
    var find = Find(
      held: held.map(\.row), next: timeline.nextRowInSegment(from: cut, toward: side)?.row,
      removed: removed, repeated: Set(repeated),
      pinned: expected.reply.pinnedRow(sharedWith: piece.reply),
      lastOffset: side == .forward ? start + piece.rows.count - 1 : start,
      total: piece.reply.total, side: side, pageSize: positions.rowsPerPage, isAllThatIsHeld: isOnlySegment,
      hints: hints(for: held, toward: side) + trailHints)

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

    // Their pages must not be joined to later ones by age, as after a relaunch, which has no overlaps.
    source.shiftedAt = max(source.shiftedAt, piece.reply.requestedAt)
    let newest = sightings.map(\.reply).max { $0.recency < $1.recency } ?? expected.reply
    let growth = newest.growth(since: find.total)
    // At an edge the rows stay, and the reader goes on beyond a gap, unless that has led nowhere before.
    if isAtEdge, !source.hasLedNowhere(from: piece) {
      if growth < 0 {
        sightings[0] = Find.Sighting(try read(at: find.lastOffset + growth, toward: side, positions))
      }
      // The last row alone proves nothing, but is the likeliest place to go on from.
      // The feed's first page cannot follow other segments.
      let usable = sightings.filter {
        let mayFollow = $0.run.hasMoreBehind || isOnlySegment
        return mayFollow && !$0.run.rows.isEmpty && !timeline.holdsInEarlierSegment($0.run, than: cut)
      }
      let withLastRow = usable.first { $0.rows.contains(held[held.count - 1].row) && repeated.isEmpty }
      let others = growth < 0 ? usable.filter { $0.reply === sightings[0].reply } : usable
      if let way = withLastRow ?? others.first(where: { !$0.run.rows.allSatisfy(timeline.has) }) {
        return .layApart(way.run, after: cut, Gap(lostWay: side))
      }
    }
    // The feed has shrunk since any of their segment was read, so rows that cannot be found are gone.
    let lastRead = timeline.parts[timeline.segment(at: cut)].compactMap(\.piece?.reply).max {
      $0.recency < $1.recency
    }
    let hasShrunk = growth < 0 && newest.growth(since: lastRead?.total) < 0
    // Two neighbours may have turned up in different replies, or in a search from their other side.
    let seen = Set(inquiry.replies.flatMap(\.rowsRead)).subtracting(find.repeated)
    let areGone =
      hasShrunk && !find.held.pairs.contains { seen.contains($0.first) && seen.contains($0.second) }
    return areGone ? .letGo(timeline.cut(beside: first, on: side.opposite), cut) : .lost(cut, toward: side)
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

  /// Where replies that were not laid put the last two of some rows. `ahead` follow those in their segment.
  private func hintsByTrail(
    for held: [RowHandle], before ahead: [RowHandle], since reply: Reply, toward side: PageDirection
  ) -> [Int] {
    let places = zip(held + ahead, (1 - held.count)...).map { ($0, side.step * $1) }
    let offset = source.trail.offset(ofRowAmong: Dictionary(places) { $1 }, since: reply)
    return offset.map { [$0 - side.step] } ?? []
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
        run.passesRest = mayPassRest && newCount >= find.pageSize && !find.mayHaveGrown(beyond: tie)
        return try laying(run, after: cut)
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
    // Bursts are likelier than a shuffle in a feed that has kept its order so far.
    var triesLeft = source.order == .steady ? 6.0 : 4.0
    for attempt in 1... {
      guard triesLeft > 0 else { break }
      guard earlier.rows.count >= 2 else { return true }
      let step = attempt.isMultiple(of: 2) ? 2 : 1
      let key =
        source.overlaps
        ? positions.key(holding: (earlier.page.offset ?? 0) + step, isAligned: false) : reply.key
      let later = try check(key, after: earlier)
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
}
