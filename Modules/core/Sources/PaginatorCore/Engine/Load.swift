import Foundation

/// One call of `fetch`. `Sendable` is guarded by the engine's lock.
final class Fetch<Item: Sendable>: @unchecked Sendable {
  let request: PaginatorFetchRequest
  let listener: @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  var isCancelled = false
  /// The load that it waits for, and its place among that load's waiters.
  var place: (load: Load<Item>, index: Int)?
  var hasJoined = false

  init(
    _ request: PaginatorFetchRequest,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) {
    self.request = request
    self.listener = listener
  }
}

/// The work that fetches of one page share: a store read, then source calls until one succeeds.
/// `Sendable` is guarded by the engine's lock.
final class Load<Item: Sendable>: @unchecked Sendable {
  enum Stage {
    case readingStore
    /// Out for a debounce, or between two attempts.
    case waiting(timer: ExecutionRelay)
    case queued(CallQueue.Call)
    case calling(SourceCall<Item>, begunAt: Date)
    case ended
  }

  let id: PageID
  let key: String
  var stage = Stage.readingStore
  var attempts = 0
  /// Orders the latest source call among those of the page's other loads.
  var callNumber = 0
  var idempotencyKey: String?

  /// The cached page that did not satisfy the waiters. It is shown to the source, and served on failure.
  var fallback: PaginatorPage<Item>?
  /// The edits made since the load began.
  var edits: [PageEdit<Item>] = []

  var wasCleared = false
  var wasInvalidated = false
  /// Whether a later-requested page has been cached, which this load's page must not replace.
  var isOvertaken = false

  private var slots: [Fetch<Item>?] = []
  private var countsByPriority = SIMD4<Int>()
  private var prefetchCount = 0
  private(set) var waiterCount = 0

  init(id: PageID, key: String) {
    self.id = id
    self.key = key
  }

  var waiters: [Fetch<Item>] { slots.compactMap { $0 } }
  var isDetached: Bool { wasCleared || wasInvalidated }
  var mayCache: Bool { !isDetached && !isOvertaken }

  var urgency: Urgency {
    let priority = PaginatorPriority.allCases.last { countsByPriority[$0.rank] > 0 }
    return Urgency(priority: priority ?? .low, isPrefetch: prefetchCount == waiterCount)
  }

  var isReadingStore: Bool {
    if case .readingStore = stage { true } else { false }
  }

  func isCalling(_ call: SourceCall<Item>) -> Bool {
    if case .calling(let current, _) = stage { current === call } else { false }
  }

  func canServe(_ policy: PageCachePolicy) -> Bool {
    switch stage {
    case _ where isDetached, .ended: false
    case .readingStore: !isOvertaken
    case .waiting, .queued: policy.allowsSource
    case .calling(_, let begunAt): !isOvertaken && policy.accepts(callBegunAt: begunAt)
    }
  }

  func add(_ fetch: Fetch<Item>) {
    fetch.place = (self, slots.count)
    slots.append(fetch)
    count(fetch.request, by: 1)
  }

  func remove(_ fetch: Fetch<Item>) {
    guard let index = fetch.place.take()?.index else { return }
    slots[index] = nil
    count(fetch.request, by: -1)
  }

  private func count(_ request: PaginatorFetchRequest, by change: Int) {
    waiterCount += change
    countsByPriority[request.priority.rank] += change
    if request.isPrefetch { prefetchCount += change }
  }
}
