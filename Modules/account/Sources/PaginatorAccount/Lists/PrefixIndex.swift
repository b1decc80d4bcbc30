/// Finds values by any prefix of their names, at a cost that does not grow with the others.
struct PrefixIndex<Value: Hashable> {
  private var values: [[String]: Set<Value>] = [:]

  var count: Int { self[[]].count }

  subscript(prefix: [String]) -> Set<Value> { values[prefix] ?? [] }

  mutating func insert(_ value: Value, named name: [String]) {
    for prefix in name.prefixes { values[prefix, default: []].insert(value) }
  }

  mutating func remove(_ value: Value, named name: [String]) {
    for prefix in name.prefixes {
      values[prefix]?.remove(value)
      if values[prefix]?.isEmpty == true { values[prefix] = nil }
    }
  }
}

extension PrefixIndex: Sendable where Value: Sendable {}

extension [String] {
  /// From the empty one to the whole.
  var prefixes: [[String]] { (0...count).map { Array(prefix($0)) } }
}
