import Foundation

/// Changes to the caches as a whole: clearing, invalidating and purging.
extension Engine: GroupMember {
  func clear(_ key: String?, done: @escaping Done) {
    while !tryToClear(key, done: done) {}
  }

  /// Returns false if a new page size came into use while the app's `cacheKey` ran.
  private func tryToClear(_ key: String?, done: @escaping Done) -> Bool {
    let now = config.clock.timestamp().timeIntervalSinceReferenceDate
    let sizes = state.withLock { $0.pageSizes }
    let ownIDs = key.map { key in Set(sizes.map { pageID(key: key, pageSize: $0) }) }
    return state.update { state, effects in
      guard state.pageSizes == sizes else { return false }
      state.cacheVersion &+= 1
      state.clearedAt = now
      let ids = ownIDs?.union(copies(in: state))
      for load in ids?.flatMap({ state.loads[$0] ?? [] }) ?? state.allLoads { load.wasCleared = true }
      if let ids {
        for id in ids {
          memory.cache.remove(id, &effects)
          effects.release(state.lastErrors.remove(id))
        }
      } else {
        forgetPages(&state, &effects)
      }
      notify(PaginatorChange(.cleared, key: key), state, &effects)
      if let store {
        store.add(key.map { removal(of: $0, inUse: ids ?? []) } ?? .removeAll, &effects, done: done)
      } else {
        effects.add { done(nil) }
      }
      return true
    }
  }

  func invalidate() {
    let now = config.clock.timestamp().timeIntervalSinceReferenceDate
    state.update { state, effects in
      state.invalidatedAt = now
      for load in state.allLoads { load.wasInvalidated = true }
      state.cacheVersion &+= 1
      memory.cache.invalidate()
      store?.add(.markAllStale, &effects)
      notify(PaginatorChange(.invalidated), state, &effects)
    }
  }

  func flush(done: @escaping Done) {
    guard let store else { return done(nil) }
    state.update { _, effects in store.add(.flush, &effects, done: done) }
  }

  func observe(_ observer: @escaping @Sendable (PaginatorChange) -> Void) -> PaginatorExecution {
    let number = state.update { state, effects in
      state.lastNumber += 1
      state.observers.set(observer, for: state.lastNumber)
      if state.isPurged { effects.add { observer(PaginatorChange(.purged)) } }
      return state.lastNumber
    }
    return .observation { [weak self] in _ = self?.state.withLock { $0.observers.remove(number) } }
  }

  func trimMemory(toPages pageCount: Int) { memory.cache.trim(to: pageCount) }

  func close(done: @escaping Done) {
    state.update { state, effects in
      if !state.isPurged { notify(PaginatorChange(.purged), state, &effects) }
      state.isPurged = true
      for load in state.allLoads {
        for fetch in load.waiters { deliver(.failure(PaginatorError(.purged)), to: fetch, &effects) }
        end(load, &state, &effects, cancelling: true)
      }
      forgetPages(&state, &effects)
    }
    done(nil)
  }

  private func removal(of key: String, inUse: Set<PageID>) -> StoreChange<Item> {
    .removeKey(key, inUse: inUse) { [cacheKey = config.cacheKey] id in
      id.key == cacheKey?(PageID(key: key, pageSize: id.pageSize)) ?? key
        || PageCopy.names(id.key)
    }
  }

  private func forgetPages(_ state: inout State, _ effects: inout Effects) {
    memory.cache.removeAll(&effects)
    effects.release(state.lastErrors)
    state.lastErrors = OrderedMap()
  }

  private func notify(_ change: PaginatorChange, _ state: State, _ effects: inout Effects) {
    for observer in state.observers.values { effects.add { observer(change) } }
  }
}
