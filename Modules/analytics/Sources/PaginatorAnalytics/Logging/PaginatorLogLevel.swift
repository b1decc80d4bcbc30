import PaginatorCore

/// How much an event matters.
public enum PaginatorLogLevel: Comparable, Hashable, Sendable {
  /// Cache traffic: hits, misses, joins, evictions and cancellations.
  case debug
  /// Source calls and their replies.
  case info
  /// Trouble that the library got round: retries, stale pages, store failures and notices.
  case warning
  /// A request that failed for good.
  case error

  init(of event: PaginatorEvent) {
    switch event.kind {
    case .failure: self = event.error?.code == .cancelled ? .debug : .error
    case .retry, .staleServed, .storeFailure, .writeDropped, .notice: self = .warning
    case .request, .response: self = .info
    default: self = .debug
    }
  }
}
