/// A dictionary that keeps an order, with every operation in O(1).
///
/// The links are plain integers in an array of their own, so reordering touches no reference counts.
struct OrderedMap<Key: Hashable, Value> {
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

  private var slots: [Key: Int] = [:]
  /// Slot 0 closes the ring and holds no element. Both arrays stay empty until the first insertion.
  private var links: [Link] = []
  private var elements: [Element?] = []
  private var freeSlots: [Int] = []

  var count: Int { slots.count }
  var isEmpty: Bool { slots.isEmpty }
  var first: (key: Key, value: Value)? { isEmpty ? nil : elements[links[0].next]?.pair }
  var last: (key: Key, value: Value)? { isEmpty ? nil : elements[links[0].previous]?.pair }

  /// Every value, first to last.
  var values: [Value] {
    guard !isEmpty else { return [] }
    let links = links
    return sequence(first: links[0].next) { links[$0].next }.prefix(count).compactMap { elements[$0]?.value }
  }

  subscript(key: Key) -> Value? {
    slots[key].flatMap { elements[$0]?.value }
  }

  func element(before key: Key) -> (key: Key, value: Value)? {
    slots[key].flatMap { elements[links[$0].previous]?.pair }
  }

  /// Replaces the key's value where it stands, or appends it. Returns the value replaced.
  @discardableResult
  mutating func set(_ value: Value, for key: Key) -> Value? {
    if let slot = slots[key] {
      defer { elements[slot] = Element(key: key, value: value) }
      return elements[slot]?.value
    }
    if links.isEmpty { _ = makeSlot() }
    let slot = freeSlots.popLast() ?? makeSlot()
    slots[key] = slot
    elements[slot] = Element(key: key, value: value)
    linkLast(slot)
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
    if hint >= elements.count || elements[hint]?.key != key { hint = slots[key] ?? 0 }
    let slot = hint
    guard slot > 0 else { return nil }
    if movingToEnd {
      unlink(slot)
      linkLast(slot)
    }
    return elements[slot]?.modify(body)
  }

  @discardableResult
  mutating func remove(_ key: Key) -> Value? {
    guard let slot = slots.removeValue(forKey: key) else { return nil }
    unlink(slot)
    freeSlots.append(slot)
    return elements[slot].take()?.value
  }

  private mutating func makeSlot() -> Int {
    links.append(Link())
    elements.append(nil)
    return links.count - 1
  }

  private mutating func unlink(_ slot: Int) {
    let link = links[slot]
    links[link.previous].next = link.next
    links[link.next].previous = link.previous
  }

  private mutating func linkLast(_ slot: Int) {
    let last = links[0].previous
    links[slot] = Link(previous: last, next: 0)
    links[last].next = slot
    links[0].previous = slot
  }
}
