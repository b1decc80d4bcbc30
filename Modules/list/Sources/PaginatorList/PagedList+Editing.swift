import PaginatorAsync

/// Edits apply at once and are written through to both caches. An edit yields only to a page whose source
/// request began after it.
extension PagedList {
  /// Changes an item that the list or the memory cache holds.
  ///
  /// `change` runs once, on the caller's thread, with the list free. It is not called for an unknown ID.
  @discardableResult
  public func update(_ id: ID, _ change: (inout Item) throws -> Void) rethrows -> PagedEditResult {
    try update(id, orElse: { cachedItem(id) }, change)
  }

  /// Like ``update(_:_:)``, but also finds an item that only the store holds.
  @discardableResult
  public func updateIncludingStore(
    _ id: ID, isolation: isolated (any Actor)? = #isolation, _ change: (inout Item) throws -> Void
  ) async rethrows -> PagedEditResult {
    while true {
      let result = try update(id, change)
      guard result == .notFound, let (paginator, editCount) = runtime.read({ ($0.paginator, $0.editCount) })
      else { return result }
      let stored = await withCheckedContinuation { [identify] continuation in
        paginator.findCachedItem(
          where: { identify($0) == id }, completion: { continuation.resume(returning: $0) })
      }
      guard let stored else { return .notFound }
      // Another edit meanwhile may have been to this very item, which must then be read again.
      let second = try update(
        id, orElse: { runtime.read { $0.editCount == editCount ? stored : nil } }, change)
      if second != .notFound { return second }
    }
  }

  /// Puts `item` in the place of the row `id`, as when the server's ID replaces a temporary one. If the list has
  /// `item`'s ID already, that row takes its value and the other goes. The store is changed whatever the result.
  @discardableResult
  public func replace(_ id: ID, with item: Item) -> PagedEditResult {
    edit(id) { $0.put(item, for: id, context: $1) }
  }

  /// Removes an item. It goes from the store whatever the result.
  @discardableResult
  public func remove(_ id: ID) -> PagedEditResult {
    edit(id) { $0.remove(id, context: $1) }
  }

  /// Inserts an item, or updates it if the list has it. At an edge that is not loaded it is held back.
  @discardableResult
  public func insert(_ item: Item, at place: PagedListPlace<ID>) -> PagedEditResult {
    let id = identify(item)
    let isShown = runtime.send { [identify] state in
      if let edit = state.machine.edit({ $0.insert(item, at: place, in: $1, context: $2) }) {
        state.writeThrough(edit, identify: identify)
      }
      return state.machine.content.holds(id)
    }
    if isShown == true { return .applied }
    return place.anchor.map { cachedItem($0) == nil } == true ? .notFound : .heldBack
  }

  /// Moves an item that the list or the memory cache holds, as when a conversation rises to the top. If its new
  /// place is not loaded, it leaves the old one and is held back. With no such item or neighbour, nothing changes.
  @discardableResult
  public func move(_ id: ID, to place: PagedListPlace<ID>) -> PagedEditResult {
    let isHeld = { (id: ID) in self.runtime.read { $0.machine.content.current?.rows.contains(id) } == true }
    if let anchor = place.anchor, !isHeld(anchor), cachedItem(anchor) == nil { return .notFound }
    if place.anchor == id { return isHeld(id) ? .applied : .cachedOnly }
    let cached = isHeld(id) ? nil : cachedItem(id)
    return runtime.send { [identify] state -> PagedEditResult in
      let edit = state.machine.edit { $0.move(id, to: place, cached: cached, in: $1, context: $2) }
      guard let edit else { return .notFound }
      state.writeThrough(edit, identify: identify)
      return state.machine.content.holds(id) ? .applied : .heldBack
    } ?? .notFound
  }

  /// Shows only the items for which `isVisible` is true, or with nil all. Keys and caches are untouched.
  public func setFilter(_ isVisible: (@Sendable (Item) -> Bool)?) {
    runtime.send { $0.machine.setFilter(isVisible) }
  }

  func cachedItem(_ id: ID) -> Item? {
    runtime.read { $0.paginator }?.itemInMemory { identify($0) == id }
  }

  private func update(_ id: ID, orElse cached: () -> Item?, _ change: (inout Item) throws -> Void) rethrows
    -> PagedEditResult
  {
    try rowTurns.withTurn(for: id) {
      guard var item = runtime.read({ $0.machine.content.baseValue(of: id) }) ?? cached() else {
        return .notFound
      }
      try change(&item)
      return edit(id, isKnownToBeCached: true) { [item] in $0.put(item, for: id, context: $1) }
    }
  }

  private func edit(
    _ id: ID, isKnownToBeCached: Bool = false,
    _ make: @escaping (inout Edits<Item, ID>, ListContext<Item, ID>) -> ListEdit<Item, ID>?
  ) -> PagedEditResult {
    let isCached =
      isKnownToBeCached || runtime.read { $0.machine.content.holds(id) } == true || cachedItem(id) != nil
    let wasHeld = runtime.send { [identify] state in
      let wasHeld = state.machine.content.holds(id)
      if let edit = state.machine.edit({ edits, _, context in make(&edits, context) }) {
        state.writeThrough(edit, identify: identify)
      }
      return wasHeld
    }
    return wasHeld == true ? .applied : isCached ? .cachedOnly : .notFound
  }
}

extension ListRuntime.State {
  /// Done within the turn, so that the caches get edits in the list's order, and before the caller's `flush`.
  mutating func writeThrough(
    _ edit: ListEdit<Item, ID>, madeOn home: (any Paginator<Item>)? = nil,
    identify: @escaping @Sendable (Item) -> ID
  ) {
    editCount += 1
    var targets = [home ?? paginator]
    // An insert or a move belongs to one feed. Any other edit holds for its row in each feed that the list is showing.
    if !edit.placesRow {
      for other in [paginator] + feeds.map(\.paginator) where !targets.contains(where: { $0 === other }) {
        targets.append(other)
      }
    }
    for target in targets { edit.write(to: target, identify: identify) }
  }
}
