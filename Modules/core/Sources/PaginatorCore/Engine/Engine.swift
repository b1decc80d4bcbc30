import Foundation

/// The working part of a ``CallbackPaginator``, which its requests keep alive after it is gone.
///
/// One lock orders everything that touches the caches. The memory cache, the store tier, the scheduler and
/// the outbox have locks of their own, which are taken inside this one and never the other way round.
final class Engine<Item: Sendable>: Sendable {
  typealias State = EngineState
  typealias Page = PaginatorPage<Item>

  let source: any PaginatorDataSource<Item>
  let config: PaginatorConfig
  let configProblem: String?
  /// The group that the app has named, in the config or else on the store.
  let account: PaginatorGroup?
  /// Gives the permits: the account, or else a private group.
  let group: PaginatorGroup
  /// The groups whose purge closes the paginator: its own, and its store's if that is another.
  private let groups: [PaginatorGroup]
  let lane: CallQueue.Lane
  let memory: MemoryTier<Item>
  let store: StoreTier<Item>?
  let outbox: Outbox
  let events: EventEmitter?
  let state = Locked(State())
  /// Non-nil until the notice that a source keeps its pages out of the store has been sent.
  let isUncachedNoticeDue = Locked<Bool?>(true)

  init(
    source: any PaginatorDataSource<Item>, validator: (any PageValidator<Item>)?,
    store: (any PaginatorStore<Item>)?, config: PaginatorConfig,
    cost: (@Sendable (PaginatorPage<Item>) -> Int)?
  ) {
    let events = EventEmitter(config)
    let owner = store?.configuredGroup
    account = config.group ?? owner
    let group = account ?? PaginatorGroup(maxParallelCalls: config.maxParallelCalls)
    let groups = if let owner, owner !== group { [group, owner] } else { [group] }
    if let account { store?.join(account) }
    self.source = source
    self.config = config
    self.events = events
    self.group = group
    self.groups = groups
    let memory = MemoryTier(validator: validator, cost: cost, config: config, events: events)
    self.memory = memory
    self.store = store.map {
      StoreTier($0, of: source.keyTraits.feed, config: config, groups: groups, events: events) {
        // A page from before the clock was set back becomes fresh again when the clock catches up.
        let isFreshLater = !$0.isStale && config.clock.isInFuture($0.requestedAt)
        return isFreshLater
          || memory.judge($0, maxAge: config.storeEvictionStrategy.maxAge).page?.isStale == false
      }
    }
    configProblem = config.problem ?? account?.configProblem
    lane = CallQueue.Lane(
      gate: CallGate(maxParallelCalls: config.maxParallelCalls, throttle: config.throttle))
    outbox = Outbox(queue: config.dispatchQueue, clock: config.clock)
    group.scheduler.adopt(config.clock)
    join(groups)
  }

  deinit { leave(groups) }

  /// True from the moment that a purge is called, even before it has come to this paginator.
  var isPurged: Bool { groups.contains(where: \.isPurged) }

  @inline(__always)
  func pageID(key: String, pageSize: Int) -> PageID {
    let id = PageID(key: key, pageSize: pageSize)
    guard let cacheKey = config.cacheKey, !PageCopy.names(key) else { return id }
    return PageID(key: cacheKey(id), pageSize: pageSize)
  }

  /// Has `completion` called on the listeners' queue, in turn with them.
  func reporting(to completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) -> Done {
    { [outbox] error in outbox.post { completion(Result(failure: error)) } }
  }
}
