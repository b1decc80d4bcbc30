import Foundation

/// The real time, with Dispatch timers.
public final class SystemPaginatorClock: PaginatorClock {
  static let shared = SystemPaginatorClock()

  private let origin = ContinuousClock.now
  private let lastTimestamp = Locked(-Double.infinity)
  /// A queue of its own gets a thread even when blocking sources have used up the global pool.
  private let timerQueue = DispatchQueue(label: "swift-paginator.timers", qos: .userInitiated)

  private init() {}

  /// The system's wall-clock time.
  public var now: Date { Date() }

  /// Time since the clock was first used, sleep included.
  public var uptime: Duration { ContinuousClock.now - origin }

  /// The current time, distinct from every recent timestamp.
  public func timestamp() -> Date {
    lastTimestamp.withLock { last in
      let now = Date().timeIntervalSinceReferenceDate
      last = now > last || last - now > clockTolerance ? now : last.nextUp
      return Date(timeIntervalSinceReferenceDate: last)
    }
  }

  /// Calls `action` on a private queue after `delay`.
  public func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> PaginatorExecution
  {
    let timer = DispatchSource.makeTimerSource(queue: timerQueue)
    // The handler keeps the timer alive until it fires or is cancelled.
    let live = Locked<(any DispatchSourceTimer)?>(timer)
    timer.setEventHandler {
      guard let timer = live.take() else { return }
      timer.cancel()
      action()
    }
    timer.schedule(deadline: .now() + Duration(clampingSeconds: delay.timeInterval).timeInterval)
    timer.activate()
    return PaginatorExecution { live.take()?.cancel() }
  }
}

extension PaginatorClock where Self == SystemPaginatorClock {
  /// The real time.
  public static var system: SystemPaginatorClock { .shared }
}
