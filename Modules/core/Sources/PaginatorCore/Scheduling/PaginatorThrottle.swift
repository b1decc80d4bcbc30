/// A limit on the rate of source calls, as a token bucket.
public struct PaginatorThrottle: Hashable, Sendable {
  /// How many calls are allowed per `interval`, on average.
  public var calls: Int
  /// The time over which `calls` tokens come back.
  public var interval: Duration
  /// How many calls may start at once after a quiet spell.
  public var burst: Int

  /// Allows `calls` calls per `interval`, and as many in a burst.
  public init(calls: Int, per interval: Duration) {
    self.calls = calls
    self.interval = interval
    burst = calls
  }

  var isValid: Bool { calls > 0 && burst > 0 && interval > .zero }
}

/// The running state of a throttle, kept as the time at which the bucket would be full again, so that no
/// fraction of a token is ever lost to rounding.
struct TokenBucket {
  private let spacing: Duration
  private let slack: Duration
  private var fullAt: Duration?

  init(_ throttle: PaginatorThrottle) {
    spacing = min(throttle.interval, Duration(clampingSeconds: .infinity)) / throttle.calls
    slack = spacing * (min(throttle.burst, 1_000_000_000) - 1)
  }

  /// When the next token is there, or nil if one is there now.
  func nextToken(after now: Duration) -> Duration? {
    guard let fullAt, fullAt - slack > now else { return nil }
    return fullAt - slack
  }

  mutating func take(at now: Duration) {
    fullAt = max(fullAt ?? now, now) + spacing
  }
}
