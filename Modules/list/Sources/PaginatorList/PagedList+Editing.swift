import PaginatorAsync

/// Edits apply at once, in every list that shares the item, and outlast the list. An edit yields only to a page whose
/// source request began after it.
extension PagedList {
  /// Changes an item that the list or the memory cache holds.
  ///
  /// `change` runs once, on the caller's thread, with the list free. It is not called for an unknown ID.
  @discardableResult
  public func update(_ id: ID, _ change: (inout Item) throws -> Void) rethrows -> PagedEditResult {
    try update(id, stored: nil, change)
  }

  /// Like ``update(_:_:)``, but also finds an item that only the store holds.
  @discardableResult
  public func updateIncludingStore(
    _ id: ID, isolation: isolated (any Actor)? = #isolation, _ change: (inout Item) throws -> Void
  ) async rethrows -> PagedEditResult {
    guard let editor = editors(of: id).first, let paginator = editor.home?.paginator else { return .notFound }
    await withCheckedContinuation { continuation in editor.hub.whenOpen { continuation.resume() } }
    // While it is watched, an edit that comes during the search takes the place of what the search finds.
    editor.hub.change { $0.watches.begin(id) }
    defer { editor.hub.change { $0.watches.end(id) } }
    let result = try update(id, change)
    guard result == .notFound else { return result }
    let stored = await withCheckedContinuation { [identify] continuation in
      paginator.findCachedItem(
        where: { identify($0) == id }, completion: { continuation.resume(returning: $0) })
    }
    guard editors(of: id).first?.hub === editor.hub else { return .notFound }
    return try update(id, stored: stored, change)
  }

  /// Puts `item` in the place of the row `id`, as when the server's ID replaces a temporary one. If the list has
  /// `item`'s ID already, that row takes its value and the other goes. The store is changed whatever the result.
  @discardableResult
  public func replace(_ id: ID, with item: Item) -> PagedEditResult {
    edit(id) { $0.replace(id, with: item) }
  }

  /// Removes an item. It goes from the store whatever the result.
  @discardableResult
  public func remove(_ id: ID) -> PagedEditResult {
    edit(id) { $0.remove(id) }
  }

  /// Inserts an item, or updates it if the list has it. At an edge that is not loaded it is held back.
  @discardableResult
  public func insert(_ item: Item, at place: PagedListPlace<ID>) -> PagedEditResult {
    let id = identify(item)
    let isShown = runtime.place { state in
      // Written through as an insert, a known row would also appear at `place` in the caches.
      let isKnown = state.machine.content.current?.rows.contains(id) == true
      let target =
        isKnown
        ? nil : InsertionTarget(place, in: state.machine.content.current, context: state.machine.context)
      state.feed.hub.change(on: state.feed.paginator) { $0.insert(item, at: target) }
      state.takeChanges()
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
    return runtime.place { state -> PagedEditResult in
      let held = state.machine.content.current?.rows[id]?.value
      let target = InsertionTarget(
        movingTo: place, in: state.machine.content.current, context: state.machine.context)
      guard let version = held ?? cached.map({ ItemVersion(item: $0, asOf: .distantPast) }),
        state.feed.hub.change(on: state.feed.paginator, { $0.move(id, version, to: target) })
      else { return .notFound }
      state.takeChanges()
      return state.machine.content.holds(id) ? .applied : .heldBack
    } ?? .notFound
  }

  /// Shows only the items for which `isVisible` is true, or with nil all. Keys and caches are untouched.
  public func setFilter(_ isVisible: (@Sendable (Item) -> Bool)?) {
    runtime.send { $0.machine.setFilter(isVisible) }
  }

  /// The editor of the feed that the row belongs to. After a switch that keeps rows, the other feed's follows, if
  /// it is of the same account.
  func editors(of id: ID) -> [ItemEditor<Item, ID>] {
    let feeds: [Subscription<Item, ID>]? = runtime.read { state in
      guard let kept = state.keptFeed else { return [state.feed] }
      let both = state.machine.content.timeline.rows.contains(id) ? [kept, state.feed] : [state.feed, kept]
      let isOneAccount = kept.paginator.configuredGroup === state.feed.paginator.configuredGroup
      return isOneAccount && kept.hub !== state.feed.hub ? both : [both[0]]
    }
    return feeds?.map { ItemEditor(hub: $0.hub, home: $0) } ?? []
  }

  private func cachedItem(_ id: ID) -> Item? {
    runtime.read { $0.feed }.flatMap { ItemEditor(hub: $0.hub).cachedItem(id, in: $0) }
  }

  private func update(_ id: ID, stored: Item?, _ change: (inout Item) throws -> Void) rethrows
    -> PagedEditResult
  {
    let editors = editors(of: id)
    var changed: Item?
    let result = try editors.first?.update(id, stored: stored) { item in
      try change(&item)
      changed = item
    }
    if let changed { for other in editors.dropFirst() { _ = other.replace(id, with: changed) } }
    return result ?? .notFound
  }

  private func edit(_ id: ID, _ make: @escaping (ItemEditor<Item, ID>) -> PagedEditResult) -> PagedEditResult
  {
    Visit.run(outside: runtime.family) { self.editors(of: id).map(make).first ?? .notFound } ?? .notFound
  }
}

extension ListRuntime {
  /// Runs an event that gives the hub an edit which depends on the list's rows, and has the other lists show it.
  func place<Value>(in hub: EditHub<Item, ID>? = nil, _ event: @escaping (inout State) -> Value) -> Value? {
    Visit.run(outside: family) {
      let outcome = self.send { (value: event(&$0), hub: hub ?? $0.feed.hub) }
      outcome?.hub.spread(except: self)
      return outcome?.value
    } ?? nil
  }
}
