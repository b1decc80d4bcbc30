import Foundation

/// Decides what time it is and when work runs. Tests replace it to run without waiting.
public protocol PaginatorClock: Sendable {
  /// The wall-clock time, which the user may set back. Expiry is measured by it.
  var now: Date { get }

  /// Time since some fixed moment. It never goes back.
  var uptime: Duration { get }

  /// `now`, nudged forward so that it is later than the previous timestamp unless the clock was set back.
  /// It orders requests and edits that fall within one tick.
  func timestamp() -> Date

  /// Calls `action` after `delay`, never inline, unless the returned execution is cancelled first.
  func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> PaginatorExecution

  /// Runs `work` on `queue`, never inline. Every thread hop in the library passes through here, which is
  /// how a test clock knows that nothing is left to do.
  func enqueue(on queue: DispatchQueue, _ work: @escaping @Sendable () -> Void)
}

extension PaginatorClock {
  /// Runs `work` with `queue.async`.
  public func enqueue(on queue: DispatchQueue, _ work: @escaping @Sendable () -> Void) {
    queue.async(execute: work)
  }

  /// Whether `date` lies ahead by more than nudged timestamps can explain: the clock was set back, and the
  /// date says nothing about order or age.
  @_spi(Siblings) public func isInFuture(_ date: Date) -> Bool {
    date.timeIntervalSince(now) > clockTolerance
  }
}

/// How many seconds ahead of the clock a date may lie and still count as the present.
let clockTolerance: TimeInterval = 1

extension Duration {
  var timeInterval: TimeInterval { self / .seconds(1) }

  /// A delay that timers can add to the present without overflow.
  init(clampingSeconds seconds: Double) {
    let tenYears = 315_360_000.0
    self = seconds > 0 ? .seconds(Swift.min(seconds, tenYears)) : .zero
  }
}
