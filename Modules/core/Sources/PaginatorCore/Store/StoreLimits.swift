import Foundation

/// Tracks a store's pages, and names those that are over its limits. Local records neither count nor go.
final class StoreLimits<Item: Sendable>: Sendable {
  typealias Victim = (id: PageID, reason: PaginatorEvent.EvictionReason)

  private struct State {
    /// Nil until the store has been listed.
    var evictor: Evictor<Void>?
    /// Others may write to the same store, so it is listed again after this many writes. That spreads the cost.
    var writesUntilListing = 0
  }

  private let client: StoreClient<Item>
  private let strategy: PageEvictionStrategy
  private let state = Locked(State())

  init(of client: StoreClient<Item>, strategy: PageEvictionStrategy) {
    self.client = client
    self.strategy = strategy
  }

  func noteRead(of id: PageID) {
    let now = client.clock.now.timeIntervalSinceReferenceDate
    state.withLock { _ = $0.evictor?.use(id, at: now) }
  }

  func noteWrite(of page: PaginatorPage<Item>, for id: PageID, byteCount: Int) {
    var entry = PageCacheEntry(id: id, byteCount: byteCount, requestedAt: page.requestedAt)
    entry.lastUsedAt = client.clock.now
    state.withLock { _ = $0.evictor?.insert(entry, ()) }
  }

  /// With nil, forgets every page.
  func forget(_ id: PageID?) {
    state.withLock { if let id { _ = $0.evictor?.remove(id) } else { $0.evictor = nil } }
  }

  /// Comes after a new page has been written.
  func findVictims(reply: @escaping @Sendable ([Victim]) -> Void) {
    guard strategy.hasLimits else { return reply([]) }
    let mustList = state.withLock { state in
      state.writesUntilListing -= 1
      return state.evictor == nil || state.writesUntilListing < 0
    }
    guard mustList else { return reply(takeVictims()) }
    client.entries { result in
      if case .success(let entries) = result {
        self.resetEvictor(with: entries.filter { !$0.id.isLocalRecord })
      }
      reply(self.takeVictims())
    }
  }

  private func resetEvictor(with listed: [PageCacheEntry]) {
    state.withLock { state in
      // A store need not track reads, so what this launch has seen of them is kept.
      let entries = listed.map { listed in
        var entry = listed
        entry.lastUsedAt = max(entry.lastUsedAt, state.evictor?[entry.id]?.entry.lastUsedAt ?? .distantPast)
        return entry
      }
      state.evictor = Evictor(strategy, entries: entries)
      state.writesUntilListing = max(entries.count, 64)
    }
  }

  private func takeVictims() -> [Victim] {
    let now = client.clock.now
    let ranking = strategy.rank(state.withLock { $0.evictor?.entriesToRank ?? [] })
    return state.withLock { $0.evictor?.evict(now: now, ranking: ranking) ?? [] }
      .map { ($0.record.entry.id, $0.reason) }
  }
}
