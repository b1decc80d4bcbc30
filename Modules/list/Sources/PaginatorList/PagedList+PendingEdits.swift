import PaginatorAsync

/// Optimistic edits, for changes that the server has yet to accept. Keep the handle: dropping it rolls the
/// edit back.
///
/// The pending edits of one item, and the drafts at one end, take effect in the order in which they began.
extension PagedList {
  /// Begins a pending change to an item. If the row is not loaded, the change shows when it comes.
  ///
  /// `change` runs again when another edit of the same row begins, ends or is made beneath it, always on a
  /// value that does not have it yet. Like a filter, it should be quick and not block.
  public func beginUpdate(_ id: ID, _ change: @escaping @Sendable (inout Item) -> Void) -> PagedPendingEdit<
    Item
  > {
    begin(for: id, in: runtime.members(editing: id)) { _ in .update(change) }
  }

  /// Begins a pending removal from every feed.
  public func beginRemove(_ id: ID) -> PagedPendingEdit<Item> {
    begin(for: id, in: runtime.members(editing: id)) { _ in .remove }
  }

  /// Begins a pending removal from this feed only.
  public func beginDismiss(_ id: ID) -> PagedPendingEdit<Item> {
    begin(for: id, in: [runtime.members(editing: id)[0]]) { .dismiss(from: $0) }
  }

  /// Begins a pending insert at one edge of the feed. The item stays at that very edge, beyond any that
  /// arrive meanwhile, and is held back while the edge is not loaded. If the item is known already, as when a
  /// post is bookmarked, it keeps its value, and only its place is pending.
  ///
  /// With `alwaysVisible` it shows regardless, through refreshes too. Once committed, it goes on showing there
  /// until the list loads the item or reaches that edge.
  public func beginInsert(_ item: Item, at edge: PagedListEdge = .end, alwaysVisible: Bool = false)
    -> PagedPendingEdit<Item>
  {
    // A list that has a name stays open with its draft, so that its screen finds both on coming back.
    let isNamed = runtime.ask { $0.home != nil } ?? false
    return beginInsert(item, at: edge, alwaysVisible: alwaysVisible, keepsListOpen: isNamed)
  }

  /// Begins a pending insert that lets the list close, since its action shows it again in the next one.
  @_spi(Siblings) public func beginInsertOfAction(_ item: Item, at edge: PagedListEdge) -> PagedPendingEdit<
    Item
  > {
    beginInsert(item, at: edge, alwaysVisible: true, keepsListOpen: false)
  }

  private func beginInsert(_ item: Item, at edge: PagedListEdge, alwaysVisible: Bool, keepsListOpen: Bool)
    -> PagedPendingEdit<Item>
  {
    let (id, member) = (identify(item), runtime.member)
    // After a logout the list stays empty.
    guard member.paginator.configuredGroup?.isPurged != true else { return .nothing }
    let table = member.table
    let token = table.lock.run(table.newNumber)
    let isShown = table.whenFree(for: id) {
      table.edit {
        let end = member.edge(edge.side)
        let draft = Draft(
          token: token, begunAt: table.clock.now, feed: member.feed, edge: end, isAlwaysVisible: alwaysVisible
        )
        table.push(.insert(draft), token: token, onto: id, draftItem: item)
        return alwaysVisible || member.holds(id)
          || member.loadedContent?.list.timeline.holdsEnd(edge.side) == true
      }
    }
    return table.handle(
      for: token, result: isShown == true ? .applied : .heldBack, keeping: keepsListOpen ? self : member.feed)
  }

  private func begin(
    for id: ID, in members: [TableMember<Item, ID>],
    _ change: (FeedEdits<Item, ID>) -> PendingStack<Item, ID>.Change
  )
    -> PagedPendingEdit<Item>
  {
    let edits = members.map { $0.table.begin(change($0.feed), of: id, from: $0) }
    guard edits.count > 1 else { return edits[0] }
    return PagedPendingEdit(result: edits[0].result) { final in
      for edit in edits { edit.commit(as: final) }
    } onRollBack: {
      for edit in edits { edit.rollBack() }
    }
  }
}
