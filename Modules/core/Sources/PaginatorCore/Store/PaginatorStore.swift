/// Keeps one feed's pages across launches.
///
/// A paginator calls a store off the caller's thread. It makes one change at a time, while reads may overlap
/// with anything. Each method calls its completion once, from any thread. A call that fails or stalls is
/// reported as an event, and never fails a fetch.
///
/// Give a store to one live paginator at a time, since paginators do not see each other's queued changes.
///
/// - A page is written after it is delivered. Queued writes coalesce, keep their order with deletes, and are
///   visible to reads.
/// - If a write fails or is dropped, the older page is deleted or marked stale, so that it cannot pass as
///   fresh.
/// - A clear or invalidation that fails is honoured by reads all the same. Each `flush` tries it again, and
///   so does a timer for 17 minutes.
/// - A list's edits are pages too, under keys that begin with that of ``PageID/rootRecord``.
///   `storeEvictionStrategy` neither counts nor evicts them.
public protocol PaginatorStore<Item>: Sendable {
  /// The type of the feed's items.
  associatedtype Item: Sendable

  /// Names where the pages are kept, so that a group remembers many stores on one location only once.
  /// By default each instance of a class, and each copy of a struct, counts as a location of its own.
  var location: String? { get }

  /// The account that the store belongs to, if the app has named one on it. A paginator that uses the store is
  /// purged with that group, and is in it unless its config names another.
  var configuredGroup: PaginatorGroup? { get }

  /// Says that the feed belongs to `group`, whose purge will call `removeAll`. A store that is one of many in a
  /// database can have that purge take the others too, by ``PaginatorGroup/eraseOnPurge(_:using:)``.
  func join(_ group: PaginatorGroup)

  /// Gives the page with all of its ``PaginatorPage/values``, or nil, and counts it as used.
  func read(_ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void)

  /// Like `read`, for housekeeping that should not count as use. By default it calls `read`.
  func peek(_ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void)

  /// Saves the page in place of any other under `id`. A store that others share may instead keep a page that
  /// was requested later.
  func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void)

  /// Deletes a page. Deleting an absent page succeeds.
  func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void)

  /// Deletes all of the feed's pages.
  func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void)

  /// Lists the feed's pages without decoding them.
  func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void)
}

extension PaginatorStore {
  /// Nil.
  public var location: String? { nil }

  /// Nil.
  public var configuredGroup: PaginatorGroup? { nil }

  /// Does nothing.
  public func join(_ group: PaginatorGroup) {}

  /// Calls `read`.
  public func peek(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    read(id, completion: completion)
  }
}

/// One of an account's stores. The account erases them all at once, so a group need not remember each for life.
/// It writes a list's saved rows over any others, so those need not be removed first, with a kill perhaps between.
@_spi(Siblings) public protocol StoreOfAccount {}

/// What a store reports of a write.
public struct PageWriteReceipt: Hashable, Sendable {
  /// The space that the page takes.
  public var byteCount: Int
  /// How many pages the store has evicted, under a limit of its own, since its last receipt.
  public var evictedCount = 0

  /// Creates a receipt.
  public init(byteCount: Int) { self.byteCount = byteCount }
}

/// A store that can mark all of its pages stale in one step. Other stores have each page rewritten, so
/// a store that wraps another should pass this on, along with `peek`, `location`, `configuredGroup` and `join`.
public protocol StaleMarkingPaginatorStore<Item>: PaginatorStore {
  /// Makes every page now stored read back with `isStale` set, until it is written again.
  func markAllStale(completion: @escaping @Sendable (Result<Void, any Error>) -> Void)
}
