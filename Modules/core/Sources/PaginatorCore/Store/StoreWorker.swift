import Foundation

/// Carries out changes on a store, one at a time.
final class StoreWorker<Item: Sendable>: Sendable {
  /// Queues a change that puts right what a write did by landing after a later change.
  typealias Undo = @Sendable (StoreChange<Item>) -> Void

  private struct State {
    var unanswered = UnansweredWrites()
    var isClosed = false
  }

  let limits: StoreLimits<Item>
  private let client: StoreClient<Item>
  private let pages: EditedPages<Item>
  private let isFresh: @Sendable (PaginatorPage<Item>) -> Bool
  private let state = Locked(State())

  init(
    client: StoreClient<Item>, pages: EditedPages<Item>, strategy: PageEvictionStrategy,
    isFresh: @escaping @Sendable (PaginatorPage<Item>) -> Bool
  ) {
    self.client = client
    self.pages = pages
    limits = StoreLimits(of: client, strategy: strategy)
    self.isFresh = isFresh
  }

  /// `done` is never called inline.
  func perform(_ change: StoreChange<Item>, undo: @escaping Undo, done: @escaping Done) {
    switch change {
    case .flush, .saveRecords: break
    default: state.withLock { $0.unanswered.overtake(change.pageID) }
    }
    switch change {
    case .flush: client.clock.enqueue(on: .global(qos: .utility)) { done(nil) }
    case .write(let id, let page):
      write(page, for: id, undo: undo) { result in
        guard case .success(let byteCount) = result else {
          return self.outdate(id) { _ in done(result.failure) }
        }
        if let byteCount { self.limits.noteWrite(of: page, for: id, byteCount: byteCount) }
        self.pages.removePieces(of: id) { _ in self.evict(done: done) }
      }
    case .remove(let id): remove(id, done: done)
    case .outdate(let id): outdate(id, done: done)
    case .removeKey(_, let inUse, let matches):
      client.entries { result in
        let ids = (try? result.get().map(\.id).filter { matches($0.wholePage) }) ?? Array(inUse)
        sequentially(ids, step: self.remove) { done(result.failure ?? $0) }
      }
    case .removeAll:
      limits.forget(nil)
      client.removeAll(done: done)
    case .markAllStale:
      guard let store = client.store as? any StaleMarkingPaginatorStore else {
        return forEachPage(done: done) { self.markStale($1, id: $0, undo: undo, done: $2) }
      }
      client.markAllStale(in: store, done: done)
    case .saveRecords(let writer): save(writer, undo: undo, done: done)
    }
  }

  /// Stops writing, even in the middle of a pass over the store, because a purge is about to empty it.
  func close() { state.withLock { $0.isClosed = true } }

  /// Whether a stalled write could make the store give a page that is out of date.
  func isUnreliable(_ id: PageID) -> Bool { state.withLock { $0.unanswered.isOvertaken(id) } }

  /// Gives the page's size, or nil if a purge has stopped all writing.
  private func write(
    _ page: PaginatorPage<Item>, for id: PageID, undo: @escaping Undo,
    reply: @escaping StoreClient<Item>.Reply<Int?>
  ) {
    let isClosed = state.withLock { state in
      if !state.isClosed { state.unanswered.begin(id) }
      return state.isClosed
    }
    guard !isClosed else { return client.clock.enqueue(on: .global(qos: .utility)) { reply(.success(nil)) } }
    client.write(page, for: id, answered: { self.writeWasAnswered(id, isLate: $0, undo: undo) }) { result in
      reply(result.map { $0 })
    }
  }

  private func writeWasAnswered(_ id: PageID, isLate: Bool, undo: Undo) {
    // Last, so that the page stays unreliable until its deletion is queued.
    defer { state.withLock { $0.unanswered.end(id) } }
    guard isLate else { return }
    let (isClosed, isOvertaken) = state.withLock { ($0.isClosed, $0.unanswered.isOvertaken(id)) }
    // After a purge, the queue takes no more changes.
    if isClosed { remove(id) { _ in } } else if isOvertaken { undo(.remove(id)) }
  }

  @Sendable private func remove(_ id: PageID, done: @escaping Done) {
    limits.forget(id)
    client.remove(id) { error in self.pages.removePieces(of: id) { done(error ?? $0) } }
  }

  /// Failures here are events only: the write itself has succeeded.
  private func evict(done: @escaping Done) {
    limits.findVictims { victims in
      sequentially(victims) { victim, next in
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

  // MARK: - Making pages stale

  /// Comes when a newer page was not written, so that the next launch does not take the older for fresh.
  private func outdate(_ id: PageID, done: @escaping Done) {
    // The failure that led here has been reported, and this read would only repeat it.
    var quiet = client
    quiet.events = nil
    quiet.peek(id) { result in
      if case .success(let older) = result, older.map(self.isFresh) != true { return done(nil) }
      self.markAllStale(done: done) { self.remove(id, done: done) }
    }
  }

  /// Calls `done` if the store can do that in one step. A stale page can still be read offline, so deleting is the
  /// last resort.
  private func markAllStale(done: @escaping Done, orElse lastResort: @escaping @Sendable () -> Void) {
    guard let store = client.store as? any StaleMarkingPaginatorStore else { return lastResort() }
    client.markAllStale(in: store) { $0 == nil ? done(nil) : lastResort() }
  }

  private func markStale(_ page: PaginatorPage<Item>, id: PageID, undo: @escaping Undo, done: @escaping Done)
  {
    guard !page.isStale else { return done(nil) }
    write(page.markedStale(), for: id, undo: undo) { done($0.failure) }
  }

  /// Reads every page, those that were used last first.
  private func forEachPage(
    orRecord: Bool = false, done: @escaping Done,
    step: @escaping @Sendable (PageID, PaginatorPage<Item>, @escaping Done) -> Void
  ) {
    client.entries { result in
      guard case .success(let entries) = result else { return done(result.failure) }
      let ids = entries.sorted { $0.lastUsedAt > $1.lastUsedAt }.map(\.id)
      sequentially(ids.filter { orRecord || !$0.isLocalRecord }) { id, next in
        self.client.peek(id) { result in
          guard case .success(let page?) = result else { return next(result.failure) }
          step(id, page, next)
        }
      } done: {
        done($0)
      }
    }
  }

  // MARK: - Local records

  private func save(_ writer: any RecordWriter<Item>, undo: @escaping Undo, done: @escaping Done) {
    client.peek(.rootRecord) { result in
      guard case .success(let root) = result else {
        return self.fallBack(on: writer.saveDidFail([])) { _ in done(result.failure) }
      }
      let changes = writer.takeChanges(given: root)
      sequentially(changes, stopsAtFailure: true) { change, next in
        self.put(change.record, for: change.id, of: writer, undo: undo, done: next)
      } done: { error in
        guard error != nil else { return done(nil) }
        self.fallBack(on: writer.saveDidFail(changes.map(\.id))) { _ in done(error) }
      }
    }
  }

  private func put(
    _ record: PaginatorPage<Item>?, for id: PageID, of writer: any RecordWriter<Item>, undo: @escaping Undo,
    done: @escaping Done
  ) {
    state.withLock { $0.unanswered.overtake(id) }
    guard let record else { return client.remove(id, done: done) }
    // No source can give a record again, so after a stalled write has undone a later one, it is saved anew.
    let undoAndSave: Undo = { removal in
      undo(removal)
      _ = writer.saveDidFail([id])
      undo(.saveRecords(writer))
    }
    write(record, for: id, undo: undoAndSave) { done($0.failure) }
  }

  private func fallBack(on fallback: RecordFallback<Item>, done: @escaping Done) {
    switch fallback {
    case .none: done(nil)
    case .removeRoot: client.remove(.rootRecord, done: done)
    case .outdatePages(let isOutdated):
      markAllStale(done: done) {
        self.forEachPage(orRecord: true, done: done) { id, page, next in
          let passesAsCurrent = id.isLocalRecord || self.isFresh(page)
          if passesAsCurrent, isOutdated(id, page) { self.remove(id, done: next) } else { next(nil) }
        }
      }
    }
  }
}
