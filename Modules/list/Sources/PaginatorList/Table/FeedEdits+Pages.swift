import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What the edits that were made after a page was requested make of its rows.
struct RevisedPage<Item: Sendable, ID: Hashable & Sendable> {
  /// The values that are the table's, and not the page's.
  var values: [ID: ItemVersion<Item>] = [:]
  /// The page's own rows that have left their places.
  var vacated: [ID] = []
  /// The rows that the app has put in it, in an order in which each finds its place.
  var localRows: [(id: ID, version: ItemVersion<Item>, place: RowPlace<ID>)] = []
  /// The page's own rows that were removed or dismissed, and when.
  var removals: [(id: ID, date: Date)] = []
  /// The rows that were inserted, and when.
  var additions: [(id: ID, date: Date)] = []
  /// The page's own rows that were moved to an end.
  var departures: [(id: ID, version: ItemVersion<Item>, side: PageDirection)] = []
  /// It may lack an edit, so it is stale.
  var isInDoubt = false
}

/// How edits are laid over a page as a list takes it in. The caches keep the page as it was.
extension FeedEdits {
  /// Calls `retry` once the store has given the edits that a page needs. Returns false if there is no need to
  /// wait.
  func waitForSavedEdits(of page: PaginatorPage<Item>, then retry: @escaping @Sendable () -> Void) -> Bool {
    if table.ownEmbedding.waitForSavedEdits(inside: page.content, then: retry) { return true }
    guard table.log?.isWhollyRead == false || log?.isWhollyRead == false else { return false }
    let named = page.content.map(table.identify) + placements.ids
    let ids = named + named.compactMap { table.values[$0]?.successor }
    return log?.wait(for: ids, then: retry) == true || table.log?.wait(for: ids, then: retry) == true
  }

  /// The page with its date by the table's clock. `sent` is when the list asked for it.
  func dated(_ page: PaginatorPage<Item>, sent: TableClock.Moment?) -> PaginatorPage<Item> {
    let requestedAt = page.itemsRequestedAt
    let date = table.clock.date(ofRequestAt: requestedAt, sent: page.origin == .source ? sent : nil)
    table.clock.pass(page.requestedAt)
    guard table.clock.lead > 0 || requestedAt <= table.clock.aheadUntil else { return page }
    let dated = page.with(date, named: "paginator.valueDate")
    let isCertain = table.clock.lead > 0 && date == requestedAt + table.clock.lead
    return isCertain ? dated : dated.with(table.clock.aheadUntil, named: "paginator.latestValueDate")
  }

  /// Shared items with no store of their own save an edit beside each feed that turns out to need it.
  func saveEdits(in revised: RevisedPage<Item, ID>, of page: PaginatorPage<Item>) {
    guard let log, isCacheable, table.log == nil, table.sharing != nil else { return }
    for item in page.content {
      let id = table.identify(item)
      guard !log.has(.value(id)), let record = table.values.record(of: id) else { continue }
      let witnesses =
        record.item == nil ? [item] + revised.localRows.compactMap { $0.version.item } + page.content : []
      log.save(SavedEdit(.value(record), witnesses: witnesses))
      guard let successor = record.successor.flatMap(table.values.record) else { continue }
      log.save(SavedEdit(.value(successor)))
    }
  }

  /// Nil if the edits leave the page alone. `leads` says which ways the source is known to give keys.
  func revise(_ page: PaginatorPage<Item>, leads: Sides<Bool>) -> RevisedPage<Item, ID>? {
    let placed = placements.after(page.valueDate)
    let isInDoubt =
      page.valueDate < doubtedUntil || table.ownEmbedding.doubts(page.content, from: page.valueDate)
    guard table.values.hasEdits || !placed.isEmpty || isInDoubt else { return nil }

    var rows = PageRows(page, identify: table.identify)
    rows.rename { table.values.currentID(of: $0, since: page.valueDate) }
    for placement in placed {
      rows.apply(placement, leads: leads) { table.values.currentID(of: $0, since: placement.date) }
    }
    rows.applyValues { table.values.edit(of: $0, after: $1) }
    // A row that the app has put in may hold other items than the page does.
    return rows.revised(isInDoubt: isInDoubt || table.ownEmbedding.doubts(rows.items, from: page.valueDate))
  }
}
