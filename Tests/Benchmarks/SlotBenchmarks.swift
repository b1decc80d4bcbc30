import PaginatorList
import PaginatorTesting
import TestSupport

/// What a list with placeholders costs, and how it keeps up with a scroll bar.
struct SlotBenchmarks {
  /// A list of 20 slots in view, whose observer works out the changes to each snapshot.
  struct Table {
    let clock = ManualPaginatorClock(mode: .stepped)
    let total: Box<Int>
    let finishedRequests = Box(0)
    let paginator: CallbackPaginator<Int>
    let list: PagedList<Int, Int>
    let observation: PaginatorExecution

    init(rows: Int, latency: Duration = .zero, showsPlaceholders: Bool = true) {
      var (config, listConfig) = (PaginatorConfig(), PagedListConfig())
      (config.clock, config.inMemoryEvictionStrategy) = (clock, .lru(maxPages: 10))
      (listConfig.showsPlaceholders, listConfig.maxPages) = (showsPlaceholders, 10)
      total = Box(rows)
      let source = OffsetDataSource<Int> { [clock, total, finishedRequests] offset, limit, _, completion in
        clock.schedule(after: latency) {
          finishedRequests.value += 1
          let ids = (offset..<offset + limit).clamped(to: 0..<total.value)
          completion(.success(PageSlice(Array(ids), totalCount: total.value)))
        }
      }
      paginator = CallbackPaginator(dataSource: source, config: config)
      list = PagedList(paginator, id: \.self, pageSize: 50, config: listConfig)
      let shown = Box(list.snapshot)
      observation = list.observe {
        keep($0.slotChanges(since: shown.value))
        shown.value = $0
      }
      list.perform(.start)
      clock.advance(by: latency)
    }

    /// Moves the thumb to a share of the way down, and gives the slots in view.
    @discardableResult
    func scroll(to share: Double) -> Range<Int> {
      let top = Int(share * Double(total.value - 20))
      for slot in top..<top + 20 { list.slotAppeared(slot) }
      clock.advance(by: .zero)
      return top..<top + 20
    }

    /// Forty jumps, each to a page that is not loaded.
    func jumpAround() { for step in 1...40 { scroll(to: Double(step * 7 % 41) / 41) } }

    func grow() {
      total.value += total.value / 1000
      paginator.invalidate()
      clock.advance(by: .zero)
    }

    func appendPage() {
      list.perform(.loadNext)
      clock.advance(by: .zero)
    }
  }

  func run() async throws -> [Comparison] {
    func compare(_ work: (Table) -> Void) async -> (Double, Double) {
      func measure(rows: Int) async -> Double {
        let table = Table(rows: rows)
        table.jumpAround()
        return await time { work(table) }
      }
      return await alternating(rounds: 21) {
        await measure(rows: 10_000_000)
      } against: {
        await measure(rows: 10_000)
      }
    }
    func appending(showsPlaceholders: Bool) async -> Double {
      let table = Table(rows: 10_000, showsPlaceholders: showsPlaceholders)
      return await time(each: 100) { for _ in 0..<100 { table.appendPage() } }
    }
    let (jumps, growth) = await (compare { $0.jumpAround() }, compare { for _ in 0..<10 { $0.grow() } })
    let memory = try await alternating(rounds: 3) {
      try await PeakMemory.slots.megabytes(rows: 10_000_000)
    } against: {
      try await PeakMemory.slots.megabytes(rows: 10_000)
    }
    let append = await alternating {
      await appending(showsPlaceholders: true)
    } against: {
      await appending(showsPlaceholders: false)
    }
    return drag("a drag", pausingEvery: nil) + drag("a drag that halts", pausingEvery: 12) + [
      Comparison("jumps at 10,000,000 rows, against 10,000", jumps, atMost: 2),
      Comparison("new totals at 10,000,000 rows, against 10,000", growth, atMost: 2),
      Comparison("memory at 10,000,000 rows, against 10,000", memory, unit: "MB", atMost: 2),
      Comparison("append a page with placeholders, against without", append, atMost: nil),
    ]
  }

  /// Enough lists for their memory to stand out from the process's own.
  static func manyTables(rows: Int) -> [Table] {
    (0..<100).map { _ in
      let table = Table(rows: rows)
      table.jumpAround()
      table.grow()
      return table
    }
  }

  /// 120 frames at 60 a second, down 1,000,000 rows. A pause lasts a quarter of a second, so its page arrives.
  private func drag(_ name: String, pausingEvery pauses: Int?) -> [Comparison] {
    let (frames, latency) = (120, Duration.milliseconds(200))
    let table = Table(rows: 1_000_000, latency: latency)
    var inView = 0..<0
    for frame in 1...frames {
      let isPause = pauses.map { frame % $0 == 1 } ?? false
      table.clock.advance(by: isPause ? .milliseconds(250) : .seconds(1) / 60)
      inView = table.scroll(to: 0.97 * Double(frame) / Double(frames))
    }
    var wait = Duration.zero
    while inView.contains(where: { table.list.snapshot.slots[$0] != $0 }), wait < .seconds(60) {
      table.clock.advance(by: .milliseconds(1))
      wait += .milliseconds(1)
    }
    table.clock.advance(by: .seconds(60))
    return [
      Comparison(
        "\(name): finished requests, against 15", (Double(table.finishedRequests.value), 15), unit: "calls",
        atMost: pauses == nil ? 1 : nil),
      Comparison(
        "\(name): wait at its end, against the latency",
        (wait / .milliseconds(1), latency / .milliseconds(1)),
        unit: "ms", atMost: 2),
    ]
  }
}
