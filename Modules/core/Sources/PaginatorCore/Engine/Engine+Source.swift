import Foundation

/// How a load calls the source, and what becomes of the reply.
extension Engine {
  private static var rememberedErrors: Int { 256 }

  /// Queues the load for a permit, after `delay` if there is one.
  func queue(_ load: Load, after delay: Duration?, _ effects: inout Effects) {
    effects.release(load.stage)
    guard let delay, delay > .zero else {
      let call = CallQueue.Call(lane: lane, urgency: load.urgency) { self.callSource(for: load, in: $0) }
      load.stage = .queued(call)
      return group.scheduler.add(call, &effects)
    }
    let timer = ExecutionRelay()
    load.stage = .waiting(timer: timer)
    effects.add {
      let execution = self.config.clock.schedule(after: delay) {
        self.state.update { _, effects in
          if case .waiting = load.stage { self.queue(load, after: nil, &effects) }
        }
      }
      timer.attach(execution)
    }
  }

  private func callSource(for load: Load, in permit: CallQueue.Call) {
    let call = SourceCall(in: permit, of: group.scheduler)
    let begunAt = config.clock.timestamp().timeIntervalSinceReferenceDate
    let started = config.clock.uptime
    // Whoever ended the load has given the permit back.
    guard let attempt = state.withLock({ $0.begin(call, for: load, at: begunAt) }) else { return }
    let number = attempt.number
    events?.emit(.request, load.id) {
      $0.attempt = number
      $0.isPrefetch = attempt.urgency.isPrefetch
    }
    call.run(clock: config.clock, timeout: config.attemptTimeout) {
      source.fetch(request(for: load, attempt, begunAt: begunAt)) { reply in
        switch reply {
        case .success(let page): call.finish(.success(page))
        case .failure(let error): call.finish(.failure(PaginatorError(sourceError: error)))
        }
      }
    } outcome: { result in
      switch result.flatMap({ self.accept($0, key: load.key, requestedAt: begunAt) }) {
      case .success(let page):
        self.events?.emit(.response, load.id) {
          $0.attempt = number
          // A reader may have joined since the call began.
          $0.isPrefetch = self.state.withLock { _ in load.urgency.isPrefetch }
          $0.duration = self.config.clock.uptime - started
        }
        self.succeed(load, call, with: .restoring(page))
      case .failure(var error):
        error.key = load.key
        error.attempts = number
        self.fail(load, call, with: error)
      }
    }
  }

  private func request(for load: Load, _ attempt: Load.Attempt, begunAt: TimeInterval) -> PageRequest<Item> {
    var request = PageRequest<Item>(
      key: load.key, pageSize: load.id.pageSize, idempotencyKey: attempt.idempotencyKey,
      requestedAt: Date(timeIntervalSinceReferenceDate: begunAt))
    request.attempt = attempt.number
    request.priority = attempt.urgency.priority
    request.isPrefetch = attempt.urgency.isPrefetch
    request.wantsOverlap = attempt.wantsOverlap
    request.asksForBatches = attempt.asksForBatches
    request.caller = PageRequestCaller(
      clock: config.clock, attemptTimeout: config.attemptTimeout, cacheVersion: attempt.cacheVersion,
      serverWaits: ServerWaits(table: group.serverWaits, clock: config.clock),
      identity: attempt.identity)
    if let stale = attempt.fallback, Page.restoring(stale).canBeRevalidated {
      request.stalePage = .restoring(stale)
    }
    if let events {
      request.notify = { [id = load.id] message in events.emit(.notice, id) { $0.message = message } }
      if store != nil {
        request.explainUncachedPage = { [notify = request.notify, isDue = isUncachedNoticeDue] reason in
          if isDue.take() != nil { notify(reason) }
        }
      }
    }
    return request
  }

  private func accept(
    _ reply: AnyPage, key: String, requestedAt: TimeInterval
  ) -> Result<AnyPage, PaginatorError> {
    let page = Page(.restoring(reply), origin: .source, freshFor: (key, requestedAt))
    let problem = memory.isInvalid(page) ? "the validator rejected it" : PageExtra.problem(in: page.metadata)
    return problem.map { .failure(PaginatorError(.invalidPage, reason: $0)) } ?? .success(page)
  }

  private func succeed(
    _ load: Load, _ call: SourceCall, with page: PaginatorPage<Item>
  ) {
    let now = config.clock.now
    let resident = memory.resident(page)
    state.update { state, effects in
      guard load.isCalling(call) else { return }
      for fetch in load.waiters { deliver(.success(page), to: fetch, &effects) }
      let others = end(load, &state, &effects)
      guard load.mayCache else { return }
      for other in others where other.callNumber < load.callNumber {
        other.isOvertaken = true
      }
      effects.release(state.lastErrors.remove(load.id))
      if page.isCacheable {
        memory.cache.insert(resident, for: load.id, now: now, &effects)
        store?.add(.write(load.id, page), &effects)
      } else {
        memory.cache.remove(load.id, &effects)
        store?.add(.remove(load.id), &effects)
      }
    }
  }

  private func fail(_ load: Load, _ call: SourceCall, with error: PaginatorError) {
    let (stale, allTakeStale) = state.withLock { _ in
      (
        load.wasCleared ? nil : load.fallback,
        load.waiters.allSatisfy(\.request.cachePolicy.servesStaleOnFailure)
      )
    }
    let fallback = stale.map(Page.restoring)
    let decision = decide(error, hasStalePage: fallback != nil && allTakeStale)
    if let delay = decision.retryDelay {
      return state.update { _, effects in
        guard load.isCalling(call) else { return }
        emitFailure(.retry, of: load, error, wait: delay, &effects)
        queue(load, after: delay, &effects)
      }
    }
    let page = decision.servesStale ? fallback : nil
    state.update { state, effects in
      guard load.isCalling(call) else { return }
      emitFailure(.failure, of: load, error, wait: nil, &effects)
      for fetch in load.waiters {
        if let page, !load.wasCleared, fetch.request.cachePolicy.servesStaleOnFailure {
          events?.emit(.staleServed, load.id, after: &effects) { $0.tier = page.origin }
          deliver(.success(page.markedStale()), to: fetch, &effects)
        } else {
          deliver(.failure(error), to: fetch, &effects)
        }
      }
      end(load, &state, &effects)
      guard load.mayCache else { return }
      effects.release(state.lastErrors.set(error, for: load.id))
      if state.lastErrors.count > Self.rememberedErrors, let oldest = state.lastErrors.first?.key {
        effects.release(state.lastErrors.remove(oldest))
      }
    }
  }

  private func decide(_ error: PaginatorError, hasStalePage: Bool) -> PaginatorRetryPolicy.Decision {
    guard error.code != .invalidKey, error.code != .cancelled else { return .fail }
    var context = PaginatorRetryPolicy.Context(error: error)
    context.hasStalePage = hasStalePage
    context.random = config.random()
    return config.retryPolicy.decision(for: context)
  }

  private func emitFailure(
    _ kind: PaginatorEvent.Kind, of load: Load, _ error: PaginatorError, wait: Duration?,
    _ effects: inout Effects
  ) {
    let isPrefetch = load.urgency.isPrefetch
    events?.emit(kind, load.id, after: &effects) {
      $0.error = error
      $0.attempt = error.attempts
      $0.duration = wait
      $0.isPrefetch = isPrefetch
    }
  }
}
