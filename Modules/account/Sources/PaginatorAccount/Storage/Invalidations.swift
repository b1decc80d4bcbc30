@_spi(Siblings) import PaginatorCore

/// Marks the stored pages of closed lists stale.
///
/// The first invalidation lists the storage's scopes. From then on, one costs only as much as the lists that it reaches.
struct Invalidations {
  private let storage: any AccountStorage
  /// Nil until it is needed.
  private var stored: PrefixIndex<Scope>?
  private var listedCount = 0
  /// The prefixes that the storage has refused, as a locked phone can.
  private var owed: Set<[String]> = []

  init(storage: any AccountStorage) { self.storage = storage }

  func isOwed(to scope: Scope) -> Bool { !owed.isEmpty && scope.name.prefixes.contains(where: owed.contains) }

  /// The `open` lists see to their own stores, and may have renewed their pages already.
  mutating func invalidate(_ prefix: [String], except open: Set<Scope> = []) -> PaginatorError? {
    do {
      let wasOwed = owed.contains(prefix)
      for scope in try storedLists()[prefix] where wasOwed || !open.contains(scope) {
        // The mark is the same for any type of item.
        let store: AccountStore<Int> = storage.pages(of: scope)
        try replyAtOnce(store.markAllStale)
      }
      owed.remove(prefix)
      return nil
    } catch {
      owed.insert(prefix)
      return PaginatorError(ofStore: error)
    }
  }

  mutating func repeatFailures() -> PaginatorError? { owed.compactMap { invalidate($0) }.first }

  /// Old lists are evicted unseen, so the index is begun anew whenever it has doubled.
  mutating func noteStored(_ scope: Scope) {
    stored?.insert(scope, named: scope.name)
    if stored?.count ?? 0 > 2 * listedCount + 100 { stored = nil }
  }

  mutating func forgetStoredLists() { stored = nil }

  private mutating func storedLists() throws -> PrefixIndex<Scope> {
    if let stored { return stored }
    var index = PrefixIndex<Scope>()
    for scope in try storage.storedLists() { index.insert(scope, named: scope.name) }
    stored = index
    listedCount = index.count
    return index
  }
}
