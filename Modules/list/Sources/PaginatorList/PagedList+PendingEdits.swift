import PaginatorAsync

/// Optimistic edits, for changes that the server has yet to accept.
extension PagedList {
  /// Begins a pending change to an item that the list or the memory cache holds.
  ///
  /// `change` runs again when another edit of the same row begins, ends or is made beneath it, always on a
  /// value that does not have it yet. Like a filter, it should be quick and not block.
  public func beginUpdate(_ id: ID, _ change: @escaping @Sendable (inout Item) -> Void) -> PagedPendingEdit<
    Item
  > {
    begin(for: id) { _ in .update(change) }
  }

  /// Begins a pending removal.
  public func beginRemove(_ id: ID) -> PagedPendingEdit<Item> {
    begin(for: id) { _ in .remove }
  }

  /// Begins a pending insert at one edge of the feed. The item stays at that very
  /// edge, beyond any that arrive meanwhile, and is held back while the edge is not loaded.
  public func beginInsert(_ item: Item, at edge: PagedListEdge = .end) -> PagedPendingEdit<Item> {
    begin(for: identify(item)) { .insert(item, at: edge == .end ? .forward : .backward, feed: $0) }
  }

  private func begin(
    for id: ID, _ makeChange: @escaping (_ feed: ObjectIdentifier) -> PendingEdits<Item, ID>.Change
  ) -> PagedPendingEdit<Item> {
    let cached = runtime.read { $0.machine.holds(id) } == true ? nil : cachedItem(id)
    let begun = runtime.send { state in
      let (token, change) = (state.newNumber(), makeChange(ObjectIdentifier(state.paginator)))
      var result: PagedEditResult =
        state.machine.holds(id) ? .applied : cached == nil ? .notFound : .cachedOnly
      if case .insert(_, let edge, _) = change, result != .applied {
        result = state.machine.hasLoaded && state.machine.window.isAtEnd(edge) ? .applied : .heldBack
      }
      _ = state.machine.begin(change, token: token, for: id, cached: cached)
      let edges = Sides(
        backward: state.machine.feedEdge(.backward), forward: state.machine.feedEdge(.forward))
      return (token: token, paginator: state.paginator, edges: edges, result: result)
    }
    // The runtime is kept alive, so that a commit after its screen has closed still reaches the caches.
    return PagedPendingEdit(result: begun?.result ?? .notFound) { [runtime, identify] final in
      guard let (token, paginator, edges, _) = begun else { return }
      runtime.send { state in
        let isShown = state.paginator === paginator && state.machine.hasStarted
        if let edit = state.machine.commit(token, as: final, formerEdges: isShown ? nil : edges) {
          state.writeThrough(edit, madeOn: paginator, identify: identify)
        }
      }
    } onRollBack: { [runtime] in
      if let token = begun?.token { runtime.send { $0.machine.rollBack(token) } }
    }
  }
}
