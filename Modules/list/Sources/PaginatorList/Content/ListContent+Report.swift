import Foundation
import PaginatorAsync

/// What a list tells a developer of itself. It may end up in a bug report, so it has no item, ID or key.
extension ListContent {
  var report: [String] {
    let loads = machine.loads.loads.map { $0.goal.name + ($0.isUrgent ? "" : " (prefetch)") }
    let failures = machine.loads.failures.map { "\($0.goal.name) (\($0.error.code))" }
    let counts = [
      ("shown", list.count), ("filtered out", screen.filteredCount), ("staged", list.stagedCount),
      ("with pending edits", pending.rows.count(where: isInThisFeed)),
    ]
    let reader = list.readersRow.flatMap(list.index).map { "row \($0)" } ?? "none"
    var lines = ["rows: " + counts.map { "\($1) \($0)" }.joined(separator: ", ")]
    lines.append(list.isOnScreen ? "reader: \(reader)" : "reader: \(reader), off screen")
    if !loads.isEmpty { lines.append("loading: " + loads.joined(separator: ", ")) }
    if !failures.isEmpty { lines.append("failed: " + failures.joined(separator: ", ")) }
    return lines + stretches
  }

  /// A line for each segment and each gap, in the feed's order.
  private var stretches: [String] {
    var lines: [String] = []
    var segment: [Part] = []
    for part in list.timeline.parts {
      guard part.gap != nil else {
        segment.append(part)
        continue
      }
      lines += describe(segment) + ["gap"]
      segment = []
    }
    return lines + describe(segment)
  }

  private func describe(_ segment: [Part]) -> [String] {
    guard !segment.isEmpty else { return [] }
    let pieces = segment.compactMap(\.piece)
    let localCount = segment.filter { $0.piece == nil }.map(\.rows.count).reduce(0, +)
    let staleCount = pieces.count { machine.source.freshness(of: $0, at: machine.now) != .fresh }
    var facts = ["\(pieces.map(\.rows.count).reduce(0, +)) rows from \(pieces.count) replies"]
    if localCount > 0 { facts.append("\(localCount) put in by the app") }
    if let oldest = pieces.map(\.reply.requestedAt).min() {
      facts.append(
        "up to " + String(format: "%.0f", max(machine.now.timeIntervalSince(oldest), 0)) + " s old")
    }
    if staleCount > 0 { facts.append("\(staleCount) stale") }
    return ["segment: " + facts.joined(separator: ", ")]
  }

  /// A list hears of the pending edits of every row in its table.
  private func isInThisFeed(_ id: ID) -> Bool { holds(id) || pending.isInsert(id) }
}

extension Load.Goal {
  fileprivate var name: String {
    switch self {
    case .opening: "the first rows"
    case .renewal: "a renewal"
    case .latest: "the latest rows"
    case .edge(let side): side == .forward ? "the next page" : "the previous page"
    case .gap: "a gap"
    case .page(let index): "the page at \(index)"
    }
  }
}
