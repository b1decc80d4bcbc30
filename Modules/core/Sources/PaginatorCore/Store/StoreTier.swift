import Foundation

/// A store as a paginator sees it: changes take effect for reads at once, and reach the store later.
/// It keeps itself alive, and so within reach of a purge, while changes are queued or a write has stalled.
/// A clear, invalidation or save of records that fails is tried again by each flush, and for a while by a timer.
final class StoreTier<Item: Sendable>: GroupMember {
  private struct State {
    var queue: StoreQueue<Item>
    var failed: FailedStoreChanges<Item>
    /// The first failure that no caller has been told of; the next flush reports it.
    var unreportedError: PaginatorError?
    var isClosed = false
    var repairTimer: ExecutionRelay?
    /// How often the timer has been set since the store last needed no repair.
    var timedRepairs = 0
  }

  /// Their delays double from a second, so they span 17 minutes.
  private static var mostTimedRepairs: Int { 10 }

  let client: StoreClient<Item>
  private let pages: EditedPages<Item>
  private let worker: StoreWorker<Item>
  private let groups: [PaginatorGroup]
  private let state: Locked<State>

  init(
    _ store: any PaginatorStore<Item>, of feed: FeedIdentity?, config: PaginatorConfig,
    groups: [PaginatorGroup], events: EventEmitter?,
    isFresh: @escaping @Sendable (PaginatorPage<Item>) -> Bool
  ) {
    let client = StoreClient(
      store: store, clock: config.clock, readTimeout: config.storeReadTimeout,
      writeTimeout: config.storeWriteTimeout, stamp: feed.map { FeedStamp($0, item: Item.self) },
      events: events)
    self.client = client
    self.groups = groups
    pages = EditedPages(client: client)
    worker = StoreWorker(
      client: client, pages: pages, strategy: config.storeEvictionStrategy, isFresh: isFresh)
    state = Locked(
      State(
        queue: StoreQueue(maxWrites: config.maxPendingWrites),
        failed: FailedStoreChanges(hasPlainKeys: config.cacheKey == nil)))
    for group in groups { erase(with: group) }
    join(groups)
  }

  deinit { leave(groups) }

  /// Has each purge of `group` empty the store, even when the paginator is gone.
  private func erase(with group: PaginatorGroup) {
    guard !(client.store is any StoreOfAccount) else { return }
    group.eraseOnPurge(Self.location(of: client.store)) { [client] completion in
      client.removeAll { completion(Result(failure: $0)) }
    }
  }

  /// Gives the store of a paginator in no group to an account.
  func give(to account: PaginatorGroup) {
    client.store.join(account)
    erase(with: account)
  }

  /// Gives the page as it will be once every queued change is made. A failure is a miss.
  func read(_ id: PageID, asUse: Bool = true, completion: @escaping @Sendable (PaginatorPage<Item>?) -> Void)
  {
    // An unreliable page is hidden by its flag, and later by a queued delete. Asking before and after the queue is read
    // leaves no moment in which neither shows.
    let wasUnreliable = worker.isUnreliable(id)
    let (queued, failed) = state.withLock {
      ($0.queue.changes(affecting: id), $0.failed.changes(affecting: id))
    }
    let apply: @Sendable ([StoreChange<Item>], PaginatorPage<Item>?) -> Void = { changes, stored in
      completion(StoreChange.outcome(of: changes, for: id, holding: stored))
    }
    if queued.first?.pageID != nil || wasUnreliable || worker.isUnreliable(id) {
      return client.clock.enqueue(on: .global(qos: .userInitiated)) { apply(queued, nil) }
    }
    if asUse { worker.limits.noteRead(of: id) }
    pages.read(id, asUse: asUse) { apply(failed + queued, $0) }
  }

  /// Gives a local record, unless a clear is to take it. A failure is no miss, since the record may be there.
  func readRecord(_ id: PageID, completion: @escaping StoreClient<Item>.Reply<PaginatorPage<Item>?>) {
    let changes = state.withLock { $0.failed.changes(affecting: id) + $0.queue.changes(affecting: id) }
    client.read(id) { completion($0.map { StoreChange.outcome(of: changes, for: id, holding: $0) }) }
  }

  /// The pages that the store holds or is about to, the latest-requested first.
  func pageIDs(completion: @escaping @Sendable ([PageID]) -> Void) {
    let queued = state.withLock { $0.queue.pageIDs }
    client.entries { result in
      completion(queued + ((try? result.get()) ?? []).sorted { $0.requestedAt > $1.requestedAt }.map(\.id))
    }
  }

  /// Queues a change. It runs none of the app's code, so a paginator calls it under its own lock, which
  /// keeps memory and store in one order.
  func add(_ change: StoreChange<Item>, _ effects: inout Effects, done: Done? = nil) {
    state.withLock { state in
      guard !state.isClosed else { return effects.add { withExtendedLifetime(change) { done?(nil) } } }
      if let dropped = state.queue.add(change, done: done, &effects) {
        client.events?.emit(.writeDropped, dropped, after: &effects) { $0.tier = .store }
      }
      startNext(&state, &effects)
    }
  }

  func add(_ change: StoreChange<Item>, done: Done? = nil) {
    var effects = Effects()
    add(change, &effects, done: done)
    effects.perform()
  }

  func close(done: @escaping Done) {
    worker.close()
    state.update { state, effects in
      state.isClosed = true
      stopRepairs(&state, &effects)
      for entry in state.queue.removeWaiting() { effects.add { entry.done?(nil) } }
      _ = state.queue.add(.flush, done: done, &effects)
      startNext(&state, &effects)
    }
  }

  func trimMemory(toPages pageCount: Int) {}

  private func startNext(_ state: inout State, _ effects: inout Effects) {
    guard let entry = state.queue.startNext() else { return }
    if case .flush = entry.change, state.failed.needsRepair, !state.isClosed {
      return effects.add { [failed = state.failed] in self.repair(failed.repairs, for: entry) }
    }
    effects.add { self.worker.perform(entry.change, undo: self.undoWrite) { self.finish(entry, error: $0) } }
  }

  /// It stops at the first failure, since a store that stalls would make each further one wait.
  private func repair(_ changes: [StoreChange<Item>], for flush: StoreQueue<Item>.Entry) {
    sequentially(changes, stopsAtFailure: true) { change, next in
      self.worker.perform(change, undo: self.undoWrite, done: next)
    } done: { error in
      if error == nil { self.state.withLock { $0.failed.noteRepaired() } }
      self.finish(flush, error: error)
    }
  }

  private func scheduleRepair(_ state: inout State, _ effects: inout Effects) {
    guard state.failed.needsRepair, !state.isClosed else { return stopRepairs(&state, &effects) }
    guard state.repairTimer == nil, state.timedRepairs < Self.mostTimedRepairs else { return }
    let timer = ExecutionRelay()
    let delay = Duration.seconds(1 << state.timedRepairs)
    state.repairTimer = timer
    state.timedRepairs += 1
    effects.add { timer.attach(self.client.clock.schedule(after: delay, self.repairTimerFired)) }
  }

  @Sendable private func repairTimerFired() {
    var effects = Effects()
    effects.release(state.withLock { $0.repairTimer.take() })
    add(.flush, &effects)
    effects.perform()
  }

  private func stopRepairs(_ state: inout State, _ effects: inout Effects) {
    state.timedRepairs = 0
    if let timer = state.repairTimer.take() { effects.add(timer.cancel) }
  }

  /// Goes through the queue, so that reads miss the page at once, and even if the delete fails.
  @Sendable private func undoWrite(by change: StoreChange<Item>) { add(change) }

  private func finish(_ entry: StoreQueue<Item>.Entry, error: PaginatorError?) {
    state.update { state, effects in
      effects.release(entry)
      state.queue.remove(entry)
      state.failed.record(entry, succeeded: error == nil)
      switch (entry.change, entry.done) {
      // The timer's own flush has nobody to tell, and its repair will be tried again.
      case (.flush, nil): break
      case (.flush, let done?):
        effects.add { [outcome = state.unreportedError.take() ?? error] in done(outcome) }
      case (.saveRecords, _), (_, nil):
        state.unreportedError = state.unreportedError ?? error
        effects.add { entry.done?(error) }
      case (_, let done?): effects.add { done(error) }
      }
      scheduleRepair(&state, &effects)
      startNext(&state, &effects)
    }
  }

  private static func location(of store: any PaginatorStore<Item>) -> String {
    if let location = store.location { return location }
    // The group keeps the store alive, so its address stays its own.
    return type(of: store) is AnyClass ? "\(ObjectIdentifier(store as AnyObject))" : UUID().uuidString
  }
}
