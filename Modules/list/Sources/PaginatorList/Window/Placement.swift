import PaginatorAsync

/// Pages that are ready to be added at an edge.
struct Growth<Item: Sendable, ID: Hashable & Sendable> {
  let direction: PageDirection
  /// Adjacent pages, the nearest to the window first.
  var run: [Arrival<Item, ID>]
  var isConfirmed = true
  /// The run is known to overlap the window, though its first row is not in it.
  var overlaps = false
  /// For a catch-up: the run was read in place of the edge page.
  var replacesEdge = false
}

/// Where the rows of a run belong. Where it overlaps the window, its new rows go between the rows that both
/// have, which keeps the server's order. Anywhere else they go to the edge.
struct Placement<Item: Sendable, ID: Hashable & Sendable> {
  typealias Entry = (row: Row<Item, ID>, page: Int)

  /// New rows, in the order of travel, under the known row that follows them.
  private(set) var beforeKnownRows: [ID: [Entry]] = [:]
  /// New rows for the edge, in the order of travel.
  private(set) var atEdge: [Entry] = []
  /// Rows that the window or an earlier part of the run already has.
  private(set) var repeats: [Row<Item, ID>] = []
  /// The last known row that the run has passed, and in which of its pages.
  private(set) var lastAnchor: (id: ID, page: Int)?

  init(_ growth: Growth<Item, ID>, in window: Window<Item, ID>, context: ListContext<Item, ID>) {
    let direction = growth.direction
    let entries = Self.entries(of: growth, in: window, context: context)
    let ranks = Self.ranks(
      of: entries.map(\.row.id) + [growth.run.first?.outline.precedingID].compactMap { $0 }, in: window,
      direction)
    let start = Self.startingAnchor(of: growth, in: window, context: context)
    lastAnchor = start.map { ($0, 0) }
    var cursor = start.flatMap { ranks[$0] } ?? (growth.overlaps ? (.min, 0) : (.max, 0))
    // Once pages are dropped, this run may be that other edge itself, and must then hold all that it has read.
    let mayLeaveRowsOutside = context.config.maxPages == nil || window.isAtEnd(direction.opposite)
    var seen: Set<ID> = []
    for entry in entries {
      let id = entry.row.id
      guard window.pageOfRow[id] != nil || !seen.insert(id).inserted else {
        atEdge.append(entry)
        continue
      }
      repeats.append(entry.row)
      guard let rank = ranks[id], rank > cursor else { continue }
      // What comes before the window's very first rows lies outside it, where its other edge will find it.
      let isOutside =
        lastAnchor == nil && mayLeaveRowsOutside
        && window.outermostID(direction.opposite) == id
      if !isOutside, !atEdge.isEmpty { beforeKnownRows[id] = atEdge }
      atEdge = []
      cursor = rank
      lastAnchor = (id, entry.page)
    }
  }

  private static func entries(
    of growth: Growth<Item, ID>, in window: Window<Item, ID>, context: ListContext<Item, ID>
  ) -> [Entry] {
    let nearPages = window.numbers(from: growth.direction).prefix(growth.run.count + 1)
    return growth.run.enumerated().flatMap { index, arrival in
      let removed = arrival.isReread ? Set(nearPages.flatMap { window.pages[$0]?.removedIDs ?? [] }) : []
      let rows = context.rows(of: arrival).filter { !removed.contains($0.id) }
      return growth.direction.ordered(rows).map { ($0, index) }
    }
  }

  /// The places of the server's rows among `ids`, rising in the direction of travel.
  private static func ranks(of ids: [ID], in window: Window<Item, ID>, _ direction: PageDirection) -> [ID: (
    Int, Int
  )] {
    var ranks: [ID: (Int, Int)] = [:]
    for number in Set(ids.compactMap { window.pageOfRow[$0] }) {
      for (index, row) in (window.pages[number]?.rows ?? []).enumerated() where !row.isLocal {
        ranks[row.id] = (number * direction.step, index * direction.step)
      }
    }
    return ranks
  }

  /// The known row at which the run begins, if it begins inside the window because rows have slid.
  /// A ranked feed also repeats rows, in any order, and its new rows must not be hidden above the reader.
  private static func startingAnchor(
    of growth: Growth<Item, ID>, in window: Window<Item, ID>, context: ListContext<Item, ID>
  ) -> ID? {
    guard let first = growth.run.first?.outline, !context.duplicates.movesToEnd else { return nil }
    let direction = growth.direction
    let candidates = [direction == .forward ? first.precedingID : nil, first.firstID(toward: direction)]
    guard let anchor = candidates.compactMap({ $0 }).first(where: window.knows) else { return nil }
    let hasSlid =
      context.traits.isPositional
      && (context.traits.checksOverlap || first.page.totalCount != window.edge(direction)?.page.totalCount
        || window.outermostID(direction).map(first.ids.contains) == true)
    return hasSlid || growth.overlaps || growth.replacesEdge || growth.run.count > 1 || growth.run[0].isReread
      ? anchor : nil
  }
}
