import Foundation
import PaginatorTesting
import TestSupport
import Testing

struct CacheTests {
  @Test func looksInMemoryThenStoreThenSource() {
    let rig = Rig(hasStore: true)
    #expect([rig.fetch("a"), rig.fetch("a")].map(\.page?.origin) == [.source, .memory])
    let next = rig.relaunched()
    #expect([next.fetch("a"), next.fetch("a")].map(\.page?.origin) == [.store, .memory])
    #expect(rig.source.requestedKeys == ["a"])
  }

  @Test func pagesLiveFiveMinutesByDefault() {
    let rig = Rig()
    rig.fetch("a")
    rig.clock.advance(by: .seconds(299))
    #expect(rig.paginator.cachedPage(key: "a", pageSize: 10)?.content == [1])
    rig.clock.advance(by: .seconds(1))
    #expect(rig.paginator.cachedPage(key: "a", pageSize: 10) == nil)
    #expect(rig.fetch("a").content == [2])
  }

  @Test func expirationTimeOutranksTimeToLiveAndNeverFailsAFreshPage() {
    let rig = Rig(InlineSource { PaginatorPage(content: [1], key: $0.key, expirationTime: .distantPast) })
    #expect([rig.fetch("a"), rig.fetch("a")].map(\.page?.origin) == [.source, .source])
    #expect(rig.fetch("a").page?.isStale == false)
  }

  @Test func pageFromTheFutureIsStaleAndIsReplaced() {
    let rig = Rig(hasStore: true)
    rig.fetch("a")
    rig.clock.now -= 3600
    #expect(rig.paginator.cachedPage(key: "a", pageSize: 10) == nil)
    #expect([rig.fetch("a"), rig.fetch("a")].map(\.content) == [[2], [2]])
  }

  @Test func invalidPageIsDeletedAndNeverServed() {
    let isGood = Box(true)
    let store = InMemoryPageStore<Int>()
    let rig = Rig(
      countingSource(), store: store, validator: .custom { _, _ in isGood.value ? .valid : .invalid })
    rig.fetch("a")
    rig.fetch("b")
    isGood.value = false
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
    rig.paginator.trimMemory()
    #expect(rig.fetch("b").error?.code == .invalidPage)
    #expect(store.keys == [])
  }

  @Test func validatorsAddToExpiry() {
    let source = InlineSource { PaginatorPage(content: [1, 2], key: $0.key, metadata: ["checksum": $0.key]) }
    let rig = Rig(
      source, validator: .combined(.custom { _, _ in .valid }, .checksum { "\($0.reduce(0, +))" }))
    #expect(rig.fetch("4").error?.code == .invalidPage)
    #expect([rig.fetch("3"), rig.fetch("3")].map(\.page?.origin) == [.source, .memory])
    rig.clock.advance(by: .seconds(300))
    #expect(rig.fetch("3").page?.origin == .source)
  }

  @Test func stateFollowsTheLoadAndErrorsAreNotCached() throws {
    let rig = Rig()
    let state = { rig.paginator.state(key: "a", pageSize: 10) }
    #expect(state() == .absent)
    rig.source.hold()
    let failing = rig.fetch("a")
    #expect(state() == .loading)
    rig.release(failingWith: Broken())
    #expect(state() == .error(try #require(failing.error)))
    rig.fetch("a")
    #expect(state() == .success(try #require(rig.fetch("a").page)))
  }

  @Test func stalePageIsServedOnlyForTransientFailures() {
    let rig = Rig { $0.retryPolicy = .never }
    rig.fetch("a")
    rig.clock.advance(by: .seconds(600))
    rig.source.fail(with: Broken(), times: 1)
    rig.source.fail(with: offline)
    #expect(rig.fetch("a").error?.code == .sourceFailed)
    #expect(rig.fetch("a").page?.isStale == true)
    #expect(rig.fetch("a", policy: .reload).error?.isTransient == true)
    #expect(rig.source.requests.last?.stalePage?.content == [1])
  }

  @Test func cachePoliciesChooseThePage() {
    let rig = Rig(hasStore: true)
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
    rig.fetch("a")
    #expect(rig.fetch("a", policy: .reload).content == [2])
    let mark = rig.clock.timestamp()
    #expect(rig.fetch("a", policy: .requested(noEarlierThan: mark)).content == [3])
    #expect(rig.fetch("a", policy: .requested(noEarlierThan: mark)).content == [3])
    rig.clock.advance(by: .seconds(600))
    #expect(rig.relaunched().fetch("a", policy: .cacheOnly).page?.isStale == true)
    #expect(rig.source.requests.count == 3)
  }

  @Test func laterRequestedPageWinsWhicheverArrivesLast() {
    let rig = Rig(hasStore: true)
    rig.source.hold()
    let earlier = rig.fetch("a")
    rig.fetch("a", policy: .reload)
    rig.release(call: 1)
    rig.release(call: 0)
    #expect(earlier.content == [1])
    #expect(rig.fetch("a").content == [2])
    #expect(rig.relaunched().fetch("a").content == [2])
  }

  @Test func uncacheablePageRemovesTheOneItReplaces() {
    let isCacheable = Box(true)
    let source = InlineSource {
      PaginatorPage(content: [1], key: $0.key).with { $0.isCacheable = isCacheable.value }
    }
    let rig = Rig(source, store: InMemoryPageStore())
    rig.fetch("a")
    isCacheable.value = false
    #expect(rig.fetch("a", policy: .reload).page != nil)
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
    #expect(rig.store.keys == [])
  }

  @Test func storedFormKeepsDatesToTheLastBit() throws {
    var values = PageValues(content: [1], key: "a")
    values.requestedAt = Date(timeIntervalSinceReferenceDate: (8e8).nextUp)
    values.expirationTime = Date(timeIntervalSinceReferenceDate: (9e8).nextDown)
    values.precedingItem = 0
    values.isStale = true
    let encoder = JSONEncoder()
    encoder.dateEncodingStrategy = .iso8601
    #expect(try JSONDecoder().decode(PageValues<Int>.self, from: encoder.encode(values)) == values)
  }

  @Test func pageFoundInvalidInMemoryLeavesTheStoreToo() {
    let validity = Box(PageValidity.valid)
    let rig = Rig(countingSource(), store: InMemoryPageStore(), validator: .custom { _, _ in validity.value })
    rig.fetch("a")
    validity.value = .invalid
    #expect(!rig.isInMemory("a"))
    rig.clock.settle()
    #expect(rig.store.keys.isEmpty)
  }
}
