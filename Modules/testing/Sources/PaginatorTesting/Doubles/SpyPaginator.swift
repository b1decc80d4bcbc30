import PaginatorCore

/// A `Paginator` that records what is asked of it, for code that takes any paginator.
///
/// A real paginator stands behind it, so it keeps every guarantee that the code under test relies on. Control
/// its replies through its source.
public final class SpyPaginator<Item: Sendable>: Paginator {
  /// One call that asks for pages or changes the caches. Reads of memory and observers are not recorded.
  public struct Call: Hashable, Sendable, CustomStringConvertible {
    /// The method, and its key if it has one.
    public let description: String

    /// A fetch of `key`. An awaited fetch that hits memory counts too.
    public static func fetch(_ key: String) -> Self { Self(description: "fetch(\(key.debugDescription))") }
    /// A fetch around `key`.
    public static func fetchAround(_ key: String) -> Self {
      Self(description: "fetchAround(\(key.debugDescription))")
    }
    /// A clear of `key`.
    public static func clear(_ key: String) -> Self { Self(description: "clear(\(key.debugDescription))") }
    /// A clear of all pages.
    public static var clearAll: Self { Self(description: "clear()") }
    /// An invalidation.
    public static var invalidate: Self { Self(description: "invalidate()") }
    /// A flush.
    public static var flush: Self { Self(description: "flush()") }
  }

  /// The calls.
  public let log = PaginatorCallLog<Call>(of: "paginator")
  private let base: any Paginator<Item>

  /// Creates a spy in front of another paginator.
  public init(_ base: some Paginator<Item>) { self.base = base }

  /// Creates a spy that serves `items` by offset.
  public convenience init(items: some Sequence<Item>, config: PaginatorConfig = PaginatorConfig()) {
    self.init(CallbackPaginator(dataSource: CollectionDataSource(items), config: config))
  }

  /// The real paginator's first key.
  public var firstKey: String { base.firstKey }
  /// The real paginator's traits.
  public var keyTraits: PageKeyTraits { base.keyTraits }
  /// The real paginator's clock.
  public var clock: any PaginatorClock { base.clock }
  /// The real paginator's group.
  public var configuredGroup: PaginatorGroup? { base.configuredGroup }
  /// The real paginator's records.
  public var localRecords: LocalRecords<Item> { base.localRecords }

  /// Records the call and passes it on.
  @discardableResult
  public func fetch(
    _ request: PaginatorFetchRequest,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    log.record(.fetch(request.key))
    return base.fetch(request, listener: listener)
  }

  /// Records the call and passes it on.
  @discardableResult
  public func fetchAround(
    _ request: PaginatorAroundRequest, listener: @escaping @Sendable (PaginatorAroundEvent<Item>) -> Void
  ) -> PaginatorExecution {
    log.record(.fetchAround(request.key))
    return base.fetchAround(request, listener: listener)
  }

  /// Passes the call on, and records a hit as a fetch.
  public func cachedPage(for request: PaginatorFetchRequest) -> PaginatorPage<Item>? {
    let page = base.cachedPage(for: request)
    if page != nil { log.record(.fetch(request.key)) }
    return page
  }

  /// Passes the call on.
  public func state(for request: PaginatorFetchRequest) -> PaginatorPageResult<Item> {
    base.state(for: request)
  }

  /// Records the call and passes it on.
  public func clear(key: String, completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    log.record(.clear(key))
    base.clear(key: key, completion: completion)
  }

  /// Records the call and passes it on.
  public func clear(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    log.record(.clearAll)
    base.clear(completion: completion)
  }

  /// Records the call and passes it on.
  public func invalidate() {
    log.record(.invalidate)
    base.invalidate()
  }

  /// Passes the call on.
  public func noteUse(of request: PaginatorFetchRequest) { base.noteUse(of: request) }

  /// Records the call and passes it on.
  public func flush(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    log.record(.flush)
    base.flush(completion: completion)
  }

  /// Passes the call on.
  public func observe(_ observer: @escaping @Sendable (PaginatorChange) -> Void) -> PaginatorExecution {
    base.observe(observer)
  }
}
