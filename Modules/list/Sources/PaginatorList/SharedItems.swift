import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// One value for each item, in every list that shares it and on the item's own screen. It is safe to use from any
/// thread. Make one for each type of item in an account, and give it to lists with `sharing:`.
///
/// An edit shows in all of those lists when the call returns, and in replies and feeds that come later. It yields only
/// to a value requested after it.
///
/// Once one list on a paginator shares items, all of its lists do, and they must identify items alike. A feed in no group shares too, and a purge
/// empties it. With no `group` here, the first group that a list meets is taken, and a purge of any feed
/// empties the items. After a purge they ignore edits.
///
/// Only edits are saved, so each feed may open with its own values of other items. A page waits for its saved
/// edits, unless the store fails or takes two seconds. A feed remembers its last 2,500 inserts, moves and
/// dismissals. If an edit is forgotten, lost or cannot be saved, older pages count as stale. With IDs that
/// are not `Codable`, the edit of a row that was never loaded is lost in that way at the next launch.
public final class SharedItems<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  let table: ItemTable<Item, ID>

  /// Creates shared items. They take their clock from the first list that shares them.
  ///
  /// - Parameters:
  ///   - id: Identifies an item. It should be quick and not block.
  ///   - group: The account. Its purge erases everything here, and feeds of other groups do not share. With
  ///     nil it is the store's.
  ///   - store: Keeps committed edits across launches, and needs a scope of its own. Without one, they are kept
  ///     beside the pages of the feeds in use.
  ///   - maxEdits: How many edited items are remembered, at least one. Pages from before a forgotten edit are stale.
  ///   - merge: Makes one value of an older and a newer one from the server, for when a list gives fewer fields than
  ///     a detail screen. Without it, the newer is taken whole. It should be quick and not block.
  public init(
    id: @escaping @Sendable (Item) -> ID, group: PaginatorGroup? = nil,
    store: (any PaginatorStore<Record>)? = nil, maxEdits: Int = 1000,
    merge: (@Sendable (_ old: Item, _ new: Item) -> Item)? = nil
  ) {
    // In one expression with `??`, the compiler makes this nil.
    let owner: PaginatorGroup? = store?.configuredGroup
    table = ItemTable(
      identify: id, maxEdits: max(maxEdits, 1),
      sharing: .init(account: group ?? owner, store: store.map(SharedStore.init), merge: merge))
  }

  /// Creates shared items that are `Identifiable`.
  public convenience init(
    group: PaginatorGroup? = nil, store: (any PaginatorStore<Record>)? = nil, maxEdits: Int = 1000,
    merge: (@Sendable (_ old: Item, _ new: Item) -> Item)? = nil
  ) where Item: Identifiable, ID == Item.ID {
    self.init(id: { $0.id }, group: group, store: store, maxEdits: maxEdits, merge: merge)
  }

  /// Creates the shared items of one type in an account. The family's lock is held.
  @_spi(Siblings) public init(
    in family: ItemFamily, group: PaginatorGroup, store: some PaginatorStore<Record>,
    merge: (@Sendable (Item, Item) -> Item)?
  ) where Item: Identifiable, ID == Item.ID {
    table = ItemTable(
      identify: { $0.id }, sharing: .init(account: group, store: SharedStore(store), merge: merge),
      family: family)
  }

  /// The item with its pending edits, if a list holds it or lately did, it is observed, or its edit is remembered.
  /// Just after a launch the store may be unread, for which ``values(of:)`` waits.
  public subscript(id: ID) -> Item? {
    table.lock.run {
      guard !table.isChanging else { return nil }
      table.log?.readRest()
      return table.shownValue(of: id)
    }
  }

  /// Has every list of these items show only those for which `isVisible` is true, or with nil all. It holds for later
  /// lists too, and beside a list's own filter. It is not saved, and should be quick and not block.
  public func setFilter(_ isVisible: (@Sendable (Item) -> Bool)?) {
    table.whenFree { [table] in
      table.edit {
        table.filter = isVisible
        for member in table.members { table.post(.filter, to: member) }
      }
    }
  }

  /// Changes an item, as ``PagedList/update(_:_:)`` does.
  @discardableResult
  public func update(_ id: ID, _ change: (inout Item) throws -> Void) rethrows -> PagedEditResult {
    table.isClosed ? .notFound : try table.update(id, from: nil, change)
  }

  /// Takes a value that the app has fetched itself, as for a detail screen. It is no edit, but counts as a list's reply
  /// does: it shows unless the item has been edited or requested since `requestedAt`, when its request began.
  public func receive(_ item: Item, requestedAt: Date) {
    let id = table.identify(item)
    table.whenFree(for: id) { [table] in
      table.edit { if !table.isClosed { table.receive(item, requestedAt: requestedAt) } }
    }
  }

  /// Puts `item` in the place of the item `id`, even if the result is `notFound`.
  @discardableResult
  public func replace(_ id: ID, with item: Item) -> PagedEditResult {
    edit(id) { $0.replace(id, with: item) }
  }

  /// Removes an item from every list, even if the result is `notFound`.
  @discardableResult
  public func remove(_ id: ID) -> PagedEditResult { edit(id) { $0.remove(id) } }

  /// Begins a pending change, as ``PagedList/beginUpdate(_:_:)`` does.
  public func beginUpdate(_ id: ID, _ change: @escaping @Sendable (inout Item) -> Void) -> PagedPendingEdit<
    Item
  > {
    table.isClosed ? .nothing : table.begin(.update(change), of: id, from: nil)
  }

  /// Begins a pending removal.
  public func beginRemove(_ id: ID) -> PagedPendingEdit<Item> {
    table.isClosed ? .nothing : table.begin(.remove, of: id, from: nil)
  }

  /// The item's current value and then each later one: nil while it is unknown or removed. A slow observer gets only
  /// the newest. The value is kept while it is observed, even if every list lets it go. The stream ends only when its
  /// task is cancelled.
  public func values(of id: ID) -> AsyncStream<Item?> {
    AsyncStream(bufferingPolicy: .bufferingNewest(1)) { continuation in
      let observation = observe(id) { continuation.yield($0) }
      continuation.onTermination = { _ in observation.cancel() }
    }
  }

  /// The callback form of ``values(of:)``. `observer` gets every value, in order, on any thread, until the execution
  /// is cancelled or dropped.
  public func observe(_ id: ID, _ observer: @escaping @Sendable (Item?) -> Void) -> PaginatorExecution {
    let watcher = ItemObserver(observer)
    whenRead(id) { [table] in table.add(watcher, of: id) }
    return .observation { [table] in
      watcher.end()
      table.whenFree { table.remove(watcher, of: id) }
    }
  }

  /// Waits until the committed edits are saved, and throws `storeFailed` if they cannot be. They stay in memory, and
  /// the next edit or flush tries again.
  public func flush() async throws {
    try await withCheckedThrowingContinuation { continuation in flush { continuation.resume(with: $0) } }
  }

  /// The callback form of ``flush()``. `completion` is called on any thread, perhaps inline.
  public func flush(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    table.whenFree { [table] in
      let ofFeeds = table.feeds.compactMap(\.log).filter(\.hasSaved).map { $0.store.flush }
      let flushes = (table.log.map { [$0.store.flush] } ?? []) + ofFeeds
      Visit.afterwards { concurrently(flushes) { completion(Result(failure: $0)) } }
    }
  }

  /// Nothing is edited once the account is purged, so that a late reply cannot bring an item back.
  func edit(_ id: ID, _ make: @escaping (ItemTable<Item, ID>) -> Void) -> PagedEditResult {
    table.edit(id, from: nil) { [table] in if !table.isClosed { make(table) } }
  }

  /// Runs an event once the item's saved edit is known, or known to be out of reach.
  private func whenRead(_ id: ID, _ body: @escaping @Sendable () -> Void) {
    table.whenFree { [self] in
      table.edit { if table.log?.wait(for: [id], then: { self.whenRead(id, body) }) != true { body() } }
    }
  }
}
