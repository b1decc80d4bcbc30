import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

extension PagedAccount {
  /// Creates a search as you type. Its results share the account's items, and neither they nor the queries are
  /// stored on disk.
  ///
  /// - Parameters:
  ///   - pageSize: How many rows to ask for at a time.
  ///   - debounce: How long typing must pause before a query is sent.
  ///   - config: The settings of its list.
  ///   - source: Gives the source of a query's results. A query is text, or any value with text and filters.
  public func search<Query, Item: Codable & Identifiable>(
    pageSize: Int = 20, debounce: Duration = .milliseconds(300), config: PagedListConfig = PagedListConfig(),
    _ source: @escaping @Sendable (Query) -> some PaginatorDataSource<Item>
  ) -> PagedSearch<Query, Item> where Item.ID: Codable & Sendable {
    let nothing = CursorDataSource<Item>(isDirectional: false) { _, _, _, _, completion in
      completion(.success(CursorSlice([])))
      return .finished
    }
    let blank = paginator(over: nothing, named: "search")
    let list = PagedList(blank, pageSize: pageSize, sharing: items(Item.self), config: config)
    let recent = RecentQueries<Query, Item>(pageSize: pageSize)
    // The list, and not the search, says for how long resuming and invalidating reach it.
    lists.addSearch(OpenList(search: list) { [weak recent] in recent?.invalidate() })
    return PagedSearch(list: list, blank: blank, recent: recent, debounce: debounce) { [self] query in
      paginator(over: source(query), named: "search")
    }
  }
}

/// One list that shows the results of the latest query. It is safe to use from any thread.
///
/// When results are renewed, a reader at the very top gets the new best hits, and one who has scrolled keeps
/// their row. The list's `retry` and the account's `resume` repeat a failed query.
public final class PagedSearch<Query: Hashable & Sendable, Item: Identifiable & Sendable>: Sendable
where Item.ID: Sendable {
  /// The results. It is empty until the first query. While `isStale` is set, they may be those of the last query.
  public let list: PagedListOf<Item>

  private let blank: CallbackPaginator<Item>
  private let recent: RecentQueries<Query, Item>
  private let debounce: Duration
  private let makePaginator: @Sendable (Query) -> CallbackPaginator<Item>

  fileprivate init(
    list: PagedListOf<Item>, blank: CallbackPaginator<Item>, recent: RecentQueries<Query, Item>,
    debounce: Duration,
    makePaginator: @escaping @Sendable (Query) -> CallbackPaginator<Item>
  ) {
    self.list = list
    self.blank = blank
    self.recent = recent
    self.debounce = debounce
    self.makePaginator = makePaginator
    list.declareRanked()
    list.perform(.start)
  }

  /// Shows a query's results, and cancels the work on earlier ones. Call it at each keystroke.
  ///
  /// It waits for a pause, and the last results stay until the new ones arrive. A recent query shows at once, with no
  /// request. It returns once the outcome is in the snapshot, or a later query has taken its place.
  ///
  /// - Parameters:
  ///   - query: What to search for.
  ///   - debounced: Whether to wait for that pause. A tap on a filter needs none.
  ///   - isolation: The caller's actor.
  public func run(_ query: Query, debounced: Bool = true, isolation: isolated (any Actor)? = #isolation) async
  {
    guard !Task.isCancelled else { return }
    let (paginator, delay) = choosePaginator(for: query)
    await list.switchTo(paginator, debounce: debounced ? delay : nil, keepingRows: true)
  }

  /// The callback form of ``run(_:debounced:isolation:)``. `completion` is called on any thread, perhaps inline.
  public func run(_ query: Query, debounced: Bool = true, completion: @escaping @Sendable () -> Void) {
    let (paginator, delay) = choosePaginator(for: query)
    list.switchTo(paginator, debounce: debounced ? delay : nil, keepingRows: true, completion: completion)
  }

  /// Cancels the query, and empties the list at once, as when the search field is cleared.
  public func clear() { list.switchTo(blank) {} }

  /// Marks the results of every recent query stale, and renews those that show.
  public func invalidate() { recent.invalidate() }

  private func choosePaginator(for query: Query) -> (CallbackPaginator<Item>, delay: Duration?) {
    let paginator = recent.paginator(for: query) ?? makePaginator(query)
    recent.noteUse(of: paginator, for: query)
    return (paginator, recent.hasResults(paginator) ? nil : debounce)
  }
}
