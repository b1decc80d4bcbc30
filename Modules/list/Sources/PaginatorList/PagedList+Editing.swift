import PaginatorAsync

/// Edits apply at once, in every list that has the same table of items, and outlast the list. An edit yields
/// only to a page whose source request began after it.
extension PagedList {
  /// Changes an item.
  ///
  /// `change` runs once, on the caller's thread, while the item's lists wait, so it should be quick and not
  /// block. If nothing in memory has the item, or the call comes from a filter or the like, it does not run.
  /// Any older page that holds the item is then loaded again.
  ///
  /// The closure may give commands and edit other rows. An update that is made from a stale row is loaded
  /// again, since that row may have lacked other changes.
  @discardableResult
  public func update(_ id: ID, _ change: (inout Item) throws -> Void) rethrows -> PagedEditResult {
    let members = runtime.members(editing: id)
    var changed: Item?
    let result = try members[0].table.update(id, from: members[0]) { item in
      try change(&item)
      changed = item
    }
    for other in members.dropFirst() {
      let table = other.table
      _ = table.edit(id, from: other) { [changed] in
        if let changed { table.put(changed, for: id) } else { table.doubt(id) }
      }
    }
    return result
  }

  /// Puts `item` in the place of the row `id`, as when the server's ID replaces a temporary one. If the list
  /// has `item`'s ID already, that row takes its value and the other goes. It holds whatever the result.
  @discardableResult
  public func replace(_ id: ID, with item: Item) -> PagedEditResult {
    edit(id) { $0.replace(id, with: item) }
  }

  /// Removes an item from every feed, as when it is deleted. It holds whatever the result.
  @discardableResult
  public func remove(_ id: ID) -> PagedEditResult {
    edit(id) { $0.remove(id) }
  }

  /// Takes a row out of this feed only, as when a bookmark is removed. It holds whatever the result.
  @discardableResult
  public func dismiss(_ id: ID) -> PagedEditResult {
    let member = runtime.members(editing: id)[0]
    return member.table.edit(id, from: member) { member.table.dismiss(id, from: member.feed) }
  }

  /// Inserts an item, or updates it if the list has it. At an edge that is not loaded it is held back.
  ///
  /// The first page counts as the feed's start even if it links to newer rows, as Mastodon's does. A chat's
  /// first page, which links only to older rows, does not, unless it is short.
  @discardableResult
  public func insert(_ item: Item, at place: PagedListPlace<ID>) -> PagedEditResult {
    let id = identify(item)
    return placeRow(id) { member, table in
      let isHeld = member.loadedContent?.holds(id) == true
      let isBesideShownRow = place.anchor.map(member.holds) == true
      table.insert(
        item, into: member.feed, at: isHeld ? nil : member.target(at: place), isBeyondRows: isBesideShownRow)
      return isHeld || place.anchor.map(member.feedHas) ?? true
    }
  }

  /// Moves an item, as when a conversation rises to the top. At an end that is not loaded, it shows beyond
  /// the rows that are. If the item is unknown, the page at its new place is loaded again. If its new
  /// neighbour is not known to be in this feed, it stays where it is.
  ///
  /// To save the request for an unknown item, `insert` it instead.
  @discardableResult
  public func move(_ id: ID, to place: PagedListPlace<ID>) -> PagedEditResult {
    placeRow(id) { member, table in
      if let anchor = place.anchor, !member.feedHas(anchor) { return false }
      return place.anchor == id || table.move(id, in: member.feed, to: member.target(at: place))
    }
  }

  /// Shows only the items for which `isVisible` is true, or with nil all. Keys and caches are untouched.
  ///
  /// Emptiness, prefetching and `maxPages` follow the visible rows.
  public func setFilter(_ isVisible: (@Sendable (Item) -> Bool)?) {
    runtime.send { $0.content.setFilter(isVisible) }
  }

  private func edit(_ id: ID, _ make: @escaping (ItemTable<Item, ID>) -> Void) -> PagedEditResult {
    runtime.members(editing: id).map { member in member.table.edit(id, from: member) { make(member.table) } }[
      0]
  }

  /// Runs an edit that gives a row a place in the current feed. It returns false if it knows of no such row
  /// or place.
  func placeRow(_ id: ID, _ make: @escaping (TableMember<Item, ID>, ItemTable<Item, ID>) -> Bool)
    -> PagedEditResult
  {
    let member = runtime.member
    let table = member.table
    return table.whenFree(for: id) {
      let isKnown = table.edit { make(member, table) }
      return !isKnown ? .notFound : member.holds(id) ? .applied : .heldBack
    } ?? .notFound
  }
}
