import Foundation

/// How a fetch begins and ends.
extension Engine {
  func fetch(
    _ request: PaginatorFetchRequest,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    let fetch = Fetch(request) { result in
      switch result {
      case .success(let page): listener(.success(.restoring(page)))
      case .failure(let error): listener(.failure(error))
      }
    }
    if let error = request.problem ?? configProblem.map({ PaginatorError(.invalidConfig, reason: $0) }) {
      state.update { _, effects in deliver(.failure(error), to: fetch, &effects) }
    } else {
      let id = pageID(key: request.key, pageSize: request.pageSize)
      while !begin(fetch, for: id) {}
    }
    return PaginatorExecution { [weak self] in self?.cancel(fetch) }
  }

  @inline(never)
  func cachedPage(for request: PaginatorFetchRequest) -> PaginatorPage<Item>? {
    let id = pageID(key: request.key, pageSize: request.pageSize)
    guard let page = lookUp(id, asUse: true).page,
      request.cachePolicy.accepts(cached: page, clock: config.clock)
    else { return nil }
    emitHit(id, in: .memory, for: request)
    return page
  }

  func result(for id: PageID) -> PaginatorPageResult<Item> {
    let (isLoading, error) = state.withLock { state in
      (state.loads[id]?.contains { !$0.isDetached } ?? false, state.lastErrors[id])
    }
    if isLoading { return .loading }
    let page = lookUp(id, asUse: false).page
    if let error, page?.isStale ?? true { return .error(error) }
    return page.map(PaginatorPageResult.success) ?? .absent
  }

  /// The page in memory, marked if stale. One that must not be served is deleted instead.
  func lookUp(_ id: PageID, asUse: Bool) -> (page: PaginatorPage<Item>?, version: MemoryCache.Version) {
    let (finding, version) = memory.find(id, asUse: asUse)
    guard case .unusable(let reason) = finding else { return (finding.page, version) }
    state.update { _, effects in
      guard memory.cache.isUnchanged(id, since: version) else { return }
      memory.cache.remove(id, &effects)
      if reason == .invalid { store?.add(.remove(id), &effects) }
      effects.add { self.events?.emitEviction(of: id, from: .memory, reason: reason) }
    }
    return (nil, MemoryCache.Version())
  }

  /// The outcome is decided when the listener's turn comes, so that a cancellation or purge until then wins.
  func deliver(
    _ result: Result<AnyPage, PaginatorError>, to fetch: Fetch, _ effects: inout Effects
  ) {
    fetch.place?.load.remove(fetch)
    outbox.append(&effects) {
      let (listener, override): (Fetch.Listener?, PaginatorError.Code?) = self.state.withLock {
        (fetch.listener.take(), fetch.isCancelled ? .cancelled : $0.isPurged ? .purged : nil)
      }
      listener?(override.map { .failure(PaginatorError($0, key: fetch.request.key)) } ?? result)
    }
  }

  /// Stops whatever the load is doing, and forgets it. Returns the page's other loads.
  @discardableResult
  func end(_ load: Load, _ state: inout State, _ effects: inout Effects, cancelling: Bool = false) -> [Load] {
    switch load.stage {
    case .waiting(let timer): effects.add(timer.cancel)
    case .queued(let call): group.scheduler.end(call, &effects)
    case .calling(let call, _) where cancelling: effects.add(call.cancel)
    default: break
    }
    effects.release((load, load.stage))
    load.stage = .ended
    return state.remove(load)
  }

  func emitHit(_ id: PageID, in tier: PageOrigin, for request: PaginatorFetchRequest) {
    events?.emitHit(id, in: tier, isPrefetch: request.isPrefetch)
  }

  func emitMiss(_ id: PageID, for fetch: Fetch, _ effects: inout Effects) {
    guard let events else { return }
    let isPrefetch = fetch.request.isPrefetch
    events.emit(.miss, id, after: &effects) { $0.isPrefetch = isPrefetch }
    if fetch.hasJoined { events.emit(.join, id, after: &effects) { $0.isPrefetch = isPrefetch } }
  }

  /// Returns false if memory changed while the validator ran, so that the fetch must look again.
  private func begin(_ fetch: Fetch, for id: PageID) -> Bool {
    let policy = fetch.request.cachePolicy
    let (cached, version) = lookUp(id, asUse: true)
    return state.update { state, effects in
      if state.isPurged {
        deliver(.failure(PaginatorError(.purged)), to: fetch, &effects)
      } else if !memory.cache.isUnchanged(id, since: version) {
        return false
      } else if let cached, policy.accepts(cached: cached, clock: config.clock) {
        effects.add { self.emitHit(id, in: .memory, for: fetch.request) }
        deliver(.success(cached), to: fetch, &effects)
      } else if let load = state.loads[id]?.last(where: { $0.canServe(policy, clock: config.clock) }) {
        join(load, fetch, &effects)
      } else {
        startLoad(id, for: fetch, cached: cached, &state, &effects)
      }
      return true
    }
  }

  private func join(_ load: Load, _ fetch: Fetch, _ effects: inout Effects) {
    load.add(fetch)
    guard !load.isReadingStore else { return }
    fetch.hasJoined = true
    emitMiss(load.id, for: fetch, &effects)
    updateUrgency(of: load, &effects)
  }

  private func startLoad(
    _ id: PageID, for fetch: Fetch, cached: PaginatorPage<Item>?, _ state: inout State,
    _ effects: inout Effects
  ) {
    let load = Load(id: id, key: fetch.request.key)
    load.add(fetch)
    state.add(load)
    if fetch.request.cachePolicy.allowsSource { effects.release(state.lastErrors.remove(id)) }
    if cached == nil, let store {
      effects.add { store.read(id) { self.storeDidRead($0, for: load) } }
    } else {
      answerFromCache(load, cached: cached, &state, &effects)
    }
  }

  private func cancel(_ fetch: Fetch) {
    state.update { state, effects in
      fetch.isCancelled = true
      guard let load = fetch.place?.load else { return }
      events?.emit(.cancellation, load.id, after: &effects) { $0.isPrefetch = fetch.request.isPrefetch }
      deliver(.failure(PaginatorError(.cancelled)), to: fetch, &effects)
      if load.waiterCount == 0 {
        end(load, &state, &effects, cancelling: true)
      } else {
        updateUrgency(of: load, &effects)
      }
    }
  }

  private func updateUrgency(of load: Load, _ effects: inout Effects) {
    if case .queued(let call) = load.stage { group.scheduler.change(call, to: load.urgency, &effects) }
  }
}
