import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// A page without its items: what is needed to lead on from it, and to tell whether another touches it.
struct PageOutline<Item: Sendable, ID: Hashable & Sendable> {
  var page: PaginatorPage<Item>
  let ids: [ID]
  let precedingID: ID?
  /// The rows that edits took out of the reply on its way into the list, and when they were made.
  var removals: [(id: ID, date: Date)] = []
  /// Likewise for those that edits put in.
  var additions: [(id: ID, date: Date)] = []
  /// For an old page that stands in beyond a gap: when the newer page across that gap was requested.
  var supersededAt: Date?
  private let skipsToward: PageDirection?

  init(_ page: PaginatorPage<Item>, context: ListContext<Item, ID>) {
    let identify = context.identify
    var values = page.values
    skipsToward = context.traits.skipsToNewest
    ids = page.content.map(identify)
    precedingID = values.precedingItem.map(identify)
    (values.content, values.precedingItem) = ([], nil)
    self.page = PaginatorPage(values)
  }

  var key: String { page.key }
  var requestedAt: Date { page.requestedAt }

  /// Every row that the server's reply held.
  var readIDs: [ID] { precedingID.map { [$0] + ids } ?? ids }

  /// Whether the source read the row before the page, but dropped it or could not decode it.
  var skippedPrecedingRow: Bool { page.droppedItems.includesPrecedingItem }

  func key(toward direction: PageDirection) -> String? { page.key(toward: direction) }

  /// The key toward `direction`, unless it skips to the newest rows.
  func adjacentKey(toward direction: PageDirection) -> String? {
    direction == skipsToward ? nil : key(toward: direction)
  }

  func outermostID(toward direction: PageDirection, where counts: (ID) -> Bool = { _ in true }) -> ID? {
    direction == .forward ? ids.last(where: counts) : ids.first(where: counts)
  }

  /// Whether the app may have put a row at that end of this page, while it was in a cache.
  func mayHaveBeenPushed(_ id: ID, at side: PageDirection) -> Bool {
    page.hasGainedItems && ids.contains(id) && outermostID(toward: side.opposite) != id
  }

  /// By how many rows the feed has grown since it had `total`, if both totals are known.
  func growth(since total: Int?) -> Int? {
    guard let total, let now = page.totalCount, min(total, now) >= 0 else { return nil }
    return now - total
  }

  /// A guess at the key that lies `rows` rows after `key`, if keys are numbers. This page shows whether they
  /// count rows or pages.
  func key(_ rows: Int, rowsAfter key: String, context: ListContext<Item, ID>) -> String? {
    // An offset key may be a range, whose start is its place.
    let number = { (key: String?) in key.flatMap { Int($0.prefix(while: \.isNumber)) } }
    guard context.traits.isPositional, let start = number(key), let first = number(context.firstKey),
      let own = number(self.key), let neighbour = number(page.nextKey ?? page.prevKey)
    else { return nil }
    let countsPages = abs(neighbour - own) == 1 && page.metadata["paginator.offset"] == nil
    let rowsPerKey = !countsPages ? 1 : page.nextKey == nil || ids.isEmpty ? context.pageSize : ids.count
    let (guess, overflows) = start.addingReportingOverflow(rows / rowsPerKey)
    return overflows ? nil : "\(max(guess, first))"
  }
}
