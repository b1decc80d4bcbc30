/// The saves of records that are queued for each store's location, by any paginator.
///
/// A screen that is closed and opened again makes a new paginator, which must not read before the old one has written.
enum RecordSaves {
  private typealias Waiter = @Sendable () -> Void

  private static let queued = Locked<[String: (count: Int, waiters: [Waiter])]>([:])

  static func begin(at location: String) { queued.withLock { $0[location, default: (0, [])].count += 1 } }

  static func end(at location: String) {
    queued.update { queued, effects in
      queued[location]?.count -= 1
      guard queued[location]?.count == 0 else { return }
      for waiter in queued.removeValue(forKey: location)?.waiters ?? [] { effects.add(waiter) }
    }
  }

  /// Calls `body` once, when no save is queued there or `timeout` has passed. That may be inline.
  static func whenDone(
    at location: String, within timeout: Duration, on clock: any PaginatorClock,
    _ body: @escaping @Sendable () -> Void
  ) {
    let (once, timer) = (Locked<Waiter?>(body), ExecutionRelay())
    let waiter: Waiter = {
      timer.cancel()
      once.take()?()
    }
    guard queued.withLock({ $0[location]?.waiters.append(waiter) != nil }) else { return body() }
    timer.attach(clock.schedule(after: timeout, waiter))
  }
}
