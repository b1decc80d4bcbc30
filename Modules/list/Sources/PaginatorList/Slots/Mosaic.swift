import PaginatorAsync

/// Lays replies, oldest first, over the rows that the reader had, in a feed that may change between any two.
///
/// Each reply takes its own indexes. If it disagrees with earlier ones, those become outdated. Rows that are not
/// current move with the ones that the reply shares with them: with `a b c d` at 10, the reply `c d e` at 15 puts
/// `a b` at 13. So the reader's rows do not fall between two replies.
struct Mosaic<Item: Sendable, ID: Hashable & Sendable> {
  private enum Standing {
    /// From before any reply, and not known to be here.
    case unplaced
    /// From before any reply, and moved along with rows of one.
    case carried
    case outdated
    case current
  }

  private var cells: [Int: (cell: Cell<Item, ID>, standing: Standing)]
  /// That of the newest reply that has one.
  private(set) var total: Int?
  private(set) var extent = 0
  /// How often a reply has shown the ones before it to be outdated.
  private(set) var disagreements = 0

  init(over old: [Int: Cell<Item, ID>]) { cells = old.mapValues { ($0, .unplaced) } }

  /// Where the replies have each of their rows.
  var indexes: [ID: Int] { indexes { $0 == .current || $0 == .outdated } }

  func isCurrent(_ index: Int) -> Bool { cells[index]?.standing == .current }

  /// Whether a reply has given the index a cell, current or not.
  func isPlaced(_ index: Int) -> Bool { cells[index].map { $0.standing != .unplaced } ?? false }

  /// The current cells, and as stale ones the others that have a place among `inView`.
  func cells(keeping inView: [Range<Int>]) -> [Int: Cell<Item, ID>] {
    cells.filter { index, entry in
      entry.standing == .current || entry.standing != .unplaced && inView.contains { $0.contains(index) }
    }.mapValues {
      Cell(row: $0.cell.row, key: $0.cell.key, isStale: $0.cell.isStale || $0.standing != .current)
    }
  }

  mutating func lay(_ reply: IndexedPage<Item, ID>, in list: ListParts<Item, ID>) {
    let new = reply.cells(in: list)
    if !agrees(reply, new, list.context) {
      disagreements += 1
      extent = 0
      cells = cells.mapValues { ($0.cell, $0.standing == .current ? .outdated : $0.standing) }
    }
    (total, extent) = (reply.total ?? total, max(extent, reply.extent))
    let ids = Set(new.values.compactMap(\.row?.id))
    carryNeighbours(of: new, in: reply.span, without: ids)
    cells = cells.filter { !($1.cell.row.map { ids.contains($0.id) } ?? false) }
    for (index, cell) in new { cells[index] = (cell, .current) }
    cells = cells.filter { $1.standing == .current || $0 < max(total ?? .max, extent) }
  }

  private func indexes(where counts: (Standing) -> Bool) -> [ID: Int] {
    Dictionary(
      cells.compactMap { index, entry in counts(entry.standing) ? entry.cell.row.map { ($0.id, index) } : nil
      }
    ) {
      first, _ in first
    }
  }

  private func agrees(
    _ reply: IndexedPage<Item, ID>, _ new: [Int: Cell<Item, ID>], _ context: ListContext<Item, ID>
  ) -> Bool {
    let current = indexes { $0 == .current }
    var claims = new.map { (index: $0, id: $1.row?.id) }
    if let id = reply.precedingID(context) { claims.append((reply.span.lowerBound - 1, id)) }
    return (total == nil || reply.total ?? total == total)
      && claims.allSatisfy { index, id in
        isCurrent(index) ? cells[index]?.cell.row?.id == id : id.flatMap { current[$0] } == nil
      }
  }

  private mutating func carryNeighbours(
    of new: [Int: Cell<Item, ID>], in span: Range<Int>, without ids: Set<ID>
  ) {
    let held = indexes { $0 != .current }
    let shared = span.compactMap { index in
      (new[index]?.row).flatMap { held[$0.id] }.map { (old: $0, new: index) }
    }
    let ties = longestRise(in: shared) { $0.old < $1.old }
    // One shared row in the middle of a reply has been re-ranked.
    guard let first = ties.first, let last = ties.last,
      ties.count > 1 || first.new == span.first || first.new == span.last
    else { return }
    let ways = [
      (tie: first.old, start: span.lowerBound - 1, step: -1),
      (tie: last.old, start: span.upperBound, step: 1),
    ]
    let runs = ways.map {
      take(beyond: $0.tie, step: $0.step).filter { !($0.cell.row.map { ids.contains($0.id) } ?? false) }
    }
    for (way, run) in zip(ways, runs) {
      for (index, entry) in zip(sequence(first: way.start) { $0 + way.step }, run) {
        guard index >= 0, !isCurrent(index) else { break }
        cells[index] = (entry.cell, entry.standing == .unplaced ? .carried : entry.standing)
      }
    }
    for index in first.old...last.old where cells[index]?.standing == .unplaced { cells[index] = nil }
  }

  /// Takes out the neighbouring cells that are not current, nearest first.
  private mutating func take(beyond index: Int, step: Int) -> [(cell: Cell<Item, ID>, standing: Standing)] {
    var (taken, index) = ([(cell: Cell<Item, ID>, standing: Standing)](), index + step)
    while !isCurrent(index), let entry = cells.removeValue(forKey: index) {
      taken.append(entry)
      index += step
    }
    return taken
  }
}
