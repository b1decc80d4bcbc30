import Foundation
import PaginatorAnalytics
@_spi(Siblings) import PaginatorCore
import PaginatorTesting
import TestSupport
import Testing

struct MetricsTests {
  let metrics = PaginatorMetrics()
  let clock = ManualPaginatorClock(mode: .stepped)

  func event(_ kind: PaginatorEvent.Kind, name: String = "", seconds: Double? = nil) -> PaginatorEvent {
    var event = PaginatorEvent(kind)
    (event.paginatorName, event.duration) = (name, seconds.map(Duration.seconds))
    return event
  }

  @Test func scriptedRunGivesTheCountsOfItsScript() {
    var config = PaginatorConfig()
    (config.name, config.clock, config.analytics) = ("feed", clock, metrics)
    config.inMemoryEvictionStrategy = .lru(maxPages: 2)
    let (source, store) = (ControlledDataSource(countingSource()), InMemoryPageStore<Int>())
    let paginator = CallbackPaginator(dataSource: source, store: store, config: config)
    @discardableResult func fetch(_ key: String) -> PaginatorExecution {
      defer { clock.settle() }
      return paginator.fetch(key: key, pageSize: 1) { _ in }
    }

    // Three misses for a: two join, one of which is cancelled. The first call fails, and its retry takes 2 s.
    source.fail("a", with: offline, times: 1)
    fetch("a")
    fetch("a")
    fetch("a").cancel()
    source.hold("a")
    clock.advance(by: clock.timeUntilNextTimer ?? .zero)
    clock.advance(by: .seconds(2))
    source.release()
    // A memory hit. Two prefetches, which evict a. One is used, a comes from the store and evicts the other.
    fetch("a")
    paginator.prefetch(keys: ["b", "c"], pageSize: 1)
    clock.settle()
    fetch("b")
    fetch("a")
    // A miss whose store read fails, and then its request.
    store.fail(.read, with: Broken())
    source.fail("d", with: Broken())
    fetch("d")

    var expected = PaginatorMetricsReport()
    (expected.memoryHits, expected.storeHits, expected.misses, expected.joins) = (2, 1, 6, 2)
    (expected.requests, expected.retries, expected.cancellations, expected.storeFailures) = (5, 1, 1, 1)
    (expected.prefetches, expected.unusedPrefetches) = (2, 1)
    (expected.failures, expected.evictions) = (["sourceFailed": 1], ["pageCount": 2])
    expected.latency = metrics.report.latency
    #expect(metrics.report.paginators == ["feed": expected])
    #expect(metrics.report.hitRate == 3.0 / 9 && metrics.report.latency?.max == 2)
  }

  @Test func pageReadAheadCountsAsUsedOnlyOnceReached() {
    var config = PaginatorConfig()
    (config.clock, config.analytics) = (clock, metrics)
    let paginator = CallbackPaginator(dataSource: offsetSource(count: 100), config: config)
    let walk = PageWalk(
      paginator, from: PaginatorFetchRequest(key: "0", pageSize: 10), direction: .forward, readAhead: 2)
    for _ in 0..<3 {
      walk.next { _ in }
      clock.settle()
    }
    #expect(metrics.report.prefetches == 4 && metrics.report.unusedPrefetches == 2)
  }

  @Test func onlyTheLatestPrefetchesAreRemembered() {
    func record(_ kind: PaginatorEvent.Kind, _ keys: some Sequence<Int>) {
      for key in keys {
        var event = PaginatorEvent(kind)
        (event.page, event.isPrefetch) = (PageID(key: "\(key)", pageSize: 1), true)
        metrics.record(event)
      }
    }
    record(.response, 0..<10_000)
    record(.use, [0] + Array(9900..<10_000))
    #expect(metrics.report.unusedPrefetches == 9900)
  }

  @Test func percentilesAreWithinTwoPercentAcrossPaginators() throws {
    for milliseconds in 1...1000 {
      metrics.record(event(.response, name: "\(milliseconds % 2)", seconds: Double(milliseconds) / 1000))
    }
    let latency = try #require(metrics.report.latency)
    for (measured, exact) in [(latency.p50, 0.5), (latency.p90, 0.9), (latency.p99, 0.99)] {
      #expect(abs(measured / exact - 1) < 0.02)
    }
  }

  @Test func namesAreBoundedAndNothingIsLostFromTheTotal() {
    for number in 0..<500 { metrics.record(event(.miss, name: "\(number)")) }
    #expect(metrics.report.paginators.count == 101 && metrics.report.misses == 500)
    metrics.reset()
    #expect(metrics.report == PaginatorMetricsReport() && metrics.report.hitRate == 0)
  }

  @Test func reportIsCodableAndPrintsAsATable() throws {
    for event in [
      event(.hit, name: "home"), event(.miss, name: "search"),
      event(.response, name: "search", seconds: 0.25),
    ] { metrics.record(event) }
    let report = metrics.report
    #expect(
      try JSONDecoder().decode(PaginatorMetricsReport.self, from: JSONEncoder().encode(report)) == report)
    let expected = """
                      total  home    search
      hit rate          50%  100%        0%
      store hits          1     1         0
      misses              1     0         1
      latency p50  250.0 ms     -  250.0 ms
      """
    #expect(report.description.hasPrefix(expected), "\(report)")
  }
}
