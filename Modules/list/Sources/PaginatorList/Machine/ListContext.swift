import Foundation
import PaginatorAsync

/// What the parts of the state machine know of the list, its feed and the present moment.
struct ListContext<Item: Sendable, ID: Hashable & Sendable> {
  let identify: @Sendable (Item) -> ID
  var duplicates: PagedDuplicatePolicy<Item>
  let pageSize: Int
  let config: PagedListConfig
  var firstKey: String
  var traits: PageKeyTraits
  /// Asks the current feed's table what becomes of a page, given the ways in which the source is known to lead.
  var revise: (PaginatorPage<Item>, Sides<Bool>) -> RevisedPage<Item, ID>? = { _, _ in nil }
  var pins = Pins<ID>()

  var now = Date.distantPast
  /// The date of the value in the edit that is being applied, by the table's clock.
  var editDate = Date.distantPast
  var uptime = Duration.zero
  /// Counts events, and so serves as the version of the rows that one changes.
  var tick = 0

  /// Whether a value from `date` may replace one from `other`. After the clock is set back, any may.
  func isNewer(_ date: Date, than other: Date) -> Bool { date >= other || isInFuture(other) }

  /// Whether a key names other rows as the feed changes.
  func keyMoves(_ key: String) -> Bool { traits.isPositional || key == firstKey }

  func isInFuture(_ date: Date) -> Bool { date > now + 1 }
}
