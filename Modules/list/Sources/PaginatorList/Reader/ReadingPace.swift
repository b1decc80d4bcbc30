import Foundation
import PaginatorAsync

/// How fast the reader moves and how slowly pages come, which together say how far ahead to load.
struct ReadingPace {
  /// Over how many seconds speed is averaged.
  private static let memory = 2.0
  /// The most seconds that one move weighs in that average. A reader who pauses is likely to fling again.
  private static let longestPause = 0.25
  /// Rows that appear closer together than this are being laid out, unless that goes on for `layoutTime`.
  private static let shortestFrame = 0.008
  private static let layoutTime = 0.1
  /// In rows a second: someone who reads each row, a row in each frame, and the most that is not a jump.
  private static let (readingSpeed, frameRate, maxSpeed) = (1.0, 64.0, 300.0)
  /// Fewer rows than this may appear by themselves, as when a header collapses.
  private static let movesOfScroll = 3
  private static let safetyFactor = 5.0
  private static let rememberedLatencies = 16

  var habit = ReadingHabit()
  private(set) var direction = PageDirection.forward
  private var rows = 0.0
  private var seconds = 0.0
  private var moveCount = 0
  private var lastMoveAt: Duration?
  /// For how long rows have been appearing less than a frame apart.
  private var burstTime = 0.0
  private var latencies: [Double] = []

  /// In rows a second. Nil until the reader has scrolled. A rush of rows in the first moments may be a slow
  /// layout.
  private var speed: Double? {
    let mayBeLayout = seconds < Self.layoutTime && rows > seconds * Self.frameRate
    return mayBeLayout || moveCount == 0 ? nil : rows / max(seconds, Self.layoutTime)
  }

  /// A reader who has flung lately is likely to again, but only once they scroll this screen.
  private var expectedSpeed: Double {
    guard let speed else { return moveCount > 0 ? Self.readingSpeed : 0 }
    return moveCount >= Self.movesOfScroll ? max(speed, habit.speed) : speed
  }

  /// Time spent waiting at an edge says nothing of the reader's own speed.
  mutating func noteMove(by distance: Int, at uptime: Duration, wasWaiting: Bool) {
    defer { lastMoveAt = uptime }
    guard distance != 0 else { return }
    direction = distance > 0 ? .forward : .backward
    guard let lastMoveAt, !wasWaiting else { return }
    let elapsed = max((uptime - lastMoveAt) / .seconds(1), 0)
    burstTime = elapsed < Self.shortestFrame ? burstTime + elapsed : 0
    guard elapsed >= Self.shortestFrame || burstTime > Self.layoutTime else { return }
    let (weight, decay) = (min(elapsed, Self.longestPause), exp(-elapsed / Self.memory))
    rows = rows * decay + weight * min(Double(abs(distance)) / elapsed, Self.maxSpeed)
    seconds = seconds * decay + weight
    moveCount += 1
    if let speed { habit.noteMove(by: abs(distance), at: speed) }
  }

  mutating func noteLatency(_ latency: Duration) {
    latencies = latencies.suffix(Self.rememberedLatencies - 1) + [latency / .seconds(1)]
    habit.latency = latencies.max() ?? 0
  }

  /// A new timeline starts a new journey over the same network.
  mutating func forgetReader() { self = ReadingPace(habit: habit, latencies: latencies) }

  /// The most rows beyond the reader at which to load, or nil if scrolling loads nothing.
  func distance(_ prefetch: PagedListPrefetch, pageSize: Int) -> Double? {
    switch prefetch.rule {
    case .off: return nil
    case .rows(let rows): return Double(rows)
    case .pages(let fewest, let most):
      // A list that has opened from its caches has yet to hear from its source.
      let wanted = Self.safetyFactor * expectedSpeed * (latencies.max() ?? habit.latency)
      return min(max(wanted, fewest * Double(pageSize)), most * Double(pageSize))
    }
  }
}

extension ReadingPace {
  private init(habit: ReadingHabit, latencies: [Double]) {
    self.habit = habit
    self.latencies = latencies
  }
}
