/// The changes that a store failed to make. Reads go on honouring them, so that a faulty store cannot bring a
/// page back, or pass an older one off as fresh, during this launch.
struct FailedStoreChanges<Item: Sendable> {
  private typealias Failure = (number: Int, change: StoreChange<Item>)

  /// Whether a page's ID is its key, so that it finds its key's failure without trying them all.
  private let hasPlainKeys: Bool
  private var pages: [PageID: StoreChange<Item>] = [:]
  private var keys: [String: Failure] = [:]
  private var everything: Failure?
  private var freshness: Failure?
  /// When pages were written anew, which frees them from older failures.
  private var rewrites: [PageID: Int] = [:]

  init(hasPlainKeys: Bool) { self.hasPlainKeys = hasPlainKeys }

  mutating func record(_ entry: StoreQueue<Item>.Entry, succeeded: Bool) {
    switch (entry.change, succeeded) {
    case (.write(let id, _), true):
      pages[id] = nil
      if !keys.isEmpty || everything != nil || freshness != nil { rewrites[id] = entry.number }
    case (.remove(let id), true): pages[id] = nil
    case (.write(let id, _), false) where entry.replacesDelete, (.remove(let id), false):
      pages[id] = .remove(id)
    case (.write(let id, _), false), (.outdate(let id), _): pages[id] = pages[id] ?? .markAllStale
    case (.removeKey(let key, _, _), false): keys[key] = (entry.number, entry.change)
    case (.removeAll, false): everything = (entry.number, .removeAll)
    case (.removeAll, true): self = Self(hasPlainKeys: hasPlainKeys)
    // Pages that missed an edit are out of date; saying so costs less than keeping every edit.
    case (.markAllStale, false), (.edit, false): freshness = (entry.number, .markAllStale)
    default: break
    }
  }

  func changes(affecting id: PageID) -> [StoreChange<Item>] {
    let ofKeys = hasPlainKeys && !PageCopy.names(id.key) ? [keys[id.key]] : keys.values.map { $0 }
    let broad = (ofKeys + [everything, freshness]).compactMap { $0 }
    return broad.filter { $0.number > rewrites[id] ?? 0 }.map(\.change) + [pages[id]].compactMap { $0 }
  }
}
