import Foundation

/// The real time, with Dispatch timers.
public final class SystemPaginatorClock: PaginatorClock {
  static let shared = SystemPaginatorClock()

  private let origin = ContinuousClock.now
  private let lastTimestamp = Locked(-Double.infinity)
  private let timers = TimerQueue()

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
    timers.schedule(at: .now() + Duration(clampingSeconds: delay.timeInterval).timeInterval, action)
  }
}

extension PaginatorClock where Self == SystemPaginatorClock {
  /// The real time.
  public static var system: SystemPaginatorClock { .shared }
}
