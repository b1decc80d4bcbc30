import Foundation
import PaginatorAsync

/// Makes one call of a store at a time, in the background and under a deadline. `Sendable` is guarded by `lock`.
final class StoreCaller: @unchecked Sendable {
  typealias Completion<Value> = @Sendable (Result<Value, any Error>) -> Void

  private let lock = NSLock()
  private var currentClock: any PaginatorClock = .system
  private var nextCall: (@Sendable () -> Void)?
  private var awaitingCount = 0

  var clock: any PaginatorClock {
    get { lock.withLock { currentClock } }
    set { lock.withLock { currentClock = newValue } }
  }

  /// Calls `start`, and then `reply` exactly once. If the deadline came first, the store's answer goes to `late`.
  func call<Value: Sendable>(
    within timeout: Duration, _ start: @escaping @Sendable (@escaping Completion<Value>) -> Void,
    late: @escaping @Sendable () -> Void = {},
    reply: @escaping @Sendable (Result<Value, PaginatorError>) -> Void
  ) {
    let (outcome, answer) = (Once(), Once())
    lock.withLock {
      nextCall = {
        let timer = self.clock.schedule(after: timeout) {
          guard outcome.claim() else { return }
          reply(.failure(PaginatorError(.storeFailed, reason: "it did not answer within \(timeout)")))
        }
        start { result in
          timer.cancel()
          guard answer.claim() else { return }
          guard outcome.claim() else { return late() }
          reply(result.mapError { PaginatorError(.storeFailed, underlyingError: $0) })
        }
      }
    }
    schedule()
  }

  /// While a task awaits the store, calls go ahead at its priority, without waiting for their turn on the clock.
  func setAwaited(_ isAwaited: Bool) {
    lock.withLock { awaitingCount += isAwaited ? 1 : -1 }
    if isAwaited { schedule() }
  }

  private func schedule() {
    let work: @Sendable () -> Void = { self.lock.withLock { self.nextCall.take() }?() }
    let queue = DispatchQueue.global(qos: .userInitiated)
    if lock.withLock({ awaitingCount > 0 }) {
      queue.async(execute: work)
    } else {
      clock.enqueue(on: queue, work)
    }
  }
}

/// Lets exactly one of several callers go ahead. `Sendable` is guarded by `lock`.
final class Once: @unchecked Sendable {
  private let lock = NSLock()
  private var isClaimed = false

  func claim() -> Bool {
    lock.withLock {
      defer { isClaimed = true }
      return !isClaimed
    }
  }
}
