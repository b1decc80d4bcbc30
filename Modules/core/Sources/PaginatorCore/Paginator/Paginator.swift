/// Serves the pages of one feed. ``CallbackPaginator`` is the implementation; the other modules work over
/// any conforming type. No requirement has a default, so a wrapper cannot forget to pass one on.
///
/// A paginator that wraps none keeps a `LocalRecords()` of its own. It must set each page's `requestedAt`
/// from `clock.timestamp()` as the request begins, since edits are ordered by that.
public protocol Paginator<Item>: AnyObject, Sendable {
  /// The type of the feed's items.
  associatedtype Item: Sendable

  /// The key of the feed's first page.
  var firstKey: String { get }

  /// How the source's keys behave when the feed changes.
  var keyTraits: PageKeyTraits { get }

  /// The clock by which pages are dated.
  var clock: any PaginatorClock { get }

  /// The group that the app has put it in, which stands for an account. Nil if the app named none.
  var configuredGroup: PaginatorGroup? { get }

  /// What lists keep beside the feed's pages. It must be the same object each time.
  var localRecords: LocalRecords<Item> { get }

  /// Fetches a page from memory, the store or the source.
  ///
  /// `listener` is called exactly once and never inline, with `cancelled` if the execution is cancelled first.
  @discardableResult
  func fetch(
    _ request: PaginatorFetchRequest,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution

  /// Fetches a page and then its neighbours. The last event is always `finished`.
  @discardableResult
  func fetchAround(
    _ request: PaginatorAroundRequest, listener: @escaping @Sendable (PaginatorAroundEvent<Item>) -> Void
  ) -> PaginatorExecution

  /// The page, at once, if memory holds one that the request accepts. It counts as a hit.
  func cachedPage(for request: PaginatorFetchRequest) -> PaginatorPage<Item>?

  /// What is known of a page right now. It neither counts as use nor reads the store.
  func state(for request: PaginatorFetchRequest) -> PaginatorPageResult<Item>

  /// Removes the pages of `key`, whatever their size, from both caches. Requests already begun will not
  /// bring them back. `completion` reports whether the store deleted them.
  func clear(key: String, completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void)

  /// Like ``clear(key:completion:)``, for all pages.
  func clear(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void)

  /// Marks every cached page stale, in the store too. Requests already begun will not be cached.
  func invalidate()

  /// Says that the reader has reached a page that was fetched as a prefetch. It only makes a `use` event.
  func noteUse(of request: PaginatorFetchRequest)

  /// Waits for the store changes queued so far, and repeats any clear, invalidation or save of edits that has failed. It reports the
  /// first change that failed since the last flush.
  func flush(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void)

  /// Calls `observer` for each invalidation, clear and purge, on the thread that caused it and before that
  /// call returns, until the execution is cancelled or dropped. An observer added after a purge is told of it at once.
  func observe(_ observer: @escaping @Sendable (PaginatorChange) -> Void) -> PaginatorExecution
}
