import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport

/// What ten times the named lists cost an account on disk.
struct AccountBenchmarks {
  /// In the order in which one run does them.
  enum Work: String, CaseIterable {
    case open = "opening and holding"
    case resume = "resuming"
    case invalidateOpen = "invalidating, one by one, open"
    case launch = "a launch that opens one of"
    /// It measures the directory, in the background.
    case firstWrite = "the first write of a launch with"
    case invalidateClosed = "invalidating, one by one, closed"
  }

  func run() async throws -> [Comparison] {
    var runs: [(many: [Work: Double], few: [Work: Double])] = []
    for _ in 0..<5 { runs.append((try await costs(ofLists: 1000), try await costs(ofLists: 100))) }
    return Work.allCases.map { work in
      let medians = (median(runs.compactMap { $0.many[work] }), median(runs.compactMap { $0.few[work] }))
      return Comparison(
        "\(work.rawValue) 1000 lists against 100", medians, unit: "ms",
        atMost: work == .launch ? 2 : 15)
    }
  }

  /// In milliseconds.
  private func costs(ofLists count: Int) async throws -> [Work: Double] {
    let (scratch, clock) = (try ScratchFolder(), ManualPaginatorClock(mode: .stepped))
    let calls = Box(0)
    var account = try PagedAccount(id: "me", in: scratch.url, clock: clock)
    func open(_ number: Int, isLive: Bool = true) -> PagedListOf<SamplePageItem> {
      let source = InlineSource { request in
        calls.value += 1
        return PaginatorPage(content: SamplePageItem.items(number * 20..<number * 20 + 20), key: request.key)
      }
      let list = account.list(["chat", "\(number)"], source, newest: isLive ? .start : nil)
      list.perform(.start)
      clock.settle()
      return list
    }
    func invalidateEach() {
      for number in 0..<count {
        account.invalidate(["chat", "\(number)"])
        clock.settle()
      }
    }
    var costs: [Work: Double] = [:]
    func measure(_ work: Work, expectingCalls expected: Int, _ body: () throws -> Void) async throws {
      calls.value = 0
      costs[work] = try await time { try body() } / 1e6
      guard calls.value == expected else { throw WrongResult() }
    }

    var lists: [PagedListOf<SamplePageItem>] = []
    try await measure(.open, expectingCalls: count) { lists = (0..<count).map { open($0) } }
    try await measure(.resume, expectingCalls: count) {
      account.resume {}
      clock.settle()
    }
    try await measure(.invalidateOpen, expectingCalls: count, invalidateEach)
    lists.removeAll()
    clock.settle()
    // The manual clock is slower while it has the closed lists' timers.
    clock.advance(by: .seconds(60))
    let last = account
    try await measure(.launch, expectingCalls: 0) {
      account = try PagedAccount(id: "me", in: scratch.url, clock: clock)
      lists = [open(0, isLive: false)]
    }
    try await measure(.firstWrite, expectingCalls: 1) { lists.append(open(1)) }
    lists.removeAll()
    clock.settle()
    account = last
    try await measure(.invalidateClosed, expectingCalls: 0, invalidateEach)
    return costs
  }
}
