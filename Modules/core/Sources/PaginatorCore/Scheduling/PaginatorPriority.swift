import Foundation

/// How soon a request gets a call slot.
public enum PaginatorPriority: Int, Comparable, CaseIterable, Sendable {
  /// Nobody is waiting for the page.
  case low
  /// The page will be needed soon.
  case medium
  /// The reader is waiting for the page.
  case high

  /// Orders priorities from low to high.
  public static func < (left: Self, right: Self) -> Bool { left.rawValue < right.rawValue }

  var queue: DispatchQueue { .global(qos: self == .low ? .utility : .userInitiated) }
}

/// A request's claim on a slot, drawn from the fetches that wait for it.
struct Urgency: Equatable {
  var priority: PaginatorPriority
  var isPrefetch: Bool
}
