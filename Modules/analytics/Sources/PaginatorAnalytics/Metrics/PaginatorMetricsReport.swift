// Apps save reports, and decoding ignores default values, so a new field must be optional.

/// What ``PaginatorMetrics`` has counted. It holds no keys, and prints as a table.
public struct PaginatorMetricsReport: Hashable, Codable, Sendable {
  /// How long successful source calls took, in seconds. The percentiles are within 2%.
  public struct Latency: Hashable, Codable, Sendable {
    /// The median.
    public var p50 = 0.0
    /// The 90th percentile.
    public var p90 = 0.0
    /// The 99th percentile.
    public var p99 = 0.0
    /// The longest.
    public var max = 0.0

    /// Creates latencies of zero.
    public init() {}
  }

  /// Fetches answered from memory.
  public var memoryHits = 0
  /// Fetches answered from the store.
  public var storeHits = 0
  /// Fetches that no cache could answer.
  public var misses = 0
  /// Misses that shared another fetch's request.
  public var joins = 0
  /// Source calls, retries included.
  public var requests = 0
  /// Source calls that failed and were to be repeated.
  public var retries = 0
  /// Requests that failed for good, by error code.
  public var failures: [String: Int] = [:]
  /// Fetches that got a stale page because their request failed.
  public var stalePagesServed = 0
  /// Fetches cancelled while they waited.
  public var cancellations = 0
  /// Pages evicted from either cache, by reason.
  public var evictions: [String: Int] = [:]
  /// Store calls that failed or stalled.
  public var storeFailures = 0
  /// Writes dropped because the store fell behind.
  public var droppedWrites = 0
  /// Pages that the source gave while only prefetches wanted them.
  public var prefetches = 0
  /// Those of them that nobody has fetched or scrolled to since.
  public var unusedPrefetches = 0
  /// Nil until a source call has succeeded.
  public var latency: Latency?
  /// The same figures for each paginator's `name`. Empty within those.
  public var paginators: [String: PaginatorMetricsReport] = [:]

  /// Creates a report of nothing.
  public init() {}

  /// The share of fetches that a cache answered, from 0 to 1. It is 0 before the first fetch.
  public var hitRate: Double {
    let hits = Double(memoryHits) + Double(storeHits)
    return hits > 0 ? hits / (hits + Double(misses)) : 0
  }

  /// The plain counts, with their names in the table.
  static var counts: [(name: String, path: WritableKeyPath<Self, Int>)] {
    [
      ("memory hits", \.memoryHits), ("store hits", \.storeHits), ("misses", \.misses), ("joins", \.joins),
      ("requests", \.requests),
      ("retries", \.retries), ("stale pages served", \.stalePagesServed), ("cancellations", \.cancellations),
      ("store failures", \.storeFailures), ("dropped writes", \.droppedWrites), ("prefetches", \.prefetches),
      ("unused prefetches", \.unusedPrefetches),
    ]
  }

  mutating func add(_ other: Self) {
    for (_, path) in Self.counts { self[keyPath: path] += other[keyPath: path] }
    failures.merge(other.failures, uniquingKeysWith: +)
    evictions.merge(other.evictions, uniquingKeysWith: +)
  }
}
