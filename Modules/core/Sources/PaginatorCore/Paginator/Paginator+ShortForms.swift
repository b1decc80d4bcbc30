import Foundation

extension Paginator {
  /// Fetches a page from memory, the store or the source. `listener` is called exactly once, never inline.
  @discardableResult
  public func fetch(
    key: String, pageSize: Int, priority: PaginatorPriority = .high, cachePolicy: PageCachePolicy = .standard,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    var request = PaginatorFetchRequest(key: key, pageSize: pageSize)
    request.priority = priority
    request.cachePolicy = cachePolicy
    return fetch(request, listener: listener)
  }

  /// Fetches a page for a listener on the main actor. A cancellation or purge on the main actor before the
  /// listener has run always gives it `cancelled` or `purged`.
  @discardableResult
  public func fetchOnMainActor(
    _ request: PaginatorFetchRequest,
    listener: @escaping @MainActor (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    let relay = ExecutionRelay()
    relay.attach(
      fetch(request) { result in
        DispatchQueue.main.async {
          let override: PaginatorError.Code? = relay.isCancelled ? .cancelled : self.wasPurged ? .purged : nil
          listener(override.map { .failure(PaginatorError($0, key: request.key)) } ?? result)
        }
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
      var request = PaginatorFetchRequest(key: key, pageSize: pageSize)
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
    cachedPage(for: PaginatorFetchRequest(key: key, pageSize: pageSize))
  }

  /// What is known of a page right now. It neither counts as use nor reads the store.
  public func state(key: String, pageSize: Int) -> PaginatorPageResult<Item> {
    state(for: PaginatorFetchRequest(key: key, pageSize: pageSize))
  }

  /// Removes the pages of `key`, whatever their size, from both caches.
  public func clear(key: String) { clear(key: key) { _ in } }

  /// Removes all pages from both caches.
  public func clear() { clear { _ in } }

  /// An observer added after a purge is told at once.
  private var wasPurged: Bool {
    let heard = Locked(false)
    observe { if $0.kind == .purged { heard.withLock { $0 = true } } }.cancel()
    return heard.withLock { $0 }
  }
}
