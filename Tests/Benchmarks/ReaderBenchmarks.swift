import Foundation

/// How long readers wait for rows, and what that costs in requests. It also draws the manual's chart of the two.
struct ReaderBenchmarks {
  private typealias Policy = SimulatedVisit.Policy

  private static let policies = [Policy.adaptive, .lastRow, .onePage, .fivePages, .paging3]

  func run() throws -> [Comparison] { try toTheEnd() + shortVisits() + leavingEarly() + onOffsets() }

  private func toTheEnd() throws -> [Comparison] {
    let visits: KeyValuePairs<String, SimulatedVisit> = [
      "5 rows/s": SimulatedVisit(reader: .steady(rowsPerSecond: 5), medianLatency: 1.5),
      "20 rows/s": SimulatedVisit(reader: .steady(rowsPerSecond: 20)),
      "40 rows/s": SimulatedVisit(reader: .steady(rowsPerSecond: 40), medianLatency: 0.3),
      "flinging": SimulatedVisit(reader: .flinging),
      "flinging, even latency": SimulatedVisit(reader: .flinging, spread: 0, failureRate: 0),
    ]
    return try visits.flatMap { name, visit in
      let (adaptive, onePage) = try (visit.mean(under: .adaptive), visit.mean(under: .onePage))
      let others: [(Policy, Double?)] = [(.lastRow, 0.05), (.fivePages, nil), (.paging3, nil)]
      return try [wait(name, adaptive, against: .onePage, onePage, atMost: 0.12)]
        + others.map { wait(name, adaptive, against: $0, try visit.mean(under: $0), atMost: $1) }
        + [
          Comparison("\(name): requests", (adaptive.requests, onePage.requests), unit: "calls", atMost: 1.15)
        ]
    }
  }

  private func shortVisits() throws -> [Comparison] {
    let visits: KeyValuePairs<String, SimulatedVisit> = [
      "steady": SimulatedVisit(reader: .steady(rowsPerSecond: 20)),
      "flinging": SimulatedVisit(reader: .flinging),
      "flinging, from another list": SimulatedVisit(reader: .flinging, comesFromOtherList: true),
      "browsing": SimulatedVisit(reader: .browsing),
      "browsing, from another list": SimulatedVisit(reader: .browsing, comesFromOtherList: true),
    ]
    return try visits.flatMap { reader, usual in
      try [100, 300, 1000].flatMap { rowCount in
        var visit = usual
        visit.rowsRead = rowCount
        let (adaptive, onePage) = try (visit.mean(under: .adaptive), visit.mean(under: .onePage))
        let name = "\(rowCount) rows, \(reader)"
        let hasTarget = rowCount == 300 && reader.hasPrefix("flinging")
        return [
          wait(name, adaptive, against: .onePage, onePage, atMost: hasTarget ? 0.15 : nil),
          Comparison(
            "\(name): wasted requests", (adaptive.wasted, onePage.wasted), unit: "calls", atMost: nil),
        ]
      }
    }
  }

  private func leavingEarly() throws -> [Comparison] {
    let untouched = SimulatedVisit(reader: .flinging, failureRate: 0, rowsRead: SimulatedVisit.screenRows)
    let visits: KeyValuePairs<String, SimulatedVisit> = [
      "Steady, 200 rows": SimulatedVisit(reader: .steady(rowsPerSecond: 20), rowsRead: 200),
      "Flinging, 200 rows": SimulatedVisit(reader: .flinging, rowsRead: 200),
      "Slow, 50 rows": SimulatedVisit(reader: .steady(rowsPerSecond: 0.5), rowsRead: 50),
      "Untouched screen": untouched,
    ]
    let panels = try visits.map { name, visit in (title: name, outcomes: try Self.policies.map(visit.mean)) }
    try WaitChart(policies: Self.policies.map(\.name), panels: panels).svg
      .write(to: manualFolder.appendingPathComponent("reader-wait.svg"), atomically: true, encoding: .utf8)
    let comparisons = panels.flatMap { name, outcomes in
      zip(Self.policies, outcomes).dropFirst().flatMap { policy, other in
        [
          wait(name, outcomes[0], against: policy, other, atMost: nil),
          Comparison(
            "\(name): wasted requests, against \(policy.name)", (outcomes[0].wasted, other.wasted),
            unit: "calls", atMost: nil),
        ]
      }
    }
    let requests = try untouched.mean(under: .adaptive).requests
    return comparisons + [Comparison("Untouched screen: requests", (requests, 1), unit: "calls", atMost: 1)]
  }

  /// The reader is faster than one call at a time can serve.
  private func onOffsets() throws -> [Comparison] {
    let usual = SimulatedVisit(reader: .steady(rowsPerSecond: 60), usesOffsets: true)
    var (reliable, growing, brief) = (usual, usual, usual)
    (reliable.failureRate, growing.isGrowing, brief.rowsRead) = (0, true, 200)
    let cases = [
      ("", usual, true), (", no failures", reliable, true), (", growing", growing, false),
      (", leaving early", brief, false),
    ]
    return try cases.flatMap { note, visit, hasTargets in
      let (adaptive, onePage) = try (visit.mean(under: .adaptive), visit.mean(under: .onePage))
      let name = "60 rows/s on offsets\(note)"
      return [
        wait(name, adaptive, against: .onePage, onePage, atMost: hasTargets ? 0.3 : nil),
        Comparison(
          "\(name): requests", (adaptive.requests, onePage.requests), unit: "calls",
          atMost: hasTargets ? 1.2 : nil),
      ]
    }
  }

  private func wait(
    _ name: String, _ adaptive: SimulatedVisit.Outcome, against policy: Policy,
    _ other: SimulatedVisit.Outcome, atMost limit: Double?
  ) -> Comparison {
    Comparison(
      "\(name): wait, against \(policy.name)", (adaptive.wait * 1000, other.wait * 1000), unit: "ms",
      atMost: limit)
  }
}
