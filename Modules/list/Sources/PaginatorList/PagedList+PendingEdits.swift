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
    begin(.update(change), for: id)
  }

  /// Begins a pending removal.
  public func beginRemove(_ id: ID) -> PagedPendingEdit<Item> {
    begin(.remove, for: id)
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
    let (id, token) = (identify(item), PendingTokens.next())
    let begun = runtime.place { state in
      let (feed, content) = (state.feed, state.machine.content)
      let place = PendingEdits<Item, ID>.Destination(
        side: edge.side, feed: FeedToken(feed.paginator), isAlwaysVisible: alwaysVisible)
      feed.hub.change {
        $0.pending.begin(
          .insert(item, place), token: token, for: id, current: content.current?.rows[id]?.value)
      }
      let isShown = content.holds(id) || alwaysVisible || content.current?.pages.isAtEnd(edge.side) == true
      let edge = FeedEdge(edge.side, of: content.current, context: state.machine.context)
      return (hub: feed.hub, paginator: feed.paginator, edge: edge, isShown: isShown)
    }
    guard let (hub, paginator, edge, isShown) = begun else { return .nothing }
    // The runtime is kept alive, so that a commit after its screen has closed still reaches the caches.
    return PagedPendingEdit(result: isShown ? .applied : .heldBack) { [runtime] final in
      _ = runtime.place(in: hub) { state in
        // If the list has switched or closed since, the insert is only for the caches of its own feed.
        var site = Ledger<Item, ID>.InsertSite(edge: edge, isLoaded: true)
        if state.feed.paginator === paginator, state.machine.hasStarted {
          let timeline = state.machine.content.current
          let edge = FeedEdge(edge.direction, of: timeline, context: state.machine.context)
          site = .init(edge: edge, isLoaded: timeline?.reaches(edge) == true) {
            timeline?.rows.contains($0) == true
          }
        }
        hub.change(on: paginator) { $0.commit(token, as: final, site: site) }
      }
    } onRollBack: {
      ItemEditor(hub: hub).rollBack(token)
    }
  }

  private func begin(_ change: PendingEdits<Item, ID>.Change, for id: ID) -> PagedPendingEdit<Item> {
    editors(of: id).first?.begin(change, for: id) ?? .nothing
  }
}
