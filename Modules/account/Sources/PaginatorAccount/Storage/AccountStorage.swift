@_spi(Siblings) import PaginatorCore

/// Where one account keeps things: on disk, or for a test in memory. The purge of the account's group empties it, and
/// closes it for good.
protocol AccountStorage: Sendable {
  /// The same for every opening of this account here.
  var location: String { get }

  /// Its owner sees to it that a purge erases it.
  var actions: any ActionShelf { get }

  /// A store that the system, or a limit on bytes, may empty.
  func pages<Item: Codable>(of scope: Scope) -> AccountStore<Item>
  /// A store that the system leaves alone.
  func places<Item: Codable>() -> AccountStore<Item>
  /// The lists that have pages.
  func storedLists() throws -> [Scope]

  /// Sees to it that a logout is finished later, should it be cut off now.
  func noteLogOut()
  func forgetLogOut()
}

/// One store of an account. Its calls do their work before they return.
struct AccountStore<Item: Sendable>: StaleMarkingPaginatorStore, StoreOfAccount {
  typealias Reply<Value> = @Sendable (Result<Value, any Error>) -> Void

  let base: any StaleMarkingPaginatorStore<Item>

  var location: String? { base.location }

  func read(_ id: PageID, completion: @escaping Reply<PaginatorPage<Item>?>) {
    base.read(id, completion: completion)
  }

  func peek(_ id: PageID, completion: @escaping Reply<PaginatorPage<Item>?>) {
    base.peek(id, completion: completion)
  }

  func write(_ page: PaginatorPage<Item>, for id: PageID, completion: @escaping Reply<PageWriteReceipt>) {
    base.write(page, for: id, completion: completion)
  }

  func remove(_ id: PageID, completion: @escaping Reply<Void>) { base.remove(id, completion: completion) }

  func removeAll(completion: @escaping Reply<Void>) { base.removeAll(completion: completion) }

  func entries(completion: @escaping Reply<[PageCacheEntry]>) { base.entries(completion: completion) }

  func markAllStale(completion: @escaping Reply<Void>) { base.markAllStale(completion: completion) }
}

/// The outcome of a call of an ``AccountStore``.
func replyAtOnce<Value: Sendable>(_ call: (@escaping @Sendable (Result<Value, any Error>) -> Void) -> Void)
  throws
  -> Value
{
  let reply = Locked<Result<Value, any Error>>(
    .failure(PaginatorError(.storeFailed, reason: "it did not answer")))
  call { result in reply.withLock { $0 = result } }
  return try reply.withLock { $0 }.get()
}
