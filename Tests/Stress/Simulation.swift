import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// One seeded run of the whole stack: three lists in one group over stores, with every kind of trouble.
/// For three seeds in four they share their items.
final class Simulation {
  private static let steps = 80

  private let world = SimulatedWorld()
  private let sharing: SimulatedSharing?
  private var random: SeededRandom
  private var group = PaginatorGroup()
  private var feeds: [SimulatedFeed] = []
  private var account = 1
  private var nextID = 30
  private var calls: [(execution: PaginatorExecution, answers: Box<Int>)] = []

  private init(seed: Int) {
    random = SeededRandom(seed: seed)
    sharing =
      seed % 4 == 0
      ? nil : SimulatedSharing(in: world, hasStore: seed % 4 > 1, maxEdits: random.chance(0.5) ? 2 : 1000)
  }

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
    case 2..<20 where sharing != nil: edit(pick(feeds))
    case 20..<30 where sharing != nil:
      // Reading on gives the edits rows to meet.
      let (list, command) = (pick(feeds).list, pick([PagedListCommand<Int>.start, .loadNext]))
      call { answers in list.perform(command) { answers.value += 1 } }
    default: act(on: pick(feeds))
    }
    if random.chance(0.7) { world.clock.settle() }
    sharing?.check(feeds.map(\.list))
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
    case 59..<63: edit(feed)
    case 63..<68: changeServer(feed.server)
    case 68..<76: causeTrouble(for: feed)
    case 76..<78:
      let change: TimeInterval = pick([-4000, -20, 20, 4000])
      if change < 0 { world.wasClockSetBack.value = true }
      world.clock.now.addTimeInterval(change)
    case 78..<82: group.trimMemory()
    default:
      world.clock.advance(by: pick([.milliseconds(100), .milliseconds(500), .seconds(3), .seconds(40)]))
    }
  }

  private func edit(_ feed: SimulatedFeed) {
    let id = pick(feed.list.snapshot.items.map(\.id) + [0, 5])
    if let sharing { return sharing.edit(id, through: feed.list, random: &random) }
    if random.chance(0.7) { feed.list.update(id) { $0.isLiked = true } } else { feed.list.remove(id) }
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
    case 0..<3:
      if let store = sharing?.store, random.chance(0.4) {
        store.causeTrouble(&random)
      } else {
        feed.store.causeTrouble(&random)
      }
    case 3: feed.network.network.isOffline = true
    case 4: feed.network.network.timeoutsLeft = 1
    case 5: group.isPrefetchingPaused.toggle()
    default: mend(feed)
    }
  }

  private func mend(_ feed: SimulatedFeed) {
    feed.network.network.isOffline = false
    feed.store.mend()
    sharing?.store?.mend()
  }

  private func launch() {
    group = PaginatorGroup(maxParallelCalls: SimulatedWorld.maxParallelCalls)
    sharing?.launch(in: group)
    feeds = (0..<3).map {
      SimulatedFeed(
        $0, in: world, group: group, account: account, sharing: sharing?.items, seed: random.int(below: 1000))
    }
  }

  private func logOut() {
    let result = Box<Result<Void, PaginatorError>?>(nil)
    group.purge { result.value = $0 }
    world.require(feeds.allSatisfy { $0.list.snapshot.items.isEmpty }, "a list shows rows after a purge")
    sharing?.noteLogout()
    world.clock.advance(by: pick([.zero, .seconds(30)]))
    quit()
    world.require(result.value != nil, "a purge never ended")
    if result.value?.error != nil { group.purge { _ in } }
    world.clock.settle()
    world.require(world.stores.allSatisfy { $0.pages.isEmpty }, "a store holds a page after a purge")
    world.require(sharing?.store?.pages.isEmpty != false, "a store holds an edit after a purge")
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
    sharing?.check(feeds.map(\.list))
    sharing?.quit(random: &random)
    let lifetimes = feeds.map { feed in { [weak network = feed.network] in network != nil } }
    (feeds, calls) = ([], [])
    world.clock.settle()
    world.require(!lifetimes.contains { $0() }, "a source stays alive after its paginator and list are gone")
  }
}

extension InMemoryPageStore {
  private static var operations: [Operation] { [.read, .write, .remove, .removeAll, .entries] }

  fileprivate func causeTrouble(_ random: inout SeededRandom) {
    let operation = Self.operations[random.int(below: Self.operations.count)]
    if random.chance(0.33) { fail(operation, with: Broken()) } else { hold(operation) }
  }

  fileprivate func mend() {
    for operation in Self.operations {
      fail(operation, with: nil)
      release(operation)
    }
  }
}
