import PaginatorTesting
import TestSupport
import Testing

struct StoreTests {
  func rigWithoutMemory(_ configure: (inout PaginatorConfig) -> Void = { _ in }) -> Rig<Int> {
    Rig(hasStore: true) {
      $0.inMemoryEvictionStrategy = .lru(maxPages: 0)
      configure(&$0)
    }
  }

  @Test func storeIsNeverCalledOnTheCallersThread() {
    let rig = Rig(hasStore: true)
    rig.paginator.fetch(key: "a", pageSize: 10) { _ in }
    rig.paginator.clear()
    #expect(rig.store.calls(of: .read) + rig.store.calls(of: .removeAll) == [])
    rig.clock.settle()
    #expect((rig.store.calls(of: .read) + rig.store.calls(of: .removeAll)).count == 2)
  }

  @Test func writesWaitBehindDeliveryCoalesceAndAreVisible() {
    let rig = rigWithoutMemory()
    rig.store.hold(.write)
    #expect(rig.fetch("a").content == [1])
    for _ in 0..<3 { rig.fetch("b", policy: .reload) }
    #expect([rig.fetch("a"), rig.fetch("b")].map(\.content) == [[1], [4]])
    let flushed = rig.completing(rig.paginator.flush)
    #expect(flushed.value == nil)
    rig.releaseStore(.write)
    #expect(flushed.value != nil)
    #expect(rig.store.calls(of: .write).map { $0?.key } == ["a", "b"])
  }

  @Test func writesStayInOrderWithDeletes() {
    let rig = rigWithoutMemory()
    rig.store.hold(.write)
    for key in ["a", "b", "c"] { rig.fetch(key) }
    rig.paginator.clear()
    #expect(rig.fetch("b", policy: .cacheOnly).error?.code == .notCached)
    rig.fetch("c")
    rig.releaseStore(.write)
    #expect(rig.store.pages.values.map(\.content) == [[4]])
  }

  @Test func overflowDropsTheOldestWriteAndNoDelete() {
    let rig = rigWithoutMemory { $0.maxPendingWrites = 2 }
    rig.fetch("old")
    rig.store.hold(.write)
    rig.fetch("running")
    rig.paginator.clear(key: "old")
    for key in ["a", "b", "c"] { rig.fetch(key) }
    rig.releaseStore(.write)
    #expect(rig.store.keys == ["b", "c", "running"])
    #expect(rig.events.events(.writeDropped).map(\.page?.key) == ["a"])
  }

  @Test func failingStoreIsAnEventAndAMiss() {
    let rig = Rig(hasStore: true)
    rig.store.fail(.read, with: Broken())
    rig.store.fail(.write, with: Broken())
    #expect(rig.fetch("a").content == [1])
    #expect(rig.events.events(.storeFailure).count == 2)
    #expect(rig.completing(rig.paginator.flush).value?.error?.underlyingError is Broken)
    #expect(rig.completing(rig.paginator.flush).value?.error == nil)
  }

  @Test func stalledStoreIsAnEventAndAMiss() {
    let rig = Rig(hasStore: true)
    rig.store.hold(.read)
    let outcome = rig.fetch("a")
    rig.clock.advance(by: .seconds(2))
    rig.releaseStore(.read)
    #expect(outcome.content == [1])
    #expect(rig.events.events(.storeFailure).count == 1)
  }

  @Test func stalledWriteCannotUndoALaterClear() {
    let rig = Rig(hasStore: true)
    rig.store.hold(.write)
    rig.fetch("a")
    let cleared = rig.completing { rig.paginator.clear(completion: $0) }
    rig.clock.advance(by: .seconds(10))
    #expect(cleared.value != nil)
    rig.releaseStore(.write)
    #expect(rig.store.keys == [])
  }

  @Test func readUnderWayDoesNotSeeAWriteThatLandsAfterAClear() {
    let rig = Rig(hasStore: true)
    rig.store.hold(.write)
    rig.fetch("a")
    rig.paginator.clear()
    rig.clock.advance(by: .seconds(10))
    rig.store.hold(.read)
    rig.store.hold(.remove)
    let outcome = rig.fetch("a", policy: .cacheOnly)
    rig.releaseStore(.write)
    rig.releaseStore(.read)
    #expect(outcome.error?.code == .notCached)

    rig.releaseStore(.remove)
    rig.fetch("a")
    rig.paginator.trimMemory()
    #expect(rig.fetch("a", policy: .cacheOnly).content == [2])
  }

  @Test func fetchesShareOneStoreRead() {
    let rig = Rig(hasStore: true)
    rig.store.hold(.read)
    let outcomes = [rig.fetch("a"), rig.fetch("a", policy: .cacheOnly), rig.fetch("a")]
    rig.releaseStore(.read)
    #expect(outcomes.map(\.content) == [[1], nil, [1]])
    #expect(rig.store.calls(of: .read).count == 1)
  }

  @Test func stalledWriteOfAPaginatorThatIsGoneCannotUndoAPurge() {
    let (clock, store, group) = (
      ManualPaginatorClock(mode: .stepped), InMemoryPageStore<Int>(), PaginatorGroup()
    )
    store.hold(.write)
    Rig(countingSource(), store: store, clock: clock) { $0.group = group }.fetch("a")
    clock.advance(by: .seconds(10))
    group.purge { _ in }
    clock.settle()
    store.release(.write)
    clock.settle()
    #expect(store.keys.isEmpty)
  }

  @Test(arguments: [false, true])
  func writeThatLandsAfterAClearIsHiddenUntilItIsDeleted(deleteFails: Bool) {
    let rig = Rig(hasStore: true)
    rig.store.hold(.write)
    rig.fetch("a")
    rig.paginator.clear()
    rig.clock.advance(by: .seconds(10))
    if deleteFails { rig.store.fail(.remove, with: Broken()) } else { rig.store.hold(.remove) }
    rig.releaseStore(.write)
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
  }

  @Test func droppedWriteDoesNotUncoverAPageThatIsBeingDeleted() {
    let isCacheable = Box(true)
    let source = InlineSource { request in
      PaginatorPage(content: [0], key: request.key).with { $0.isCacheable = isCacheable.value }
    }
    let rig = Rig(source, store: InMemoryPageStore()) { $0.maxPendingWrites = 1 }
    rig.fetch("a")
    rig.store.hold(.remove)
    isCacheable.value = false
    rig.fetch("a", policy: .reload)
    isCacheable.value = true
    rig.fetch("a")
    rig.fetch("b")
    rig.paginator.trimMemory()
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
  }

  @Test func fetchDoesNotShareAStoreReadThatANewerPageHasOvertaken() {
    let rig = Rig(hasStore: true) { $0.inMemoryEvictionStrategy = .lru(maxPages: 0) }
    rig.fetch("a")
    rig.source.hold()
    rig.fetch("a", policy: .reload)
    rig.store.hold(.read)
    rig.store.hold(.write)
    rig.fetch("a", policy: .cacheOnly)
    rig.release()
    let later = rig.fetch("a")
    rig.releaseStore(.read)
    #expect(later.content == [2])
  }

  @Test func queuedWriteIsReadWithoutTheStore() {
    let rig = Rig(hasStore: true)
    rig.store.hold(.write)
    rig.fetch("a")
    rig.paginator.trimMemory()
    rig.store.hold(.read)
    #expect(rig.fetch("a").content == [1])
  }

  @Test func failedWriteInPlaceOfADeleteKeepsThePageHidden() {
    let isCacheable = Box(true)
    let source = InlineSource { request in
      PaginatorPage(content: [0], key: request.key).with { $0.isCacheable = isCacheable.value }
    }
    let rig = Rig(source, store: InMemoryPageStore())
    rig.fetch("a")
    rig.store.hold(.write)
    rig.fetch("b")
    for value in [false, true] {
      isCacheable.value = value
      rig.fetch("a", policy: .reload)
    }
    rig.store.fail(.write, with: Broken())
    rig.releaseStore(.write)
    rig.paginator.trimMemory()
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
  }
}
