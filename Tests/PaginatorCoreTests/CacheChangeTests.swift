import PaginatorTesting
import TestSupport
import Testing

struct CacheChangeTests {
  @Test func clearingAKeyRemovesEverySizeFromBothCaches() {
    let rig = Rig(hasStore: true)
    for (key, size) in [("a", 10), ("a", 20), ("b", 10)] { rig.fetch(key, size: size) }
    #expect(rig.completing { rig.paginator.clear(key: "a", completion: $0) }.value?.error == nil)
    #expect(rig.store.keys == ["b"])
    #expect(rig.fetch("a", size: 20, policy: .cacheOnly).error?.code == .notCached)
    #expect(rig.fetch("b").page?.origin == .memory)
  }

  @Test(arguments: ["a", nil]) func failedDeleteIsReportedAndThePageStaysGone(key: String?) {
    let rig = Rig(hasStore: true)
    rig.fetch("a")
    rig.store.fail(.remove, with: Broken())
    rig.store.fail(.removeAll, with: Broken())
    let cleared = rig.completing { done in
      if let key {
        rig.paginator.clear(key: key, completion: done)
      } else {
        rig.paginator.clear(completion: done)
      }
    }
    #expect(cleared.value?.error?.code == .storeFailed)
    #expect(rig.fetch("a").content == [2])
    rig.paginator.trimMemory()
    #expect(rig.fetch("a").content == [2])
  }

  @Test func invalidationHoldsAcrossLaunches() {
    let rig = Rig(hasStore: true)
    rig.fetch("a")
    rig.fetch("b")
    rig.paginator.invalidate()
    #expect(rig.fetch("a", policy: .cacheOnly).page?.isStale == true)
    #expect(rig.fetch("a").content == [3])
    let next = rig.relaunched()
    #expect(["a", "b"].map { next.fetch($0, policy: .cacheOnly).page?.isStale } == [false, true])
  }

  static let changes: [@Sendable (CallbackPaginator<Int>) -> Void] = [
    { $0.clear(key: "a") }, { $0.clear() }, { $0.invalidate() },
  ]

  @Test(arguments: changes.indices) func earlierRequestIsNeitherJoinedNorCached(change: Int) {
    let rig = Rig(hasStore: true)
    rig.source.hold()
    let earlier = rig.fetch("a")
    Self.changes[change](rig.paginator)
    let later = rig.fetch("a")
    rig.release(call: 0)
    #expect(earlier.content == [1])
    #expect(later.isPending)
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
    #expect(rig.store.keys == [])
  }

  @Test(arguments: changes.indices) func earlierStoreReadIsNotPromoted(change: Int) {
    let first = Rig(hasStore: true)
    first.fetch("a")
    let rig = first.relaunched()
    let outcome = Box<[Int]?>(nil)
    rig.paginator.fetch(key: "a", pageSize: 10) { outcome.value = try? $0.get().content }
    Self.changes[change](rig.paginator)
    rig.clock.settle()
    #expect(outcome.value == [2])
    #expect(!rig.isInMemory("a"))
  }

  @Test func observersHearOfChangesUntilCancelled() {
    let rig = Rig()
    let heard = Box<[PaginatorChange]>([])
    let observation = rig.paginator.observe { heard.append($0) }
    rig.paginator.invalidate()
    rig.paginator.clear(key: "a")
    observation.cancel()
    rig.paginator.clear()
    #expect(heard.value == [PaginatorChange(.invalidated), PaginatorChange(.cleared, key: "a")])
  }

  @Test func observationEndsWhenItsTokenIsDropped() {
    let rig = Rig()
    let heard = Box(0)
    _ = rig.paginator.observe { _ in heard.update { $0 += 1 } }
    rig.paginator.invalidate()
    #expect(heard.value == 0)
  }

  @Test func clearingAKeyCatchesASizeFirstFetchedMeanwhile() {
    let first = Rig(hasStore: true)
    first.fetch("a", size: 20)
    let interruption = Box<(@Sendable () -> Void)?>(nil)
    let rig = first.relaunched {
      $0.cacheKey = { id in
        interruption.update { $0.take() }?()
        return id.key
      }
    }
    rig.fetch("a")
    interruption.value = { rig.fetch("a", size: 20) }
    rig.paginator.clear(key: "a")
    #expect(rig.paginator.cachedPage(key: "a", pageSize: 20) == nil)
  }

  @Test func clearedPageIsNotOfferedToTheSource() {
    let rig = Rig { $0.debounce = .seconds(1) }
    rig.fetch("a")
    rig.clock.advance(by: .seconds(400))
    rig.fetch("a")
    rig.paginator.clear()
    rig.clock.advance(by: .seconds(1))
    #expect(rig.source.requests.map { $0.stalePage == nil } == [true, true])
  }

  @Test func pageClearedWhileAFailureIsWeighedIsNotServed() {
    let interruption = Box<(@Sendable () -> Void)?>(nil)
    let rig = Rig {
      $0.retryPolicy = .custom { _ in
        interruption.update { $0.take() }?()
        return .serveStale
      }
    }
    rig.fetch("a")
    rig.paginator.invalidate()
    rig.source.fail(with: offline)
    interruption.value = { rig.paginator.clear() }
    #expect(rig.fetch("a").error?.code == .sourceFailed)
  }

  @Test func invalidationHoldsThoughTheStoreFailedToRecordIt() {
    let rig = Rig(hasStore: true)
    rig.fetch("a")
    rig.store.fail(.write, with: Broken())
    rig.paginator.invalidate()
    rig.clock.settle()
    rig.paginator.trimMemory()
    #expect(rig.fetch("a", policy: .cacheOnly).page?.isStale == true)
  }
}
