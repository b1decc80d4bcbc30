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
    /// The pages that missed an insert and could not be deleted. Another insert would leave a hole in them.
    var incomplete: Set<PageID> = []
    var isClosed = false
  }

  private let client: StoreClient<Item>
  private let pages: StoredPages<Item>
  private let planner: InsertPlanner<Item>
  private let strategy: PageEvictionStrategy
  private let state = Locked(State())

  init(client: StoreClient<Item>, pages: StoredPages<Item>, strategy: PageEvictionStrategy) {
    self.client = client
    self.pages = pages
    planner = InsertPlanner(pages: pages)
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
    case .write(let id, let page):
      write(PageRecords(head: page), for: id, isRewrite: false, undo: undo, done: done)
    case .remove(let id): remove(id, done: done)
    case .removeKey(_, let matches): forEachPage(where: matches, step: remove, done: done)
    case .removeAll:
      state.withLock { $0.evictor = nil }
      planner.index.forget(nil)
      pages.removeAll(done: done)
    case .markAllStale:
      guard let store = client.store as? any StaleMarkingPaginatorStore else { fallthrough }
      client.markAllStale(in: store, done: done)
    default: rewritePages(applying: changes, undo: undo, done: done)
    }
  }

  /// Stops writing, even in the middle of a pass over the store, because a purge is about to empty it.
  func close() {
    state.withLock { $0.isClosed = true }
    planner.index.forget(nil)
  }

  /// Whether a stalled or failed write could make the store give a page that is out of date.
  func isInDoubt(_ id: PageID) -> Bool {
    state.withLock { $0.unanswered.isOvertaken(id) || $0.incomplete.contains(id) }
  }

  /// The head goes after its new pieces and before the old ones are deleted, so the page is whole at each step.
  private func write(
    _ records: PageRecords<Item>, for id: PageID, isRewrite: Bool, undo: @escaping Undo, done: @escaping Done
  ) {
    if let piece = records.newPieces.first {
      var rest = records
      rest.newPieces.removeFirst()
      return writeRecord(piece.record, for: piece.id, undo: undo) { [rest] result in
        self.pages.note(piece.id, of: id, byteCount: try? result.get())
        guard case .success(_?) = result else {
          // Should it land after all, no head names it.
          self.state.withLock { $0.unanswered.overtake(piece.id) }
          return done(result.failure)
        }
        self.write(rest, for: id, isRewrite: isRewrite, undo: undo, done: done)
      }
    }
    writeRecord(records.head, for: id, undo: undo) { result in
      guard case .success(let byteCount?) = result else { return done(result.failure) }
      if records.layout.isEmpty { self.planner.index.forget(id) }
      // A failure here is an event only, and the page's next change tries again.
      self.pages.removePieces(of: id, keeping: records.layout) { _ in
        self.noteWrite(of: records.head, for: id, byteCount: byteCount, isRewrite: isRewrite)
        if isRewrite || !self.strategy.hasLimits { done(nil) } else { self.enforceLimits(done: done) }
      }
    }
  }

  /// Gives the record's size, or nil if a purge has stopped all writing.
  private func writeRecord(
    _ record: PaginatorPage<Item>, for id: PageID, undo: @escaping Undo,
    reply: @escaping StoreClient<Item>.Reply<Int?>
  ) {
    let isClosed = state.withLock { state in
      if !state.isClosed { state.unanswered.begin(id) }
      return state.isClosed
    }
    guard !isClosed else { return client.clock.enqueue(on: .global(qos: .utility)) { reply(.success(nil)) } }
    client.write(record, for: id, answered: { self.writeWasAnswered(id, isLate: $0, undo: undo) }) { result in
      reply(result.map { $0 })
    }
  }

  private func noteWrite(of head: PaginatorPage<Item>, for id: PageID, byteCount: Int, isRewrite: Bool) {
    var entry = PageCacheEntry(
      id: id, byteCount: pages.byteCount(of: id, head: byteCount), requestedAt: head.requestedAt)
    entry.lastUsedAt = client.clock.now
    state.withLock { state in
      state.incomplete.remove(id)
      if isRewrite {
        state.evictor?.replace(id, byteCount: entry.byteCount, ())
      } else {
        state.evictor?.insert(entry, ())
      }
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
    planner.index.forget(id)
    pages.remove(id, done: done)
  }

  /// Deletes a page that has missed an insert. Until that succeeds, it is a miss.
  private func discard(_ id: PageID, done: @escaping Done) {
    state.withLock { state in
      state.incomplete.insert(id)
      state.unanswered.overtake(id)
    }
    remove(id) { error in
      if error == nil { self.state.withLock { _ = $0.incomplete.remove(id) } }
      done(error)
    }
  }

  private func rewritePages(applying changes: [StoreChange<Item>], undo: @escaping Undo, done: @escaping Done)
  {
    let hasInserts = changes.contains { $0.edit?.insert != nil }
    forEachPage { id, done in
      guard self.state.withLock({ !$0.incomplete.contains(id) }) else { return self.discard(id, done: done) }
      self.revise(id, applying: changes) { result in
        switch result {
        case .success(.unchanged): done(nil)
        case .success(.gone) where !self.pages.hasPieces(id): done(nil)
        // A page that cannot be read cannot be changed either, and must not come back unchanged.
        case .success(.gone), .failure: (hasInserts ? self.discard : self.remove)(id, done)
        case .success(.write(let records)):
          self.write(records, for: id, isRewrite: true, undo: undo) { error in
            if error != nil, hasInserts { self.discard(id) { _ in done(error) } } else { done(error) }
          }
        }
      }
    } done: {
      done($0)
    }
  }

  private func revise(
    _ id: PageID, applying changes: [StoreChange<Item>],
    reply: @escaping StoreClient<Item>.Reply<PageRevision<Item>>
  ) {
    var edits = changes.compactMap(\.edit)[...]
    if let run = InsertRun(takingFrom: &edits), edits.isEmpty {
      return planner.plan(run, for: id, reply: reply)
    }
    pages.read(id, asUse: false) { result in
      guard case .success(let stored?) = result else { return reply(result.map { _ in .gone }) }
      let changed = StoreChange.outcome(of: changes, for: id, holding: stored) ?? stored
      reply(.success(changed === stored ? .unchanged : .write(PageRecords(head: changed))))
    }
  }

  private func forEachPage(
    where matches: @escaping @Sendable (PageID) -> Bool = { _ in true },
    step: @escaping @Sendable (PageID, @escaping Done) -> Void, done: @escaping Done
  ) {
    pages.entries { result in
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
    pages.entries { result in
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
      self.remove(victim.id) { error in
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
