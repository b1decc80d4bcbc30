import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// What must hold after every step.
extension EditModel {
  func check() throws {
    var agreed: [[Int: EditedRow]] = [[:], [:]]
    let state = lists.map(\.snapshot).map { snapshot in
      snapshot.items.map { "\($0.id)/\($0.stamp)/\($0.mark)" }.joined(separator: " ")
        + (snapshot.isStale ? " stale" : "")
    }
    let line = "      " + state.joined(separator: " | ")
    if trace.last(where: { $0.hasPrefix("      ") }) != line { trace.append(line) }

    for (list, feed) in zip(lists, Self.feedOfList) {
      let (snapshot, table) = (list.snapshot, table(of: feed))
      let (rows, ids) = (Array(snapshot.items), snapshot.items.map(\.id))
      let open = pending.filter { self.table(of: $0.feed) == table }
      let hidden = Set(open.filter { if case .remove = $0.kind { true } else { false } }.map(\.id))
      try require(Set(ids).count == ids.count, "an ID shows twice")
      try require(rows.allSatisfy { $0.account == account }, "another account's row shows")
      try require(hidden.isDisjoint(with: ids), "a row shows while its removal is pending")
      for row in rows {
        try require(agreed[table][row.id] ?? row == row, "two lists disagree on \(row.id)")
        try require(items.map { $0[row.id] == row } ?? true, "the shared items disagree on \(row.id)")
        agreed[table][row.id] = row
        let begun = open.compactMap {
          if case .mark(let mark) = $0.kind, $0.id == row.id { mark } else { nil }
        }
        // A later edit may have been committed, and then forgotten or lost.
        let highest = max(begun.max() ?? 0, committedMarks[row.id] ?? 0)
        try require(
          ((begun.max() ?? 0)...highest).contains(row.mark), "row \(row.id) has the wrong pending edits")
      }
      let drafts = open.filter { $0.id < 0 && $0.feed == feed }.map(\.id)
      try require(
        ids.filter { $0 < 0 } == (snapshot.hasLoaded ? drafts.reversed() : []), "the wrong drafts show")

      guard isExact || !snapshot.isStale else { continue }
      if let problem = expected[table].problem(in: rows, feed: feed) { throw Violation(description: problem) }
      let order = server.feeds[feed].map(\.id)
      let missing = expected[table].missingRow(from: ids, order: order, feed: feed, hidden: hidden)
      try require(missing == nil || !snapshot.gaps.isEmpty, "row \(missing ?? 0) is missing from the top")
    }
  }
}
