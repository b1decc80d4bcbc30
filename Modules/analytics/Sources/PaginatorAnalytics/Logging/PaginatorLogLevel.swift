import PaginatorCore

/// How much an event matters. More levels may be added.
public struct PaginatorLogLevel: Comparable, Hashable, Sendable, CustomStringConvertible {
  private enum Name: Int { case debug, info, warning, error }
  private let name: Name

  /// Cache traffic: hits, misses, joins, evictions and cancellations.
  public static var debug: Self { Self(name: .debug) }
  /// Source calls and their replies.
  public static var info: Self { Self(name: .info) }
  /// Trouble that the library got round: retries, stale pages, store failures and notices.
  public static var warning: Self { Self(name: .warning) }
  /// A request that failed for good.
  public static var error: Self { Self(name: .error) }

  /// The level's name.
  public var description: String { ["debug", "info", "warning", "error"][name.rawValue] }

  /// Orders levels from `debug` to `error`.
  public static func < (left: Self, right: Self) -> Bool { left.name.rawValue < right.name.rawValue }
}

extension PaginatorLogLevel {
  init(of event: PaginatorEvent) {
    switch event.kind {
    case .failure: self = event.error?.code == .cancelled ? .debug : .error
    case .retry, .staleServed, .storeFailure, .writeDropped, .notice: self = .warning
    case .request, .response: self = .info
    default: self = .debug
    }
  }
}
