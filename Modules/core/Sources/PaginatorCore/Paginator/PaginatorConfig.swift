import Foundation

/// A paginator's settings. A setting that makes no sense fails each fetch with `invalidConfig`.
public struct PaginatorConfig: Sendable {
  /// Names the paginator in events and metrics.
  public var name = "paginator"
  /// Where listeners are called. They are called one at a time and in order, even if it is concurrent.
  public var dispatchQueue = DispatchQueue.global(qos: .userInitiated)

  /// The group whose call permits, rate limit and purge the paginator shares. With nil it is the store's, or
  /// else a private one.
  public var group: PaginatorGroup?
  /// The most source calls that this paginator makes at a time.
  ///
  /// Completion, cancellation or `attemptTimeout` frees a call's place, and a retry that waits holds none. A
  /// prefetch never takes the last place, unless there is only one.
  public var maxParallelCalls = 4
  /// How long a request waits before it is queued, so that one cancelled meanwhile costs no call.
  public var debounce: Duration?
  /// A limit on the rate of this paginator's source calls.
  public var throttle: PaginatorThrottle?
  /// What follows a failed source call.
  public var retryPolicy = PaginatorRetryPolicy.exponential()
  /// How long one source call may take. Nil waits for ever.
  ///
  /// Timeouts are handled on one shared queue, so a cancel closure or retry policy must not block.
  public var attemptTimeout: Duration? = .seconds(30)

  /// How long a page without an `expirationTime` stays valid.
  public var timeToLive = Duration.seconds(300)
  /// The limits of the memory cache.
  public var inMemoryEvictionStrategy = PageEvictionStrategy.lru(maxPages: 100)
  /// The limits of the store, for this feed.
  public var storeEvictionStrategy = PageEvictionStrategy.unlimited
  /// Maps a request to the key that it is cached under, for instance to drop a token from a URL. It is given
  /// the key as requested; stores and events see only the key that it returns.
  public var cacheKey: (@Sendable (PageID) -> String)?
  /// How long a fetch waits for the store before it counts as a miss.
  public var storeReadTimeout = Duration.seconds(2)
  /// How long any other store call may take before it counts as failed.
  public var storeWriteTimeout = Duration.seconds(10)
  /// The most writes that wait for a slow store. Beyond that, the oldest is dropped.
  public var maxPendingWrites = 256

  /// Receives every event, for metrics.
  public var analytics: (any PaginatorEventProvider)?
  /// Receives every event, for logging.
  public var logger: (any PaginatorEventProvider)?
  /// The source of time.
  public var clock: any PaginatorClock = .system
  /// The source of randomness for jitter, in 0...1.
  public var random: @Sendable () -> Double = { .random(in: 0...1) }

  /// Creates the default settings.
  public init() {}

  var problem: String? {
    if min(attemptTimeout ?? storeReadTimeout, storeReadTimeout, storeWriteTimeout) <= .zero {
      return "attemptTimeout, storeReadTimeout and storeWriteTimeout must be positive"
    }
    if inMemoryEvictionStrategy.hasNegativeLimit || storeEvictionStrategy.hasNegativeLimit {
      return "an eviction strategy has a negative limit"
    }
    if maxPendingWrites < 1 { return "maxPendingWrites is \(maxPendingWrites), and must be at least 1" }
    return CallGate.problem(maxParallelCalls: maxParallelCalls, throttle: throttle)
  }
}
