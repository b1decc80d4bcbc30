/// Serves one feed from memory, then a store, then its source.
///
/// It is safe to use from any thread, and cheap enough to create per keystroke. Requests and queued writes
/// outlive it.
///
/// - Fetches of one page share a request, at their highest priority. Only the last to cancel cancels it.
/// - Of two replies for one page, the caches keep the one that was requested later. Errors are never cached,
///   and a page dated more than a second in the future is stale.
/// - A request that began before a clear or an invalidation still answers its own callers, but is neither
///   cached nor shared with later ones.
public final class CallbackPaginator<Item: Sendable>: Paginator {
  /// What lists keep beside the feed's pages.
  public let localRecords: LocalRecords<Item>
  private let engine: Engine<Item>
  private let quickHits: QuickHits?

  /// Creates a paginator.
  ///
  /// - Parameters:
  ///   - dataSource: Gives the pages.
  ///   - validator: Finds pages stale or invalid, beside those that expire.
  ///   - store: Keeps pages across launches.
  ///   - config: The settings.
  ///   - memoryCost: A page's size in bytes, for `maxBytes` in memory. The default counts only the items'
  ///     inline size, not the strings and arrays that they point to.
  public init(
    dataSource: some PaginatorDataSource<Item>, validator: (any PageValidator<Item>)? = nil,
    store: (any PaginatorStore<Item>)? = nil, config: PaginatorConfig = PaginatorConfig(),
    memoryCost: (@Sendable (PaginatorPage<Item>) -> Int)? = nil
  ) {
    engine = Engine(source: dataSource, validator: validator, store: store, config: config, cost: memoryCost)
    localRecords = LocalRecords(engine: engine)
    quickHits =
      validator == nil && config.cacheKey == nil
      ? QuickHits(cache: engine.memory.cache, clock: config.clock, events: engine.events) : nil
  }

  /// The key of the feed's first page.
  public var firstKey: String { engine.source.firstKey }
  /// How the source's keys behave when the feed changes.
  public var keyTraits: PageKeyTraits { engine.source.keyTraits }
  /// The clock by which pages are dated.
  public var clock: any PaginatorClock { engine.config.clock }
  /// The group from the config or the store, or else the paginator's private one.
  public var group: PaginatorGroup { engine.group }
  /// The group from the config, or else from the store.
  public var configuredGroup: PaginatorGroup? { engine.account }

  /// Holds back this paginator's prefetches that have not started. A fetch of the same page still goes ahead.
  public var isPrefetchingPaused: Bool {
    get { group.scheduler.isPrefetchingPaused(in: engine.lane) }
    set { group.scheduler.setPrefetchingPaused(newValue, in: engine.lane) }
  }

  /// Fetches a page. `listener` is called exactly once, never inline, on the config's `dispatchQueue`.
  @discardableResult
  public func fetch(
    _ request: PaginatorFetchRequest,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    engine.fetch(request, listener: listener)
  }

  /// Fetches a page and then its neighbours, each direction in the order of its chain.
  @discardableResult
  public func fetchAround(
    _ request: PaginatorAroundRequest, listener: @escaping @Sendable (PaginatorAroundEvent<Item>) -> Void
  ) -> PaginatorExecution {
    AroundWalk(request, engine: engine, listener: listener).start()
  }

  /// The page, at once, if memory holds one that the request accepts.
  public func cachedPage(for request: PaginatorFetchRequest) -> PaginatorPage<Item>? {
    let id = PageID(key: request.key, pageSize: request.pageSize)
    if request.cachePolicy.acceptsAnyValidPage, let page = quickHits?.page(id, isPrefetch: request.isPrefetch)
    {
      return .restoring(page)
    }
    return engine.cachedPage(for: request)
  }

  /// What is known of a page right now.
  public func state(for request: PaginatorFetchRequest) -> PaginatorPageResult<Item> {
    engine.result(for: engine.pageID(key: request.key, pageSize: request.pageSize))
  }

  /// Removes the pages of `key`, whatever their size, from both caches.
  public func clear(key: String, completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    engine.clear(key, done: engine.reporting(to: completion))
  }

  /// Removes all pages from both caches.
  public func clear(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    engine.clear(nil, done: engine.reporting(to: completion))
  }

  /// Marks every cached page stale, in the store too.
  public func invalidate() { engine.invalidate() }

  /// Says that the reader has reached a page that was fetched as a prefetch.
  public func noteUse(of request: PaginatorFetchRequest) {
    engine.events?.emit(.use, engine.pageID(key: request.key, pageSize: request.pageSize))
  }

  /// Waits for the store changes queued so far.
  public func flush(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    engine.flush(done: engine.reporting(to: completion))
  }

  /// Fails unless the store holds the page of each key. Any that only memory has are written first.
  @_spi(Siblings) public func ensureStored(
    keys: [String], pageSize: Int, completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void
  ) {
    engine.ensureStored(
      keys.map { engine.pageID(key: $0, pageSize: pageSize) }, done: engine.reporting(to: completion))
  }

  /// Calls `observer` for each invalidation, clear and purge, until the execution is cancelled or dropped.
  public func observe(_ observer: @escaping @Sendable (PaginatorChange) -> Void) -> PaginatorExecution {
    engine.observe(observer)
  }

  /// Evicts pages from memory until at most `pageCount` are left. Call it on a memory warning.
  public func trimMemory(toPages pageCount: Int = 0) { engine.trimMemory(toPages: pageCount) }
}
