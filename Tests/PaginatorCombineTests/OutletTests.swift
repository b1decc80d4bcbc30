import PaginatorTesting
import TestSupport
import Testing

@testable import PaginatorCombine

/// The part of the publishers that needs no Combine.
struct OutletTests {
  let paginator = CallbackPaginator(dataSource: countingSource(), config: .timeless)
  let seen = Box<[String]>([])

  func outlet() -> Outlet<Int> {
    Outlet(
      receive: { [seen] value in
        seen.append("\(value)")
        return 0
      }, finish: { [seen] in seen.append($0?.code.rawValue ?? "finished") })
  }

  @Test func pullsOnlyOnDemandAndWithoutRecursion() {
    let (outlet, pulls) = (outlet(), Box(0))
    let pump = Pump(repeats: true) {
      pulls.value += 1
      outlet.send(.success(pulls.value <= 50_000 ? pulls.value : nil))
      return .finished
    }
    outlet.connect(pump, purgedWith: paginator)
    #expect(pulls.value == 0)
    outlet.request(count: 2)
    #expect(pulls.value == 2)
    for _ in 0..<2 { outlet.request(count: .max) }
    #expect(seen.value.suffix(2) == ["50000", "finished"])
  }

  @Test func failureWaitsBehindValuesAndAPurgeDropsThem() {
    for purges in [false, true] {
      let outlet = outlet()
      outlet.connect(.once { .finished }, purgedWith: paginator)
      outlet.failAtEnd(with: PaginatorError(.keyCycle))
      for value in [1, nil] { outlet.send(.success(value)) }
      if purges { paginator.group.purge { _ in } }
      outlet.request(count: 1)
    }
    #expect(seen.value == ["1", "keyCycle", "purged"])
  }

  @Test func cancellingStopsTheWorkAndSilencesTheOutlet() {
    let outlet = outlet()
    outlet.connect(.once { [seen] in PaginatorExecution { seen.append("cancelled") } }, purgedWith: paginator)
    outlet.request(count: 1)
    #expect(seen.value == [])
    outlet.cancel()
    outlet.send(.success(1))
    #expect(seen.value == ["cancelled"])
  }
}
