import Foundation

/// The work that fetches of one page share: a store read, then source calls until one succeeds.
/// `Sendable` is guarded by the engine's lock.
final class Load: @unchecked Sendable {
  enum Stage {
    case readingStore
    /// For a debounce, or between two attempts.
    case waiting(timer: ExecutionRelay)
    case queued(CallQueue.Call)
    case calling(SourceCall, begunAt: TimeInterval)
    case ended
  }

  /// What a source call knows of its load when it begins.
  struct Attempt {
    let number: Int
    let idempotencyKey: String
    let urgency: Urgency
    let fallback: AnyPage?
    let identity: ItemIdentity?
    let wantsOverlap: Bool
    let asksForBatches: Bool
    let cacheVersion: Int
  }

  let id: PageID
  let key: String
  var stage = Stage.readingStore
  var attempts = 0
  /// Orders the latest source call among those of the page's other loads.
  var callNumber = 0
  var idempotencyKey: String?

  /// The cached page that did not satisfy the waiters. It is shown to the source, and served on failure.
  var fallback: AnyPage?

  var wasCleared = false
  var wasInvalidated = false
  /// Whether a later-requested page has been cached, which this load's page must not replace.
  var isOvertaken = false

  private var fetches: [Fetch?] = []
  private var countsByPriority = [0, 0, 0]
  private var prefetchCount = 0
  private(set) var waiterCount = 0

  init(id: PageID, key: String) {
    self.id = id
    self.key = key
  }

  var waiters: some Sequence<Fetch> { fetches.lazy.compactMap { $0 } }
  var isDetached: Bool { wasCleared || wasInvalidated }
  var mayCache: Bool { !isDetached && !isOvertaken }

  var urgency: Urgency {
    let isWanted = { (priority: PaginatorPriority) in self.countsByPriority[priority.rank] > 0 }
    return Urgency(
      priority: isWanted(.high) ? .high : isWanted(.medium) ? .medium : .low,
      isPrefetch: prefetchCount == waiterCount)
  }

  var isReadingStore: Bool {
    if case .readingStore = stage { true } else { false }
  }

  func isCalling(_ call: SourceCall) -> Bool {
    if case .calling(let current, _) = stage { current === call } else { false }
  }

  func canServe(_ policy: PageCachePolicy, clock: any PaginatorClock) -> Bool {
    switch stage {
    case _ where isDetached, .ended: false
    case .readingStore: !isOvertaken
    case .waiting, .queued: policy.allowsSource
    case .calling(_, let begunAt):
      // A call from before the clock was set back would pass for a later one than it is.
      !isOvertaken && policy.accepts(callBegunAt: begunAt)
        && begunAt <= clock.timestamp().timeIntervalSinceReferenceDate
    }
  }

  func add(_ fetch: Fetch) {
    fetch.place = (self, fetches.count)
    fetches.append(fetch)
    count(fetch.request, by: 1)
  }

  func remove(_ fetch: Fetch) {
    guard let index = fetch.place.take()?.index else { return }
    fetches[index] = nil
    count(fetch.request, by: -1)
  }

  private func count(_ request: PaginatorFetchRequest, by change: Int) {
    waiterCount += change
    countsByPriority[request.priority.rank] += change
    if request.isPrefetch { prefetchCount += change }
  }
}
