import PaginatorTesting
import TestSupport
import Testing

struct GroupTests {
  let clock = ManualPaginatorClock(mode: .stepped)

  func member(of group: PaginatorGroup, store: InMemoryPageStore<Int>? = nil, maxCalls: Int = 4) -> Rig<Int> {
    Rig(countingSource(), store: store, clock: clock) {
      $0.group = group
      $0.maxParallelCalls = maxCalls
    }
  }

  @Test func visibleFeedOutranksAnotherTabsPrefetch() {
    let group = PaginatorGroup(maxParallelCalls: 1)
    let (tab, feed) = (member(of: group), member(of: group))
    tab.source.hold()
    feed.source.hold()
    tab.paginator.prefetch(keys: ["a", "b"], pageSize: 10)
    feed.fetch("x")
    #expect(feed.source.requestedKeys == [])
    tab.release("a")
    #expect(feed.source.requestedKeys == ["x"])
    #expect(tab.source.requestedKeys == ["a"])
  }

  @Test func paginatorsOwnLimitHoldsInAGroup() {
    let group = PaginatorGroup(maxParallelCalls: 8)
    let (narrow, other) = (member(of: group, maxCalls: 1), member(of: group))
    narrow.source.hold()
    for key in ["a", "b"] { narrow.fetch(key) }
    #expect(narrow.source.requestedKeys == ["a"])
    #expect(other.fetch("x").page != nil)
  }

  @Test func rateLimitAndPauseAreShared() {
    let group = PaginatorGroup(throttle: PaginatorThrottle(calls: 1, per: .seconds(1)))
    let outcomes = [member(of: group).fetch("a"), member(of: group).fetch("a", isPrefetch: true)]
    #expect(outcomes.map(\.isPending) == [false, true])
    group.isPrefetchingPaused = true
    clock.advance(by: .seconds(1))
    #expect(outcomes[1].isPending)
    group.isPrefetchingPaused = false
    clock.settle()
    #expect(outcomes[1].page != nil)
  }

  @Test func purgeLeavesNothingAndNothingComesBack() {
    let group = PaginatorGroup()
    let rig = member(of: group, store: InMemoryPageStore())
    rig.fetch("stored")
    rig.store.hold(.write)
    rig.fetch("writing")
    rig.fetch("queued")
    rig.source.hold()
    let inFlight = rig.fetch("held")
    let purged = rig.completing(group.purge)
    #expect(purged.value == nil)
    rig.releaseStore(.write)
    #expect(purged.value != nil)
    rig.release()
    #expect(rig.store.keys == [])
    #expect(rig.source.cancelledKeys == ["held"])
    #expect(!rig.isInMemory("stored"))
    #expect(
      [inFlight, rig.fetch("stored"), member(of: group).fetch("a")].allSatisfy { $0.error?.code == .purged })
  }

  @Test func purgeReachesTheStoreOfAPaginatorThatIsGone() {
    let group = PaginatorGroup()
    let store = InMemoryPageStore<Int>()
    weak var source: ControlledDataSource<Int>?
    do {
      let rig = member(of: group, store: store)
      source = rig.source
      rig.fetch("a")
    }
    #expect(source == nil)
    group.purge { _ in }
    clock.settle()
    #expect(store.keys == [])
  }

  @Test func pageOnItsWayToAListenerDoesNotSurviveAPurge() {
    let rig = Rig()
    rig.fetch("a")
    let code = Box<PaginatorError.Code?>(nil)
    rig.paginator.fetch(key: "a", pageSize: 10) { code.value = $0.error?.code }
    _ = rig.completing(rig.paginator.group.purge)
    #expect(code.value == .purged)
  }

  @Test func failedPurgeIsReportedAndCanBeRepeated() {
    let rig = Rig(hasStore: true)
    rig.fetch("a")
    rig.store.fail(.removeAll, with: Broken())
    #expect(rig.completing(rig.paginator.group.purge).value?.error?.code == .storeFailed)
    rig.store.fail(.removeAll, with: nil)
    _ = rig.completing(rig.paginator.group.purge)
    #expect(rig.store.keys == [])
  }

  @Test func newPaginatorOnAStoreNeverReadsWhatAPurgeHasYetToDelete() {
    let rig = Rig(hasStore: true)
    rig.fetch("a")
    rig.store.hold(.removeAll)
    _ = rig.completing(rig.paginator.group.purge)
    let late = rig.relaunched { $0.group = rig.paginator.group }
    #expect(late.fetch("a", policy: .cacheOnly).error?.code == .purged)
  }

  @MainActor @Test func pageOnItsWayToTheMainActorDoesNotSurviveAPurge() async {
    let rig = Rig()
    let result = await withCheckedContinuation { continuation in
      rig.paginator.fetchOnMainActor(
        PaginatorFetchRequest(key: "a", pageSize: 10), listener: { continuation.resume(returning: $0) })
      rig.clock.settle()
      rig.paginator.group.purge { _ in }
    }
    #expect(result.error?.code == .purged)
  }
}
