import PaginatorList
import PaginatorTesting
import TestSupport

/// One feed during one launch: a paginator and a list, with the invariants that they must keep.
final class SimulatedFeed {
  static let pageSize = 4

  let network: SimulatedDataSource<TracedRow>
  let paginator: CallbackPaginator<TracedRow>
  let list: PagedListOf<TracedRow>
  let server: FakePageServer<TracedRow>
  let store: InMemoryPageStore<TracedRow>
  private let world: SimulatedWorld
  private let account: Int
  private let observation: PaginatorExecution
  /// No later fetch may give a row from these calls: at all after a clear, and as valid after an invalidation.
  private var clearedCalls = 0
  private var invalidatedCalls = 0

  init(
    _ index: Int, in world: SimulatedWorld, group: PaginatorGroup, account: Int,
    sharing items: SimulatedSharing.Items?, seed: Int
  ) {
    (self.world, self.account, server, store) = (world, account, world.servers[index], world.stores[index])
    let sources: [any PaginatorDataSource<TracedRow>] = [
      server.offsetSource(checksOverlap: true), server.cursorSource(directions: .forward),
      server.cursorSource(hasStableKeys: true),
    ]
    network = SimulatedDataSource(sources[index], clock: world.clock, seed: seed)
    (network.network.latency, network.network.latencySigma, network.network.failureRate) = (
      .milliseconds(200), 1, 0.1
    )
    var (config, window) = (PaginatorConfig(), PagedListConfig())
    (config.clock, config.group, config.random, config.maxPendingWrites) = (world.clock, group, { 0.5 }, 4)
    config.inMemoryEvictionStrategy = .lru(maxPages: 3)
    config.storeEvictionStrategy = .lru(maxPages: 6)
    window.maxPages = seed.isMultiple(of: 2) ? 3 : nil
    paginator = CallbackPaginator(
      dataSource: TracingSource(base: network, world: world, account: account), store: store, config: config)
    list =
      items.map { [paginator] in PagedList(paginator, pageSize: Self.pageSize, sharing: $0, config: window) }
      ?? PagedList(paginator, pageSize: Self.pageSize, config: window)
    observation = list.observe { [server] snapshot in
      let rows = Array(snapshot.items)
      world.require(Set(rows.map(\.id)).count == rows.count, "a snapshot repeats an ID")
      world.require(rows.allSatisfy { $0.account == account }, "a list shows another account's row")
      // The first rows were made in order, so among them order is that of their IDs. A row that the server
      // has deleted has no order against those that the list meets afterwards.
      let first = rows.map(\.id).filter(Set(server.items.map(\.id)).contains).filter { $0 < 30 }
      world.require(
        !snapshot.gaps.isEmpty || first == first.sorted(), "a list is out of order: \(first)")
    }
  }

  func clear() {
    clearedCalls = world.callCount.value
    paginator.clear()
  }

  func invalidate() {
    invalidatedCalls = world.callCount.value
    paginator.invalidate()
  }

  /// Fetches beside the list. `calls` counts how often the listener has run.
  func fetch(_ key: String, policy: PageCachePolicy, isPrefetch: Bool, calls: Box<Int>) -> PaginatorExecution
  {
    var request = PaginatorFetchRequest(key: key, pageSize: Self.pageSize)
    (request.cachePolicy, request.isPrefetch, request.priority) = (
      policy, isPrefetch, isPrefetch ? .low : .high
    )
    let (isCancelled, askedAt) = (Box(false), world.clock.now)
    let (oldest, oldestValid) = (policy == .reload ? world.callCount.value : clearedCalls, invalidatedCalls)
    let execution = paginator.fetch(request) { [world, account, group = paginator.group] result in
      calls.value += 1
      if isCancelled.value {
        world.require(result.error?.code == .cancelled, "a cancelled fetch got something else")
      }
      guard case .success(let page) = result else { return }
      world.require(
        !group.isPurged && page.content.allSatisfy { $0.account == account }, "a page outlived a purge")
      world.require(
        page.content.allSatisfy { $0.isLiked || $0.call > oldest },
        "a page from before a clear or a reload was served")
      guard !page.isStale else { return }
      world.require(
        page.content.allSatisfy { $0.isLiked || $0.call > oldestValid },
        "a page from before an invalidation was served as valid")
      let age = min(askedAt, world.clock.now).timeIntervalSince(page.requestedAt)
      world.require(page.origin == .source || age <= 300, "an expired page was served as valid")
    }
    world.require(calls.value == 0, "a listener was called inline")
    return PaginatorExecution {
      isCancelled.value = true
      execution.cancel()
    }
  }
}
