import PaginatorList
import PaginatorTesting
import TestSupport

/// What a long list costs beside a short one. The stepped clock runs background work inline, so it is timed too.
struct ListBenchmarks {
  struct Row: Identifiable {
    let id: Int
    var likes = 0
  }

  /// An endless forward-only feed, scrolled to a given length, with an observer that keeps the last snapshot.
  struct Feed {
    let clock = ManualPaginatorClock(mode: .stepped)
    let list: PagedListOf<Row>
    let observation: PaginatorExecution

    init(rows: Int, maxPages: Int? = nil) {
      var (config, listConfig) = (PaginatorConfig(), PagedListConfig())
      config.clock = clock
      listConfig.maxPages = maxPages
      let source = InlineSource<Row> { request in
        let start = Int(request.key) ?? 0
        return PaginatorPage(
          content: (start..<start + 20).map { Row(id: $0) }, key: request.key, nextKey: "\(start + 20)")
      }
      list = PagedList(
        CallbackPaginator(dataSource: source, config: config), pageSize: 20, config: listConfig)
      let kept = Box(list.snapshot)
      observation = list.observe { kept.value = $0 }
      for _ in 0..<rows / 20 { append() }
    }

    func append() {
      list.perform(.loadNext)
      clock.settle()
    }
  }

  func run() async throws -> [Comparison] {
    let long = Feed(rows: 100_000)
    func compare(_ measure: (Feed) async -> Double) async -> (Double, Double) {
      await alternating(rounds: 21) {
        await measure(long)
      } against: {
        await measure(Feed(rows: 1000))
      }
    }
    func appending(_ feed: Feed) async -> Double {
      await time(each: 10) { for _ in 0..<10 { feed.append() } }
    }

    let append = await compare(appending)
    let ids = long.list.snapshot.items.map(\.id)
    let rebuild = await alternating(rounds: 21) {
      await appending(long)
    } against: {
      await time { keep(Set(ids)) }
    }
    let update = await compare { feed in
      await time(each: 50) {
        for id in 500..<550 {
          feed.list.update(id) { $0.likes += 1 }
          feed.clock.settle()
        }
      }
    }
    let changes = await compare { feed in
      let before = feed.list.snapshot
      feed.append()
      let after = feed.list.snapshot
      return await time(each: 100) { for _ in 0..<100 { keep(after.changes(since: before)) } }
    }
    let small = try await PeakMemory.scrolling.megabytes(rows: 100_000)
    let large = try await PeakMemory.scrolling.megabytes(rows: 1_000_000)
    return [
      Comparison("append a page at 100,000 rows, against 1,000", append, atMost: 4),
      Comparison("append a page at 100,000 rows, against rebuilding a Set", rebuild, atMost: 0.05),
      Comparison("update a row at 100,000 rows, against 1,000", update, atMost: 4),
      Comparison("changes for a page at 100,000 rows, against 1,000", changes, atMost: 4),
      Comparison(
        "peak memory after 1,000,000 rows, against 100,000", (large, small), unit: "MB",
        atMost: (small + 10) / small),
    ]
  }
}
