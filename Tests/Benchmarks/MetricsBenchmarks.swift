import PaginatorAnalytics

/// What counting adds to the cheapest thing that a paginator does.
struct MetricsBenchmarks {
  func run() async throws -> [Comparison] {
    var config = PaginatorConfig()
    config.analytics = PaginatorMetrics()
    let (counted, plain) = (
      try await CoreBenchmarks.warmPaginator(config), try await CoreBenchmarks.warmPaginator()
    )
    let hit = await alternating(rounds: 51) {
      await CoreBenchmarks.lookUps { counted.cachedPage(key: $0, pageSize: 20) }
    } against: {
      await CoreBenchmarks.lookUps { plain.cachedPage(key: $0, pageSize: 20) }
    }
    return [Comparison("memory hit with metrics, against without", hit, atMost: 2)]
  }
}
