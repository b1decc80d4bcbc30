import Foundation
import PaginatorCore

/// Calls the code under test, and collects what is wrong with it. `Sendable` is guarded by `lock`.
final class Examiner: @unchecked Sendable {
  private let lock = NSLock()
  private let clock: any PaginatorClock
  private let timeout: Duration
  private var found: [String] = []

  init(clock: any PaginatorClock, timeout: Duration) {
    self.clock = clock
    self.timeout = timeout
  }

  var problems: [String] { lock.withLock { found } }

  func report(_ problem: String) {
    lock.withLock { if !found.contains(problem) { found.append(problem) } }
  }

  /// Gives the value, or nil after reporting why there is none. `action` reads as the subject of a sentence.
  func call<Value: Sendable>(
    _ action: String, _ start: (@escaping @Sendable (Result<Value, any Error>) -> Void) -> Void
  ) async -> Value? {
    let (results, continuation) = AsyncStream<Result<Value, any Error>?>.makeStream()
    let timer = clock.schedule(after: timeout) { continuation.yield(nil) }
    defer { timer.cancel() }
    start { result in
      if case .terminated = continuation.yield(result) {
        self.report("\(action) called its completion more than once, or after it was given up.")
      }
      continuation.finish()
    }
    var iterator = results.makeAsyncIterator()
    switch await iterator.next() ?? nil {
    case .success(let value)?: return value
    case .failure(let error)?: report("\(action) failed: \(error)")
    case nil: report("\(action) did not call its completion within \(timeout).")
    }
    return nil
  }
}
