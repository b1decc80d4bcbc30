import Foundation

/// What a ``RowStore`` holds, whatever its types.
class AnyRow {}

/// A row's item, as the server and the committed edits have left it. It is a class that never changes, since
/// generic code copies a struct field by field.
final class Row<Item: Sendable, ID: Hashable & Sendable>: AnyRow {
  let id: ID
  let item: Item
  /// Differs whenever the item may have changed.
  let version: Int
  /// When its value was requested, perhaps by another list, or edited. It goes by the table's clock.
  let valueDate: Date
  /// Its value is as the table gave it, and not as a reply did.
  let isFromTable: Bool

  init(id: ID, item: Item, version: Int, valueDate: Date, isFromTable: Bool = false) {
    self.id = id
    self.item = item
    self.version = version
    self.valueDate = valueDate
    self.isFromTable = isFromTable
  }

  var value: ItemVersion<Item> { ItemVersion(item: item, asOf: valueDate) }

  func with(version: Int) -> Row {
    Row(id: id, item: item, version: version, valueDate: valueDate, isFromTable: isFromTable)
  }
}

/// A row on its way to the screen, with its pending edits.
struct ShownRow<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  let id: ID
  let item: Item
  /// Differs between two snapshots of a list if the item may have changed.
  let version: Int
}

/// Rows by their handles. A dictionary of a generic type would look that type up on every use.
struct RowStore<Item: Sendable, ID: Hashable & Sendable> {
  private var rows: [RowHandle: AnyRow] = [:]

  var count: Int { rows.count }

  subscript(handle: RowHandle) -> Row<Item, ID>? {
    get {
      guard let row = rows[handle] else { return nil }
      return unsafeDowncast(row, to: Row<Item, ID>.self)
    }
    set { rows[handle] = newValue }
  }
}
