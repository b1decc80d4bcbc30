import Foundation

/// A row's item, as the server and the committed edits have left it.
struct Row<Item: Sendable, ID: Hashable & Sendable> {
  let id: ID
  var item: Item
  /// Differs whenever the item may have changed.
  var version: Int
  /// When its value was requested, perhaps by another list, or edited. It goes by the table's clock.
  var valueDate: Date
  /// Its value is as the table gave it, and not as a reply did.
  var isFromTable = false

  var value: ItemVersion<Item> { ItemVersion(item: item, asOf: valueDate) }
}
