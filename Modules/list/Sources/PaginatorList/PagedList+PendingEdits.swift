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
    beginInsert(item, at: edge, alwaysVisible: false)
  }

  /// Begins a pending insert that, with `alwaysVisible`, shows even while its edge is not loaded. Once committed,
  /// it goes on showing there until the list loads the item or reaches that edge.
  public func beginInsert(_ item: Item, at edge: PagedListEdge = .end, alwaysVisible: Bool)
    -> PagedPendingEdit<Item>
  {
    begin(for: identify(item)) {
      .insert(item, .init(side: edge.side, feed: $0, isAlwaysVisible: alwaysVisible))
    }
  }

  private func begin(
    for id: ID, _ makeChange: @escaping (_ feed: ObjectIdentifier) -> PendingEdits<Item, ID>.Change
  ) -> PagedPendingEdit<Item> {
    let cached = runtime.read { $0.machine.content.holds(id) } == true ? nil : cachedItem(id)
    let begun = runtime.send { state in
      let (token, change) = (state.newNumber(), makeChange(ObjectIdentifier(state.paginator)))
      var result: PagedEditResult =
        state.machine.content.holds(id) ? .applied : cached == nil ? .notFound : .cachedOnly
      if case .insert(_, let place) = change, result != .applied {
        let isShown =
          place.isAlwaysVisible || state.machine.content.current?.pages.isAtEnd(place.side) == true
        result = isShown ? .applied : .heldBack
      }
      let current = state.machine.content.timeline.rows[id]?.item ?? cached
      state.machine.edit { edits, _, context in
        edits.begin(change, token: token, for: id, current: current, context: context)
        return nil
      }
      var edge: FeedEdge?
      if case .insert(_, let place) = change {
        edge = FeedEdge(place.side, of: state.machine.content.current, context: state.machine.context)
      }
      return (token: token, paginator: state.paginator, edge: edge, result: result)
    }
    // The runtime is kept alive, so that a commit after its screen has closed still reaches the caches.
    return PagedPendingEdit(result: begun?.result ?? .notFound) { [runtime, identify] final in
      guard let (token, paginator, edge, _) = begun else { return }
      runtime.send { state in
        let isShown = state.paginator === paginator && state.machine.hasStarted
        var elsewhere: ListEdit<Item, ID>?
        let applied = state.machine.edit { edits, timeline, context in
          let edit = edits.commit(token, as: final, in: isShown ? timeline : nil, context: context)
          // The list has switched or closed since, so an insert is only for the caches of its own feed.
          guard !isShown, let edge, case .insert(let item, let id, _)? = edit else { return edit }
          elsewhere = .insert(item, itemID: id, .edge(edge))
          return nil
        }
        if let edit = applied ?? elsewhere { state.writeThrough(edit, madeOn: paginator, identify: identify) }
      }
    } onRollBack: { [runtime] in
      guard let token = begun?.token else { return }
      runtime.send { state in
        _ = state.machine.edit { edits, _, context in
          edits.rollBack(token, context: context)
          return nil
        }
      }
    }
  }
}
