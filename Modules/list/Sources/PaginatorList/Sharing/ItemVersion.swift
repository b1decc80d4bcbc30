import Foundation

/// A value of one item, and how recent it is.
struct ItemVersion<Item: Sendable>: Sendable {
  /// Nil if the item has been removed.
  var item: Item?
  /// When it was requested or edited.
  var asOf: Date
  /// It was made from a value that may have been out of date, so the server is to be asked again.
  var isInDoubt = false
}

/// False unless the items are `Equatable`.
func areKnownEqual<Item>(_ left: Item?, _ right: Item?) -> Bool {
  func isEqual<Value: Equatable>(_ value: Value) -> Bool { value == right as? Value }
  return (left as? any Equatable).map { isEqual($0) } ?? false
}
