/// How a list's saved rows are cached.
extension Engine {
  func keepSavedList(_ page: Page) {
    let now = config.clock.now
    let requestedAt = page.requestedAt.timeIntervalSinceReferenceDate
    let fresh = memory.resident(page)
    let stale = memory.resident(page.markedStale())
    state.update { state, effects in
      // A list goes on showing rows that have been cleared, and must not put them back.
      guard !state.isPurged, state.clearedAt < requestedAt else { return }
      let isInvalidated = state.invalidatedAt > requestedAt
      // A read that is under way would put the last one back into memory.
      for load in state.loads[.savedList] ?? [] { load.isOvertaken = true }
      memory.cache.remove(.savedList, &effects)
      guard let store else {
        return memory.cache.insert(isInvalidated ? stale : fresh, for: .savedList, now: now, &effects)
      }
      // A store keeps the page that was requested later, and these rows may be older than the last.
      if !(store.client.store is any StoreOfAccount) { store.add(.remove(.savedList), &effects) }
      store.add(.write(.savedList, isInvalidated ? page.markedStale() : page), &effects)
    }
  }

  /// The copies that are in memory or being read. They may hold the rows of any key.
  func copies(in state: State) -> [PageID] {
    (memory.cache.ids + state.loads.keys).filter { PageCopy.names($0.key) }
  }
}
