import Foundation
import PaginatorAsync

/// Pages with no gap between them and no ID twice, on their way into a timeline.
struct Run<Item: Sendable, ID: Hashable & Sendable> {
  struct Page {
    var outline: PageOutline<Item, ID>
    var rows: [Row<Item, ID>]
  }

  /// One row of a run, or with no `row`, one that is only known to lie beside it.
  struct Entry {
    let id: ID
    var row: Row<Item, ID>?
    /// The index of its page, counted in the direction of travel.
    let page: Int
  }

  /// In the feed's order.
  var pages: [Page]

  var hasRows: Bool { pages.contains { !$0.rows.isEmpty } }

  /// When a reply last held one of its rows.
  var lastSeenAt: Date { pages.flatMap(\.rows).map(\.asOf).max() ?? .distantPast }

  func outline(at side: PageDirection) -> PageOutline<Item, ID>? {
    side == .forward ? pages.last?.outline : pages.first?.outline
  }

  func contains(where isMatch: (ID) -> Bool) -> Bool {
    for page in pages {
      for index in 0..<page.rows.count where isMatch(page.rows[index].id) { return true }
    }
    return false
  }

  /// The run as far as it goes, toward `direction`, before the row `id`. The page of that row keeps its outline.
  func ending(before id: ID, toward direction: PageDirection) -> Run {
    var kept = direction.ordered(pages)
    guard let last = kept.firstIndex(where: { $0.rows.contains { $0.id == id } }) else { return self }
    kept[last].rows = direction.ordered(Array(direction.ordered(kept[last].rows).prefix { $0.id != id }))
    return Run(pages: direction.ordered(Array(kept[...last])))
  }

  /// Like ``contains(where:)``, but going backward the row before the run counts too, since it lies ahead.
  func reaches(toward direction: PageDirection, where isMatch: (ID) -> Bool) -> Bool {
    contains(where: isMatch)
      || direction == .backward && pages.first?.outline.precedingID.map(isMatch) == true
  }

  /// The rows, and the one before them if that was read too, as a reader going in `direction` meets them.
  func entries(toward direction: PageDirection) -> [Entry] {
    var entries = direction.ordered(pages).enumerated().flatMap { index, page in
      direction.ordered(page.rows).map { Entry(id: $0.id, row: $0, page: index) }
    }
    if let id = pages.first?.outline.precedingID, !contains(where: { $0 == id }) {
      let page = direction == .forward ? 0 : pages.count - 1
      entries.insert(Entry(id: id, page: page), at: direction == .forward ? 0 : entries.count)
    }
    return entries
  }
}

extension Run.Page {
  /// A reply, which may repeat an ID.
  init(_ page: PaginatorPage<Item>, context: ListContext<Item, ID>) {
    let outline = PageOutline(page, context: context)
    let (items, ids) = (page.content, outline.ids)
    // Plain loops, here and wherever each row of a page passes: generic algorithms are not specialized for the
    // app's types, and cost several times as much.
    var rows: [Row<Item, ID>] = []
    rows.reserveCapacity(items.count)
    var seen = Set<ID>(minimumCapacity: items.count)
    let (asOf, valueDate) = (outline.requestedAt, page.valueDate)
    for index in 0..<items.count {
      let row = Row(
        id: ids[index], item: items[index], version: context.tick, asOf: asOf, valueDate: valueDate)
      if !seen.insert(row.id).inserted, let first = rows.lastIndex(where: { $0.id == row.id }) {
        rows[first].merge(row, context: context)
        if context.duplicates.movesToEnd { rows.append(rows.remove(at: first)) }
      } else {
        rows.append(row)
      }
    }
    self.init(outline: outline, rows: rows)
  }
}
