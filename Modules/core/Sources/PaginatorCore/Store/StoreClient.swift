import Foundation

/// Calls a store off the caller's thread and under a deadline, and reports each failure as one event.
/// Every completion is called exactly once, whatever the store does.
struct StoreClient<Item: Sendable>: Sendable {
  typealias Reply<Value> = @Sendable (Result<Value, PaginatorError>) -> Void

  let store: any PaginatorStore<Item>
  let clock: any PaginatorClock
  let readTimeout: Duration
  let writeTimeout: Duration
  let stamp: FeedStamp?
  var events: EventEmitter?

  func read(_ id: PageID, reply: @escaping Reply<PaginatorPage<Item>?>) {
    call(id, timeout: readTimeout, qos: .userInitiated, reply: reply) { completion in
      store.read(id) { completion($0.map(admitted)) }
    }
  }

  func peek(_ id: PageID, reply: @escaping Reply<PaginatorPage<Item>?>) {
    call(id, reply: reply) { completion in
      store.peek(id) { completion($0.map(admitted)) }
    }
  }

  /// `answered` is called when the store answers, and is told whether the write had been given up by then.
  func write(
    _ page: PaginatorPage<Item>, for id: PageID, answered: @escaping @Sendable (_ isLate: Bool) -> Void,
    reply: @escaping Reply<Int>
  ) {
    call(id, answered: answered, reply: reply) { completion in
      store.write(stamp?.stamped(page) ?? page, for: id) { result in
        // The evicted pages may be any feed's, so the events name none.
        for _ in 0..<min(max((try? result.get())?.evictedCount ?? 0, 0), 1_000_000) {
          events?.emitEviction(of: nil, from: .store, reason: .bytes)
        }
        completion(result.map(\.byteCount))
      }
    }
  }

  @Sendable func remove(_ id: PageID, done: @escaping Done) {
    call(id, reply: { done($0.failure) }, start: { store.remove(id, completion: $0) })
  }

  func removeAll(done: @escaping Done) {
    call(nil, reply: { done($0.failure) }, start: { store.removeAll(completion: $0) })
  }

  func markAllStale(in store: any StaleMarkingPaginatorStore, done: @escaping Done) {
    call(nil, reply: { done($0.failure) }, start: { store.markAllStale(completion: $0) })
  }

  func entries(reply: @escaping Reply<[PageCacheEntry]>) {
    call(nil, reply: reply) { store.entries(completion: $0) }
  }

  private func admitted(_ stored: PaginatorPage<Item>?) -> PaginatorPage<Item>? {
    guard let stored, let stamp else { return stored }
    return stamp.admitted(stored)
  }

  private func call<Value: Sendable>(
    _ id: PageID?, timeout: Duration? = nil, qos: DispatchQoS.QoSClass = .utility,
    answered: (@Sendable (_ isLate: Bool) -> Void)? = nil, reply: @escaping Reply<Value>,
    start: @escaping @Sendable (@escaping @Sendable (Result<Value, any Error>) -> Void) -> Void
  ) {
    let timeout = timeout ?? writeTimeout
    let pendingReply = Locked<Reply<Value>?>(reply)
    let pendingAnswer = Locked<Void?>(())
    let timer = clock.schedule(after: timeout) {
      guard let reply = pendingReply.take() else { return }
      let reason = "it did not answer within \(timeout.timeInterval) s"
      reply(.failure(report(PaginatorError(.storeFailed, reason: reason), id)))
    }
    clock.enqueue(on: .global(qos: qos)) {
      start { result in
        guard pendingAnswer.take() != nil else { return }
        timer.cancel()
        let reply = pendingReply.take()
        answered?(reply == nil)
        reply?(result.mapError { report(PaginatorError(.storeFailed, underlyingError: $0), id) })
      }
    }
  }

  private func report(_ error: PaginatorError, _ id: PageID?) -> PaginatorError {
    var error = error
    error.key = id?.key
    events?.emit(.storeFailure, id) {
      $0.tier = .store
      $0.error = error
    }
    return error
  }
}
