import Foundation

/// Which pages one fetch accepts from the caches.
public struct PageCachePolicy: Hashable, Sendable {
  private enum Rule: Hashable {
    case anyValid, reload, cacheOnly
    /// Not a `Date`, whose layout is known only at run time, which would slow every copy of a request.
    case requestedSince(TimeInterval)
  }

  private let rule: Rule

  /// Whether the fetch takes a cached page, marked stale, when the source fails and the retry policy
  /// allows it. True except for ``reload``.
  @_spi(Siblings) public var servesStaleOnFailure = true

  /// A valid cached page, or else the source's.
  public static var standard: Self { Self(rule: .anyValid) }

  /// A page from a source call that begins after the fetch. A failure is reported, never hidden.
  public static var reload: Self { Self(rule: .reload, servesStaleOnFailure: false) }

  /// A cached page, stale or not, or else `notCached`. The source is never called.
  public static var cacheOnly: Self { Self(rule: .cacheOnly) }

  /// Like ``standard``, but a page requested before `date` counts as stale.
  public static func requested(noEarlierThan date: Date) -> Self {
    Self(rule: .requestedSince(date.timeIntervalSinceReferenceDate))
  }

  /// For a reload, the policy that also accepts a call begun since `date`. Other policies stay as they are.
  func joiningCalls(since date: Date) -> Self {
    rule == .reload
      ? Self(
        rule: .requestedSince(date.timeIntervalSinceReferenceDate), servesStaleOnFailure: servesStaleOnFailure
      ) : self
  }

  var allowsSource: Bool { rule != .cacheOnly }

  var acceptsAnyValidPage: Bool {
    if case .anyValid = rule { true } else { false }
  }

  func accepts<Item>(cached page: PaginatorPage<Item>, clock: any PaginatorClock) -> Bool {
    guard rule != .cacheOnly else { return true }
    let requestedAt = page.requestedAt.timeIntervalSinceReferenceDate
    // A page from just before the clock was set back is not one that was requested since.
    return !page.isStale && accepts(callBegunAt: requestedAt)
      && (rule == .anyValid || page.requestedAt <= clock.timestamp())
  }

  func accepts(callBegunAt begun: TimeInterval) -> Bool {
    switch rule {
    case .anyValid: true
    case .reload, .cacheOnly: false
    case .requestedSince(let time): begun >= time
    }
  }
}
