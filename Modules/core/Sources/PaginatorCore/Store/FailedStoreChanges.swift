/// The deletes and invalidations that a store failed to make. Reads go on honouring them, so that a faulty
/// store cannot bring a page back during this launch.
struct FailedStoreChanges<Item: Sendable> {
  private enum Target: Hashable {
    case page(PageID)
    case key(String)
    case everything, freshness
  }

  private var failures: [Target: (number: Int, change: StoreChange<Item>)] = [:]
  /// When pages were written anew, which frees them from older failures.
  private var rewrites: [PageID: Int] = [:]

  mutating func record(_ entry: StoreQueue<Item>.Entry, succeeded: Bool) {
    switch (entry.change, succeeded) {
    case (.write(let id, _), true):
      failures[.page(id)] = nil
      if !failures.isEmpty { rewrites[id] = entry.number }
    case (.write(let id, _), false) where entry.replacesDelete, (.remove(let id), false):
      failures[.page(id)] = (entry.number, .remove(id))
    case (.removeKey(let key, _), false): failures[.key(key)] = (entry.number, entry.change)
    case (.removeAll, false): failures[.everything] = (entry.number, .removeAll)
    case (.removeAll, true): self = Self()
    // Pages that missed an edit are out of date; saying so costs less than keeping every edit.
    case (.markAllStale, false), (.edit, false): failures[.freshness] = (entry.number, .markAllStale)
    default: break
    }
  }

  func changes(affecting id: PageID) -> [StoreChange<Item>] {
    failures.values.filter { $0.number > rewrites[id] ?? 0 }.map(\.change)
  }
}
