import PaginatorAsync

/// Rows in order, as a linked list of small chunks with an index by ID, so that no change costs more than a chunk.
///
/// Each chunk belongs to one page, and a page goes by the number of its first chunk, which stays even when empty.
/// Labels rise along the list, with room between them. They order any two rows, and key the snapshot's trie.
struct RowChunks<Item: Sendable, ID: Hashable & Sendable> {
  struct Chunk {
    let page: Int
    var label: Int64
    var neighbours: Sides<Int?>
    var rows: [Row<Item, ID>] = []
  }

  /// What has happened since the changes were last taken.
  struct Changes {
    var vacated: [(label: Int64, page: Int)] = []
    var chunks: Set<Int> = []
  }

  private static var capacity: Int { 64 }
  private static var spacing: Int64 { 1 << 24 }

  private(set) var chunks: [Int: Chunk] = [:]
  private(set) var count = 0
  private var chunkOfRow: [ID: Int] = [:]
  private var ends = Sides<Int?>(nil)
  private var changes = Changes()
  private var lastNumber = 0

  func contains(_ id: ID) -> Bool { chunkOfRow[id] != nil }

  func chunkNumber(holding id: ID) -> Int? { chunkOfRow[id] }

  func chunk(holding id: ID) -> Chunk? { chunkOfRow[id].flatMap { chunks[$0] } }

  subscript(id: ID) -> Row<Item, ID>? { locate(id).flatMap { chunks[$0.chunk]?.rows[$0.index] } }

  func place(of id: ID) -> RowPlace? {
    guard let (number, index) = locate(id), let chunk = chunks[number] else { return nil }
    return RowPlace(label: chunk.label, index: index, page: chunk.page, standing: chunk.rows[index].standing)
  }

  func rows(ofPage page: Int) -> [Row<Item, ID>] { numbers(ofPage: page).flatMap { chunks[$0]?.rows ?? [] } }

  func hasRows(inPage page: Int) -> Bool {
    numbers(ofPage: page).contains { chunks[$0]?.rows.isEmpty == false }
  }

  /// Visits the rows beyond `id` toward `direction`, until `visit` returns false. With no `id` it begins with the
  /// rows of `page`, or with none at the list's end.
  func walk(
    beyond id: ID?, orFrom page: Int? = nil, toward direction: PageDirection,
    _ visit: (Row<Item, ID>, _ page: Int) -> Bool
  ) {
    var (next, skipped) = (
      page.flatMap { chunk(ofPage: $0, at: direction.opposite) } ?? ends[direction.opposite], Int?.none
    )
    if let id {
      guard let start = locate(id) else { return }
      (next, skipped) = (start.chunk, start.index)
    }
    while let chunk = next.flatMap({ chunks[$0] }) {
      var index =
        skipped.take().map { $0 + direction.step } ?? (direction == .forward ? 0 : chunk.rows.count - 1)
      while index >= 0, index < chunk.rows.count {
        guard visit(chunk.rows[index], chunk.page) else { return }
        index += direction.step
      }
      next = chunk.neighbours[direction]
    }
  }

  /// Starts an empty page after another, or with nil before all, and gives its number.
  mutating func addPage(after page: Int?) -> Int {
    addChunk(toPage: nil, after: page.flatMap { chunk(ofPage: $0, at: .forward) })
  }

  /// Removes a page, and gives the rows that it held.
  mutating func removePage(_ page: Int) -> [Row<Item, ID>] {
    let rows = rows(ofPage: page)
    for index in 0..<rows.count { chunkOfRow[rows[index].id] = nil }
    count -= rows.count
    for number in numbers(ofPage: page) { removeChunk(number) }
    return rows
  }

  /// Moves the rest of a row's page to a new one, and gives the numbers of the two.
  mutating func splitPage(after id: ID) -> (page: Int, rest: Int)? {
    guard let page = chunk(holding: id)?.page else { return nil }
    let moved = Array(rows(ofPage: page).drop { $0.id != id }.dropFirst())
    for row in moved { remove(row.id) }
    let rest = addChunk(toPage: nil, after: numbers(ofPage: page).last)
    insert(moved, in: rest, at: 0)
    return (page, rest)
  }

  /// Adds rows that are not held yet to one end of a page.
  mutating func insert(_ rows: [Row<Item, ID>], inPage page: Int?, at side: PageDirection) {
    guard let number = page.flatMap({ chunk(ofPage: $0, at: side) }) else { return }
    insert(rows, in: number, at: side == .forward ? chunks[number]?.rows.count ?? 0 : 0)
  }

  /// Adds rows that are not held yet beside a row, to that row's page.
  mutating func insert(_ rows: [Row<Item, ID>], beside id: ID, on side: PageDirection) {
    guard let (number, index) = locate(id) else { return }
    insert(rows, in: number, at: side == .forward ? index + 1 : index)
  }

  /// Changes a row where it is. If it gets another ID, that must not be held yet.
  mutating func update(_ id: ID, _ change: (inout Row<Item, ID>) -> Void) {
    guard let (number, index) = locate(id), var row = chunks[number]?.rows[index] else { return }
    change(&row)
    if row.id != id { (chunkOfRow[id], chunkOfRow[row.id]) = (nil, number) }
    chunks[number]?.rows[index] = row
    changes.chunks.insert(number)
  }

  @discardableResult
  mutating func remove(_ id: ID) -> Row<Item, ID>? {
    guard let (number, index) = locate(id) else { return nil }
    let row = chunks[number]?.rows.remove(at: index)
    chunkOfRow[id] = nil
    count -= 1
    changes.chunks.insert(number)
    if let chunk = chunks[number], chunk.rows.isEmpty, chunk.page != number { removeChunk(number) }
    return row
  }

  mutating func takeChanges() -> Changes {
    defer { changes = Changes() }
    assert(count == chunkOfRow.count, "An ID is held twice, or the index has a row that is gone.")
    assert(changes.chunks.allSatisfy(isSound), "A chunk is too large, out of order or not in the index.")
    return changes
  }

  private func isSound(_ number: Int) -> Bool {
    guard let chunk = chunks[number] else { return true }
    let labels = [chunk.neighbours.backward, number, chunk.neighbours.forward].compactMap { label(of: $0) }
    return chunk.rows.count <= Self.capacity && zip(labels, labels.dropFirst()).allSatisfy(<)
      && chunk.rows.allSatisfy { chunkOfRow[$0.id] == number }
  }

  private func locate(_ id: ID) -> (chunk: Int, index: Int)? {
    guard let number = chunkOfRow[id], let rows = chunks[number]?.rows else { return nil }
    // From the end, where the rows that seams and live inserts ask about mostly are.
    var index = rows.count - 1
    while index >= 0, rows[index].id != id { index -= 1 }
    return index < 0 ? nil : (number, index)
  }

  private func label(of number: Int?) -> Int64? { number.flatMap { chunks[$0]?.label } }

  private func chunk(ofPage page: Int, at side: PageDirection) -> Int? {
    if side == .backward { return page }
    // Live inserts make the last page long, so it is not walked.
    return ends.forward.flatMap { chunks[$0]?.page == page ? $0 : nil } ?? numbers(ofPage: page).last
  }

  private func numbers(ofPage page: Int) -> [Int] {
    Array(sequence(first: page) { chunks[$0]?.neighbours.forward }.prefix { chunks[$0]?.page == page })
  }

  private mutating func insert(_ rows: [Row<Item, ID>], in number: Int, at index: Int) {
    guard !rows.isEmpty else { return }
    for index in 0..<rows.count { chunkOfRow.updateValue(number, forKey: rows[index].id) }
    count += rows.count
    chunks[number]?.rows.insert(contentsOf: rows, at: index)
    changes.chunks.insert(number)
    guard let chunk = chunks[number], chunk.rows.count > Self.capacity else { return }

    let size = Self.capacity / 2
    chunks[number]?.rows = Array(chunk.rows.prefix(size))
    var last = number
    for start in stride(from: size, to: chunk.rows.count, by: size) {
      let piece = Array(chunk.rows[start...].prefix(size))
      last = addChunk(toPage: chunk.page, after: last)
      chunks[last]?.rows = piece
      for index in 0..<piece.count { chunkOfRow.updateValue(last, forKey: piece[index].id) }
      changes.chunks.insert(last)
    }
  }

  /// With no page, the chunk begins one. With nothing to follow, it comes first.
  private mutating func addChunk(toPage page: Int?, after previous: Int?) -> Int {
    lastNumber += 1
    let next = previous.map { chunks[$0]?.neighbours.forward } ?? ends.backward
    let label = previous.map { freeLabel(after: $0) } ?? (label(of: next) ?? 0) - Self.spacing
    chunks[lastNumber] = Chunk(
      page: page ?? lastNumber, label: label, neighbours: Sides(backward: previous, forward: next))
    link(previous, lastNumber)
    link(lastNumber, next)
    return lastNumber
  }

  private mutating func removeChunk(_ number: Int) {
    guard let chunk = chunks.removeValue(forKey: number) else { return }
    changes.vacated.append((chunk.label, chunk.page))
    link(chunk.neighbours.backward, chunk.neighbours.forward)
  }

  private mutating func link(_ first: Int?, _ second: Int?) {
    if let first { chunks[first]?.neighbours.forward = second } else { ends.backward = second }
    if let second { chunks[second]?.neighbours.backward = first } else { ends.forward = first }
  }

  /// Where labels are crowded, it spreads the next n chunks over the first span that is wider than n².
  /// Averaged over all inserts, that moves O(log n) labels for each.
  private mutating func freeLabel(after number: Int) -> Int64 {
    let low = label(of: number) ?? 0
    var crowded: [Int] = []
    var bound = chunks[number]?.neighbours.forward
    var slots: Int64 { Int64(crowded.count + 2) }
    while let next = bound, let high = label(of: next), high - low <= slots * slots {
      crowded.append(next)
      bound = chunks[next]?.neighbours.forward
    }
    let step = label(of: bound).map { ($0 - low) / slots } ?? Self.spacing
    for (index, moved) in crowded.enumerated() {
      guard let chunk = chunks[moved] else { continue }
      changes.vacated.append((chunk.label, chunk.page))
      changes.chunks.insert(moved)
      chunks[moved]?.label = low + step * Int64(index + 2)
    }
    return low + step
  }
}

/// Where a row is. It holds until the rows next change.
struct RowPlace {
  let label: Int64
  let index: Int
  let page: Int
  let standing: RowStanding

  /// Whether a reader going in `direction` meets this place after `other`.
  func isBeyond(_ other: RowPlace, toward direction: PageDirection) -> Bool {
    direction == .forward
      ? (label, index) > (other.label, other.index) : (label, index) < (other.label, other.index)
  }
}
