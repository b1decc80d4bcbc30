import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The paginators in no group that an account's list has shown, such as one for each search. The account's purge clears
/// them. It does not close them, since the app may use one for a public feed too. `Sendable` is guarded by `lock`.
final class UngroupedFeeds<Item: Sendable>: @unchecked Sendable {
  private struct WeakFeed {
    weak var paginator: (any Paginator<Item>)?
  }

  private let lock = NSLock()
  private var feeds: [WeakFeed] = []

  func add(_ paginator: any Paginator<Item>, to account: PaginatorGroup) {
    // Its pages outlive it.
    paginator.localRecords.caches.giveStore(to: account)
    lock.withLock {
      feeds.removeAll { $0.paginator == nil || $0.paginator === paginator }
      feeds.append(WeakFeed(paginator: paginator))
    }
  }

  func contains(_ paginator: any Paginator<Item>) -> Bool {
    lock.withLock { feeds.contains { $0.paginator === paginator } }
  }

  /// Clears them all, whatever fails, and reports the first failure.
  func clear(done: @escaping Done) {
    let paginators = lock.withLock { feeds.compactMap { $0.paginator } }
    concurrently(paginators.map { paginator in { done in paginator.clear { done($0.failure) } } }, done: done)
  }
}
