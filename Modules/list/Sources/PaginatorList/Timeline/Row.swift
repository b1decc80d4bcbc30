import Foundation

/// A row as the server and the committed edits have left it.
struct Row<Item: Sendable, ID: Hashable & Sendable> {
  let id: ID
  var item: Item
  /// The event that last changed its value.
  var version: Int
  /// When a reply of this feed last held it, or the app edited it.
  var asOf: Date
  /// When its value was requested, perhaps by another list, or edited. It goes by the table's clock.
  var valueDate: Date
  var standing = RowStanding.landmark
  /// Its value is as the table gave it, and not as a reply did.
  var isFromTable = false

  var value: ItemVersion<Item> { ItemVersion(item: item, asOf: valueDate) }
}

/// What a row's place in the list says about its place on the server.
enum RowStanding {
  /// A reply put it here, so another reply that holds it reaches this place.
  case landmark
  /// Replies have held it in two places, as they do a pinned or re-ranked row. It keeps the first.
  case stray
  /// A later reply left it out. It was deleted or pushed along, and moves if a reply holds it again.
  case passedOver
  /// The app put it here.
  case local
}

extension Row {
  /// Takes the value that the duplicate policy makes of this row and a repeat of it, unless that is older.
  mutating func merge(_ repeated: Row, context: ListContext<Item, ID>) {
    if context.isNewer(repeated.asOf, than: asOf) { asOf = repeated.asOf }
    guard let merge = context.duplicates.merge, repeated.valueDate >= valueDate else { return }
    isFromTable = repeated.isFromTable
    (item, version, valueDate) = (merge(item, repeated.item), context.tick, repeated.valueDate)
  }
}
