import Foundation
@_spi(Siblings) import PaginatorCore

/// A value of one item, and how recent it is.
struct ItemVersion<Item: Sendable>: Sendable {
  /// Nil if the item has been removed or, when in doubt, has changed in a way that nobody here knows.
  var item: Item?
  /// When it was requested or edited, by a ``TableClock``.
  var asOf: Date
  /// It was made from a value that may have been out of date, so the server is to be asked again.
  var isInDoubt = false

  var isRemoved: Bool { item == nil && !isInDoubt }
  var lacksValue: Bool { item == nil && isInDoubt }
}

/// False unless the items are `Equatable`.
func areKnownEqual<Item>(_ left: Item?, _ right: Item?) -> Bool {
  func isEqual<Value: Equatable>(_ value: Value) -> Bool { value == right as? Value }
  return (left as? any Equatable).map { isEqual($0) } ?? false
}

/// The same for equal values. Nil if the item cannot be encoded.
func comparableForm(of item: Any) -> Data? { (item as? any Encodable).flatMap { try? sortedJSON(of: $0) } }
