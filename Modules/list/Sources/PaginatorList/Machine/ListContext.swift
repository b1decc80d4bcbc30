import Foundation
import PaginatorAsync

/// What the parts of the state machine know of the list, its feed and the present moment.
struct ListContext<Item: Sendable, ID: Hashable & Sendable> {
  let identify: @Sendable (Item) -> ID
  let duplicates: PagedDuplicatePolicy<Item>
  let pageSize: Int
  let config: PagedListConfig
  var firstKey: String
  var traits: PageKeyTraits

  var now = Date.distantPast
  var uptime = Duration.zero
  /// Counts events, and so serves as the version of the rows that one changes.
  var tick = 0

  var lastRemovalAt = Date.distantPast
  /// The edits made since the oldest running load began. The paginator edits what it still holds, but a page
  /// may have left it already.
  var recentEdits: [(tick: Int, time: Date, edit: ListEdit<Item, ID>)] = []

  /// Whether a value from `date` may replace one from `other`. After the clock is set back, any may.
  func isNewer(_ date: Date, than other: Date) -> Bool { date >= other || isInFuture(other) }

  func isInFuture(_ date: Date) -> Bool { date > now + 1 }

  func rows(of arrival: Arrival<Item, ID>) -> [Row<Item, ID>] {
    let page = arrival.page
    var (items, ids) = (page.content, arrival.outline.ids)
    for (_, time, edit) in recentEdits where page.requestedAt < time || isInFuture(page.requestedAt) {
      guard let edited = edit.applied(to: items, of: page, identify: identify) else { continue }
      (items, ids) = (edited, edited.map(identify))
    }
    // Plain loops, here and wherever each row of a page passes: generic algorithms are not specialized for the
    // app's types, and cost several times as much.
    var rows: [Row<Item, ID>] = []
    rows.reserveCapacity(items.count)
    let asOf = page.requestedAt
    for index in 0..<items.count {
      rows.append(Row(id: ids[index], item: items[index], version: tick, asOf: asOf))
    }
    return rows
  }
}
