import Foundation

/// How a load goes through the store.
extension Engine {
  func storeDidRead(_ stored: PaginatorPage<Item>?, for load: Load) {
    let finding = stored.map { memory.judge($0, maxAge: config.storeEvictionStrategy.maxAge) } ?? .absent
    let page = finding.page.map { Page($0, origin: .store) }
    let now = config.clock.now
    let resident = page.map(memory.resident)
    state.update { state, effects in
      guard load.isReadingStore else { return }
      if case .unusable(let reason) = finding, load.mayCache {
        store?.add(.remove(load.id), &effects)
        effects.add { self.events?.emitEviction(of: load.id, from: .store, reason: reason) }
      }
      if let resident, load.mayCache { memory.cache.insert(resident, for: load.id, now: now, &effects) }
      let cached = load.wasCleared ? nil : load.wasInvalidated ? page?.markedStale() : page
      answerFromCache(load, cached: cached, &state, &effects)
    }
  }

  func ensureStored(_ ids: [PageID], done: @escaping Done) {
    guard let store else {
      return done(PaginatorError(.invalidConfig, reason: "the paginator has no store to download into"))
    }
    guard !ids.isEmpty else { return done(nil) }
    store.pageIDs { stored in
      let missing = Set(ids).subtracting(stored)
      guard !missing.isEmpty else { return done(nil) }
      for id in missing { self.storeFromMemory(id) }
      self.flush { error in
        store.pageIDs { stored in
          let count = Set(ids).subtracting(stored).count
          let reason = "it has not kept \(count) of the \(ids.count) pages, which may be over its limits"
          done(error ?? (count > 0 ? PaginatorError(.storeFailed, reason: reason) : nil))
        }
      }
    }
  }

  private func storeFromMemory(_ id: PageID) {
    let (page, version) = lookUp(id, asUse: false)
    state.update { _, effects in
      if let page, memory.cache.isUnchanged(id, since: version) { store?.add(.write(id, page), &effects) }
    }
  }

  /// Answers the waiters that `cached` satisfies, and queues a source call if any are left.
  func answerFromCache(
    _ load: Load, cached: PaginatorPage<Item>?, _ state: inout State, _ effects: inout Effects
  ) {
    var isShared = false
    for fetch in load.waiters {
      let policy = fetch.request.cachePolicy
      if let cached, policy.accepts(cached: cached, clock: config.clock) {
        effects.add { self.emitHit(load.id, in: cached.origin, for: fetch.request) }
        deliver(.success(cached), to: fetch, &effects)
      } else if policy.allowsSource {
        fetch.hasJoined = isShared
        isShared = true
        emitMiss(load.id, for: fetch, &effects)
      } else {
        emitMiss(load.id, for: fetch, &effects)
        deliver(.failure(PaginatorError(.notCached, key: fetch.request.key)), to: fetch, &effects)
      }
    }
    load.fallback = cached
    if load.waiterCount > 0 {
      queue(load, after: config.debounce, &effects)
    } else {
      end(load, &state, &effects)
    }
  }
}
