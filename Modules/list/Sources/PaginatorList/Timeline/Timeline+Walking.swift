import PaginatorAsync

/// A row from a reply, where a timeline has it.
struct HeldRow {
  let row: RowHandle
  let part: Int
  /// How many of its part's rows come before it.
  let offset: Int
  /// How many gaps lie between it and the start of the walk.
  let gapsPassed: Int
}

/// How to get around a timeline. Each works in both directions, so that the rule is written once.
extension Timeline {
  /// The cut beyond all parts on one side.
  func end(_ side: PageDirection) -> Cut { Cut(part: side == .forward ? parts.count : 0) }

  func cut(beside held: HeldRow, on side: PageDirection) -> Cut {
    cut(inPart: held.part, at: side == .forward ? held.offset + 1 : held.offset)
  }

  func cut(inPart part: Int, at offset: Int) -> Cut {
    offset > 0 && offset == parts[part].rows.count ? Cut(part: part + 1) : Cut(part: part, offset: offset)
  }

  /// The indices of the parts beyond a cut, nearest first. One that it lies in comes first.
  func indices(from cut: Cut, toward side: PageDirection) -> StrideTo<Int> {
    side == .forward
      ? stride(from: cut.part, to: parts.count, by: 1)
      : stride(from: cut.offset > 0 ? cut.part : cut.part - 1, to: -1, by: -1)
  }

  /// The rows from replies that lie beyond a cut, nearest first.
  func rows(from cut: Cut, toward side: PageDirection) -> HeldRows {
    HeldRows(parts: parts, start: cut, side: side, indices: indices(from: cut, toward: side).makeIterator())
  }

  /// Likewise, as far as the next gap.
  func rowsInSegment(from cut: Cut, toward side: PageDirection) -> some Sequence<HeldRow> {
    rows(from: cut, toward: side).lazy.prefix { $0.gapsPassed == 0 }
  }

  /// The nearest of those.
  func nextRowInSegment(from cut: Cut, toward side: PageDirection) -> HeldRow? {
    rowsInSegment(from: cut, toward: side).first { _ in true }
  }

  /// Whether the app has removed a row from there, or moved it away.
  func isHidden(_ held: HeldRow) -> Bool { parts[held.part].piece?.hidden.contains(held.row) == true }

  /// The index of the nearest gap beyond a cut.
  func gap(from cut: Cut, toward side: PageDirection) -> Int? {
    let label = cut.part < labels.count ? labels[cut.part] : .max
    let next = gaps.firstIndex(afterAll: { $0.label < label })
    let place = side == .forward ? next : next - 1
    return gaps.indices.contains(place) ? index(ofLabel: gaps[place].label) : nil
  }

  /// The cut at which the segment ends that a cut lies in.
  func segmentEnd(from cut: Cut, toward side: PageDirection) -> Cut {
    gap(from: cut, toward: side).map { Cut.beside($0, on: side.opposite) } ?? end(side)
  }

  /// The indices of that segment's parts.
  func segment(at cut: Cut) -> Range<Int> {
    segmentEnd(from: cut, toward: .backward).part..<segmentEnd(from: cut, toward: .forward).part
  }

  /// The index of the nearest piece beyond a cut, unless a gap comes first.
  func piece(from cut: Cut, toward side: PageDirection) -> Int? {
    let stop = indices(from: cut, toward: side).first { parts[$0].piece != nil || parts[$0].gap != nil }
    return stop.flatMap { parts[$0].piece == nil ? nil : $0 }
  }

  func hasPiece(beyond cut: Cut, toward side: PageDirection) -> Bool {
    indices(from: cut, toward: side).contains { parts[$0].piece != nil }
  }

  /// The index of the outermost piece on one side.
  func outermostPiece(_ side: PageDirection) -> Int? {
    indices(from: end(side), toward: side.opposite).first { parts[$0].piece != nil }
  }

  /// That piece itself.
  func edgePiece(_ side: PageDirection) -> Piece? { outermostPiece(side).flatMap { parts[$0].piece } }

  /// The cut beside that piece, from which an edge reads on.
  func cutBeyondPieces(_ side: PageDirection) -> Cut {
    outermostPiece(side).map { .beside($0, on: side) } ?? end(side)
  }

  /// The index of the gap beyond all rows on one side. Nil if the feed ends there.
  func edgeGap(_ side: PageDirection) -> Int? {
    let index = side == .forward ? parts.count - 1 : 0
    return parts.indices.contains(index) && parts[index].gap != nil ? index : nil
  }

  /// The index of a gap that has rows on both sides.
  func innerGap(_ id: PagedListGap.ID) -> Int? {
    let index = gaps.first { $0.id == id }.map { self.index(ofLabel: $0.label) }
    return index.flatMap { $0 > 0 && $0 < parts.count - 1 ? $0 : nil }
  }

  func isAtEnd(_ side: PageDirection) -> Bool { isLoaded && edgeGap(side) == nil }

  /// Whether a row that the app puts at that end of the feed has a place here.
  func holdsEnd(_ side: PageDirection) -> Bool { isAtEnd(side) || holdsNewestRows[side] }

  /// The pieces of each segment, in the feed's order.
  var segments: [[Piece]] { parts.split { $0.gap != nil }.map { $0.compactMap(\.piece) } }
}

/// A walk along the rows that came from replies.
struct HeldRows: Sequence, IteratorProtocol {
  let parts: [Part]
  let start: Cut
  let side: PageDirection
  var indices: StrideToIterator<Int>
  var part = 0
  var offsets = stride(from: 0, to: 0, by: 1).makeIterator()
  var rows: [RowHandle] = []
  var gapsPassed = 0

  mutating func next() -> HeldRow? {
    while true {
      if let offset = offsets.next() {
        return HeldRow(row: rows[offset], part: part, offset: offset, gapsPassed: gapsPassed)
      }
      guard let index = indices.next() else { return nil }
      enter(index)
    }
  }

  private mutating func enter(_ index: Int) {
    part = index
    rows = parts[index].piece?.rows ?? []
    if parts[index].gap != nil { gapsPassed += 1 }
    let inner = index == start.part && !rows.isEmpty ? start.offset : nil
    let walk =
      side == .forward
      ? stride(from: inner ?? 0, to: rows.count, by: 1)
      : stride(from: (inner ?? rows.count) - 1, to: -1, by: -1)
    offsets = walk.makeIterator()
  }
}
