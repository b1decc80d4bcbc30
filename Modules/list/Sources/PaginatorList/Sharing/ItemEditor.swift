import Foundation
import PaginatorAsync

/// Makes the edits that concern an item wherever it shows, for a list or for a ``SharedItems``.
struct ItemEditor<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  typealias Feed = Subscription<Item, ID>
  typealias Change = PendingEdits<Item, ID>.Change

  let hub: EditHub<Item, ID>
  /// The feed of the list that was called.
  var home: Feed?

  /// `stored` stands in for an item that nothing in memory has. The item must have been watched since that was read.
  func update(_ id: ID, stored: Item? = nil, _ change: (inout Item) throws -> Void) rethrows
    -> PagedEditResult
  {
    // The closure cannot be kept for later.
    guard !Visit.isInside(hub.family) else { return .notFound }
    return try Visit.run {
      let result = watch(id, stored: stored)
      defer {
        hub.change { $0.watches.end(id) }
        hub.spread()
      }
      return try RowTurns.withTurn(for: id, of: hub) {
        let (base, mark) = hub.change { $0.beginUpdate(of: id) }
        var changed: ItemVersion<Item>?
        defer { hub.change(on: home?.paginator) { $0.endUpdate(of: id, from: mark, with: changed) } }
        guard var version = base, var item = version.item.take() else { return .notFound }
        try change(&item)
        version.item = item
        changed = version
        return result == .notFound ? .cachedOnly : result
      }
    }
  }

  func replace(_ id: ID, with item: Item) -> PagedEditResult {
    edit(id) { hub.change(on: home?.paginator) { $0.replace(id, with: item) } }
  }

  func remove(_ id: ID) -> PagedEditResult {
    edit(id) { hub.change(on: home?.paginator, cachedIn: feedsThatOnlyCache(id)) { $0.remove(id) } }
  }

  /// Begins a pending update or removal.
  func begin(_ change: Change, for id: ID) -> PagedPendingEdit<Item> {
    let token = PendingTokens.next()
    let result = edit(id) {
      hub.change { $0.pending.begin(change, token: token, for: id, current: $0.watches[id]) }
    }
    // The paginator is kept alive, so that a commit after its screen has closed still reaches the caches.
    return PagedPendingEdit(result: result) { [editor = ItemEditor(hub: hub), home = home?.paginator] final in
      editor.perform {
        let cachedIn = if case .remove = change { editor.feedsThatOnlyCache(id) } else { [Feed]() }
        editor.hub.change(on: home, cachedIn: cachedIn) { $0.commit(token, as: final, site: nil) }
      }
    } onRollBack: { [editor = ItemEditor(hub: hub)] in
      editor.rollBack(token)
    }
  }

  func rollBack(_ token: Int) { perform { hub.change { $0.pending.rollBack(token) } } }

  /// Runs `body`, which changes the hub, and then has the lists show that. From inside one of them it does so
  /// afterwards, and gives nil.
  @discardableResult
  func perform<Output>(_ body: @escaping () -> Output) -> Output? {
    Visit.run(outside: hub.family) {
      defer { hub.spread() }
      return body()
    }
  }

  /// The item's newest version in the lists, and the feeds whose lists hold it.
  func survey(_ id: ID) -> (newest: ItemVersion<Item>?, holders: [Feed]) {
    var (newest, holders): (ItemVersion<Item>?, [Feed]) = (nil, [])
    for feed in hub.feeds {
      guard let holding = feed.list?.holding(of: id, in: feed) else { continue }
      if let version = holding.version, newest.map({ version.asOf > $0.asOf }) ?? true { newest = version }
      holders.append(feed)
    }
    return (newest, holders)
  }

  func cachedItem(_ id: ID, in feed: Feed) -> Item? { feed.paginator.itemInMemory { hub.identify($0) == id } }

  private func edit(_ id: ID, _ body: @escaping () -> Void) -> PagedEditResult {
    perform {
      let result = watch(id)
      body()
      hub.change { $0.watches.end(id) }
      return result
    } ?? .notFound
  }

  /// Has the ledger follow the item from its newest version on, and says what an edit of it would give. The watch
  /// begins before the lists are read, so that it misses no edit that comes meanwhile.
  private func watch(_ id: ID, stored: Item? = nil) -> PagedEditResult {
    hub.change { $0.watches.begin(id) }
    let (held, holders) = survey(id)
    var found = hub.read { ledger in
      // The caches of a list that shares nothing have all of its edits, and perhaps newer values.
      hub.isShared || held != nil ? ledger.newest(of: id, held) : nil
    }
    if found == nil, holders.isEmpty, !hub.isOpening {
      let feeds = [home].compactMap { $0 } + hub.feeds.filter { $0.paginator !== home?.paginator }
      let cached = feeds.firstResult { cachedItem(id, in: $0) } ?? stored
      found = cached.map { ItemVersion(item: $0, asOf: .distantPast) }
      if hub.read({ $0.journal.isFull }) == true { found?.isInDoubt = true }
    }
    if let found { hub.change { $0.watches.note(found, of: id) { _ in false } } }
    let isHeld = home.map { home in holders.contains { $0 === home } } ?? !holders.isEmpty
    return isHeld ? .applied : found?.item == nil ? .notFound : .cachedOnly
  }

  /// Those that have a total, which a removal lowers.
  private func feedsThatOnlyCache(_ id: ID) -> [Feed] {
    hub.feeds.filter { feed in
      guard let list = feed.list, list.snapshot.totalCount != nil else { return false }
      return list.holding(of: id, in: feed) == nil && cachedItem(id, in: feed) != nil
    }
  }
}
