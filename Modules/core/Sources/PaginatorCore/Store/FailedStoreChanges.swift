/// The changes that a store failed to make. Until their ``repairs`` succeed, reads go on honouring them, so that a
/// faulty store cannot bring a page back, or pass an older one off as fresh.
struct FailedStoreChanges<Item: Sendable>: Sendable {
  private typealias Failure = (number: Int, change: StoreChange<Item>)

  /// Whether a page's ID is its key, so that it finds its key's failure without trying them all.
  private let hasPlainKeys: Bool
  private var undeleted: Set<PageID> = []
  /// The pages whose newer form was not written.
  private var outdated: Set<PageID> = []
  private var keys: [String: Failure] = [:]
  private var everything: Failure?
  private var freshness: Failure?
  private var writers: [ObjectIdentifier: any RecordWriter<Item>] = [:]
  /// When pages were written anew, which frees them from older failures.
  private var rewrites: [PageID: Int] = [:]

  init(hasPlainKeys: Bool) { self.hasPlainKeys = hasPlainKeys }

  mutating func record(_ entry: StoreQueue<Item>.Entry, succeeded: Bool) {
    switch (entry.change, succeeded) {
    case (.write(let id, _), true):
      forget(id)
      if hasBroadFailure { rewrites[id] = entry.number }
    case (.remove(let id), true): forget(id)
    case (.write(let id, _), false) where entry.replacesDelete, (.remove(let id), false):
      undeleted.insert(id)
    case (.write(let id, _), false), (.outdate(let id), _): outdated.insert(id)
    case (.removeKey(let key, _, _), false): keys[key] = (entry.number, entry.change)
    case (.removeAll, false): everything = (entry.number, .removeAll)
    case (.removeAll, true): self = Self(hasPlainKeys: hasPlainKeys)
    case (.markAllStale, false): freshness = (entry.number, .markAllStale)
    case (.saveRecords(let writer), _):
      // The repair of a failed clear deletes records that were saved since, so they are then saved again.
      writers[ObjectIdentifier(writer)] = succeeded && everything == nil ? nil : writer
    default: break
    }
  }

  func changes(affecting id: PageID) -> [StoreChange<Item>] {
    // Nearly always nothing has failed. The rest builds a generic key path, which a launch would pay for.
    guard hasBroadFailure || outdated.contains(id) || undeleted.contains(id) else { return [] }
    let ofKeys = hasPlainKeys && !PageCopy.names(id.key) ? [keys[id.key]] : keys.values.map { $0 }
    let broad = (ofKeys + [everything, freshness]).compactMap { $0 }
    var changes = broad.filter { $0.number > rewrites[id] ?? 0 }.map { $0.change }
    if outdated.contains(id) { changes.append(.markAllStale) }
    if undeleted.contains(id) { changes.append(.remove(id)) }
    return changes
  }

  var needsRepair: Bool { hasBroadFailure || !undeleted.isEmpty || !writers.isEmpty }

  /// The changes that make the store hold what reads already show. They delete no page that was written since.
  var repairs: [StoreChange<Item>] {
    let saves = writers.values.map(StoreChange<Item>.saveRecords)
    if everything != nil, rewrites.isEmpty { return [.removeAll] + saves }
    var repairs = undeleted.map(StoreChange<Item>.remove)
    if everything != nil || !keys.isEmpty { repairs.append(.removeKey("", inUse: [], matches: wasCleared)) }
    if freshness != nil { repairs.append(.markAllStale) }
    return repairs + saves
  }

  mutating func noteRepaired() {
    let stillOutdated = outdated
    self = Self(hasPlainKeys: hasPlainKeys)
    outdated = stillOutdated
  }

  private var hasBroadFailure: Bool { !keys.isEmpty || everything != nil || freshness != nil }

  @Sendable private func wasCleared(_ id: PageID) -> Bool {
    let anyPage = PaginatorPage<Item>(content: [], key: id.key)
    return StoreChange.outcome(of: changes(affecting: id), for: id, holding: anyPage) == nil
  }

  private mutating func forget(_ id: PageID) {
    undeleted.remove(id)
    outdated.remove(id)
  }
}
