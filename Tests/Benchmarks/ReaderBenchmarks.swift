import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// How long a steady reader waits for rows, on the manual clock.
struct ReaderBenchmarks {
  private static let rowCount = 1000
  private static let pageSize = 20
  private static let seeds = 0..<40

  func run() -> [Comparison] {
    [(5.0, 1.5), (20, 0.6), (40, 0.3)].flatMap { speed, median in
      let read = { (prefetch: PagedListPrefetch) in
        let runs = Self.seeds.map {
          self.read(prefetch, rowsPerSecond: speed, medianLatency: median, seed: $0)
        }
        let mean = { (values: [Double]) in values.reduce(0, +) / Double(values.count) }
        return (wait: mean(runs.map(\.wait)) * 1000, requests: mean(runs.map(\.requests)))
      }
      let (adaptive, onePage, lastRow) = (
        read(.adaptive()), read(.fixed(rows: Self.pageSize)), read(.fixed(rows: 0))
      )
      let name = "\(Int(speed)) rows/s"
      return [
        Comparison(
          "\(name): wait, against a page ahead", (adaptive.wait, onePage.wait), unit: "ms", atMost: 0.3),
        Comparison(
          "\(name): wait, against the last row", (adaptive.wait, lastRow.wait), unit: "ms", atMost: 0.05),
        Comparison(
          "\(name): requests", (adaptive.requests, min(onePage.requests, lastRow.requests)), unit: "calls",
          atMost: 1.15),
      ]
    }
  }

  private func read(_ prefetch: PagedListPrefetch, rowsPerSecond: Double, medianLatency: Double, seed: Int)
    -> (wait: Double, requests: Double)
  {
    let clock = ManualPaginatorClock(mode: .stepped)
    // Pages load in one order whatever the distance, so every distance meets the same latencies.
    let (random, requests) = (Box(SeededRandom(seed: seed)), Box(0.0))
    let source = CursorDataSource<Int>(isDirectional: false) { cursor, _, limit, _, completion in
      requests.value += 1
      let (latency, fails) = random.update { (medianLatency * exp(0.6 * $0.normal()), $0.chance(0.05)) }
      let start = cursor.flatMap { Int($0) } ?? 0
      let slice = CursorSlice(
        Array(start..<start + limit), next: start + limit < Self.rowCount ? "\(start + limit)" : nil)
      return clock.schedule(after: .seconds(latency)) {
        completion(fails ? .failure(offline) : .success(slice))
      }
    }
    var (config, listConfig) = (PaginatorConfig(), PagedListConfig())
    config.clock = clock
    config.random = { 0.5 }
    listConfig.prefetch = prefetch
    let list = PagedList(
      CallbackPaginator(dataSource: source, config: config), id: \.self, pageSize: Self.pageSize,
      config: listConfig)
    list.perform(.start)

    var wait = Duration.zero
    for row in 0..<Self.rowCount {
      let arrival = clock.uptime
      while list.snapshot.items.count <= row {
        list.perform(.retry)
        clock.settle()
        clock.advance(by: clock.timeUntilNextTimer ?? .zero)
      }
      if row > 0 { wait += clock.uptime - arrival }
      list.itemAppeared(row)
      clock.advance(by: .seconds(1 / rowsPerSecond))
    }
    return (wait / .seconds(1), requests.value)
  }
}

extension SeededRandom {
  /// A standard normal value, by the Box-Muller transform.
  fileprivate mutating func normal() -> Double {
    sqrt(-2 * log(1 - Double.random(in: 0..<1, using: &self))) * cos(.random(in: 0..<2 * .pi, using: &self))
  }
}
