import PaginatorList
import PaginatorTesting
import TestSupport

/// What ten times the polls, gaps or inserts cost a list that is left open.
struct TimelineBenchmarks {
  enum Work: String, CaseIterable {
    case polls
    case stagedPolls = "staged polls"
    case gaps = "polls that each leave a gap"
    case slotInserts = "inserts among slots"
  }

  func run() async throws -> [Comparison] {
    var comparisons: [Comparison] = []
    for work in Work.allCases {
      let figures = try await alternating(rounds: 5) {
        try await cost(of: work, count: 2000)
      } against: {
        try await cost(of: work, count: 200)
      }
      comparisons.append(Comparison("2000 \(work.rawValue) against 200", figures, unit: "ms", atMost: 15))
    }
    return comparisons
  }

  /// In milliseconds.
  private func cost(of work: Work, count: Int) async throws -> Double {
    let clock = ManualPaginatorClock(mode: .stepped)
    let newest = Box(1000)
    let list = list(for: work, newest: newest, clock: clock)
    list.perform(.start)
    clock.settle()

    let nanoseconds = await time {
      for _ in 0..<count {
        newest.value += work == .gaps ? 50 : 2
        if work == .slotInserts {
          list.insert(SamplePageItem(id: newest.value), at: .start)
          list.slotAppeared(0)
        } else {
          list.perform(.loadLatest(at: .start, staged: work == .stagedPolls))
        }
        clock.advance(by: .seconds(1))
        clock.settle()
      }
    }
    let snapshot = list.snapshot
    let hasEveryRow = snapshot.items.count + snapshot.stagedCount >= 20 + count
    guard hasEveryRow, work != .gaps || snapshot.gaps.count == count else { throw WrongResult() }
    return nanoseconds / 1e6
  }

  private func list(for work: Work, newest: Box<Int>, clock: ManualPaginatorClock) -> PagedListOf<
    SamplePageItem
  > {
    var config = PaginatorConfig()
    config.clock = clock
    guard work != .slotInserts else {
      var slots = PagedListConfig()
      slots.showsPlaceholders = true
      let table = CollectionDataSource(SamplePageItem.items(0..<1000))
      return PagedList(CallbackPaginator(dataSource: table, config: config), pageSize: 20, config: slots)
    }
    let feed = CursorDataSource<SamplePageItem>(isDirectional: false) { cursor, _, limit, _, completion in
      let top = cursor.flatMap { Int($0) } ?? newest.value
      completion(
        .success(
          CursorSlice(SamplePageItem.items((top - limit + 1...top).reversed()), next: "\(top - limit)")))
      return .finished
    }
    return PagedList(CallbackPaginator(dataSource: feed, config: config), pageSize: 20)
  }
}
