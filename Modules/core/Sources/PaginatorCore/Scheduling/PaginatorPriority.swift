import Foundation

/// How soon a request gets a call permit.
///
/// Within one priority, the first call to come starts first. A priority that has been passed over 64 times
/// gets a turn, and one turn in four once its first call has waited 2 s. So low never starves, and an old
/// backlog never blocks an urgent call.
public enum PaginatorPriority: Comparable, Hashable, CaseIterable, Sendable {
  /// Nobody is waiting for the page.
  case low
  /// The page will be needed soon.
  case medium
  /// The reader is waiting for the page.
  case high

  /// From 0 for low to 2 for high.
  var rank: Int { self == .low ? 0 : self == .medium ? 1 : 2 }

  var queue: DispatchQueue { .global(qos: self == .low ? .utility : .userInitiated) }
}

/// A request's claim on a permit, drawn from the fetches that wait for it.
struct Urgency: Equatable {
  var priority: PaginatorPriority
  var isPrefetch: Bool
}
