@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// The home of one named list. It keeps the account alive for as long as the list is.
struct ListKeeper<ID: Codable & Hashable & Sendable>: PagedListHome {
  let entry: OpenList
  let scope: Scope
  let account: PagedAccount
  /// The list's source, which goes when the list does.
  let source: any Sendable

  func recallPlace(completion: @escaping @Sendable (PagedListPosition<ID>?) -> Void) {
    entry.afterPredecessors {
      account.housekeeping.open(scope, invalidate: entry.invalidate, completion: completion)
    }
  }

  func keep(_ place: PagedListPosition<ID>?) { account.housekeeping.keep(place, for: scope) }

  /// The list stays within reach of `suspend` and `invalidate` until its store has caught up.
  func listDidClose() {
    entry.flush { error in
      entry.afterPredecessors {
        account.housekeeping.noteClosed(scope, hasFailed: error != nil)
        if account.lists.retire(entry) { entry.trimMemory() }
        entry.noteClosed()
      }
    }
  }
}
