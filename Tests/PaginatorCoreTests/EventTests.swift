import PaginatorTesting
import TestSupport
import Testing

struct EventTests {
  @Test func everyStepIsOneEventToBothProviders() {
    let log = PaginatorEventRecorder()
    let rig = Rig {
      $0.name = "feed"
      $0.logger = log
      $0.inMemoryEvictionStrategy = .lru(maxPages: 1)
    }
    rig.source.fail(with: offline, times: 1)
    rig.fetch("a")
    rig.fetch("a").cancel()
    rig.clock.advance(by: .seconds(1))
    rig.fetch("a")
    rig.fetch("b")
    let expected: [PaginatorEvent.Kind] = [
      .miss, .request, .retry, .miss, .join, .cancellation, .request, .response, .hit, .miss, .request,
      .response,
      .eviction,
    ]
    #expect(rig.events.events.map(\.kind) == expected)
    #expect(log.events == rig.events.events)
    #expect(log.events.allSatisfy { $0.paginatorName == "feed" && $0.page != nil })
  }

  @Test func ordinaryProviderIsCalledInTheBackgroundWithABoundedBacklog() {
    struct Provider: PaginatorEventProvider {
      let seen = Box<[PaginatorEvent]>([])
      func record(_ event: PaginatorEvent) { seen.append(event) }
    }
    let provider = Provider()
    let rig = Rig { $0.analytics = provider }
    rig.fetch("a")
    provider.seen.value = []
    for _ in 0..<10_005 { _ = rig.paginator.cachedPage(key: "a", pageSize: 10) }
    #expect(provider.seen.value.isEmpty)
    rig.clock.settle()
    #expect(provider.seen.value.count == 10_001)
    #expect(provider.seen.value.last?.message?.hasPrefix("5 events were dropped") == true)
  }

  @Test func errorSaysWhatToDoAndKeepsTheKeyToItself() {
    let rig = Rig()
    let error = rig.fetch("secret", policy: .cacheOnly).error
    #expect(error?.key == "secret")
    #expect(error?.description == "The page is not cached. Fetch it with a policy that allows the source.")
    #expect(error.map { PaginatorError.Code.notCached ~= $0 } == true)
  }
}
