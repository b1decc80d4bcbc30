import Foundation

/// A row as the server and the committed edits have left it.
struct Row<Item: Sendable, ID: Hashable & Sendable> {
  let id: ID
  var item: Item
  /// The event that last changed its value.
  var version: Int
  /// When its value was requested or edited.
  var asOf: Date
  var standing = RowStanding.landmark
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
    guard context.isNewer(repeated.asOf, than: asOf), let merge = context.duplicates.merge else { return }
    (item, version, asOf) = (merge(item, repeated.item), context.tick, repeated.asOf)
  }
}
