import PaginatorAsync

/// With placeholders, each gap has a count, so every row has an index in the feed.
extension Timeline {
  /// The index at which each part begins, and then the number of all indexes.
  var firstIndexes: [Int] {
    parts.reduce(into: [0]) { $0.append($0[$0.count - 1] + $1.span) }
  }

  func feedIndex(of row: RowHandle, firstIndexes: [Int]) -> Int? {
    guard let part = part(showing: row) else { return nil }
    return countedRows(ofPart: part).firstIndex(of: row).map { firstIndexes[part] + $0 }
  }

  /// The indices of the parts that stand for any of some indexes.
  func parts(at indexes: Range<Int>, firstIndexes: [Int]) -> Range<Int> {
    let first = max(firstIndexes.firstIndex(afterAll: { $0 <= indexes.lowerBound }) - 1, 0)
    let end = min(firstIndexes.firstIndex(afterAll: { $0 < indexes.upperBound }), parts.count)
    return min(first, end)..<end
  }

  /// Whether no row is at another index in the piece than here.
  func agrees(with piece: Piece) -> Bool {
    guard let offset = piece.offset else { return false }
    let firstIndexes = firstIndexes
    let given = zip([piece.rowBefore ?? .missing] + piece.rows, (offset - 1)...).filter { $0.0 != .missing }
    return given.allSatisfy { row, index in
      if let held = self.row(at: index, firstIndexes: firstIndexes) { return held == row }
      return !holds(row)
    }
  }

  /// Puts a piece in the place of whatever stands for its indexes.
  ///
  ///     held    0 1 2  (7 placeholders)  10    →   0 1 2  (2)  5 6 7  (2)  10
  ///     piece                5 6 7
  mutating func layAtIndexes(_ piece: Piece) {
    guard let start = piece.offset else { return }
    let firstIndexes = firstIndexes
    let end = start + piece.rows.count
    let before = cut(atIndex: start, firstIndexes, toward: .backward)
    var after = cut(atIndex: end, firstIndexes, toward: .forward)
    // A total may count rows that the server never gives, or too few.
    if piece.reply.key(toward: .forward) == nil || piece.rows.isEmpty {
      after = (self.end(.forward), nil)
    } else if after.cut == self.end(.forward), after.placeholders == nil {
      after.placeholders = Gap(count: 1)
    }
    // One gap has been cut in two.
    if before.placeholders?.id == after.placeholders?.id { after.placeholders?.id = PagedListGap.ID() }
    let new = [before.placeholders.map(Part.gap), .piece(piece), after.placeholders.map(Part.gap)]
    replace(between: before.cut, and: after.cut, with: new.compactMap { $0 })
  }

  /// The cut at an index. In a gap it is the cut beyond that on `side`, with the placeholders as far as
  /// there.
  private func cut(atIndex index: Int, _ firstIndexes: [Int], toward side: PageDirection)
    -> (cut: Cut, placeholders: Gap?)
  {
    // The part that stands for the index on that side. Empty pieces between are replaced.
    let neighbour = side == .forward ? index : index - 1
    guard neighbour >= 0 else { return (end(.backward), nil) }
    guard let part = parts(at: neighbour..<neighbour + 1, firstIndexes: firstIndexes).first else {
      let missingCount = index - firstIndexes[parts.count]
      return (end(.forward), side == .backward && missingCount > 0 ? Gap(count: missingCount) : nil)
    }
    if var gap = parts[part].gap {
      gap.count = side == .forward ? firstIndexes[part + 1] - index : index - firstIndexes[part]
      // The placeholders that are left take the gap's place.
      return (.beside(part, on: side), gap)
    }
    let hidden = parts[part].piece?.hidden ?? []
    let offsets = parts[part].rows.indices.filter { !hidden.contains(parts[part].rows[$0]) }
    let offset = offsets[neighbour - firstIndexes[part]]
    return (cut(inPart: part, at: side == .forward ? offset : offset + 1), nil)
  }

  private func row(at index: Int, firstIndexes: [Int]) -> RowHandle? {
    guard index >= 0, let part = parts(at: index..<index + 1, firstIndexes: firstIndexes).first,
      parts[part].gap == nil
    else { return nil }
    let row = countedRows(ofPart: part)[index - firstIndexes[part]]
    return row == .missing ? nil : row
  }

  private func countedRows(ofPart index: Int) -> [RowHandle] {
    guard let piece = parts[index].piece, !piece.hidden.isEmpty else { return parts[index].rows }
    return piece.rows.filter { !piece.hidden.contains($0) }
  }
}
