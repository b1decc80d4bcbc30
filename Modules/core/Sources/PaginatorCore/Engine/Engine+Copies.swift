/// How a cached page is copied, before a newer reply takes its key.
extension Engine {
  func keepCopy(of page: Page, pageSize: Int) {
    let (original, copyKey) = (pageID(key: page.key, pageSize: pageSize), page.copyKey)
    let copiedAt = config.clock.timestamp()
    // As a load, the copy gets the invalidations and clears that come while its page is being read.
    let load = Load(id: PageID(key: copyKey, pageSize: pageSize), key: copyKey)
    state.withLock { $0.add(load) }
    let finish: @Sendable (Page?) -> Void = { cached in
      self.keep(
        cached.flatMap { $0.requestedAt == page.requestedAt ? $0 : nil }.map {
          PageCopy.make(of: $0, at: copiedAt)
        }, for: load)
    }
    let resident = lookUp(original, asUse: false).page
    guard resident == nil, let store else { return finish(resident) }
    store.read(original, asUse: false, completion: finish)
  }

  /// The copies of `key`'s pages that are in memory or being made.
  func copies(of key: String, in state: State) -> [PageID] {
    (memory.cache.ids + state.loads.keys).filter { PageCopy.names($0.key, copyOf: key) }
  }

  private func keep(_ copy: Page?, for load: Load) {
    let now = config.clock.now
    let resident = copy.map(memory.resident)
    state.update { state, effects in
      guard load.isReadingStore else { return }
      let copy = load.wasCleared || state.isPurged ? nil : load.wasInvalidated ? copy?.markedStale() : copy
      if let copy, let store {
        store.add(.write(load.id, copy), &effects)
      } else if let resident, copy != nil, load.mayCache {
        memory.cache.insert(resident, for: load.id, now: now, &effects)
      }
      answerFromCache(load, cached: copy, &state, &effects)
    }
  }
}
