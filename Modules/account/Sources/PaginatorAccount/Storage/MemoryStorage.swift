import Foundation
@_spi(Siblings) import PaginatorCore

/// One account in an ``InMemoryAccountStore``.
final class MemoryStorage: AccountStorage {
  fileprivate typealias Pages = [PageID: (page: any Sendable, requestedAt: Date, isStale: Bool)]

  let location = UUID().uuidString
  let actions: any ActionShelf = MemoryActionShelf()
  /// By the paths of their scopes. Nil after a logout.
  fileprivate let stores = Locked<[[String]: Pages]?>([:])

  var isErased: Bool { stores.withLock { $0 == nil } }

  func pages<Item: Codable>(of scope: Scope) -> AccountStore<Item> {
    AccountStore(base: MemoryStore(storage: self, path: scope.path))
  }

  func places<Item: Codable>() -> AccountStore<Item> {
    AccountStore(base: MemoryStore(storage: self, path: []))
  }

  func storedLists() -> [Scope] { stores.withLock { $0?.keys.compactMap(Scope.init) ?? [] } }

  /// It is erased in one step, so nothing can be cut off.
  func noteLogOut() { stores.withLock { $0 = nil } }

  func forgetLogOut() {}
}

private struct MemoryStore<Item: Sendable>: StaleMarkingPaginatorStore {
  typealias Reply<Value> = @Sendable (Result<Value, any Error>) -> Void

  let storage: MemoryStorage
  let path: [String]

  var location: String? { "\(storage.location) \(path)" }

  func read(_ id: PageID, completion: @escaping Reply<PaginatorPage<Item>?>) {
    change(completion) { pages in
      pages[id].flatMap { stored in
        (stored.page as? PaginatorPage<Item>)?.with { $0.isStale = stored.isStale }
      }
    }
  }

  func write(_ page: PaginatorPage<Item>, for id: PageID, completion: @escaping Reply<PageWriteReceipt>) {
    change(completion) { pages in
      pages[id] = (page, page.requestedAt, page.isStale)
      return PageWriteReceipt(byteCount: 0)
    }
  }

  func remove(_ id: PageID, completion: @escaping Reply<Void>) { change(completion) { $0[id] = nil } }

  func removeAll(completion: @escaping Reply<Void>) {
    storage.stores.withLock { $0?[path] = nil }
    completion(.success(()))
  }

  func entries(completion: @escaping Reply<[PageCacheEntry]>) {
    change(completion) {
      $0.map { PageCacheEntry(id: $0.key, byteCount: 0, requestedAt: $0.value.requestedAt) }
    }
  }

  func markAllStale(completion: @escaping Reply<Void>) {
    change(completion) { $0 = $0.mapValues { ($0.page, $0.requestedAt, true) } }
  }

  private func change<Value>(_ completion: Reply<Value>, _ body: (inout MemoryStorage.Pages) -> Value) {
    let result: Result<Value, any Error> = storage.stores.withLock { stores in
      guard stores != nil else { return .failure(PaginatorError(.purged)) }
      var pages = stores?.removeValue(forKey: path) ?? [:]
      defer { stores?[path] = pages.isEmpty ? nil : pages }
      return .success(body(&pages))
    }
    completion(result)
  }
}
