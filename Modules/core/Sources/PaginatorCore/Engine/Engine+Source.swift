import Foundation

/// How a load calls the source, and what becomes of the reply.
extension Engine {
  private static var rememberedErrors: Int { 256 }

  /// Queues the load for a slot, after `delay` if there is one.
  func queue(_ load: Load<Item>, after delay: Duration?, _ effects: inout Effects) {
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

  private func callSource(for load: Load<Item>, in slot: CallQueue.Call) {
    let call = SourceCall<Item> { [scheduler = group.scheduler] in scheduler.end(slot) }
    let begunAt = config.clock.timestamp()
    let started = config.clock.uptime
    let attempt = state.withLock { begin(call, for: load, at: begunAt, &$0) }
    // Whoever ended the load has given the slot back.
    guard let (request, editsBeforeCall) = attempt else { return }
    let describe: @Sendable (inout PaginatorEvent) -> Void = {
      $0.attempt = request.attempt
      $0.isPrefetch = request.isPrefetch
    }
    events?.emit(.request, load.id, describe)
    call.run(request, on: source, clock: config.clock, timeout: config.attemptTimeout) { result in
      switch result.flatMap({ self.accept($0, key: load.key, requestedAt: begunAt) }) {
      case .success(let page):
        self.events?.emit(.response, load.id) {
          describe(&$0)
          // A reader may have joined since the call began.
          $0.isPrefetch = self.state.withLock { _ in load.urgency.isPrefetch }
          $0.duration = self.config.clock.uptime - started
        }
        self.succeed(load, call, with: page, editsBeforeCall: editsBeforeCall)
      case .failure(var error):
        error.key = load.key
        error.attempts = request.attempt
        self.fail(load, call, with: error)
      }
    }
  }

  private func begin(
    _ call: SourceCall<Item>, for load: Load<Item>, at begunAt: Date, _ state: inout State
  ) -> (PageRequest<Item>, editsBeforeCall: Int)? {
    guard case .queued = load.stage else { return nil }
    state.lastNumber += 1
    load.stage = .calling(call, begunAt: begunAt)
    load.callNumber = state.lastNumber
    load.attempts += 1
    load.isOvertaken = false
    var request = PageRequest<Item>(key: load.key, pageSize: load.id.pageSize)
    request.idempotencyKey = load.idempotencyKey ?? request.idempotencyKey
    load.idempotencyKey = request.idempotencyKey
    request.attempt = load.attempts
    request.requestedAt = begunAt
    request.priority = load.urgency.priority
    request.isPrefetch = load.urgency.isPrefetch
    // "Not modified" would pass the app's edits off as the server's.
    if load.fallback?.isEdited == false, !load.wasCleared { request.stalePage = load.fallback }
    if let events {
      request.notify = { [id = load.id] message in events.emit(.notice, id) { $0.message = message } }
    }
    return (request, load.edits.count)
  }

  private func accept(
    _ reply: PaginatorPage<Item>, key: String, requestedAt: Date
  ) -> Result<PaginatorPage<Item>, PaginatorError> {
    let page = reply.with {
      $0.key = key
      $0.requestedAt = requestedAt
      $0.origin = .source
      $0.isStale = false
    }
    return memory.isInvalid(page)
      ? .failure(PaginatorError(.invalidPage, reason: "the validator rejected it")) : .success(page)
  }

  private func succeed(
    _ load: Load<Item>, _ call: SourceCall<Item>, with page: PaginatorPage<Item>, editsBeforeCall: Int
  ) {
    let now = config.clock.now
    catchUp(page, with: load, from: editsBeforeCall) { page, resident, state, effects in
      guard load.isCalling(call), let page, let resident else { return }
      for fetch in load.waiters { deliver(.success(page), to: fetch, &effects) }
      end(load, &state, &effects)
      guard load.mayCache else { return }
      for other in state.loads[load.id] ?? [] where other.callNumber < load.callNumber {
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

  private func fail(_ load: Load<Item>, _ call: SourceCall<Item>, with error: PaginatorError) {
    let fallback = state.withLock { _ in load.wasCleared ? nil : load.fallback }
    let decision = decide(error, hasStalePage: fallback != nil)
    if let delay = decision.retryDelay {
      return state.update { _, effects in
        guard load.isCalling(call) else { return }
        emitFailure(.retry, of: load, error, wait: delay, &effects)
        queue(load, after: delay, &effects)
      }
    }
    catchUp(decision.servesStale ? fallback : nil, with: load, from: 0) { page, _, state, effects in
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
    _ kind: PaginatorEvent.Kind, of load: Load<Item>, _ error: PaginatorError, wait: Duration?,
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
