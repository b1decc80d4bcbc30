/// A dictionary that keeps an order, with every operation in O(1).
///
/// The links are plain integers in an array of their own, so reordering touches no reference counts.
@_spi(Siblings) public struct OrderedMap<Key: Hashable, Value> {
  private struct Link {
    var previous = 0
    var next = 0
  }

  private struct Element {
    let key: Key
    var value: Value

    var pair: (key: Key, value: Value) { (key, value) }

    @inline(__always)
    mutating func modify<Output>(_ body: (inout Value) -> Output) -> Output { body(&value) }
  }

  private var indexes: [Key: Int] = [:]
  /// Index 0 closes the ring and holds no element. Both arrays stay empty until the first insertion.
  private var links: [Link] = []
  private var elements: [Element?] = []
  private var freeIndexes: [Int] = []

  /// Creates an empty map.
  public init() {}

  /// The number of keys.
  public var count: Int { indexes.count }
  var isEmpty: Bool { indexes.isEmpty }
  /// The oldest entry.
  public var first: (key: Key, value: Value)? { isEmpty ? nil : elements[links[0].next]?.pair }
  var last: (key: Key, value: Value)? { isEmpty ? nil : elements[links[0].previous]?.pair }

  /// Every value, first to last.
  var values: [Value] {
    guard !isEmpty else { return [] }
    let links = links
    return sequence(first: links[0].next) { links[$0].next }.prefix(count).compactMap { elements[$0]?.value }
  }

  /// The value of a key.
  public subscript(key: Key) -> Value? {
    indexes[key].flatMap { elements[$0]?.value }
  }

  func element(before key: Key) -> (key: Key, value: Value)? {
    indexes[key].flatMap { elements[links[$0].previous]?.pair }
  }

  /// Replaces the key's value where it stands, or appends it. Returns the value replaced.
  @discardableResult
  public mutating func set(_ value: Value, for key: Key) -> Value? {
    if let index = indexes[key] {
      defer { elements[index] = Element(key: key, value: value) }
      return elements[index]?.value
    }
    if links.isEmpty { _ = makeIndex() }
    let index = freeIndexes.popLast() ?? makeIndex()
    indexes[key] = index
    elements[index] = Element(key: key, value: value)
    linkLast(index)
    return nil
  }

  /// Changes a value in place, optionally making it the last, for the price of one hash.
  @discardableResult @inline(__always)
  mutating func modify<Output>(
    _ key: Key, movingToEnd: Bool = false, _ body: (inout Value) -> Output
  ) -> Output? {
    var hint = 0
    return modify(key, hint: &hint, movingToEnd: movingToEnd, body)
  }

  /// The same, without even the hash if `hint` is what an earlier call for this key left in it.
  @inline(__always)
  mutating func modify<Output>(
    _ key: Key, hint: inout Int, movingToEnd: Bool, _ body: (inout Value) -> Output
  ) -> Output? {
    if hint >= elements.count || elements[hint]?.key != key { hint = indexes[key] ?? 0 }
    let index = hint
    guard index > 0 else { return nil }
    if movingToEnd {
      unlink(index)
      linkLast(index)
    }
    return elements[index]?.modify(body)
  }

  /// Removes a key, and returns its value.
  @discardableResult
  public mutating func remove(_ key: Key) -> Value? {
    guard let index = indexes.removeValue(forKey: key) else { return nil }
    unlink(index)
    freeIndexes.append(index)
    return elements[index].take()?.value
  }

  private mutating func makeIndex() -> Int {
    links.append(Link())
    elements.append(nil)
    return links.count - 1
  }

  private mutating func unlink(_ index: Int) {
    let link = links[index]
    links[link.previous].next = link.next
    links[link.next].previous = link.previous
  }

  private mutating func linkLast(_ index: Int) {
    let last = links[0].previous
    links[index] = Link(previous: last, next: 0)
    links[last].next = index
    links[0].previous = index
  }
}
