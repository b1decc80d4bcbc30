import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport

/// One kind of reader on one kind of server, in an account's list on the manual clock.
struct SimulatedVisit {
  enum Reader {
    case steady(rowsPerSecond: Double)
    /// Sees eight rows laid out. Then pauses for 3 to 8 s and flings 20 to 80 rows at 60 a second, over and over.
    case flinging
    /// Likewise, but reads 3 to 8 rows, one a second, before each fling.
    case browsing
  }

  private struct Row: Codable, Identifiable {
    let id: Int
  }

  struct Policy {
    static let adaptive = Policy(name: "Adaptive (the default)", prefetch: .adaptive())
    static let lastRow = Policy(name: "At the last row", prefetch: .fixed(rows: 0))
    static let onePage = Policy(name: "One page ahead", prefetch: .fixed(rows: pageSize))
    static let fivePages = Policy(name: "Five pages ahead", prefetch: .fixed(rows: 5 * pageSize))
    /// Only its distance and its first load, which here takes no longer for being three times as large.
    static let paging3 = Policy(name: "Paging 3's defaults", prefetch: .fixed(rows: pageSize), firstPages: 3)

    let name: String
    let prefetch: PagedListPrefetch
    var firstPages = 1
  }

  struct Outcome {
    /// In seconds, after the first page.
    var wait = 0.0
    var requests = 0.0
    /// The requests for pages that the reader never saw.
    var wasted = 0.0
  }

  static let screenRows = 8
  private static let rowCount = 1000
  private static let pageSize = 20
  private static let seeds = 0..<100

  var reader: Reader
  var medianLatency = 0.6
  /// The sigma of the log-normal latency.
  var spread = 0.6
  var failureRate = 0.05
  var usesOffsets = false
  /// Whether the feed gains a row before each reply, so that no two totals agree.
  var isGrowing = false
  /// Where the reader stops.
  var rowsRead = rowCount
  /// Whether they have just read 300 rows of another list.
  var comesFromOtherList = false

  func mean(under policy: Policy) throws -> Outcome {
    let runs = try Self.seeds.map { try run(policy, seed: $0) }
    func mean(_ figure: (Outcome) -> Double) -> Double { runs.map(figure).reduce(0, +) / Double(runs.count) }
    return Outcome(wait: mean(\.wait), requests: mean(\.requests), wasted: mean(\.wasted))
  }

  private func run(_ policy: Policy, seed: Int) throws -> Outcome {
    let clock = ManualPaginatorClock(mode: .stepped)
    var config = PagedAccountConfig()
    config.paginator.random = { 0.5 }
    let account = try PagedAccount(id: "me", in: InMemoryAccountStore(), clock: clock, config: config)
    if comesFromOtherList {
      var earlier = self
      earlier.rowsRead = 300
      _ = earlier.visit("other", of: account, policy, seed: seed + Self.seeds.count, clock: clock)
    }
    return visit("home", of: account, policy, seed: seed, clock: clock)
  }

  private func visit(
    _ name: String, of account: PagedAccount, _ policy: Policy, seed: Int, clock: ManualPaginatorClock
  ) -> Outcome {
    let starts = Box<[Int]>([])
    var config = PagedListConfig()
    config.prefetch = policy.prefetch
    let source = source(firstPages: policy.firstPages, seed: seed, clock: clock, starts: starts)
    let list = account.list(name, source, pageSize: Self.pageSize, config: config)
    list.perform(.start)

    var wait = Duration.zero
    for (row, stay) in zip(0..<rowsRead, secondsOnEachRow(seed: seed)) {
      let arrival = clock.uptime
      while list.snapshot.items.count <= row {
        list.perform(.retry)
        clock.settle()
        clock.advance(by: clock.timeUntilNextTimer ?? .zero)
      }
      if row > 0 { wait += clock.uptime - arrival }
      list.itemAppeared(row)
      clock.advance(by: .seconds(stay))
    }
    // The screen stays open, so all that the list still wants is asked for.
    clock.advance(by: .seconds(60))
    return Outcome(
      wait: wait / .seconds(1), requests: Double(starts.value.count),
      wasted: Double(starts.value.count { $0 >= rowsRead }))
  }

  private func secondsOnEachRow(seed: Int) -> [Double] {
    if case .steady(let speed) = reader { return Array(repeating: 1 / speed, count: rowsRead) }
    var (random, seconds) = (
      SeededRandom(seed: -seed - 1), Array(repeating: 0.002, count: Self.screenRows - 1)
    )
    while seconds.count < rowsRead {
      seconds.append(.random(in: 3...8, using: &random))
      if case .browsing = reader { seconds += Array(repeating: 1, count: .random(in: 3...8, using: &random)) }
      seconds += Array(repeating: 1.0 / 60, count: Int.random(in: 20...80, using: &random) - 1)
    }
    return seconds
  }

  /// `starts` gets the first row of each request.
  private func source(firstPages: Int, seed: Int, clock: ManualPaginatorClock, starts: Box<[Int]>)
    -> any PaginatorDataSource<Row>
  {
    // Pages are asked for in one order whatever the distance, so every distance meets the same latencies.
    let random = Box(SeededRandom(seed: seed))
    @Sendable func reply<Slice: Sendable>(
      _ slice: Slice, from start: Int, to completion: @escaping @Sendable (Result<Slice, any Error>) -> Void
    ) -> PaginatorExecution {
      starts.append(start)
      let (latency, fails) = random.update {
        (medianLatency * exp(spread * $0.normal()), $0.chance(failureRate))
      }
      return clock.schedule(after: .seconds(latency)) {
        completion(fails ? .failure(offline) : .success(slice))
      }
    }
    if usesOffsets {
      return OffsetDataSource<Row> { offset, limit, _, completion in
        let total = Self.rowCount + (isGrowing ? starts.value.count : 0)
        let rows = (offset..<offset + limit).clamped(to: 0..<total).map(Row.init)
        return reply(PageSlice(rows, totalCount: total), from: offset, to: completion)
      }
    }
    return CursorDataSource<Row>(isDirectional: false) { cursor, _, limit, _, completion in
      let start = cursor.flatMap { Int($0) } ?? 0
      let end = start + limit * (cursor == nil ? firstPages : 1)
      let slice = CursorSlice((start..<end).map(Row.init), next: end < Self.rowCount ? "\(end)" : nil)
      return reply(slice, from: start, to: completion)
    }
  }
}

extension SeededRandom {
  /// A standard normal value, by the Box-Muller transform.
  fileprivate mutating func normal() -> Double {
    sqrt(-2 * log(1 - Double.random(in: 0..<1, using: &self))) * cos(.random(in: 0..<2 * .pi, using: &self))
  }
}
