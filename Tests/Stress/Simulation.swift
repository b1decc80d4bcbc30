import PaginatorList
import PaginatorTesting
import TestSupport

/// One seeded run of the whole stack: three lists in one group over stores, with every kind of trouble.
final class Simulation {
  private static let steps = 80
  private static let operations: [InMemoryPageStore<TracedRow>.Operation] = [
    .read, .write, .remove, .removeAll, .entries,
  ]

  private let world = SimulatedWorld()
  private var random: SeededRandom
  private var group = PaginatorGroup()
  private var feeds: [SimulatedFeed] = []
  private var account = 1
  private var nextID = 30
  private var calls: [(execution: PaginatorExecution, answers: Box<Int>)] = []

  private init(seed: Int) { random = SeededRandom(seed: seed) }

  static func run(seed: Int) throws {
    let simulation = Simulation(seed: seed)
    simulation.launch()
    for _ in 0..<steps { simulation.step() }
    simulation.quit()
    guard let first = simulation.world.violations.value.first else { return }
    throw Violation(description: "Seed \(seed): \(first).")
  }

  private func pick<Element>(_ elements: [Element]) -> Element { elements[random.int(below: elements.count)] }

  private func step() {
    switch random.int(below: 100) {
    case 0: logOut()
    case 1:
      quit()
      launch()
    default: act(on: pick(feeds))
    }
    if random.chance(0.7) { world.clock.settle() }
  }

  private func act(on feed: SimulatedFeed) {
    let id = pick(feed.list.snapshot.items.map(\.id) + [0])
    switch random.int(below: 100) {
    case 0..<22:
      let command = pick([
        PagedListCommand<Int>.start, .loadNext, .loadNext, .loadPrevious, .refresh, .refreshInPlace, .retry,
        .catchUp(),
      ])
      call { answers in feed.list.perform(command) { answers.value += 1 } }
    case 22..<42:
      let key = pick([feed.paginator.firstKey, feed.paginator.firstKey, feed.list.position?.key ?? "3"])
      let (policy, isPrefetch) = (
        pick([PageCachePolicy.standard, .standard, .reload, .cacheOnly]), random.chance(0.3)
      )
      call { feed.fetch(key, policy: policy, isPrefetch: isPrefetch, calls: $0) }
    case 42..<48: feed.list.itemAppeared(id)
    case 48..<53: if !calls.isEmpty { pick(Array(calls.suffix(3))).execution.cancel() }
    case 53..<56: feed.clear()
    case 56..<59: feed.invalidate()
    case 59..<63:
      if random.chance(0.7) { feed.list.update(id) { $0.isLiked = true } } else { feed.list.remove(id) }
    case 63..<68: changeServer(feed.server)
    case 68..<76: causeTrouble(for: feed)
    case 76..<78: world.clock.now.addTimeInterval(pick([-4000, -20, 20, 4000]))
    case 78..<82: group.trimMemory()
    default:
      world.clock.advance(by: pick([.milliseconds(100), .milliseconds(500), .seconds(3), .seconds(40)]))
    }
  }

  private func call(_ start: (Box<Int>) -> PaginatorExecution) {
    let answers = Box(0)
    calls.append((start(answers), answers))
  }

  private func changeServer(_ server: FakePageServer<TracedRow>) {
    let items = server.items
    nextID += 1
    if random.chance(0.5) { return server.insert(TracedRow(id: nextID), at: random.int(below: items.count)) }
    let id = pick(items).id
    server.removeAll { $0.id == id }
  }

  private func causeTrouble(for feed: SimulatedFeed) {
    switch random.int(below: 7) {
    case 0: feed.store.fail(pick(Self.operations), with: Broken())
    case 1, 2: feed.store.hold(pick(Self.operations))
    case 3: feed.network.network.isOffline = true
    case 4: feed.network.network.timeoutsLeft = 1
    case 5: group.isPrefetchingPaused.toggle()
    default: mend(feed)
    }
  }

  private func mend(_ feed: SimulatedFeed) {
    feed.network.network.isOffline = false
    for operation in Self.operations {
      feed.store.fail(operation, with: nil)
      feed.store.release(operation)
    }
  }

  private func launch() {
    group = PaginatorGroup(maxParallelCalls: SimulatedWorld.maxParallelCalls)
    feeds = (0..<3).map {
      SimulatedFeed($0, in: world, group: group, account: account, seed: random.int(below: 1000))
    }
  }

  private func logOut() {
    let result = Box<Result<Void, PaginatorError>?>(nil)
    group.purge { result.value = $0 }
    world.require(feeds.allSatisfy { $0.list.snapshot.items.isEmpty }, "a list shows rows after a purge")
    world.clock.advance(by: pick([.zero, .seconds(30)]))
    quit()
    world.require(result.value != nil, "a purge never ended")
    if result.value?.error != nil { group.purge { _ in } }
    world.clock.settle()
    world.require(world.stores.allSatisfy { $0.pages.isEmpty }, "a store holds a page after a purge")
    account += 1
    launch()
  }

  /// Lets everything end, and then checks that it has.
  private func quit() {
    for feed in feeds { mend(feed) }
    group.isPrefetchingPaused = false
    world.clock.advance(by: .seconds(3600))
    world.require(
      calls.allSatisfy { $0.answers.value == 1 }, "a listener or caller was not answered exactly once")
    world.require(
      world.runningCalls.value.isEmpty && world.clock.timeUntilNextTimer == nil, "work goes on for ever")
    for snapshot in feeds.map(\.list.snapshot) {
      world.require(
        ![snapshot.refresh, snapshot.previous, snapshot.next].contains(where: \.isLoading),
        "a spinner is stuck")
    }
    let lifetimes = feeds.map { feed in { [weak network = feed.network] in network != nil } }
    (feeds, calls) = ([], [])
    world.clock.settle()
    world.require(!lifetimes.contains { $0() }, "a source stays alive after its paginator and list are gone")
  }
}
