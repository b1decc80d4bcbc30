import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// All that an app keeps for one signed-in user: lists by name, their pages and places on disk, one value for
/// each item, and the actions that the server has yet to take. It is safe to use from any thread.
///
/// Make one at launch or login, and keep it. Call ``suspend(isolation:)`` and ``resume(isolation:)`` as the app
/// leaves and returns, and ``logOut(isolation:)`` at the end.
public final class PagedAccount: Sendable {
  /// Whom it is for.
  public let id: String
  /// The group of all its lists: to trim memory, to pause prefetching, or to have a logout erase more.
  public let group: PaginatorGroup

  let config: PagedAccountConfig
  let storage: any AccountStorage
  let lists = OpenLists()
  let housekeeping: Housekeeping
  let outbox: Outbox
  let family: ItemFamily
  /// One `SharedItems` for each type of item.
  let tables = Locked<[ObjectIdentifier: any ItemsOfOneType]>([:])
  let hasLoggedOut = Locked(false)

  /// Opens an account on disk, and finishes any logout there that was cut off. It reads no list.
  ///
  /// It does that on the calling thread, so that it can throw and that logout is over when it returns. All other
  /// disk work is done in the background, but for the empty file with which ``logOut(isolation:)`` begins.
  ///
  /// - Parameters:
  ///   - id: Any text that tells this user from the others, such as their ID and server.
  ///   - folder: Where accounts are kept, each in a folder of its own. With nil, pages go into the app's caches,
  ///     and places and actions into its Application Support.
  ///   - clock: The source of time.
  ///   - config: The settings.
  /// - Throws: `invalidConfig` for an empty ID or a bad setting, and `storeFailed` if the folder cannot be made or
  ///   this account's last logout cannot be finished.
  public convenience init(
    id: String, in folder: URL? = nil, clock: any PaginatorClock = .system,
    config: PagedAccountConfig = PagedAccountConfig()
  ) throws {
    try self.init(id: id, clock: clock, config: config) { group, config in
      try DiskStorage(of: id, in: AccountFolders(in: folder), group: group, config: config)
    }
  }

  /// Opens an account that touches no file, for a test or a preview. Give the same store to a second account to
  /// simulate a relaunch.
  ///
  /// - Throws: `invalidConfig` for an empty ID.
  public convenience init(
    id: String, in store: InMemoryAccountStore, clock: any PaginatorClock = .system,
    config: PagedAccountConfig = PagedAccountConfig()
  ) throws {
    try self.init(id: id, clock: clock, config: config) { group, _ in store.storage(of: id, group: group) }
  }

  private init(
    id: String, clock: any PaginatorClock, config given: PagedAccountConfig,
    storage makeStorage: (PaginatorGroup, PagedAccountConfig) throws -> any AccountStorage
  ) throws {
    // `user?.id ?? ""` would give every user who has no ID yet the same pages.
    guard !id.isEmpty else {
      throw PaginatorError(.invalidConfig, reason: "an account's ID must not be empty")
    }
    let group = PaginatorGroup(maxParallelCalls: given.maxParallelCalls, throttle: given.throttle)
    var config = given
    config.paginator.group = group
    config.paginator.clock = clock
    config.directory.clock = clock
    self.id = id
    self.group = group
    self.config = config
    family = ItemFamily(clock: clock)
    storage = try makeStorage(group, config)
    housekeeping = Housekeeping(of: storage, clock: clock)
    outbox = Outbox(on: storage.actions, housekeeping: housekeeping, group: group, clock: clock)
    outbox.account = self
    LiveAccounts.add(group, at: storage.location)
  }

  /// The one value of each item of a type. An edit made here shows in every list of the account, and is saved.
  public func items<Item: Codable & Identifiable & Sendable>(_ type: Item.Type) -> SharedItems<Item, Item.ID>
  where Item.ID: Codable & Sendable {
    // The family's lock comes first, since a list's closure may call this while it is held.
    family.whileLocked {
      tables.withLock { tables in
        if let known = tables[ObjectIdentifier(type)] as? SharedItems<Item, Item.ID> { return known }
        let items = SharedItems<Item, Item.ID>(
          in: family, group: group, store: storage.pages(of: .edits(of: type)), merge: config.merge(for: type)
        )
        tables[ObjectIdentifier(type)] = items
        return items
      }
    }
  }

  /// Waits until the committed edits of every type are saved.
  @Sendable func flushEdits(done: @escaping Done) {
    let steps = tables.withLock { Array($0.values) }.map { items in
      { @Sendable (done: @escaping Done) in items.flush { done($0.failure) } }
    }
    concurrently(steps, done: done)
  }

  /// Text for a developer on each list that is open: its segments, gaps, loads, age and pending edits. It has the
  /// lists' names, and no item, ID, key or search text.
  public func report() -> String {
    let open = lists.all.compactMap { entry in entry.list.map { (title: entry.title, lines: $0.report) } }
    let heading = group.isPurged ? "The account has logged out" : "Open lists: \(open.count)"
    let sections = open.sorted { $0.title < $1.title }.flatMap { [$0.title] + $0.lines.map { "  " + $0 } }
    return ([heading] + sections).joined(separator: "\n")
  }
}

/// Shared items, whatever their type.
protocol ItemsOfOneType: Sendable {
  func flush(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void)
}

extension SharedItems: ItemsOfOneType {}
