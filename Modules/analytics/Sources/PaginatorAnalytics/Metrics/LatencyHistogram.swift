import Foundation

/// Latencies in buckets that each span 4%, from 10 µs to about a day. A percentile is thus within 2%.
struct LatencyHistogram {
  private static let shortest = 1e-5
  private static let growth = 1.04
  private static let lastBucket = 600.0

  private var buckets: [Int: Int] = [:]
  private var range: ClosedRange<Double>?

  mutating func add(_ seconds: Double) {
    let seconds = max(seconds, 0)
    buckets[Int(min(log(max(seconds / Self.shortest, 1)) / log(Self.growth), Self.lastBucket)), default: 0] +=
      1
    widen(to: seconds...seconds)
  }

  mutating func add(_ other: Self) {
    buckets.merge(other.buckets, uniquingKeysWith: +)
    if let range = other.range { widen(to: range) }
  }

  var percentiles: PaginatorMetricsReport.Latency? {
    guard let range else { return nil }
    let (sorted, total) = (buckets.sorted(by: <), buckets.values.reduce(0, +))
    func percentile(_ percent: Double) -> Double {
      var left = (Double(total) * percent / 100).rounded(.up)
      let bucket = sorted.first { _, count in
        left -= Double(count)
        return left <= 0
      }
      let middle = Self.shortest * pow(Self.growth, Double(bucket?.key ?? 0) + 0.5)
      return min(max(middle, range.lowerBound), range.upperBound)
    }
    var latency = PaginatorMetricsReport.Latency()
    (latency.p50, latency.p90, latency.p99, latency.max) = (
      percentile(50), percentile(90), percentile(99), range.upperBound
    )
    return latency
  }

  private mutating func widen(to other: ClosedRange<Double>) {
    range =
      min(range?.lowerBound ?? .infinity, other.lowerBound)...max(range?.upperBound ?? 0, other.upperBound)
  }
}
