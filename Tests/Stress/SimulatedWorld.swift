import PaginatorList
import PaginatorTesting
import TestSupport

/// A row that knows who loaded it, and when.
struct TracedRow: Identifiable, Equatable, Sendable {
  let id: Int
  var account = 0
  /// The number of the source call that gave it.
  var call = 0
  var isLiked = false
  /// The number of the shared edit that liked it.
  var like = 0
}

/// What outlives a launch: the clock, the servers and the stores, and a record of what has gone wrong.
final class SimulatedWorld: Sendable {
  static let maxParallelCalls = 3

  let clock = ManualPaginatorClock(mode: .stepped)
  let servers = (0..<3).map { _ in FakePageServer((0..<30).map { TracedRow(id: $0) }) }
  let stores = (0..<3).map { _ in InMemoryPageStore<TracedRow>() }
  let callCount = Box(0)
  let runningCalls = Box<Set<Int>>([])
  let wasClockSetBack = Box(false)
  let violations = Box<[String]>([])

  func require(_ condition: Bool, _ message: @autoclosure () -> String) {
    if !condition { violations.append(message()) }
  }
}

/// Stamps each row with its account and call, and watches the calls.
struct TracingSource: PaginatorDataSource {
  let base: SimulatedDataSource<TracedRow>
  let world: SimulatedWorld
  let account: Int

  var firstKey: String { base.firstKey }
  var keyTraits: PageKeyTraits { base.keyTraits }

  func fetch(
    _ request: PageRequest<TracedRow>,
    completion: @escaping @Sendable (Result<PaginatorPage<TracedRow>, any Error>) -> Void
  ) -> PaginatorExecution {
    world.callCount.value += 1
    let call = world.callCount.value
    world.runningCalls.value.insert(call)
    world.require(
      world.runningCalls.value.count <= SimulatedWorld.maxParallelCalls,
      "more calls run than maxParallelCalls")
    world.require(request.attempt <= 3, "a request makes more than three attempts")
    let execution = base.fetch(request) { [world, account] result in
      world.runningCalls.value.remove(call)
      completion(
        result.map { page in
          page.with { $0.content = page.content.map { TracedRow(id: $0.id, account: account, call: call) } }
        })
    }
    return PaginatorExecution { [world] in
      world.runningCalls.value.remove(call)
      execution.cancel()
    }
  }
}
