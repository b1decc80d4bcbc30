import Foundation
import PaginatorAsync

/// How fast the reader moves and how slowly pages come, which together say how far ahead to load.
struct ReadingPace {
  /// Over how many seconds speed is averaged.
  private static let memory = 2.0
  /// Rows that appear faster than this are a screen being laid out, not a reader.
  private static let maxSpeed = 300.0
  private static let safetyFactor = 4.0
  private static let rememberedLatencies = 16

  private(set) var direction = PageDirection.forward
  private var rows = 0.0
  private var seconds = 0.0
  private var lastMoveAt: Duration?
  private var latencies: [Double] = []

  /// Time spent waiting at an edge says nothing of the reader's own speed.
  mutating func noteMove(by distance: Int, at uptime: Duration, wasWaiting: Bool) {
    defer { lastMoveAt = uptime }
    guard distance != 0 else { return }
    direction = distance > 0 ? .forward : .backward
    guard let lastMoveAt, !wasWaiting else { return }
    let elapsed = max((uptime - lastMoveAt) / .seconds(1), 0)
    let decay = exp(-elapsed / Self.memory)
    rows = rows * decay + min(Double(abs(distance)), elapsed * Self.maxSpeed)
    seconds = seconds * decay + elapsed
  }

  mutating func noteLatency(_ latency: Duration) {
    latencies = latencies.suffix(Self.rememberedLatencies - 1) + [latency / .seconds(1)]
  }

  /// A new timeline starts a new journey over the same network.
  mutating func forgetReader() { self = ReadingPace(latencies: latencies) }

  /// The most rows beyond the reader at which to load, or nil if scrolling loads nothing.
  func distance(_ prefetch: PagedListPrefetch, pageSize: Int) -> Double? {
    switch prefetch.rule {
    case .off: return nil
    case .rows(let rows): return Double(rows)
    case .pages(let fewest, let most):
      let wanted = Self.safetyFactor * rows / max(seconds, 0.1) * (latencies.max() ?? 0)
      return min(max(wanted, fewest * Double(pageSize)), most * Double(pageSize))
    }
  }
}

extension ReadingPace {
  private init(latencies: [Double]) { self.latencies = latencies }
}
