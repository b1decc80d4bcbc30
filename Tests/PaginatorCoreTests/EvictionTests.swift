import PaginatorTesting
import TestSupport
import Testing

struct EvictionTests {
  static let orders: [(PageEvictionStrategy, [String])] = [
    (.lru(maxPages: 3), ["a", "c", "d"]), (.fifo(maxPages: 3), ["b", "c", "d"]),
    (.lifo(maxPages: 3), ["a", "b", "d"]),
    (.custom(maxPages: 3) { $0.id.key > $1.id.key }, ["a", "b", "c"]),
  ]

  @Test(arguments: orders) func memoryEvictsInOrder(strategy: PageEvictionStrategy, kept: [String]) {
    let rig = Rig { $0.inMemoryEvictionStrategy = strategy }
    for key in ["a", "b", "c", "a", "d"] { rig.fetch(key) }
    #expect(["a", "b", "c", "d"].filter(rig.isInMemory) == kept)
    #expect(rig.events.events(.eviction).map(\.evictionReason) == [.pageCount])
  }

  @Test(arguments: orders) func storeEvictsInOrder(strategy: PageEvictionStrategy, kept: [String]) {
    let rig = Rig(hasStore: true) {
      $0.inMemoryEvictionStrategy = .lru(maxPages: 0)
      $0.storeEvictionStrategy = strategy
    }
    for key in ["a", "b", "c", "a", "d"] { rig.fetch(key) }
    #expect(rig.store.keys == kept)
  }

  @Test func storeLimitCountsEarlierLaunchesWithoutListingOnEveryWrite() {
    let rig = Rig(hasStore: true)
    for key in ["a", "b", "c"] { rig.fetch(key) }
    let next = rig.relaunched { $0.storeEvictionStrategy = .fifo(maxBytes: 2) }
    for key in ["d", "e", "f"] { next.fetch(key) }
    #expect(rig.store.keys == ["e", "f"])
    #expect(rig.store.calls(of: .entries).count == 1)
  }

  @Test func costFunctionCountsBytesAndAnOversizedPageEvictsNothingElse() {
    let rig = Rig(
      countingSource(), configure: { $0.inMemoryEvictionStrategy = .lru(maxBytes: 100) },
      memoryCost: { $0.key == "huge" ? .max : 40 })
    for key in ["a", "b", "c", "huge"] { rig.fetch(key) }
    #expect(["a", "b", "c", "huge"].filter(rig.isInMemory) == ["b", "c"])
  }

  @Test func pagesPastTheAgeLimitAreNeitherServedNorKept() {
    let rig = Rig(hasStore: true) {
      $0.inMemoryEvictionStrategy = .lru(maxAge: .seconds(10))
      $0.storeEvictionStrategy = .lru(maxAge: .seconds(20))
    }
    rig.fetch("a")
    rig.fetch("b")
    rig.clock.advance(by: .seconds(15))
    #expect(rig.paginator.cachedPage(key: "a", pageSize: 10) == nil)
    #expect(rig.fetch("a").page?.origin == .store)
    rig.clock.advance(by: .seconds(10))
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
    rig.fetch("c")
    #expect(rig.store.keys == ["c"])
  }

  @Test func memoryIsBoundedByDefaultAndCanBeTrimmed() {
    let rig = Rig()
    let keys = (0..<150).map(String.init)
    for key in keys { rig.fetch(key) }
    #expect(keys.filter(rig.isInMemory).count == 100)
    rig.paginator.trimMemory(toPages: 2)
    #expect(keys.filter(rig.isInMemory) == ["148", "149"])
    rig.paginator.group.trimMemory()
    #expect(keys.filter(rig.isInMemory) == [])
  }

  @Test func evictionFromTheStoreIsAnEvent() {
    let rig = Rig(hasStore: true) { $0.storeEvictionStrategy = .fifo(maxPages: 1) }
    for key in ["a", "b"] { rig.fetch(key) }
    #expect(rig.events.events(.eviction).map(\.page?.key) == ["a"])
    #expect(rig.events.events(.eviction).map(\.tier) == [.store])
  }
}
