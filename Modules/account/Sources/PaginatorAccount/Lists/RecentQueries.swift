@_spi(Siblings) import PaginatorCore

/// The paginators of a search's last queries, whose memory caches show them again at no cost.
final class RecentQueries<Query: Hashable & Sendable, Item: Sendable>: Sendable {
  private static var capacity: Int { 16 }

  private let pageSize: Int
  /// The latest is last.
  private let queries = Locked<[(query: Query, paginator: CallbackPaginator<Item>)]>([])

  init(pageSize: Int) { self.pageSize = pageSize }

  func paginator(for query: Query) -> CallbackPaginator<Item>? {
    queries.withLock { $0 }.first { $0.query == query }?.paginator
  }

  func hasResults(_ paginator: CallbackPaginator<Item>) -> Bool {
    guard case .success = paginator.state(key: paginator.firstKey, pageSize: pageSize) else { return false }
    return true
  }

  /// Queries that were typed over before they had results take no room from those that have some.
  func noteUse(of paginator: CallbackPaginator<Item>, for query: Query) {
    let others = queries.withLock { $0 }.filter { $0.query != query && hasResults($0.paginator) }
    queries.withLock { $0 = others.suffix(Self.capacity - 1) + [(query, paginator)] }
  }

  func invalidate() { for recent in queries.withLock({ $0 }) { recent.paginator.invalidate() } }
}
