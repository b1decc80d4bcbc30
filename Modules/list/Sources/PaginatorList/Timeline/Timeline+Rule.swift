import PaginatorAsync

/// The one rule by which rows come in. The next page, a catch-up, the latest rows, a fill, a return to
/// dropped rows and a renewal all read on from some row, and lay the reply.
///
/// The drawings go forward. `|` is the cut that the reply is known to follow, and `··` is a gap.
extension Timeline {
  /// What a run does to the rows ahead of it.
  struct Landing {
    /// It replaces everything up to here.
    var end: Cut
    /// Whether a gap follows it.
    var leavesGap: Bool
    /// Whether it shows where it lies among the rows ahead.
    var isTied: Bool
  }

  /// Puts in a run that is known to follow a cut. With `dropsLocalRows`, the local rows that it passes go
  /// too.
  mutating func lay(_ run: Run, after cut: Cut, dropsLocalRows: Bool = false) {
    let side = run.side
    // What follows these rows is held before them, so they are gone.
    //
    //     held   7 8 9 ·· 1 2 |       →   7 8 9 ··
    //     reply                 8 9
    if isOvertaken(at: cut, by: run) {
      return letGo(between: segmentEnd(from: cut, toward: side.opposite), and: cut)
    }

    let landing = landing(of: run, after: cut)
    let passed = parts(between: cut, and: landing.end, toward: side)
    let survivors: LocalSurvivors = !dropsLocalRows ? .all : landing.leavesGap ? .thoseAhead : .none
    var new = keepingLocalRows(survivors, of: passed, in: run)
    if landing.leavesGap {
      // A gap that has shrunk keeps its ID.
      var gap = passed.lazy.compactMap(\.gap).first ?? Gap()
      if gap.lostWay == side { gap.lostWay = nil }
      new.append(.gap(gap))
    }
    let isOutermost = cut == end(side.opposite)
    if isOutermost, run.hasMoreBehind, run.pieces[0].reachesEnd[side.opposite] {
      new.insert(.gap(Gap()), at: 0)
    }

    if isOutermost { noteReturn(of: run, at: side.opposite) }
    if landing.end == end(side) { noteReturn(of: run, at: side) }
    if !run.hasMore { dropped[side] = [] }
    replace(between: cut, and: landing.end, with: side.ordered(new))
  }

  /// Puts in a run as a segment of its own, beyond a gap after the cut.
  mutating func layApart(_ run: Run, after cut: Cut, beyond gap: Gap) {
    let side = run.side
    // The new gap must not merge with one that lies ahead, so an empty piece parts them until the run
    // replaces it.
    let spacer = Part.piece(run.droppingFirst(run.rows.count).pieces[0])
    replace(between: cut, and: cut, with: side.ordered([.gap(gap), spacer]))
    guard let index = gaps.first(where: { $0.id == gap.id }).map({ self.index(ofLabel: $0.label) }) else {
      return
    }
    holdsNewestRows[side] = false
    lay(run, after: .beside(index, on: side))
  }

  /// Turns all that lies between two cuts into a gap. So go the empty replies that would be all that is left
  /// of a segment.
  mutating func letGo(between one: Cut, and other: Cut) {
    var bounds = Sides(backward: min(one, other), forward: max(one, other))
    for side in PageDirection.both {
      let stop = indices(from: bounds[side], toward: side).first {
        parts[$0].gap != nil || !parts[$0].rows.isEmpty
      }
      let isRestEmpty = stop.map { parts[$0].gap != nil } ?? true
      if isRestEmpty { bounds[side] = segmentEnd(from: bounds[side], toward: side) }
      if !hasAnyRow(beyond: bounds[side], toward: side) { holdsNewestRows[side] = false }
    }
    let gone = parts(between: bounds.backward, and: bounds.forward, toward: .forward)
    replace(
      between: bounds.backward, and: bounds.forward, with: [.gap(Gap(count: gone.map(\.span).reduce(0, +)))])
    // A search that has failed beside them says nothing of the rows that border the gap now.
    let start = bounds.backward
    let place = start.offset > 0 ? start.part + 1 : max(start.part - 1, 0)
    if let index = gap(from: Cut(part: place), toward: .forward) { forgetFailedSearch(inGapAt: index) }
  }

  func landing(of run: Run, after cut: Cut) -> Landing {
    let side = run.side
    // Nothing lies beyond the end of the feed.
    //
    //     held   1 2 | 3 4 ·· 8 9     →   1 2 3 5
    //     reply        3 5 (end)
    guard run.hasMore else { return Landing(end: end(side), leavesGap: false, isTied: true) }

    // The reply replaces all that it has passed, as far as its last tie.
    //
    //     held   1 2 | ·· 4 5 6 7 8   →   1 2 3 5 6 7 8
    //     reply        3 5 6 7
    let tie = lastTie(of: run, after: cut)
    let start = tie?.cut ?? cut
    if let joint = joint(of: run, beyond: start) {
      return Landing(end: joint, leavesGap: false, isTied: tie != nil)
    }
    guard let next = rows(from: start, toward: side).first(where: { _ in true }) else {
      return Landing(end: beyondGap(from: start, toward: side), leavesGap: true, isTied: tie != nil)
    }
    // It ends on held rows, as above, so no gap is left.
    if tie?.endsRun == true, next.gapsPassed == 0 {
      return Landing(end: start, leavesGap: false, isTied: true)
    }

    // The rest stays beyond a gap, since the reply has not shown where it lies.
    //
    //     held   1 | 2 3 4 5          →   1 2 3 x ·· 4 5
    //     reply      2 3 x
    //
    // But a last single row goes, since no pair could ever tie it. So does a segment that the reply holds
    // whole.
    //
    //     held   1 | 2 3 4            →   1 2 3 x ··
    //     reply      2 3 x
    let nextCut = self.cut(beside: next, on: side.opposite)
    let isEntered = next.gapsPassed == 0 && (tie != nil || hasRow(behind: cut, toward: side))
    let own = Set(run.rows)
    let rest = rowsInSegment(from: nextCut, toward: side).lazy.filter {
      !own.contains($0.row) && holds($0.row)
    }
    let leftCount = Array(rest.prefix(2)).count
    let isSingleLastRow = isEntered && leftCount == 1
    if isSingleLastRow || leftCount == 0 || isEntered && run.passesRest {
      let end = beyondGap(from: nextCut, toward: side)
      return Landing(end: end, leavesGap: true, isTied: tie != nil || leftCount == 0)
    }
    // Rows that the reply holds do not stay at the head of the rest. Reading back from an old place of a
    // pinned row would show that nothing lies before it.
    //
    //     held   | pin 5 6            →   pin 1 2 ·· 5 6
    //     reply    pin 1 2
    let repeated = Array(rowsInSegment(from: nextCut, toward: side).prefix { own.contains($0.row) })
    let head = next.gapsPassed == 0 ? start : beyondGap(from: start, toward: side)
    let end = repeated.last.map { self.cut(beside: $0, on: side) } ?? head
    return Landing(end: end, leavesGap: true, isTied: tie != nil)
  }

  /// Whether a run that follows some rows is held already, in an earlier segment than those.
  func isOvertaken(at cut: Cut, by run: Run) -> Bool {
    hasRow(behind: cut, toward: run.side) && holdsInEarlierSegment(run, than: cut)
  }

  /// Whether the run, or a segment before that of the cut, ends on two rows that are neighbours in the other.
  func holdsInEarlierSegment(_ run: Run, than cut: Cut) -> Bool {
    let side = run.side
    guard let gap = gap(from: cut, toward: side.opposite), gap != edgeGap(side.opposite) else { return false }
    let pairs = run.rows.pairs
    return pairs.contains { pair in
      cuts(after: pair, toward: side).contains { held in
        let isEarlier = !held.isBeyond(.beside(gap, on: side.opposite), toward: side)
        return isEarlier && (pair == pairs.last || !hasRow(behind: held, toward: side.opposite))
      }
    }
  }

  /// Whether a segment ends at a cut, and all its rows show in other segments.
  func isStrayCopy(before cut: Cut, toward side: PageDirection) -> Bool {
    guard hasRow(behind: cut, toward: side), !hasRow(behind: cut, toward: side.opposite) else { return false }
    let own = segment(at: cut)
    return rowsInSegment(from: cut, toward: side.opposite).allSatisfy { held in
      part(showing: held.row).map { !own.contains($0) } ?? false
    }
  }

  /// Whether a run would replace rows that were asked for later than it was.
  func hasNewerPiece(under run: Run, after cut: Cut) -> Bool {
    let replaced = parts(between: cut, and: landing(of: run, after: cut).end, toward: run.side)
    // A cached page is older than the list's request for it.
    let cachedAt = run.pieces.map(\.reply).filter { !$0.isFromSource }.map(\.requestedAt).min()
    return replaced.compactMap(\.piece?.reply).contains { reply in
      reply.timing.sent > run.sent || cachedAt.map { $0 < reply.requestedAt } == true
    }
  }

  /// The parts between two cuts, as a reader going from the first to the second meets them.
  func parts(between near: Cut, and far: Cut, toward side: PageDirection) -> [Part] {
    let (start, end) = (min(near, far), max(near, far))
    guard start < end else { return [] }
    let between = (start.part..<end.part + (end.offset > 0 ? 1 : 0)).map { index in
      let lower = index == start.part ? start.offset : 0
      return parts[index].sliced(to: lower..<(index == end.part ? end.offset : parts[index].rows.count))
    }
    return side.ordered(between)
  }

  // MARK: - Evidence

  /// The cut after the last pair of rows that are neighbours both in the run and ahead of it.
  ///
  /// A pair from far ahead may have been re-ranked, so it counts only if the run ends on it.
  private func lastTie(of run: Run, after cut: Cut) -> (cut: Cut, endsRun: Bool)? {
    let (side, own) = (run.side, run.rows)
    guard hasAnyRow(beyond: cut, toward: side), let last = own.pairs.last else { return nil }
    let final = cuts(after: last, toward: side).first { held in
      rows(from: held, toward: side.opposite).prefix(2).allSatisfy {
        self.cut(beside: $0, on: side).isBeyond(cut, toward: side)
      }
    }
    if let final { return (final, true) }

    let places = Dictionary(zip(own.pairs, 0...)) { first, _ in first }
    let ownRows = Set(own)
    var found: (cut: Cut, place: Int)?
    var previous: HeldRow?
    var passedCount = 0
    for held in rows(from: cut, toward: side) {
      defer { previous = held }
      guard let previous else { continue }
      if !ownRows.contains(previous.row) { passedCount += 1 }
      guard passedCount < own.count else { break }
      guard previous.gapsPassed == held.gapsPassed,
        let place = places[Pair(first: previous.row, second: held.row)], place > found?.place ?? -1
      else { continue }
      found = (self.cut(beside: held, on: side), place)
    }
    // Going backward, a row that is pinned to every reply comes last, and shows nothing new.
    let endsOnPinnedRow = side == .backward && isRepeated(last.second)
    return found.map { ($0.cut, endsOnPinnedRow && $0.place == own.count - 3) }
  }

  /// The cut before the next piece, if the run's cursor is the very key that loaded it.
  private func joint(of run: Run, beyond start: Cut) -> Cut? {
    let side = run.side
    guard let last = run.pieces.last else { return nil }
    let next = indices(from: start, toward: side).lazy.filter { parts[$0].piece != nil }.prefix(2).first {
      parts[$0].piece?.reachesEnd[side.opposite] == true && (start.offset == 0 || $0 != start.part)
    }
    guard let next, let piece = parts[next].piece, last.key(toward: side) == piece.reply.key else {
      return nil
    }
    // A key that counts proves nothing, but an empty page that has ended the feed can wait for its own renewal.
    guard last.offset == nil || piece.rows.isEmpty && piece.freshness == .due else { return nil }
    // A cursor may hide an offset, so it does not take held rows away unless the run ends as they do.
    let joint = Cut.beside(next, on: side.opposite)
    let passed = parts(between: start, and: joint, toward: side).flatMap {
      side.ordered($0.piece?.rows ?? [])
    }
    return passed.isEmpty || passed.last == run.rows.last ? joint : nil
  }

  /// The cut after each place where the timeline has the two rows side by side, in the order of travel.
  func cuts(after pair: Pair, toward side: PageDirection) -> [Cut] {
    side.ordered(parts(having: pair.second)).compactMap { index in
      guard let offset = parts[index].piece?.rows.firstIndex(of: pair.second) else { return nil }
      let held = HeldRow(row: pair.second, part: index, offset: offset, gapsPassed: 0)
      let before = nextRowInSegment(from: cut(beside: held, on: side.opposite), toward: side.opposite)
      return before?.row == pair.first ? cut(beside: held, on: side) : nil
    }
  }

  /// Whether two rows stand side by side anywhere, in the order of travel.
  func has(_ pair: Pair, toward side: PageDirection) -> Bool { !cuts(after: pair, toward: side).isEmpty }

  var hasRows: Bool { hasAnyRow(beyond: end(.backward), toward: .forward) }

  func hasAnyRow(beyond cut: Cut, toward side: PageDirection) -> Bool {
    rows(from: cut, toward: side).contains { _ in true }
  }

  /// Whether any row would be left without those between two cuts.
  func hasAnyRow(outside one: Cut, and other: Cut) -> Bool {
    hasAnyRow(beyond: min(one, other), toward: .backward)
      || hasAnyRow(beyond: max(one, other), toward: .forward)
  }

  /// Whether the cut's own segment has a row before it.
  func hasRow(behind cut: Cut, toward side: PageDirection) -> Bool {
    nextRowInSegment(from: cut, toward: side.opposite) != nil
  }

  private func beyondGap(from cut: Cut, toward side: PageDirection) -> Cut {
    gap(from: cut, toward: side).map { .beside($0, on: side) } ?? end(side)
  }

  /// An edge has grown along the pages that were dropped there, or else by a way that leaves those behind.
  private mutating func noteReturn(of run: Run, at edge: PageDirection) {
    let nearest = dropped[edge].suffix(DroppedPage.mostPassedOver + 1)
    if let index = nearest.lastIndex(where: { page in run.pieces.contains { $0.reply.key == page.key } }) {
      let page = dropped[edge][index]
      dropped[edge].removeSubrange(index...)
      // Another reply under its key was never the neighbour of the next one.
      if !run.pieces.contains(where: { page.wasGiven(by: $0.reply) }), let next = dropped[edge].indices.last {
        dropped[edge][next].requestedAt = nil
      }
    } else if edge == run.side || !run.hasMoreBehind {
      dropped[edge] = []
    }
  }
}
