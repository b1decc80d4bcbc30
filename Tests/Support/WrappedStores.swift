import PaginatorTesting

/// A store that passes every call on to an in-memory one.
package protocol WrappingStore: PaginatorStore {
  var base: InMemoryPageStore<Item> { get }
}

extension WrappingStore {
  package func read(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    base.read(id, completion: completion)
  }

  package func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    base.write(page, for: id, completion: completion)
  }

  package func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    base.remove(id, completion: completion)
  }

  package func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    base.removeAll(completion: completion)
  }

  package func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    base.entries(completion: completion)
  }
}

/// Can mark its pages stale even while it cannot read or write them, as the file store can on a locked phone.
package struct MarkingStore<Item: Sendable>: WrappingStore, StaleMarkingPaginatorStore {
  package let base: InMemoryPageStore<Item>

  package init(base: InMemoryPageStore<Item>) { self.base = base }

  package func markAllStale(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    base.pages = base.pages.mapValues { $0.with { $0.isStale = true } }
    completion(.success(()))
  }
}
