import Foundation
import PaginatorCore

/// What a simulated network is like. A test may change it at any time.
public struct SimulatedPageNetwork: Hashable, Sendable {
  /// The median time that a reply takes.
  public var latency = Duration.zero
  /// The spread of the latency, as the sigma of a log-normal distribution. Zero makes it constant.
  public var latencySigma = 0.0
  /// The share of calls that lose their connection, from 0 to 1.
  public var failureRate = 0.0
  /// How many of the next calls lose their connection.
  public var failuresLeft = 0
  /// How many of the next calls are never answered, so that they time out.
  public var timeoutsLeft = 0
  /// Whether every call fails at once, as with no network.
  public var isOffline = false
  /// Calls beyond `calls` in any `interval` fail transiently, with the wait until the next is allowed.
  public var rateLimit: PaginatorThrottle?

  /// Creates a perfect network.
  public init() {}
}

/// Puts a source behind a slow or unreliable network. The same seed and calls give the same fate.
/// `Sendable` is guarded by `lock`.
public final class SimulatedDataSource<Item: Sendable>: PaginatorDataSource, @unchecked Sendable {
  private enum Fate {
    case silence
    case reply(after: Duration, error: (any Error)?)
  }

  private struct RateLimited: PaginatorTransientError { let retryAfter: Duration? }

  private let base: any PaginatorDataSource<Item>
  private let clock: any PaginatorClock
  private let lock = NSLock()
  private var simulation: SimulatedPageNetwork
  private var random: SplitMix64
  private var recentCalls: [Duration] = []

  /// Creates a source whose delays pass on `clock`: a manual one in tests, the system's in previews.
  public init(
    _ base: some PaginatorDataSource<Item>, clock: any PaginatorClock, seed: Int = 0,
    network: SimulatedPageNetwork = SimulatedPageNetwork()
  ) {
    self.base = base
    self.clock = clock
    simulation = network
    random = SplitMix64(seed: seed)
  }

  /// The network as it is now.
  public var network: SimulatedPageNetwork {
    get { lock.withLock { simulation } }
    set { lock.withLock { simulation = newValue } }
  }

  /// The wrapped source's first key.
  public var firstKey: String { base.firstKey }
  /// The wrapped source's traits.
  public var keyTraits: PageKeyTraits { base.keyTraits }

  /// Asks the wrapped source at once, and delivers its reply, or a failure, after the latency.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    let now = clock.uptime
    guard case .reply(let delay, let error) = lock.withLock({ fate(at: now) }) else { return .finished }
    let deliver: @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void = { [clock] result in
      // A reply that arrives after a cancellation is harmless, and happens on real networks too.
      if delay > .zero { _ = clock.schedule(after: delay) { completion(result) } } else { completion(result) }
    }
    guard let error else { return base.fetch(request, completion: deliver) }
    deliver(.failure(error))
    return .finished
  }

  /// The wrapped source's predictions.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    base.predictedKeys(from: page, toward: direction, pageSize: pageSize, count: count)
  }

  private func fate(at now: Duration) -> Fate {
    if simulation.isOffline { return .reply(after: .zero, error: URLError(.notConnectedToInternet)) }
    // The Box-Muller transform.
    let normal = sqrt(-2 * log(1 - random.unit())) * cos(2 * .pi * random.unit())
    let seconds = simulation.latency / .seconds(1) * exp(simulation.latencySigma * normal)
    let delay =
      simulation.latencySigma == 0 ? simulation.latency : .seconds(seconds > 0 ? min(seconds, 1e9) : 0)
    let isUnlucky = random.unit() < simulation.failureRate

    if let limit = simulation.rateLimit {
      recentCalls.removeAll { now - $0 >= limit.interval }
      guard recentCalls.count < limit.calls else {
        return .reply(
          after: delay, error: RateLimited(retryAfter: limit.interval - (now - (recentCalls.first ?? now))))
      }
      recentCalls.append(now)
    }
    if simulation.timeoutsLeft > 0 {
      simulation.timeoutsLeft -= 1
      return .silence
    }
    let fails = isUnlucky || simulation.failuresLeft > 0
    if simulation.failuresLeft > 0 { simulation.failuresLeft -= 1 }
    return .reply(after: delay, error: fails ? URLError(.networkConnectionLost) : nil)
  }
}
