import Foundation

/// How long a server asks to be left alone.
enum RetryAfter {
  static func wait(in response: HTTPPageResponse, now: Date) -> Duration? {
    let sentAt = response.date(orElse: now)
    let stated = response.header("retry-after").flatMap {
      HeaderScanner.seconds($0) ?? HTTPDate.parse($0, now: now)?.timeIntervalSince(sentAt)
    }
    return (stated ?? rateLimitWait(in: response, sentAt: sentAt)).map {
      .seconds($0 > 0 ? min($0, 2_147_483_648) : 0)
    }
  }

  /// `x-ratelimit-reset` has no standard: by its size, it is a wait, or a time in seconds or milliseconds.
  private static func rateLimitWait(in response: HTTPPageResponse, sentAt: Date) -> TimeInterval? {
    guard response.header("x-ratelimit-remaining") == "0",
      let reset = response.header("x-ratelimit-reset").flatMap(Double.init)
    else { return nil }
    return reset < 1e9 ? reset : (reset < 1e12 ? reset : reset / 1000) - sentAt.timeIntervalSince1970
  }
}
