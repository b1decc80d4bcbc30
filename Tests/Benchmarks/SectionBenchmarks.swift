import PaginatorList

/// What it costs to bring sections and separators up to date after one page, in a long list and in a short one.
struct SectionBenchmarks {
  private typealias Row = ListBenchmarks.Row
  private typealias Snapshot = PagedListSnapshot<Row, Int>

  func run() async -> [Comparison] {
    let long = ListBenchmarks.Feed(rows: 100_000)
    func compare<Value>(
      _ name: String, _ fresh: Value, keepsCopy: Bool = false, atMost limit: Double?,
      update: (inout Value, Snapshot) -> Void
    ) async -> Comparison {
      func appending(to feed: ListBenchmarks.Feed, _ value: inout Value) async -> Double {
        update(&value, feed.list.snapshot)
        let snapshots = (0..<10).map { _ in
          feed.append()
          return feed.list.snapshot
        }
        return await time(each: snapshots.count) {
          for snapshot in snapshots {
            let copy = keepsCopy ? value : nil
            update(&value, snapshot)
            keep(copy)
          }
        }
      }
      var ofLong = fresh
      let times = await alternating(rounds: 21) {
        await appending(to: long, &ofLong)
      } against: {
        var ofShort = fresh
        return await appending(to: ListBenchmarks.Feed(rows: 1000), &ofShort)
      }
      return Comparison("\(name), for one page at 100,000 rows, against 1,000", times, atMost: limit)
    }
    let days = PagedSections<Row, Int, Int> { $0.id / 15 }
    let headers = PagedRows<Row, Int, Int> { _, after in after.flatMap { $0.id % 15 == 0 ? $0.id : nil } }
    return [
      await compare("sections of 15", days, atMost: 4) { keep($0.update(to: $1)) },
      await compare("one section", PagedSections<Row, Int, Int> { _ in 0 }, atMost: 4) {
        keep($0.update(to: $1))
      },
      await compare("a separator every 15 rows", headers, atMost: 4) { keep($0.update(to: $1)) },
      await compare("sections of 15, with a copy kept", days, keepsCopy: true, atMost: nil) {
        keep($0.update(to: $1))
      },
    ]
  }
}
