import PaginatorList

/// What the lists of one table must show, worked out from the app's edits alone.
struct EditExpectations {
  /// The lowest stamp and mark that a row may have.
  var stamps: [Int: Int] = [:]
  var marks: [Int: Int] = [:]
  var removed: Set<Int> = []
  /// By feed.
  var dismissed: [Set<Int>] = [[], []]
  var raised: [Set<Int>] = [[], []]
  /// The drafts that have been sent, in the order in which they began.
  var drafts: [[Int]] = [[], []]

  /// What is wrong with the committed edits in a list of `feed`.
  func problem(in rows: [EditedRow], feed: Int) -> String? {
    for row in rows {
      if removed.contains(row.id) { return "the removed row \(row.id) shows" }
      if dismissed[feed].contains(row.id) { return "the dismissed row \(row.id) shows" }
      if row.stamp < stamps[row.id] ?? 0 { return "row \(row.id) lacks a plain edit" }
      if row.mark < marks[row.id] ?? 0 {
        return "row \(row.id) lacks a committed edit, or has them out of order"
      }
    }
    let sent = rows.map(\.id).filter(drafts[feed].contains)
    return sent == drafts[feed].reversed().filter(sent.contains) ? nil : "drafts are out of order"
  }

  /// A row that the app has put on top, and that is missing above the last row which a list shows of the others.
  func missingRow(from ids: [Int], order: [Int], feed: Int, hidden: Set<Int>) -> Int? {
    guard let last = ids.last(where: { (0..<12).contains($0) && !raised[feed].contains($0) }),
      let end = order.firstIndex(of: last)
    else { return nil }
    return order[..<end].first { raised[feed].contains($0) && !ids.contains($0) && !hidden.contains($0) }
  }
}
