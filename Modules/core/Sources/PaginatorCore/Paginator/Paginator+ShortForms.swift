import Foundation

extension Paginator {
  /// Fetches a page from memory, the store or the source. `listener` is called exactly once, never inline.
  @discardableResult
  public func fetch(
    key: String, pageSize: Int, priority: PaginatorPriority = .high, cachePolicy: PageCachePolicy = .standard,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    var request = PaginatorRequest(key: key, pageSize: pageSize)
    request.priority = priority
    request.cachePolicy = cachePolicy
    return fetch(request, listener: listener)
  }

  /// Fetches a page for a listener on the main actor. A cancellation on the main actor before the listener
  /// has run always gives it `cancelled`.
  @discardableResult
  public func fetch(
    _ request: PaginatorRequest,
    onMainActor listener: @escaping @MainActor (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    let relay = ExecutionRelay()
    let cancelled = PaginatorError(.cancelled, key: request.key)
    relay.attach(
      fetch(request) { result in
        DispatchQueue.main.async { listener(relay.isCancelled ? .failure(cancelled) : result) }
      })
    return PaginatorExecution(onCancel: relay.cancel)
  }

  /// Fetches a page, and then up to `depthLevel` neighbours in each `direction`.
  @discardableResult
  public func fetchAround(
    key: String, pageSize: Int, depthLevel: Int = 1, direction: PageDirections = .all,
    keyPriority: PaginatorPriority = .high, aroundPriority: PaginatorPriority = .low,
    listener: @escaping @Sendable (PaginatorAroundEvent<Item>) -> Void
  ) -> PaginatorExecution {
    var request = PaginatorAroundRequest(key: key, pageSize: pageSize)
    request.depthLevel = depthLevel
    request.direction = direction
    request.keyPriority = keyPriority
    request.aroundPriority = aroundPriority
    return fetchAround(request, listener: listener)
  }

  /// Loads specific pages into the caches, as prefetches. Failures show in events and in each page's state.
  @discardableResult
  public func prefetch(keys: [String], pageSize: Int, priority: PaginatorPriority = .low)
    -> PaginatorExecution
  {
    let executions = keys.map { key in
      var request = PaginatorRequest(key: key, pageSize: pageSize)
      request.priority = priority
      request.isPrefetch = true
      return fetch(request) { _ in }
    }
    // Last first, or cancelling a running call would start one that is about to be cancelled.
    return PaginatorExecution { for execution in executions.reversed() { execution.cancel() } }
  }

  /// The page, at once, if memory holds a valid one.
  @inlinable
  public func cachedPage(key: String, pageSize: Int) -> PaginatorPage<Item>? {
    cachedPage(for: PaginatorRequest(key: key, pageSize: pageSize))
  }

  /// Removes the pages of `key`, whatever their size, from both caches.
  public func clear(key: String) { clear(key) { _ in } }

  /// Removes all pages from both caches.
  public func clear() { clear(nil) { _ in } }
}
