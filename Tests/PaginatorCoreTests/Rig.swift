import Foundation
import PaginatorTesting
import TestSupport

/// A paginator on a stepped clock, with everything around it at hand.
struct Rig<Item: Sendable> {
  let clock: ManualPaginatorClock
  let source: ControlledDataSource<Item>
  let store: InMemoryPageStore<Item>
  let events = PaginatorEventRecorder()
  let paginator: CallbackPaginator<Item>

  init(
    _ base: some PaginatorDataSource<Item>, store: InMemoryPageStore<Item>? = nil,
    validator: (any PageValidator<Item>)? = nil,
    clock: ManualPaginatorClock = ManualPaginatorClock(mode: .stepped),
    configure: (inout PaginatorConfig) -> Void = { _ in },
    memoryCost: (@Sendable (PaginatorPage<Item>) -> Int)? = nil
  ) {
    var config = PaginatorConfig()
    config.clock = clock
    config.random = { 0 }
    config.analytics = events
    configure(&config)
    self.clock = clock
    self.store = store ?? InMemoryPageStore()
    source = ControlledDataSource(base)
    paginator = CallbackPaginator(
      dataSource: source, validator: validator, store: store, config: config, memoryCost: memoryCost)
  }

  /// Fetches, and lets everything happen that needs no time.
  @discardableResult
  func fetch(
    _ key: String, size: Int = 10, _ priority: PaginatorPriority = .high, policy: PageCachePolicy = .standard,
    isPrefetch: Bool = false
  ) -> Outcome<Item> {
    var request = PaginatorFetchRequest(key: key, pageSize: size)
    request.priority = priority
    request.cachePolicy = policy
    request.isPrefetch = isPrefetch
    let results = Box<[Result<PaginatorPage<Item>, PaginatorError>]>([])
    let execution = paginator.fetch(request) { results.append($0) }
    clock.settle()
    return Outcome(results: results) {
      execution.cancel()
      clock.settle()
    }
  }

  func around(_ key: String, size: Int = 10, depth: Int, _ direction: PageDirections = .all)
    -> Box<[PaginatorAroundEvent<Item>]>
  {
    let events = Box<[PaginatorAroundEvent<Item>]>([])
    paginator.fetchAround(key: key, pageSize: size, depthLevel: depth, direction: direction) {
      events.append($0)
    }
    clock.settle()
    return events
  }

  /// Follows the chain by hand.
  func walk(from key: String? = nil, size: Int = 10, _ direction: PageDirection = .forward) -> [PaginatorPage<
    Item
  >] {
    let first = fetch(key ?? paginator.firstKey, size: size).page
    let pages = sequence(first: first) { $0?.key(toward: direction).map { fetch($0, size: size).page } }
    return pages.prefix(2000).compactMap { $0 }
  }

  func release(_ key: String? = nil, failingWith error: (any Error)? = nil) {
    source.release(key, failingWith: error)
    clock.settle()
  }

  func release(call: Int) {
    source.release(call: call)
    clock.settle()
  }

  func releaseStore(_ operation: InMemoryPageStore<Item>.Operation) {
    store.release(operation)
    clock.settle()
  }

  /// Runs a call that reports through a completion.
  func completing(_ call: (@escaping @Sendable (Result<Void, PaginatorError>) -> Void) -> Void)
    -> Box<Result<Void, PaginatorError>?>
  {
    let result = Box<Result<Void, PaginatorError>?>(nil)
    call { result.value = $0 }
    clock.settle()
    return result
  }

  func isInMemory(_ key: String) -> Bool {
    if case .success = paginator.state(key: key, pageSize: 10) { true } else { false }
  }
}

extension Rig where Item == Int {
  init(hasStore: Bool = false, configure: (inout PaginatorConfig) -> Void = { _ in }) {
    self.init(countingSource(), store: hasStore ? InMemoryPageStore() : nil, configure: configure)
  }

  /// A new paginator over the same store and clock.
  func relaunched(configure: (inout PaginatorConfig) -> Void = { _ in }) -> Rig {
    Rig(source, store: store, clock: clock, configure: configure)
  }
}

struct Outcome<Item: Sendable> {
  let results: Box<[Result<PaginatorPage<Item>, PaginatorError>]>
  let cancel: () -> Void

  var isPending: Bool { results.value.isEmpty }
  /// Nil unless the listener was called exactly once.
  var result: Result<PaginatorPage<Item>, PaginatorError>? {
    results.value.count == 1 ? results.value[0] : nil
  }
  var page: PaginatorPage<Item>? { try? result?.get() }
  var content: [Item]? { page?.content }
  var error: PaginatorError? { result?.error }
}
