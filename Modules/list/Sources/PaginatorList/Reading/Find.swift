import PaginatorAsync

/// Makes an offset as good as a cursor, or says that it cannot. A bad guess costs requests, never rows.
///
/// It looks for the last rows of a segment, where the feed has them now. Everything is in the order of
/// travel.
struct Find {
  /// A run, with the row before it if the source read that too.
  struct Sighting {
    let run: Run
    let rows: [RowHandle]
    let offsets: [Int]
    /// One if `rows` begin with a row that is not the run's own.
    let lead: Int

    init(_ run: Run) {
      let (side, first) = (run.side, run.side.ordered(run.pieces)[0])
      var seen = side.ordered(run.pieces).flatMap { piece in Array(zip(piece.rows, (piece.offset ?? 0)...)) }
      if let before = first.rowBefore { seen.insert((before, (first.offset ?? 0) - 1), at: 0) }
      self.run = run
      rows = side.ordered(seen.map(\.0))
      offsets = side.ordered(seen.map(\.1))
      lead = side == .forward && first.rowBefore != nil ? 1 : 0
    }

    var reply: Reply { run.pieces[0].reply }

    /// An offset at which the feed has no row, if it has shown one.
    var feedEnd: Int? {
      let last = run.side.ordered(run.pieces)[run.pieces.count - 1]
      return last.reply.key(toward: .forward) == nil ? last.offset.map { $0 + last.rows.count } : nil
    }
  }

  /// A sighting that is known to follow some of the held rows.
  struct Tie {
    let sighting: Sighting
    /// How many of the held rows come before the new ones.
    let heldCount: Int
    /// How many of the sighting's do.
    let seenCount: Int
  }

  /// The most replies that one search reads, as a rule.
  static var budget: Int { 12 }
  private static var rowsToCover: Int { 120 }

  /// The segment's rows, or many of its last. There is at least one.
  let held: [RowHandle]
  /// The row after those, if the segment goes on.
  let next: RowHandle?
  /// Of the held rows, those that the app has removed or moved. The server may have done so too, or not yet.
  let removed: Set<RowHandle>
  /// Those that have two places. One of them alone says nothing.
  let repeated: Set<RowHandle>
  /// A row that the server puts on top of every reply. It is nobody's neighbour.
  let pinned: RowHandle?
  /// Where the last of them stood, in a feed of `total` rows.
  let lastOffset: Int
  let total: Int?
  let side: PageDirection
  let pageSize: Int
  /// Whether the timeline has no other rows.
  let isAllThatIsHeld: Bool
  /// Where other replies suggest that the last rows are now.
  let hints: [Int]

  /// - Parameters:
  ///   - expected: The reply from the old offset, which nearly always has the last rows.
  ///   - read: Gives the rows from an offset on.
  ///   - keepsOrder: Says whether searching this feed is of any use.
  func run(from expected: Sighting, read: (Int) throws -> Sighting, keepsOrder: () throws -> Bool) rethrows
    -> Tie?
  {
    var best: Tie?
    // The last offset that lay beyond the best tie, and had no better one.
    var overshot: Int?
    var sighting = expected
    var offset = lastOffset
    var tried: Set<Int> = []
    var loneRows: Set<RowHandle> = []
    var lastResort: Tie?
    var guessedFrom = expected.reply
    var guesses = guesses(from: expected.reply)[...]
    let budget = budget(after: expected.reply)
    var seen: Set<RowHandle> = []
    for step in 0..<budget {
      seen.formUnion(sighting.rows.filter { $0 != pinned })
      if let tie = lastTie(in: sighting, seen: seen), tie.heldCount > best?.heldCount ?? 0 {
        best = tie
      } else if best != nil {
        overshot = offset
      }
      if best?.heldCount == held.count { break }
      lastResort = lastResort ?? tieByTotal(in: sighting)
      if best == nil, let tie = tieAtStart(of: sighting, seen: seen) { return tie }
      if step == 1, try !keepsOrder() { return nil }

      if let best {
        // An earlier pair says how far there is to go. If that was too far, halve it until held rows run out.
        //
        //     held   1 2 3 4 5 6 7 8
        //     reply  1 2 3 4            →   ask for 7 8, three offsets on
        let hasNewRows = best.seenCount < best.sighting.rows.count
        if !best.sighting.run.hasMore || hasNewRows && overshot != nil { break }
        let nearest = best.sighting.offsets[best.seenCount - 1]
        let ahead = nearest + side.step * (held.count - best.heldCount - 1)
        let halfway = overshot.map { nearest + ($0 - nearest) / 2 - side.step }
        offset = halfway ?? ahead
      } else {
        let hasFeedChanged =
          sighting.reply.recency > guessedFrom.recency && sighting.reply.growth(since: guessedFrom.total) != 0
        if hasFeedChanged {
          guessedFrom = sighting.reply
          guesses = self.guesses(from: guessedFrom).filter { !tried.contains($0) }[...]
        }
        if let end = sighting.feedEnd { guesses.removeAll { $0 - (side == .backward ? pageSize : 0) >= end } }
        if let (row, guess) = guessAroundLoneRow(in: sighting), loneRows.insert(row).inserted {
          guesses.insert(guess, at: guesses.startIndex)
        }
        guard let guess = guesses.popFirst() else { break }
        offset = guess
        tried.insert(guess)
      }
      if step + 1 < budget { sighting = try read(offset) }
    }
    return best ?? lastResort
  }

  /// The last held row that has the same row before it in both. `seen` are the rows that the search has read.
  private func lastTie(in sighting: Sighting, seen: Set<RowHandle>) -> Tie? {
    let seenCounts = Dictionary(zip(sighting.rows.pairs, 2...)) { _, last in last }
    let pairTie = stride(from: held.count, through: 2, by: -1).lazy.compactMap { count -> Tie? in
      let pair = Pair(first: held[count - 2], second: held[count - 1])
      guard pair.first != pinned, pair.second != pinned else { return nil }
      return seenCounts[pair].map { Tie(sighting: sighting, heldCount: count, seenCount: $0) }
    }.first
    return pairTie?.heldCount == held.count ? pairTie : tieAtLastRow(in: sighting, seen: seen) ?? pairTie
  }

  /// The very last row ties without the row before it if:
  ///
  /// - it is all that is held;
  /// - it stands where it should, after no unknown row;
  /// - the row after it is the same; or
  /// - it follows the last row but two and precedes none, and the row between has not been seen anywhere.
  private func tieAtLastRow(in sighting: Sighting, seen: Set<RowHandle>) -> Tie? {
    let counts = { (row: RowHandle) in isEvidence(row, in: sighting) }
    guard let last = held.lastIndex(where: counts), let index = sighting.rows.lastIndex(of: held[last]) else {
      return nil
    }
    let isAlone = !held[..<last].contains(where: counts)
    let isUnmoved = !removed.contains(held[last]) || sighting.reply.growth(since: total) == 0
    let isOverlap = index < sighting.lead && sighting.offsets[index] == lastOffset && isUnmoved
    let leadsSighting = !sighting.rows[..<index].contains(where: counts) && tieByTotal(in: sighting) != nil
    // A row from further back may be pinned to the top of every reply, or re-ranked together with this one.
    let nearestSeen = held[..<last].filter(counts).suffix(2).last(where: seen.contains)
    let followsHeldRow = index > 0 && sighting.rows[index - 1] == nearestSeen
    let precedesHeldRow = sighting.rows[(index + 1)...].contains { counts($0) && held[..<last].contains($0) }
    let precedesNext = next != nil && sighting.rows.dropFirst(index + 1).first == next
    let hasNeighbour = precedesNext || followsHeldRow && !precedesHeldRow
    guard isAlone || isOverlap || leadsSighting || hasNeighbour else { return nil }
    return Tie(sighting: sighting, heldCount: held.count, seenCount: index + 1)
  }

  /// The last row, if it stands just where the total puts it. One that has moved may do so by chance.
  private func tieByTotal(in sighting: Sighting) -> Tie? {
    guard let last = held.last(where: { isEvidence($0, in: sighting) }), !removed.contains(last),
      let index = sighting.rows.lastIndex(of: last)
    else { return nil }
    let distance = sighting.offsets[index] - lastOffset - sighting.reply.growth(since: total)
    // On the feed's last page, nothing shows that a pinned row takes no offset.
    let isInPlace = distance == 0 || pinned != nil && abs(distance) == 1
    return isInPlace ? Tie(sighting: sighting, heldCount: held.count, seenCount: index + 1) : nil
  }

  /// A repeated row says nothing alone, and one that the app has removed only if the server still has it.
  private func isEvidence(_ row: RowHandle, in sighting: Sighting) -> Bool {
    row != pinned && !repeated.contains(row) && (!removed.contains(row) || sighting.rows.contains(row))
  }

  /// Whether more rows may lie beyond a tie than did. Those may have pushed the held ones along.
  ///
  ///     held   1 2 3 4 of 9     →   7 rows lay beyond 2, and now 30 do
  ///     reply  1 2 x y of 32
  func mayHaveGrown(beyond tie: Tie) -> Bool {
    guard tie.seenCount > 0 else { return false }
    let oldOffset = lastOffset - side.step * (held.count - tie.heldCount)
    let slide = tie.sighting.offsets[tie.seenCount - 1] - oldOffset
    if side == .backward { return slide > 0 }
    // No total says so, but new rows mostly come at the top, after any that are pinned there.
    guard total != nil else { return tie.sighting.offsets[0] == 0 }
    return tie.sighting.reply.growth(since: total) > slide
  }

  /// Rows that are not found in a feed that has shrunk are let go. So short pages, which cover little, get
  /// more tries then.
  private func budget(after reply: Reply) -> Int {
    reply.growth(since: total) < 0 ? max(Self.budget, Self.rowsToCover / max(pageSize, 3)) : Self.budget
  }

  /// The offsets at which to look for the last row, the likeliest first.
  private func guesses(from reply: Reply) -> [Int] {
    let growth = reply.growth(since: total)
    let end = reply.total.map { $0 - 1 } ?? Positions.limit
    let budget = budget(after: reply)
    var offsets = [lastOffset + growth - side.step * pageSize / 2] + hints
    // Going backward, the expected reply ends just before the last two rows.
    if side == .backward { offsets.append(lastOffset + 1) }
    // Only some of the rows that have left may have come before it.
    if growth < 0 {
      let between = stride(from: lastOffset + growth + pageSize, to: lastOffset - pageSize, by: pageSize)
      offsets += between.prefix(-growth < budget * pageSize ? budget : budget / 4)
    }
    // Then outward from its old offset, or from the feed's end if that is nearer.
    for step in 1..<budget {
      let distances = [-step * pageSize, step * max(pageSize, held.count / 2)]
      offsets += distances.map { min(lastOffset, end) + side.step * $0 }
    }
    // Rows that leave in bulk mostly leave from the top, so that is tried before the budget runs out.
    offsets.insert(0, at: Self.budget / 2)
    var seen: Set<Int> = []
    return offsets.map { max(0, min($0, end)) }.filter { seen.insert($0).inserted }
  }

  /// A held row at either end of a sighting may have its neighbour just outside.
  private func guessAroundLoneRow(in sighting: Sighting) -> (row: RowHandle, offset: Int)? {
    let places = sighting.rows.indices.filter { sighting.rows[$0] != pinned }
    let ends = [places.first, places.last].compactMap { $0 }
    let lone = ends.last { sighting.offsets[$0] > 0 && held.contains(sighting.rows[$0]) }
    return lone.map { (sighting.rows[$0], max(sighting.offsets[$0] - side.step * pageSize / 2, 0)) }
  }

  /// What the feed's first page follows, where that is plain without a pair.
  private func tieAtStart(of sighting: Sighting, seen: Set<RowHandle>) -> Tie? {
    let beginsFeed = side == .forward && !sighting.run.hasMoreBehind && sighting.lead == 0
    guard beginsFeed, !sighting.rows.isEmpty || !sighting.run.hasMore else { return nil }
    // A feed of unread rows has lost just those that have been read.
    //
    //     held   1 2 3 of 9         →   1 2 3 4 5 6
    //     reply  4 5 6 of 6, at 0
    let haveJustTheseLeft =
      lastOffset + sighting.reply.growth(since: total) == -1 && seen.isDisjoint(with: held)
    if haveJustTheseLeft, isAllThatIsHeld {
      return Tie(sighting: sighting, heldCount: held.count, seenCount: 0)
    }
    // The whole feed takes their place.
    return sighting.run.hasMore ? nil : Tie(sighting: sighting, heldCount: 0, seenCount: 0)
  }
}
