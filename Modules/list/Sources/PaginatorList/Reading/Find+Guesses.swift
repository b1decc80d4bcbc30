import PaginatorAsync

extension Find {
  /// Where a search reads next, until it has found a pair of held rows.
  struct Guesses {
    private let find: Find
    /// The reply by whose total they were made.
    private var basis: Reply
    private var remaining: ArraySlice<Int>
    private var tried: Set<Int> = []
    /// The offsets that have been read since the total last changed.
    private var covered: Set<Int> = []
    private var loneRows: Set<RowHandle> = []

    init(for find: Find, from reply: Reply) {
      self.find = find
      basis = reply
      remaining = find.likelyOffsets(by: reply)[...]
    }

    /// The offset to read after a sighting that has no tie. Nil if none is left.
    mutating func next(after sighting: Sighting) -> Int? {
      let reply = sighting.reply
      let hasOtherTotal = reply.growth(since: basis.total) != 0
      if hasOtherTotal, reply.recency > basis.recency {
        basis = reply
        remaining = find.likelyOffsets(by: reply)[...]
        covered = []
      }
      if reply.growth(since: basis.total) == 0 { covered.formUnion(sighting.offsets) }
      if let end = sighting.feedEnd {
        remaining.removeAll { $0 - (find.side == .backward ? find.pageSize : 0) >= end }
      }

      if let (row, guess) = aroundLoneRow(in: sighting), loneRows.insert(row).inserted { return guess }
      while let likely = remaining.popFirst() {
        if let guess = pastCovered(likely), tried.insert(guess).inserted { return guess }
      }
      return nil
    }

    /// Moves a guess on to the last of the rows there that have been read, so that no request is spent on those.
    ///
    ///     read    20 … 30
    ///     guess        25 … 35     →   30 … 40
    private func pastCovered(_ guess: Int) -> Int? {
      // Only the first page shows that the feed begins there.
      guard guess > 0, covered.contains(guess) else { return guess }
      let offsets = (1...find.pageSize).lazy.map { guess + find.side.step * $0 }
      let unread = offsets.first { !covered.contains($0) }
      return unread.flatMap { (0..<(basis.total ?? .max)).contains($0) ? $0 - find.side.step : nil }
    }

    /// A held row at either end of a sighting may have its neighbour just outside.
    private func aroundLoneRow(in sighting: Sighting) -> (row: RowHandle, offset: Int)? {
      let places = sighting.rows.indices.filter { sighting.rows[$0] != find.pinned }
      let ends = [places.first, places.last].compactMap { $0 }
      let lone = ends.last { sighting.offsets[$0] > 0 && find.held.contains(sighting.rows[$0]) }
      return lone.map {
        (sighting.rows[$0], max(sighting.offsets[$0] - find.side.step * find.pageSize / 2, 0))
      }
    }
  }

  /// The offsets at which to look for the last row, the likeliest first.
  private func likelyOffsets(by reply: Reply) -> [Int] {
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
    return offsets.map { max(0, min($0, end)) }
  }
}
