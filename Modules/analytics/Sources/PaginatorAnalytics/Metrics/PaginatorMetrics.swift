import Foundation
import PaginatorCore

/// Counts what paginators do, in bounded memory. Use it as the `analytics` of any number of them.
/// `Sendable` is guarded by `lock`.
///
/// Names beyond 100 share one column, and a prefetched page that 1,000 to 2,000 later ones have passed stays
/// counted as unused. On a cold start a list looks in the caches first, which is one more miss.
public final class PaginatorMetrics: PaginatorEventProvider, @unchecked Sendable {
  /// Names beyond this many share one tally, in case an app makes a name for each search.
  private static let maxNames = 100
  private static let overflowName = "(others)"

  private let lock = NSLock()
  private var tallies: [String: Tally] = [:]
  /// Spares most events a dictionary look-up.
  @exclusivity(unchecked) private var latestName: String?
  @exclusivity(unchecked) private var latest = Tally()

  /// Creates metrics that have counted nothing.
  public init() {}

  /// True: counting is quick, and a report is never behind.
  public var recordsInline: Bool { true }

  /// The figures so far, in total and for each paginator's `name`.
  public var report: PaginatorMetricsReport {
    lock.withLock {
      var report = Tally(merging: tallies.values).report
      report.paginators = tallies.mapValues(\.report)
      return report
    }
  }

  /// Counts the event.
  public func record(_ event: PaginatorEvent) {
    lock.lock()
    defer { lock.unlock() }
    if latestName != event.paginatorName { turn(to: event.paginatorName) }
    latest.count(event)
  }

  /// Starts counting anew.
  public func reset() {
    lock.withLock { (tallies, latestName) = ([:], nil) }
  }

  @inline(never)
  private func turn(to name: String) {
    let column = tallies[name] != nil || tallies.count < Self.maxNames ? name : Self.overflowName
    (latestName, latest) = (name, tallies[column] ?? Tally())
    tallies[column] = latest
  }
}
