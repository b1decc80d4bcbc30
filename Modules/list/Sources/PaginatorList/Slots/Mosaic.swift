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

  private struct Entry {
    var cell: Cell<Item, ID>
    var standing: Standing
    var id: ID? { cell.row?.id }
  }

  private var entries: [Int: Entry] = [:]
  /// Where each row is.
  private var places: [ID: Int] = [:]
  /// That of the newest reply that has one.
  private(set) var total: Int?
  private(set) var extent = 0
  /// How often a reply has shown the ones before it to be outdated.
  private(set) var disagreements = 0

  init(over old: [Int: Cell<Item, ID>]) {
    for (index, cell) in old { put(Entry(cell: cell, standing: .unplaced), at: index) }
  }

  /// Where the replies have a row.
  func index(of id: ID) -> Int? {
    places[id].flatMap { isCurrent($0) || entries[$0]?.standing == .outdated ? $0 : nil }
  }

  func isCurrent(_ index: Int) -> Bool { entries[index]?.standing == .current }

  /// Whether a reply has given the index a cell, current or not.
  func isPlaced(_ index: Int) -> Bool { entries[index].map { $0.standing != .unplaced } ?? false }

  /// The current cells, and as stale ones the others that have a place among `inView`.
  func cells(keeping inView: [Range<Int>]) -> [Int: Cell<Item, ID>] {
    entries.filter { index, entry in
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
      for index in Array(entries.keys) where isCurrent(index) { entries[index]?.standing = .outdated }
    }
    (total, extent) = (reply.total ?? total, max(extent, reply.extent))
    carryNeighbours(of: new, in: reply.span)
    for index in new.keys.sorted() {
      if let cell = new[index] { put(Entry(cell: cell, standing: .current), at: index) }
    }
    let end = max(total ?? .max, extent)
    for index in Array(entries.keys) where index >= end && !isCurrent(index) { take(at: index) }
  }

  private func agrees(
    _ reply: IndexedPage<Item, ID>, _ new: [Int: Cell<Item, ID>], _ context: ListContext<Item, ID>
  ) -> Bool {
    func fits(_ id: ID?, at index: Int) -> Bool {
      isCurrent(index) ? entries[index]?.id == id : id.flatMap { places[$0] }.map(isCurrent) != true
    }
    return (total == nil || reply.total ?? total == total)
      && reply.precedingID(context).map { fits($0, at: reply.span.lowerBound - 1) } != false
      && new.allSatisfy { fits($0.value.row?.id, at: $0.key) }
  }

  private mutating func carryNeighbours(of new: [Int: Cell<Item, ID>], in span: Range<Int>) {
    let shared = span.compactMap { index in
      (new[index]?.row).flatMap { places[$0.id] }.flatMap { isCurrent($0) ? nil : (old: $0, new: index) }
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
    let ids = Set(new.values.compactMap { $0.row?.id })
    let runs = ways.map { take(beyond: $0.tie, step: $0.step).filter { $0.id.map(ids.contains) != true } }
    for (way, run) in zip(ways, runs) {
      for (index, entry) in zip(sequence(first: way.start) { $0 + way.step }, run) {
        guard index >= 0, !isCurrent(index) else { break }
        put(
          Entry(cell: entry.cell, standing: entry.standing == .unplaced ? .carried : entry.standing),
          at: index)
      }
    }
    for index in first.old...last.old where entries[index]?.standing == .unplaced { take(at: index) }
  }

  /// The entry's row leaves any other index.
  private mutating func put(_ entry: Entry, at index: Int) {
    take(at: index)
    if let id = entry.id, let old = places.updateValue(index, forKey: id) { entries[old] = nil }
    entries[index] = entry
  }

  @discardableResult
  private mutating func take(at index: Int) -> Entry? {
    let entry = entries.removeValue(forKey: index)
    if let id = entry?.id { places[id] = nil }
    return entry
  }

  /// Takes out the neighbouring entries that are not current, nearest first.
  private mutating func take(beyond index: Int, step: Int) -> [Entry] {
    var (taken, index) = ([Entry](), index + step)
    while !isCurrent(index), let entry = take(at: index) {
      taken.append(entry)
      index += step
    }
    return taken
  }
}
