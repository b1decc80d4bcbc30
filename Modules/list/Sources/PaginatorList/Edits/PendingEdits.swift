import PaginatorAsync

/// The edits that wait for a commit or a rollback. They lie over the rows and touch neither timeline nor caches.
///
/// Each row has a stack of them over the value that it had when the first was made. Pages that arrive meanwhile
/// do not change that value: they may already contain the edit, and a count would then rise twice.
struct PendingEdits<Item: Sendable, ID: Hashable & Sendable> {
  enum Change {
    case update(@Sendable (inout Item) -> Void)
    case remove
    case insert(Item, Destination)
  }

  /// Where a pending insert shows.
  struct Destination {
    let side: PageDirection
    let feed: ObjectIdentifier
    /// It shows even while that edge is not loaded.
    let isAlwaysVisible: Bool
  }

  /// What a commit makes lasting.
  enum Outcome {
    case put(Item, for: ID)
    case remove(ID)
    case insert(Item, Destination)
  }

  private struct Layer {
    let token: Int
    var change: Change
    /// A committed layer stays while earlier ones are pending, so that it keeps its place after them.
    var isCommitted = false
    /// An insert that has been committed, and is shown only until the timeline gets to its place.
    var isSent = false
  }

  private struct Stack {
    var origin: Item?
    var layers: [Layer] = []
    var shown: Item?
    var version = 0

    var durable: Item? { value(of: layers.filter(\.isCommitted)) }
    var pendingInsert: Int? {
      layers.firstIndex { if case .insert = $0.change { !$0.isCommitted } else { false } }
    }

    func value(of layers: [Layer]) -> Item? {
      layers.reduce(into: origin) { item, layer in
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

  /// The feed being shown. An insert belongs to the feed in which it was made.
  var feed: ObjectIdentifier?
  private var stacks: [ID: Stack] = [:]
  private var rowOfToken: [Int: ID] = [:]
  private var changedRows: Set<ID> = []
  private(set) var sentRows: Set<ID> = []

  var isEmpty: Bool { stacks.isEmpty }

  var rows: some Sequence<ID> { stacks.keys }

  func row(of token: Int) -> ID? { rowOfToken[token] }

  func isInsert(_ id: ID) -> Bool { stacks[id]?.pendingInsert != nil }

  /// The value that a committed update starts from, without the changes that may yet be rolled back.
  func baseValue(of id: ID) -> Item? {
    guard let stack = stacks[id] else { return nil }
    return stack.pendingInsert.map { stack.value(of: [stack.layers[$0]]) } ?? stack.durable
  }

  /// The row as it is to be shown, or nil if it is being removed.
  func overriding(_ row: Row<Item, ID>) -> ShownRow<Item, ID>? {
    guard !stacks.isEmpty, let stack = stacks[row.id] else {
      return ShownRow(id: row.id, item: row.item, version: row.version)
    }
    return stack.shown.map { ShownRow(id: row.id, item: $0, version: stack.version) }
  }

  /// The pending insert of a row into the feed being shown. Later tokens lie farther out.
  func insert(of id: ID) -> (token: Int, side: PageDirection, row: Row<Item, ID>, isAlwaysVisible: Bool)? {
    guard let stack = stacks[id], let index = stack.pendingInsert,
      case .insert(let item, let place) = stack.layers[index].change, place.feed == feed
    else { return nil }
    let row = Row(id: id, item: item, version: 0, asOf: .distantPast)
    return (stack.layers[index].token, place.side, row, place.isAlwaysVisible)
  }

  /// An update of a row that has no value does nothing.
  mutating func begin(_ change: Change, token: Int, for id: ID, current: Item?, tick: Int) {
    if case .update = change, stacks[id] == nil, current == nil { return }
    rowOfToken[token] = id
    modify(id, tick: tick) { stack in
      // The row may have arrived since an earlier edit of it began.
      stack.origin = stack.origin ?? current
      stack.layers.append(Layer(token: token, change: change))
    }
  }

  mutating func rollBack(_ token: Int, tick: Int) {
    guard let id = rowOfToken.removeValue(forKey: token) else { return }
    modify(id, tick: tick) { $0.layers.removeAll { $0.token == token } }
  }

  mutating func commit(_ token: Int, tick: Int) -> Outcome? {
    guard let id = rowOfToken.removeValue(forKey: token), var stack = stacks[id],
      let index = stack.layers.firstIndex(where: { $0.token == token })
    else { return nil }
    stack.layers[index].isCommitted = true
    // With nothing else pending, the value on screen is the one to keep, and no closure need run again.
    let value = stack.layers.allSatisfy(\.isCommitted) ? stack.shown : stack.durable
    modify(id, tick: tick) { $0 = stack }
    switch stack.layers[index].change {
    case .update: return value.map { .put($0, for: id) }
    case .remove: return .remove(id)
    case .insert(_, let place): return value.map { .insert($0, place) }
    }
  }

  /// Goes on showing an insert that has been committed, beneath the row's other pending edits.
  mutating func showSent(_ item: Item, id: ID, at place: Destination, token: Int, tick: Int) {
    sentRows.insert(id)
    modify(id, tick: tick) {
      $0.layers =
        [Layer(token: token, change: .insert(item, place), isSent: true)]
        + $0.layers.filter { !$0.isCommitted }
      $0.origin = item
    }
  }

  mutating func stopShowingSent(_ id: ID, tick: Int) {
    sentRows.remove(id)
    modify(id, tick: tick) { $0.layers.removeAll(where: \.isSent) }
  }

  /// Takes a committed edit in beneath the row's pending ones. With nil, the row is gone, and they with it.
  mutating func rebase(_ id: ID, on new: (item: Item, id: ID)?, tick: Int) {
    guard var stack = stacks.removeValue(forKey: id) else { return }
    changedRows.insert(id)
    for layer in stack.layers where !layer.isCommitted && !layer.isSent { rowOfToken[layer.token] = new?.id }
    if sentRows.remove(id) != nil, let new { sentRows.insert(new.id) }
    guard let new else { return }
    if let index = stack.pendingInsert, case .insert(_, let place) = stack.layers[index].change {
      stack.layers[index].change = .insert(new.item, place)
    } else {
      stack.origin = new.item
      stack.layers.removeAll(where: \.isCommitted)
    }
    modify(new.id, tick: tick) { $0 = Stack(origin: stack.origin, layers: stack.layers + $0.layers) }
  }

  mutating func removeAll() { (stacks, rowOfToken, sentRows) = ([:], [:], []) }

  /// The rows whose pending edits have changed since this was last called.
  mutating func takeChangedRows() -> Set<ID> {
    defer { changedRows = [] }
    return changedRows
  }

  private mutating func modify(_ id: ID, tick: Int, _ change: (inout Stack) -> Void) {
    var stack = stacks.removeValue(forKey: id) ?? Stack()
    change(&stack)
    changedRows.insert(id)
    guard !stack.layers.allSatisfy(\.isCommitted) else { return }
    stack.shown = stack.value(of: stack.layers)
    // Negative, so that it never equals the version of the row beneath.
    stack.version = -tick
    stacks[id] = stack
  }
}
