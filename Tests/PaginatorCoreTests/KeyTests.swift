@_spi(Siblings) import PaginatorCore
import PaginatorTesting
import TestSupport
import Testing

struct KeyTests {
  @Test func keyAndPageSizeIdentifyAPage() {
    let rig = Rig()
    #expect(rig.fetch("a", size: 10).content == [1])
    #expect(rig.fetch("a", size: 20).content == [2])
    #expect(rig.fetch("a", size: 10).content == [1])
  }

  @Test func appMapsRequestsToCacheKeys() {
    let rig = Rig(hasStore: true) { $0.cacheKey = { String($0.key.prefix(1)) } }
    rig.fetch("a?token=1")
    #expect(rig.fetch("a?token=2").content == [1])
    #expect(rig.store.keys == ["a"])
    rig.paginator.clear(key: "a?token=3")
    #expect(rig.fetch("a?token=4").content == [2])
    #expect(rig.source.requestedKeys == ["a?token=1", "a?token=4"])
  }

  @Test func emptyPageIsNotTheEnd() {
    let rig = Rig(chainSource(["first": (["a"], "k1"), "k1": ([], "k2"), "k2": (["b"], nil)]))
    let events = rig.around("first", depth: 9, .forward).value
    #expect(events.compactMap(\.page).flatMap(\.content) == ["a", "b"])
    #expect(events.compactMap(\.error).isEmpty)
  }

  @Test(arguments: [0, -1, 10_001, Int.max, Int.min]) func badPageSizeIsAnError(size: Int) {
    let error = Rig().fetch("a", size: size).error
    #expect(error?.code == .invalidPageSize)
    #expect(error?.description.contains("\(size)") == true)
  }

  @Test func keyLimitIsEightKibibytes() {
    let rig = Rig()
    #expect(rig.fetch(String(repeating: "é", count: 4096)).page != nil)
    #expect(rig.fetch(String(repeating: "é", count: 4097)).error?.code == .invalidKey)
  }

  @Test(arguments: [-1, 101, Int.max]) func badDepthIsAnError(depth: Int) {
    let events = Rig().around("a", depth: depth).value
    #expect(events.map(\.error?.code) == [.invalidDepth, nil])
    #expect(events.last?.isFinished == true)
  }

  @Test(arguments: ["", "x", "-1", "+1", "01", "1.5", "9223372036854775807", "5..<5", "0..<99", "1..<2..<3"])
  func malformedKeyIsAnError(key: String) {
    #expect(Rig(offsetSource(count: 5)).fetch(key).error?.code == .invalidKey)
    let numbered = PageNumberDataSource<Int> { _, _ in PageSlice([]) }
    #expect(Rig(numbered).fetch(key).error?.code == .invalidKey)
  }

  @Test func rejectedKeyIsNeverRetried() {
    let rig = Rig { $0.retryPolicy = .custom { _ in .retry(after: .zero) } }
    rig.source.fail(with: PaginatorError(.invalidKey), times: 1)
    #expect(rig.fetch("a").error?.code == .invalidKey)
  }

  @Test func cycleStopsTheWalkAndKeepsItsPages() {
    let events = Rig(chainSource(["k1": (["a"], "k1")])).around("k1", depth: 5, .forward).value
    #expect(events.map(\.page?.content) == [["a"], nil, nil])
    #expect(events.map(\.error?.code) == [nil, .keyCycle, nil])
  }

  @Test func nonsensicalSettingsAreNamed() {
    #expect(
      Rig { $0.maxParallelCalls = 0 }.fetch("a").error?.description.contains("maxParallelCalls") == true)
    #expect(Rig { $0.throttle = .init(calls: 0, per: .zero) }.fetch("a").error?.code == .invalidConfig)
    #expect(Rig { $0.group = PaginatorGroup(maxParallelCalls: -1) }.fetch("a").error?.code == .invalidConfig)
    #expect(Rig { $0.inMemoryEvictionStrategy = .lru(maxPages: -1) }.fetch("a").error?.code == .invalidConfig)
  }

  @Test func extremeSettingsDoNotTrap() {
    let rig = Rig(hasStore: true) {
      $0.maxParallelCalls = .max
      $0.timeToLive = .seconds(Int64.max)
      $0.attemptTimeout = .seconds(Int64.max)
      $0.throttle = PaginatorThrottle(calls: .max, per: .seconds(Int64.max))
      $0.retryPolicy = .exponential(maxAttempts: .max, baseDelay: .seconds(Int64.max), jitter: .nan)
    }
    rig.source.fail(with: offline, times: 1)
    let outcome = rig.fetch("a")
    rig.clock.advance(by: .seconds(30))
    #expect(outcome.page != nil)
  }

  @Test func keyOneByteOverTheLimitIsAnError() {
    #expect(Rig().fetch(String(repeating: "k", count: 8193)).error?.code == .invalidKey)
  }

  @Test(arguments: [-1, 101]) func badReadAheadIsAnError(readAhead: Int) {
    let first = PaginatorFetchRequest(key: "a", pageSize: 10)
    let error = Box<PaginatorError?>(nil)
    PageWalk(Rig().paginator, from: first, direction: .forward, readAhead: readAhead).next {
      error.value = $0.error
    }
    #expect(error.value?.code == .invalidDepth)
  }
}
