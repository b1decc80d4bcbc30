import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The rows that a list holds: segments that are free of holes, with gaps between.
///
///     [ 100 … 81 | 80 … 61 ]  gap  [ 30 … 11 ]  gap
///       a segment of 2 pieces                   the feed goes on
///
/// A row may stand in it twice, as a pinned one does, and the screen shows one of the two. This file keeps
/// the parts and their index. Only `lay` and `letGo` change segments.
struct Timeline {
  /// A gap as a snapshot keeps it.
  struct GapMark: Equatable, Sendable {
    let label: Int64
    let id: PagedListGap.ID
  }

  /// What the screen has yet to take in.
  struct Changes {
    var labels: Set<Int64> = []
    /// The rows that have left a part, and so may be held no more.
    var departed: [RowHandle] = []
  }

  private struct Occurrence {
    let label: Int64
    var isHidden: Bool
  }

  private static var spacing: Int64 { 1 << 30 }

  private(set) var parts: [Part] = []
  /// One for each part, rising, with room between them. They key the snapshot's trie.
  private(set) var labels: [Int64] = []
  private(set) var gaps: [GapMark] = []
  private(set) var pieceCount = 0
  private(set) var staleCount = 0
  private(set) var dueCount = 0
  /// How many pieces lack a source of a merge.
  private(set) var incompleteCount = 0
  /// The keys of the pages that were dropped beyond each edge, nearest last.
  var dropped = Sides<[DroppedPage]>([])
  /// Whether each edge is the newest end of the feed, though it may link to rows that are yet to come.
  var holdsNewestRows = Sides(false)
  /// Which of a row's places the screen shows: the outermost on this side.
  var shownSide = PageDirection.backward
  /// In the feed's order.
  private var occurrences: [RowHandle: [Occurrence]] = [:]
  private var changes = Changes()

  /// Whether it has a reply, if only an empty one.
  var isLoaded: Bool { pieceCount > 0 }

  var pieces: some Sequence<Piece> { parts.lazy.compactMap(\.piece) }

  // MARK: - Finding rows

  /// The index of the part with a label, or of the first beyond it.
  func index(ofLabel label: Int64) -> Int { labels.firstIndex(afterAll: { $0 < label }) }

  /// Whether any part has the row, if only as evidence.
  func has(_ row: RowHandle) -> Bool { occurrences[row] != nil }

  /// The label of the part in which the screen shows a row. Nil if the app has removed it, or it is not held.
  func label(showing row: RowHandle) -> Int64? {
    guard let places = occurrences[row] else { return nil }
    let shown = shownSide == .backward ? places.first { !$0.isHidden } : places.last { !$0.isHidden }
    return shown?.label
  }

  func holds(_ row: RowHandle) -> Bool { label(showing: row) != nil }

  func isRepeated(_ row: RowHandle) -> Bool { occurrences[row]?.count { !$0.isHidden } ?? 0 > 1 }

  var hasRepeatedRow: Bool { occurrences.keys.contains(where: isRepeated) }

  func part(showing row: RowHandle) -> Int? { label(showing: row).map(index) }

  /// The indices of all parts that have a row, in the feed's order.
  func parts(having row: RowHandle) -> [Int] { occurrences[row]?.map { index(ofLabel: $0.label) } ?? [] }

  /// The indices of a reply's pieces, found by some of its rows.
  func parts(of reply: Reply, near rows: [RowHandle]) -> [Int] {
    let candidates =
      rows.isEmpty
      ? Array(parts.indices) : Set([rows[0], rows[rows.count - 1]].flatMap(parts(having:))).sorted()
    return candidates.filter { parts[$0].piece?.reply === reply }
  }

  /// Whether a piece is still there, with all its rows.
  func hasWhole(_ piece: Piece) -> Bool {
    parts(of: piece.reply, near: piece.rows).contains { parts[$0].rows == piece.rows }
  }

  /// The rows that the screen shows in one part.
  func shownRows(ofPart index: Int) -> [RowHandle] {
    var repeated: Set<RowHandle> = []
    let own = shownSide.opposite.ordered(parts[index].rows).filter { row in
      guard label(showing: row) == labels[index] else { return false }
      return occurrences[row]?.count == 1 || repeated.insert(row).inserted
    }
    return shownSide.opposite.ordered(own)
  }

  // MARK: - Changing parts

  var hasChanges: Bool { !changes.labels.isEmpty || !changes.departed.isEmpty }

  mutating func takeChanges() -> Changes {
    defer { changes = Changes() }
    return changes
  }

  /// Has the screen see whether it still needs the items of some rows.
  mutating func noteDeparture(of rows: [RowHandle]) { changes.departed += rows }

  /// Puts `new` in the place of all that lies between two cuts. Two gaps that come to touch become one.
  mutating func replace(between one: Cut, and other: Cut, with new: [Part]) {
    let (start, end) = (min(one, other), max(one, other))
    var range = start.part..<end.part + (end.offset > 0 ? 1 : 0)
    var new = new
    if start.offset > 0 { new.insert(parts[start.part].sliced(to: 0..<start.offset), at: 0) }
    if end.offset > 0 { new.append(parts[end.part].sliced(to: end.offset..<parts[end.part].rows.count)) }

    if range.lowerBound > 0, var before = parts[range.lowerBound - 1].gap,
      new.first?.gap != nil || new.isEmpty
    {
      before.count += new.isEmpty ? 0 : new.removeFirst().span
      new.insert(.gap(before), at: 0)
      range = range.lowerBound - 1..<range.upperBound
    }
    if range.upperBound < parts.count, var after = parts[range.upperBound].gap, new.last?.gap != nil {
      after.count += new.removeLast().span
      new.append(.gap(after))
      range = range.lowerBound..<range.upperBound + 1
    }
    splice(range, with: new)
  }

  /// Changes one part where it is.
  mutating func set(_ part: Part, at index: Int) {
    forget(index)
    parts[index] = part
    register(index)
    assert(isSound(around: index..<index + 1))
  }

  /// Changes how fresh a piece is, which is nothing to the screen.
  mutating func setFreshness(_ freshness: Piece.Freshness, ofPart index: Int) {
    guard var piece = parts[index].piece else { return }
    count(piece, by: -1)
    piece.freshness = freshness
    count(piece, by: 1)
    parts[index] = .piece(piece)
  }

  /// Likewise, for every piece.
  mutating func setFreshness(_ freshness: (Piece) -> Piece.Freshness) {
    for index in parts.indices {
      guard let piece = parts[index].piece else { continue }
      let new = freshness(piece)
      if new != piece.freshness { setFreshness(new, ofPart: index) }
    }
  }

  /// Lets every gap be searched anew, which is nothing to the screen either.
  mutating func forgetFailedSearches() {
    for index in gaps.map({ index(ofLabel: $0.label) }) { forgetFailedSearch(inGapAt: index) }
  }

  mutating func forgetFailedSearch(inGapAt index: Int) {
    guard var gap = parts[index].gap else { return }
    gap.lostWay = nil
    parts[index] = .gap(gap)
  }

  private mutating func splice(_ given: Range<Int>, with givenParts: [Part]) {
    var range = given
    var new = givenParts
    // Where labels are crowded, the next n parts are spread over the first span that is wider than n².
    // Averaged over all changes, that moves O(log n) labels for each.
    var slots: Int64 { Int64(new.count + 1) }
    while range.lowerBound > 0, range.upperBound < parts.count,
      labels[range.upperBound] - labels[range.lowerBound - 1] <= slots * slots
    {
      new.append(parts[range.upperBound])
      range = range.lowerBound..<range.upperBound + 1
    }
    let high = range.upperBound < parts.count ? labels[range.upperBound] : nil
    let low = range.lowerBound > 0 ? labels[range.lowerBound - 1] : (high ?? 0) - slots * Self.spacing
    let step = high.map { ($0 - low) / slots } ?? Self.spacing

    for index in range { forget(index) }
    parts.replaceSubrange(range, with: new)
    labels.replaceSubrange(range, with: new.indices.map { low + step * Int64($0 + 1) })
    let added = range.lowerBound..<range.lowerBound + new.count
    for index in added { register(index) }
    assert(isSound(around: added))
  }

  private mutating func register(_ index: Int) {
    let (part, label) = (parts[index], labels[index])
    changes.labels.insert(label)
    if let gap = part.gap {
      gaps.insert(GapMark(label: label, id: gap.id), at: gaps.firstIndex(afterAll: { $0.label < label }))
    }
    if let piece = part.piece { count(piece, by: 1) }
    let hidden = part.piece?.hidden ?? []
    for row in part.rows where row != .missing {
      let occurrence = Occurrence(label: label, isHidden: hidden.contains(row))
      guard let place = occurrences[row]?.firstIndex(afterAll: { $0.label < label }) else {
        occurrences[row] = [occurrence]
        continue
      }
      noteChange(wherever: row)
      occurrences[row]?.insert(occurrence, at: place)
    }
  }

  private mutating func forget(_ index: Int) {
    let (part, label) = (parts[index], labels[index])
    changes.labels.insert(label)
    if part.gap != nil { gaps.remove(at: gaps.firstIndex(afterAll: { $0.label < label })) }
    if let piece = part.piece { count(piece, by: -1) }
    for row in part.rows {
      guard var places = occurrences.removeValue(forKey: row) else { continue }
      places.remove(at: places.firstIndex(afterAll: { $0.label < label }))
      if places.isEmpty {
        changes.departed.append(row)
      } else {
        occurrences[row] = places
        noteChange(wherever: row)
      }
    }
  }

  /// A row that stands in two parts may now show in the other.
  private mutating func noteChange(wherever row: RowHandle) {
    if let label = label(showing: row) { changes.labels.insert(label) }
  }

  private mutating func count(_ piece: Piece, by step: Int) {
    pieceCount += step
    if piece.freshness != .fresh { staleCount += step }
    if piece.freshness == .due { dueCount += step }
    if !piece.reply.leftOutSources.isEmpty { incompleteCount += step }
  }

  /// The invariants, around parts that have changed: labels rise, no two gaps touch, no run of local rows is
  /// empty, and the index has each row and gap.
  private func isSound(around changed: Range<Int>) -> Bool {
    let around = (changed.lowerBound - 1..<changed.upperBound + 1).clamped(to: parts.indices)
    return around.allSatisfy { index in
      let (part, label) = (parts[index], labels[index])
      let isInOrder = index == 0 || labels[index - 1] < label
      let touchesGap = index > 0 && parts[index - 1].gap != nil
      switch part {
      case .gap(let gap):
        let mark = gaps[gaps.firstIndex(afterAll: { $0.label < label })]
        return isInOrder && !touchesGap && gap.count >= 0 && mark.id == gap.id
      case .local(let rows, _) where rows.isEmpty: return false
      case .piece, .local:
        return isInOrder
          && part.rows.allSatisfy {
            $0 == .missing || occurrences[$0]?.contains { $0.label == label } == true
          }
      }
    }
  }
}
