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
  var pinned: RowHandle?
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
  mutating func run(from expected: Sighting, read: (Int) throws -> Sighting, keepsOrder: () throws -> Bool)
    rethrows
    -> Tie?
  {
    var best: Tie?
    // The last offset that lay beyond the best tie, and had no better one.
    var overshot: Int?
    var sighting = expected
    var offset = lastOffset
    var lastResort: Tie?
    var guesses = Guesses(for: self, from: expected.reply)
    let budget = budget(after: expected.reply)
    // The rows that it has read, each with its offset.
    var seen: [RowHandle: Int] = [:]
    for step in 0..<budget {
      // A slide, too, can put one row at the head of two replies, but not of a third.
      if let head = sighting.reply.rowsRead.first, head != pinned { pinned = nil }
      seen.merge(zip(sighting.rows, sighting.offsets).filter { $0.0 != pinned }) { $1 }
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
        guard let guess = guesses.next(after: sighting) else { break }
        offset = guess
      }
      if step + 1 < budget { sighting = try read(offset) }
    }
    return best ?? lastResort.flatMap { hasPassedHeldRows($0, seen: seen) ? nil : $0 }
  }

  /// Whether most of the other held rows that were seen lie beyond a lone row, which has then been re-ranked.
  private func hasPassedHeldRows(_ tie: Tie, seen: [RowHandle: Int]) -> Bool {
    let own = tie.sighting.offsets[tie.seenCount - 1]
    let distances = held.compactMap { seen[$0] }.map { side.step * ($0 - own) }
    return distances.count { $0 > 0 } > distances.count { $0 < 0 }
  }

  /// The last held row that has the same row before it in both. `seen` are the rows that the search has read.
  private func lastTie(in sighting: Sighting, seen: [RowHandle: Int]) -> Tie? {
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
  /// - it is all that is held, and the row after it has not been seen before it;
  /// - it stands where it should, after no unknown row;
  /// - the row after it is the same; or
  /// - it follows the last row but two and precedes none, and the row between has not been seen anywhere.
  private func tieAtLastRow(in sighting: Sighting, seen: [RowHandle: Int]) -> Tie? {
    let counts = { (row: RowHandle) in isEvidence(row, in: sighting) }
    guard let last = held.lastIndex(where: counts), let index = sighting.rows.lastIndex(of: held[last]) else {
      return nil
    }
    let hasPassedNext = next.flatMap { seen[$0] }.map { side.step * ($0 - sighting.offsets[index]) < 0 }
    let isAlone = !held[..<last].contains(where: counts) && hasPassedNext != true
    let isUnmoved = !removed.contains(held[last]) || sighting.reply.growth(since: total) == 0
    let isOverlap = index < sighting.lead && sighting.offsets[index] == lastOffset && isUnmoved
    let leadsSighting = !sighting.rows[..<index].contains(where: counts) && tieByTotal(in: sighting) != nil
    // A row from further back may be pinned to the top of every reply, or re-ranked together with this one.
    let nearestSeen = held[..<last].filter(counts).suffix(2).last { seen[$0] != nil }
    let followsHeldRow = index > 0 && sighting.rows[index - 1] == nearestSeen
    let following = sighting.rows[(index + 1)...]
    let mayPrecedeHeldRow =
      following.isEmpty
      ? sighting.run.hasMore : following.contains { counts($0) && held[..<last].contains($0) }
    let precedesNext = next != nil && following.first == next
    let hasNeighbour = precedesNext || followsHeldRow && !mayPrecedeHeldRow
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
  func budget(after reply: Reply) -> Int {
    reply.growth(since: total) < 0 ? max(Self.budget, Self.rowsToCover / max(pageSize, 3)) : Self.budget
  }

  /// What the feed's first page follows, where that is plain without a pair.
  private func tieAtStart(of sighting: Sighting, seen: [RowHandle: Int]) -> Tie? {
    let beginsFeed = side == .forward && !sighting.run.hasMoreBehind && sighting.lead == 0
    guard beginsFeed, !sighting.rows.isEmpty || !sighting.run.hasMore else { return nil }
    // A feed of unread rows has lost just those that have been read.
    //
    //     held   1 2 3 of 9         →   1 2 3 4 5 6
    //     reply  4 5 6 of 6, at 0
    let haveJustTheseLeft =
      lastOffset + sighting.reply.growth(since: total) == -1 && held.allSatisfy { seen[$0] == nil }
    if haveJustTheseLeft, isAllThatIsHeld {
      return Tie(sighting: sighting, heldCount: held.count, seenCount: 0)
    }
    // The whole feed takes their place.
    return sighting.run.hasMore ? nil : Tie(sighting: sighting, heldCount: 0, seenCount: 0)
  }
}
