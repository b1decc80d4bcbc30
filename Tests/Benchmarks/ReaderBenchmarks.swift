import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// How long a steady reader waits for rows, on the manual clock.
struct ReaderBenchmarks {
  private static let rowCount = 1000
  private static let pageSize = 20
  private static let seeds = 0..<40

  /// A reader, and the server that they read from.
  private struct Reading {
    var rowsPerSecond: Double
    var medianLatency: Double
    var failureRate = 0.05
    var usesOffsets = false
    /// Whether the feed gains a row before each reply, so that no two totals agree.
    var isGrowing = false
    /// Where the reader stops.
    var rowsRead = rowCount
  }

  func run() -> [Comparison] { onCursors() + onOffsets() }

  private func onCursors() -> [Comparison] {
    [(5.0, 1.5), (20, 0.6), (40, 0.3)].flatMap { speed, median in
      let read = { mean(of: Reading(rowsPerSecond: speed, medianLatency: median), $0) }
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

  /// The reader is faster than one call at a time can serve.
  private func onOffsets() -> [Comparison] {
    let usual = Reading(rowsPerSecond: 60, medianLatency: 0.6, usesOffsets: true)
    var (reliable, growing, brief) = (usual, usual, usual)
    (reliable.failureRate, growing.isGrowing, brief.rowsRead) = (0, true, 200)
    let cases = [
      ("", usual, true), (", no failures", reliable, true), (", growing", growing, false),
      (", leaving early", brief, false),
    ]
    return cases.flatMap { note, reading, hasTargets in
      let (adaptive, onePage) = (
        mean(of: reading, .adaptive()), mean(of: reading, .fixed(rows: Self.pageSize))
      )
      let name = "60 rows/s on offsets\(note)"
      return [
        Comparison(
          "\(name): wait, against a page ahead", (adaptive.wait, onePage.wait), unit: "ms",
          atMost: hasTargets ? 0.3 : nil),
        Comparison(
          "\(name): requests", (adaptive.requests, onePage.requests), unit: "calls",
          atMost: hasTargets ? 1.2 : nil),
      ]
    }
  }

  /// The wait is in milliseconds.
  private func mean(of reading: Reading, _ prefetch: PagedListPrefetch) -> (wait: Double, requests: Double) {
    let runs = Self.seeds.map { read(reading, prefetch, seed: $0) }
    let mean = { (values: [Double]) in values.reduce(0, +) / Double(values.count) }
    return (mean(runs.map(\.wait)) * 1000, mean(runs.map(\.requests)))
  }

  private func source(for reading: Reading, seed: Int, clock: ManualPaginatorClock, requests: Box<Double>)
    -> any PaginatorDataSource<Int>
  {
    // Pages are asked for in one order whatever the distance, so every distance meets the same latencies.
    let random = Box(SeededRandom(seed: seed))
    @Sendable func reply<Slice: Sendable>(
      _ slice: Slice, to completion: @escaping @Sendable (Result<Slice, any Error>) -> Void
    ) -> PaginatorExecution {
      requests.value += 1
      let (latency, fails) = random.update {
        (reading.medianLatency * exp(0.6 * $0.normal()), $0.chance(reading.failureRate))
      }
      return clock.schedule(after: .seconds(latency)) {
        completion(fails ? .failure(offline) : .success(slice))
      }
    }
    if reading.usesOffsets {
      return OffsetDataSource<Int> { offset, limit, _, completion in
        let total = Self.rowCount + (reading.isGrowing ? Int(requests.value) : 0)
        return reply(
          PageSlice(Array((offset..<offset + limit).clamped(to: 0..<total)), totalCount: total),
          to: completion)
      }
    }
    return CursorDataSource<Int>(isDirectional: false) { cursor, _, limit, _, completion in
      let start = cursor.flatMap { Int($0) } ?? 0
      let next = start + limit < Self.rowCount ? "\(start + limit)" : nil
      return reply(CursorSlice(Array(start..<start + limit), next: next), to: completion)
    }
  }

  private func read(_ reading: Reading, _ prefetch: PagedListPrefetch, seed: Int) -> (
    wait: Double, requests: Double
  ) {
    let (clock, requests) = (ManualPaginatorClock(mode: .stepped), Box(0.0))
    let source = source(for: reading, seed: seed, clock: clock, requests: requests)
    var (config, listConfig) = (PaginatorConfig(), PagedListConfig())
    config.clock = clock
    config.random = { 0.5 }
    listConfig.prefetch = prefetch
    let list = PagedList(
      CallbackPaginator(dataSource: source, config: config), id: \.self, pageSize: Self.pageSize,
      config: listConfig)
    list.perform(.start)

    var wait = Duration.zero
    for row in 0..<reading.rowsRead {
      let arrival = clock.uptime
      while list.snapshot.items.count <= row {
        list.perform(.retry)
        clock.settle()
        clock.advance(by: clock.timeUntilNextTimer ?? .zero)
      }
      if row > 0 { wait += clock.uptime - arrival }
      list.itemAppeared(row)
      clock.advance(by: .seconds(1 / reading.rowsPerSecond))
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
