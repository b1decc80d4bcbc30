import Foundation
import PaginatorAsync

/// The edits that wait for a commit or a rollback.
///
/// Each row has a stack of them over the value that it had when the first was made. Pages that arrive meanwhile
/// do not change that value: they may already contain the edit, and a count would then rise twice. If they bring
/// anything else, what is committed is in doubt.
struct PendingEdits<Item: Sendable, ID: Hashable & Sendable> {
  typealias Version = ItemVersion<Item>

  enum Change {
    case update(@Sendable (inout Item) -> Void)
    case remove
    case insert(Item, Destination)
  }

  /// Where a pending insert shows.
  struct Destination {
    let side: PageDirection
    let feed: FeedToken
    let isAlwaysVisible: Bool
  }

  /// What a commit makes lasting.
  enum Outcome {
    case update(ID, @Sendable (inout Item) -> Void, result: Version?)
    case remove(ID)
    case insert(Item, Destination)
  }

  private struct Layer {
    let token: Int
    var change: Change
    /// A committed layer stays while earlier ones are pending, so that it keeps its place after them.
    var isCommitted = false
  }

  private struct Stack {
    var origin: Version?
    var layers: [Layer] = []
    var shown: Item?
    /// The newest value that a reply has brought since `origin`.
    var reply: Version?

    var pendingInsert: Int? {
      layers.firstIndex { if case .insert = $0.change { !$0.isCommitted } else { false } }
    }

    var durable: Item? { value(of: layers.filter(\.isCommitted)) }

    /// `item`, which was made from `origin`.
    func version(of item: Item?) -> Version {
      let isOvertaken = reply.map { !areKnownEqual($0.item, origin?.item) && !areKnownEqual($0.item, shown) }
      return Version(
        item: item, asOf: origin?.asOf ?? .distantPast,
        isInDoubt: origin?.isInDoubt == true || isOvertaken == true)
    }

    func value(of layers: [Layer]) -> Item? {
      layers.reduce(into: origin?.item) { item, layer in
        switch layer.change {
        case .update(let change):
          guard var changed = item.take() else { return }
          change(&changed)
          item = changed
        case .remove: item = nil
        case .insert(let inserted, _): item = inserted
        }
      }
    }
  }

  private var stacks: [ID: Stack] = [:]
  private var rowOfToken: [Int: ID] = [:]
  private var changedRows: Set<ID> = []

  var isEmpty: Bool { stacks.isEmpty }

  var rows: some Sequence<ID> { stacks.keys }

  func row(of token: Int) -> ID? { rowOfToken[token] }

  func isInsert(_ id: ID) -> Bool { stacks[id]?.pendingInsert != nil }

  /// The value that a committed update starts from, without the changes that may yet be rolled back.
  func base(of id: ID) -> Version? {
    guard let stack = stacks[id] else { return nil }
    if let insert = stack.pendingInsert {
      return Version(item: stack.value(of: [stack.layers[insert]]), asOf: .distantPast)
    }
    return stack.durable.map(stack.version)
  }

  /// The row as the lists of `feed` are to show it. An insert belongs to the feed in which it was made.
  func row(_ id: ID, in feed: AnyObject? = nil) -> PendingRow<Item>? {
    guard let stack = stacks[id] else { return nil }
    let isRemoved = stack.layers.contains { if case .remove = $0.change { true } else { false } }
    var row = PendingRow(value: stack.shown.map { .replaced($0) } ?? (isRemoved ? .hidden : .unchanged))
    if let layer = stack.pendingInsert.map({ stack.layers[$0] }), case .insert(_, let place) = layer.change,
      feed.map(place.feed.names) == true
    {
      row.insert = .init(
        token: layer.token, side: place.side, isAlwaysVisible: place.isAlwaysVisible)
    }
    return row
  }

  /// An update of a row that has no value does nothing.
  mutating func begin(_ change: Change, token: Int, for id: ID, current: Version?) {
    let current = current?.item == nil ? nil : current
    if case .update = change, stacks[id] == nil, current == nil { return }
    rowOfToken[token] = id
    modify(id) { stack in
      stack.origin = stack.origin ?? current
      stack.layers.append(Layer(token: token, change: change))
    }
  }

  /// Takes note of a value that a reply has brought.
  mutating func note(_ version: Version, of id: ID) {
    guard let stack = stacks[id] else { return }
    guard let origin = stack.origin else { return modify(id) { $0.origin = version } }
    if version.asOf > max(origin.asOf, stack.reply?.asOf ?? .distantPast) { stacks[id]?.reply = version }
  }

  mutating func rollBack(_ token: Int) {
    guard let id = rowOfToken.removeValue(forKey: token) else { return }
    modify(id) { $0.layers.removeAll { $0.token == token } }
  }

  mutating func rollBackInserts(into feed: AnyObject) {
    for id in rows where row(id, in: feed)?.insert != nil { rebase(id, on: nil) }
  }

  mutating func commit(_ token: Int, at date: Date) -> Outcome? {
    guard let id = rowOfToken.removeValue(forKey: token), var stack = stacks[id],
      let index = stack.layers.firstIndex(where: { $0.token == token })
    else { return nil }
    stack.layers[index].isCommitted = true
    // The rows get this date, and must not then pass for a reply.
    stack.origin?.asOf = date
    // With nothing else pending, the value on screen is the one to keep, and no closure need run again.
    let value = stack.layers.allSatisfy(\.isCommitted) ? stack.shown : stack.durable
    modify(id) { $0 = stack }
    switch stack.layers[index].change {
    case .update(let change): return .update(id, change, result: value.map(stack.version))
    case .remove: return .remove(id)
    case .insert(_, let place): return value.map { .insert($0, place) }
    }
  }

  /// Takes a committed edit in beneath the row's pending ones. With nil, the row is gone, and they with it.
  mutating func rebase(_ id: ID, on new: (version: Version, id: ID)?) {
    guard var stack = stacks.removeValue(forKey: id) else { return }
    changedRows.insert(id)
    for layer in stack.layers where !layer.isCommitted { rowOfToken[layer.token] = new?.id }
    guard let new, let item = new.version.item else { return }
    if let index = stack.pendingInsert, case .insert(_, let place) = stack.layers[index].change {
      stack.layers[index].change = .insert(item, place)
    } else {
      stack.origin = new.version
      stack.layers.removeAll(where: \.isCommitted)
    }
    modify(new.id) { $0 = Stack(origin: stack.origin, layers: stack.layers + $0.layers) }
  }

  mutating func removeAll() {
    changedRows.formUnion(rows)
    (stacks, rowOfToken) = ([:], [:])
  }

  /// The rows whose pending edits have changed since this was last called.
  mutating func takeChangedRows() -> Set<ID> {
    defer { changedRows = [] }
    return changedRows
  }

  private mutating func modify(_ id: ID, _ change: (inout Stack) -> Void) {
    var stack = stacks.removeValue(forKey: id) ?? Stack()
    change(&stack)
    changedRows.insert(id)
    guard !stack.layers.allSatisfy(\.isCommitted) else { return }
    stack.shown = stack.value(of: stack.layers)
    stacks[id] = stack
  }
}

/// Numbers the pending edits of all lists, so that no token is ever used twice.
enum PendingTokens {
  private static let lock = NSLock()
  nonisolated(unsafe) private static var last = 0

  static func next() -> Int {
    lock.withLock {
      last += 1
      return last
    }
  }
}
