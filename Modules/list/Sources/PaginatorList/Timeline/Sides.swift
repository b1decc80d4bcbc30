import PaginatorAsync

/// One value for each edge.
struct Sides<Value> {
  var backward: Value
  var forward: Value

  subscript(direction: PageDirection) -> Value {
    get { direction == .forward ? forward : backward }
    // In place, so that changing a collection does not copy it.
    _modify {
      if direction == .forward { yield &forward } else { yield &backward }
    }
  }
}

extension Sides {
  init(_ value: Value) { self.init(backward: value, forward: value) }

  init(each value: (PageDirection) -> Value) {
    self.init(backward: value(.backward), forward: value(.forward))
  }
}

extension Sides: Sendable where Value: Sendable {}
extension Sides: Equatable where Value: Equatable {}
extension Sides: Hashable where Value: Hashable {}
extension Sides: Codable where Value: Codable {}

extension PageDirection {
  /// From the form in which it is saved.
  init(isForward: Bool) { self = isForward ? .forward : .backward }

  var isForward: Bool { self == .forward }

  static let both: [Self] = [.forward, .backward]

  var opposite: Self { self == .forward ? .backward : .forward }
  var step: Int { self == .forward ? 1 : -1 }

  /// Elements that are in the feed's order, in the order in which a reader going this way meets them.
  /// It is its own inverse.
  func ordered<Element>(_ elements: [Element]) -> [Element] {
    self == .forward ? elements : elements.reversed()
  }
}

extension Array {
  /// The element that a reader going in `direction` meets last.
  func outermost(_ direction: PageDirection) -> Element? { direction == .forward ? last : first }
}
