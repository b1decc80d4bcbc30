import Foundation

/// Carries out changes on a store, one at a time, and keeps the store within its limits.
final class StoreWorker<Item: Sendable>: Sendable {
  /// Queues the deletion of a page whose write landed after a later change, and so undid that change.
  typealias Undo = @Sendable (PageID) -> Void

  private struct State {
    /// Nil until the store has been listed.
    var evictor: Evictor<Void>?
    /// Others may write to the same store, so it is listed again once this many writes have paid for that.
    var writesUntilListing = 0
    var unanswered = UnansweredWrites()
    var isClosed = false
  }

  private let client: StoreClient<Item>
  private let strategy: PageEvictionStrategy
  private let state = Locked(State())

  init(client: StoreClient<Item>, strategy: PageEvictionStrategy) {
    self.client = client
    self.strategy = strategy
  }

  func noteRead(of id: PageID) {
    let now = client.clock.now.timeIntervalSinceReferenceDate
    state.withLock { _ = $0.evictor?.use(id, at: now) }
  }

  /// Makes a batch from ``StoreQueue/startNext()``. `done` is never called inline.
  func perform(_ changes: [StoreChange<Item>], undo: @escaping Undo, done: @escaping Done) {
    if case .flush? = changes.first { return client.clock.enqueue(on: .global(qos: .utility)) { done(nil) } }
    state.withLock { $0.unanswered.overtake(changes.first?.pageID) }
    switch changes.first {
    case .write(let id, let page): write(page, for: id, isRewrite: false, undo: undo, done: done)
    case .remove(let id): remove(id, done: done)
    case .removeKey(_, let matches): forEachPage(where: matches, step: remove, done: done)
    case .removeAll:
      state.withLock { $0.evictor = nil }
      client.removeAll(done: done)
    case .markAllStale:
      guard let store = client.store as? any StaleMarkingPaginatorStore else { fallthrough }
      client.markAllStale(in: store, done: done)
    default: forEachPage(step: { self.rewrite($0, applying: changes, undo: undo, done: $1) }, done: done)
    }
  }

  /// Stops writing, even in the middle of a pass over the store, because a purge is about to empty it.
  func close() {
    state.withLock { $0.isClosed = true }
  }

  /// Whether a stalled write could make the store give a page that is out of date.
  func isInDoubt(_ id: PageID) -> Bool { state.withLock { $0.unanswered.isOvertaken(id) } }

  private func write(
    _ page: PaginatorPage<Item>, for id: PageID, isRewrite: Bool, undo: @escaping Undo, done: @escaping Done
  ) {
    let isClosed = state.withLock { state in
      if !state.isClosed { state.unanswered.begin(id) }
      return state.isClosed
    }
    guard !isClosed else { return client.clock.enqueue(on: .global(qos: .utility)) { done(nil) } }
    client.write(page, for: id, answered: { self.writeWasAnswered(id, isLate: $0, undo: undo) }) { result in
      guard case .success(let byteCount) = result else { return done(result.failure) }
      var entry = PageCacheEntry(id: id, byteCount: byteCount, requestedAt: page.requestedAt)
      entry.lastUsedAt = self.client.clock.now
      self.state.withLock { state in
        if isRewrite {
          state.evictor?.replace(id, byteCount: byteCount, ())
        } else {
          state.evictor?.insert(entry, ())
        }
      }
      if isRewrite || !self.strategy.hasLimits { done(nil) } else { self.enforceLimits(done: done) }
    }
  }

  private func writeWasAnswered(_ id: PageID, isLate: Bool, undo: Undo) {
    // Last, so that the page stays in doubt until its deletion is queued.
    defer { state.withLock { $0.unanswered.end(id) } }
    guard isLate else { return }
    let (isClosed, isOvertaken) = state.withLock { ($0.isClosed, $0.unanswered.isOvertaken(id)) }
    // After a purge, the queue takes no more changes.
    if isClosed { remove(id) { _ in } } else if isOvertaken { undo(id) }
  }

  private func remove(_ id: PageID, done: @escaping Done) {
    state.withLock { _ = $0.evictor?.remove(id) }
    client.remove(id, done: done)
  }

  private func rewrite(
    _ id: PageID, applying changes: [StoreChange<Item>], undo: @escaping Undo, done: @escaping Done
  ) {
    client.peek(id) { result in
      // A page that cannot be read cannot be changed either, and must not come back unchanged.
      guard case .success(let stored) = result else { return self.remove(id, done: done) }
      let changed = changes.reduce(stored) { $1.outcome(for: id, holding: $0) }
      guard let changed, changed !== stored else { return done(nil) }
      self.write(changed, for: id, isRewrite: true, undo: undo, done: done)
    }
  }

  private func forEachPage(
    where matches: @escaping @Sendable (PageID) -> Bool = { _ in true },
    step: @escaping @Sendable (PageID, @escaping Done) -> Void, done: @escaping Done
  ) {
    client.entries { result in
      guard case .success(let entries) = result else { return done(result.failure) }
      // Newest first: those are the pages that the reader has been looking at.
      let ids = entries.sorted { $0.lastUsedAt > $1.lastUsedAt }.map(\.id).filter(matches)
      sequentially(ids, step: step, done: done)
    }
  }

  /// Failures here are events only: the write itself has succeeded.
  private func enforceLimits(done: @escaping Done) {
    let mustList = state.withLock { state in
      state.writesUntilListing -= 1
      return state.evictor == nil || state.writesUntilListing < 0
    }
    guard mustList else { return evict(done: done) }
    client.entries { result in
      if case .success(let entries) = result { self.reopenBooks(with: entries) }
      self.evict(done: done)
    }
  }

  private func reopenBooks(with listed: [PageCacheEntry]) {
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

  private func evict(done: @escaping Done) {
    let now = client.clock.now
    let ranking = strategy.rank(state.withLock { $0.evictor?.entriesToRank ?? [] })
    let victims = state.withLock { $0.evictor?.evict(now: now, ranking: ranking) ?? [] }
    sequentially(victims.map { (id: $0.record.entry.id, reason: $0.reason) }) { victim, next in
      self.client.remove(victim.id) { error in
        if error == nil {
          self.client.events?.emitEviction(of: victim.id, from: .store, reason: victim.reason)
        }
        next(nil)
      }
    } done: {
      done($0)
    }
  }
}
