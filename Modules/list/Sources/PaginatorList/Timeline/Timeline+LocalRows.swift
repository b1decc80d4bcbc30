import PaginatorAsync

/// The app's inserts, moves and removals. They lie over the pieces, whose rows stay as their replies gave
/// them.
extension Timeline {
  /// Which of the local rows that a run passes stay. A renewal shows them to be gone, unless a gap may hold
  /// them.
  enum LocalSurvivors {
    case all
    case thoseAhead
    case none
  }

  /// Puts a row beside one that it has. A part of local rows takes up to `capacity`.
  mutating func put(_ row: RowHandle, beside neighbour: RowHandle, on side: PageDirection, capacity: Int) {
    guard let index = part(showing: neighbour) ?? parts(having: neighbour).first,
      let offset = parts[index].rows.firstIndex(of: neighbour)
    else {
      return
    }
    var clingsTo = side.opposite
    if case .local(_, let neighboursSide) = parts[index] { clingsTo = neighboursSide }
    let cut = cut(inPart: index, at: side == .forward ? offset + 1 : offset)
    put(row, at: cut, clingingTo: clingsTo, capacity: capacity)
  }

  /// Puts a row beyond all others at one end. A gap there may stand for rows that are yet to come, and stays
  /// outermost.
  mutating func put(_ row: RowHandle, at side: PageDirection, capacity: Int) {
    let insideGap = holdsNewestRows[side] ? edgeGap(side).map { Cut.beside($0, on: side.opposite) } : nil
    put(row, at: insideGap ?? end(side), clingingTo: side, capacity: capacity)
  }

  /// Takes a row from every place that it has.
  mutating func withdraw(_ row: RowHandle) {
    hide(row) { _ in true }
    removeLocalRow(row)
  }

  /// Hides a row in some of the pieces that have it.
  mutating func hide(_ row: RowHandle, in isOutdated: (Piece) -> Bool) {
    for index in parts(having: row) {
      guard var piece = parts[index].piece, isOutdated(piece), piece.hidden.insert(row).inserted else {
        continue
      }
      set(.piece(piece), at: index)
    }
  }

  /// Whether a reply has the row in a place that the app has not taken it from.
  func hasFromReply(_ row: RowHandle) -> Bool {
    parts(having: row).contains { parts[$0].piece?.hidden.contains(row) == false }
  }

  mutating func removeLocalRow(_ row: RowHandle) {
    for index in parts(having: row) {
      guard case .local(let rows, let side) = parts[index] else { continue }
      guard rows.count > 1 else {
        return replace(between: Cut(part: index), and: Cut(part: index + 1), with: [])
      }
      return set(.local(rows.filter { $0 != row }, clingsTo: side), at: index)
    }
  }

  /// The parts of a run in the order of travel, with the local rows from the parts that it replaces.
  ///
  /// Each stays beside the nearest row on its own side that the run holds, or else goes to that end of the
  /// run. So a pushed message stays below the ones that were missed:
  ///
  ///     held   1 2 (5)          →   1 2 3 4 (5)
  ///     reply  1 2 3 4
  func keepingLocalRows(_ survivors: LocalSurvivors, of passed: [Part], in run: Run) -> [Part] {
    let side = run.side
    let rows = run.rows
    guard passed.contains(where: { $0.piece == nil && $0.gap == nil }) else {
      return run.pieces.map(Part.piece)
    }
    let places = Dictionary(zip(rows, 0...)) { first, _ in first }
    let passedRows = passed.map { side.ordered($0.rows) }

    // By how many of the run's rows come before them.
    var kept: [Int: [Part]] = [:]
    for (index, part) in passed.enumerated() {
      guard case .local(_, let clingsTo) = part else { continue }
      let clingsAhead = clingsTo == side
      let outside =
        clingsAhead ? Array(passedRows[(index + 1)...].joined()) : passedRows[..<index].joined().reversed()
      var place = outside.lazy.compactMap { places[$0] }.first
      var groups: [Int: [RowHandle]] = [:]
      for row in clingsTo.opposite.ordered(part.rows) {
        let before = clingsAhead ? place ?? rows.count : place.map { $0 + 1 } ?? 0
        groups[before, default: []].append(row)
        place = places[row] ?? place
      }
      for (before, group) in groups {
        guard survivors == .all || survivors == .thoseAhead && clingsAhead && before == rows.count else {
          continue
        }
        kept[before, default: []].append(.local(clingsTo.opposite.ordered(group), clingsTo: clingsTo))
      }
    }
    return interleave(kept, in: run)
  }

  private func interleave(_ localParts: [Int: [Part]], in run: Run) -> [Part] {
    var waiting = localParts.sorted { $0.key < $1.key }[...]
    var result: [Part] = []
    var passedCount = 0
    for var piece in run.pieces {
      while let (before, parts) = waiting.first, before < passedCount + piece.rows.count || before == 0 {
        let count = before - passedCount
        if count > 0 {
          result.append(.piece(piece.droppingFirst(piece.rows.count - count, toward: run.side.opposite)))
          piece = piece.droppingFirst(count, toward: run.side)
          passedCount += count
        }
        result += parts
        waiting.removeFirst()
      }
      result.append(.piece(piece))
      passedCount += piece.rows.count
    }
    return result + waiting.flatMap(\.value)
  }

  private mutating func put(_ row: RowHandle, at cut: Cut, clingingTo side: PageDirection, capacity: Int) {
    let touching = cut.offset > 0 ? [cut.part] : [cut.part - 1, cut.part]
    for index in touching where parts.indices.contains(index) {
      guard case .local(var rows, side) = parts[index], rows.count < capacity else { continue }
      rows.insert(row, at: index == cut.part ? cut.offset : rows.count)
      return set(.local(rows, clingsTo: side), at: index)
    }
    replace(between: cut, and: cut, with: [.local([row], clingsTo: side)])
  }
}
