import PaginatorAsync

/// Changing rows. Methods that give a ``ListEdit`` leave it to the shell to write it through to the caches.
extension ListMachine {
  /// The value that a settled update starts from.
  func baseValue(of id: ID) -> Item? { screen.pending.baseValue(of: id) ?? window.row(id)?.item }

  func holds(_ id: ID) -> Bool { window.pageOfRow[id] != nil || screen.pending.isInsert(id) }

  mutating func put(_ item: Item, for id: ID) -> ListEdit<Item, ID>? {
    let itemID = context.identify(item)
    let staysPending = screen.pending.isInsert(id)
    screen.pending.rebase(id, on: (item, itemID), tick: context.tick)
    for changed in [id, itemID] { redraw(changed) }
    return staysPending ? nil : settle(.put(item, itemID: itemID, for: id))
  }

  mutating func remove(_ id: ID) -> ListEdit<Item, ID> {
    screen.pending.rebase(id, on: nil, tick: context.tick)
    return settle(.remove(id))
  }

  mutating func insert(_ item: Item, at place: PagedListPlace<ID>) -> ListEdit<Item, ID> {
    let id = context.identify(item)
    // Written through as an insert, a known row would also appear at `place` in the caches.
    if hasLoaded, window.pageOfRow[id] != nil {
      if !screen.pending.isInsert(id) { screen.pending.rebase(id, on: (item, id), tick: context.tick) }
      return settle(.put(item, itemID: id, for: id))
    }
    var target = InsertionTarget<ID>.edge(feedEdge(place.side))
    if let anchor = place.anchor { target = .beside(anchor, place.side) }
    return settle(.insert(item, itemID: id, target))
  }

  /// `cached` is the row's value where the window lacks it.
  mutating func begin(_ change: PendingEdits<Item, ID>.Change, token: Int, for id: ID, cached: Item?) -> Bool
  {
    if case .remove = change { context.lastRemovalAt = context.now }
    redraw(id)
    return screen.pending.begin(
      change, token: token, for: id, current: window.row(id)?.item ?? cached, tick: context.tick)
  }

  mutating func rollBack(_ token: Int) {
    if let id = screen.pending.row(of: token) { redraw(id) }
    screen.pending.rollBack(token, tick: context.tick)
  }

  /// `final` is the server's form of the item. `formerEdges` are those of the edit's own feed, if the list has
  /// since switched to another or closed.
  mutating func commit(_ token: Int, as final: Item?, formerEdges: Sides<FeedEdge>?) -> ListEdit<Item, ID>? {
    // An insert takes its final form first, so that no temporary ID reaches the caches.
    if let final, let id = screen.pending.row(of: token), screen.pending.isInsert(id) {
      _ = put(final, for: id)
    }
    if let id = screen.pending.row(of: token) { redraw(id) }
    switch screen.pending.commit(token, tick: context.tick) {
    case .put(let item, let id)?:
      if let final { return put(final, for: id) }
      return settle(.put(item, itemID: context.identify(item), for: id))
    case .remove(let id)?: return remove(id)
    case .insert(let item, let direction)?:
      guard let formerEdges else { return insert(item, at: PagedListPlace(side: direction)) }
      return .insert(item, itemID: context.identify(item), .edge(formerEdges[direction]))
    case nil: return nil
    }
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    screen.filter = filter
    screen.showAnew(&window)
    wakeEdges()
  }

  private mutating func settle(_ edit: ListEdit<Item, ID>) -> ListEdit<Item, ID> {
    switch edit {
    case .remove(let id):
      if window.row(id)?.isLocal != true { context.lastRemovalAt = context.now }
      moveMarks(
        from: id,
        to: PageDirection.both.lazy.compactMap { [window] in window.ids(beyond: id, $0, count: 1).first }
          .first)
    case .put(_, let itemID, let id): moveMarks(from: id, to: itemID)
    case .insert: break
    }
    // Rows kept from before a switch are no place for the new feed's items.
    if !(edit.isInsert && showsOldFeed) { window.apply(edit, context: context) }
    reload?.load.draft.apply(edit, context: context)
    context.recentEdits.append((context.tick, context.now, edit))
    return edit
  }

  /// Keeps the reader and the anchor on rows that exist.
  private mutating func moveMarks(from id: ID, to successor: ID?) {
    if let old = reader, old.id == id { reader = successor.map { ($0, old.hasAppeared) } }
    if anchor == id { anchor = successor }
  }

  private mutating func redraw(_ id: ID) {
    if let page = window.pageOfRow[id] { window.changedPages.insert(page) }
  }

  func feedEdge(_ direction: PageDirection) -> FeedEdge {
    let endKey = hasLoaded && window.isAtEnd(direction) ? window.edge(direction)?.key : nil
    return FeedEdge(
      direction: direction,
      sourceLeadsThisWay: context.traits.isPositional || (hasLoaded && window.leads[direction]),
      keys: [context.firstKey, endKey].compactMap { $0 })
  }
}
