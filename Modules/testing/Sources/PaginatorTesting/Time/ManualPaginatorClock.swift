import Foundation
import PaginatorCore

/// A clock that moves only when a test says so, and knows when the library has nothing left to do.
/// `Sendable` is guarded by `condition`.
public final class ManualPaginatorClock: PaginatorClock, @unchecked Sendable {
  /// When the library's background work runs. Tasks, and work for the main queue, never wait for the clock.
  public struct Mode: Hashable, Sendable {
    fileprivate let isStepped: Bool
    /// At once, on its real queues. Use this in tests that `await` the library.
    public static let concurrent = Self(isStepped: false)
    /// Only inside ``settle()`` and ``advance(by:)``, on the calling thread and always in the same order.
    /// Use this with callbacks, for tests that can be replayed exactly.
    ///
    /// Fix the retries' jitter with the config's `random` too. An `await` would wait for ever.
    public static let stepped = Self(isStepped: true)
  }

  private typealias Work = @Sendable () -> Void

  private let work: BackgroundWork
  private let condition = NSCondition()
  private var wallOrigin: Date
  private var elapsed = Duration.zero
  private var lastTimestamp = Date.distantPast
  /// Sorted so that the next to fire is last.
  private var timers: [(due: Duration, number: Int, action: Work)] = []
  private var lastTimerNumber = 0

  /// Creates a clock that stands at `now`.
  public init(now: Date = Date(timeIntervalSinceReferenceDate: 800_000_000), mode: Mode = .concurrent) {
    wallOrigin = now
    work = BackgroundWork(isStepped: mode.isStepped)
  }

  /// The wall-clock time. Setting it fires no timers, like a user changing the date.
  public var now: Date {
    get { condition.withLock { wallTime } }
    set {
      condition.withLock {
        if newValue < wallTime { lastTimestamp = .distantPast }
        wallOrigin = newValue - elapsed / .seconds(1)
      }
    }
  }

  /// The total time advanced.
  public var uptime: Duration { condition.withLock { elapsed } }

  /// How long until the next timer fires, or nil if none is set.
  public var timeUntilNextTimer: Duration? { condition.withLock { timers.last.map { $0.due - elapsed } } }

  /// `now`, nudged to be later than the previous timestamp.
  public func timestamp() -> Date {
    condition.withLock {
      let next = Date(timeIntervalSinceReferenceDate: lastTimestamp.timeIntervalSinceReferenceDate.nextUp)
      lastTimestamp = max(wallTime, next)
      return lastTimestamp
    }
  }

  /// Calls `action` when the clock has been advanced by `delay`.
  public func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> PaginatorExecution
  {
    let number = condition.withLock {
      lastTimerNumber += 1
      let due = elapsed + min(max(delay, .zero), .seconds(Int64.max))
      timers.insert((due, lastTimerNumber, action), at: timers.firstIndex { $0.due <= due } ?? timers.count)
      return lastTimerNumber
    }
    return PaginatorExecution { [weak self] in
      guard let self else { return }
      _ = condition.withLock { timers.firstIndex { $0.number == number }.map { timers.remove(at: $0) } }
    }
  }

  /// Runs `work` as the clock's ``Mode`` says.
  public func enqueue(on queue: DispatchQueue, _ work: @escaping @Sendable () -> Void) {
    self.work.add(work, on: queue)
  }

  /// Returns when the library has done all that it can without time passing. That includes async sources and stores,
  /// and, if it is called on the main actor, a list's observers there.
  ///
  /// It blocks the calling thread, so do not call it from a listener. Before iOS 18 and macOS 15, it cannot see into tasks.
  ///
  /// An async source that is suspended, or has kept running for three seconds, counts as idle. The clock does
  /// not see a real sleep, network call or file read, a `for await` over a list's snapshots, or the app's own
  /// work off the main actor. Await those.
  public func settle() { work.settle() }

  /// Moves time on, firing each timer at its moment and settling after each.
  public func advance(by duration: Duration) {
    settle()
    let target = uptime + max(duration, .zero)
    while let action = nextAction(until: target) {
      work.watchingTasks(action)
      settle()
    }
  }

  /// Like ``advance(by:)``, but whenever it settles it also lets the main actor run, for a view model that starts
  /// tasks of its own there.
  @MainActor public func run(for duration: Duration = .zero) async {
    await settleWithMainActor()
    let target = uptime + max(duration, .zero)
    while let action = nextAction(until: target) {
      work.watchingTasks(action)
      await settleWithMainActor()
    }
  }

  /// The app's own tasks cannot be seen, so they count as idle after this many turns that give the library no work.
  private static var quietTurns: Int { 20 }

  @MainActor private func settleWithMainActor() async {
    var quietTurns = 0
    while quietTurns < Self.quietTurns {
      let activity = work.activity
      await withCheckedContinuation { continuation in DispatchQueue.main.async { continuation.resume() } }
      settle()
      quietTurns = work.activity == activity ? quietTurns + 1 : 0
    }
  }

  private var wallTime: Date { wallOrigin + elapsed / .seconds(1) }

  private func nextAction(until target: Duration) -> Work? {
    condition.withLock {
      let timer = timers.last.map { $0.due <= target } == true ? timers.popLast() : nil
      elapsed = max(elapsed, timer?.due ?? target)
      return timer?.action
    }
  }
}
