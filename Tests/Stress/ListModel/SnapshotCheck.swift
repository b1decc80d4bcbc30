import PaginatorList

/// What a list promises of every snapshot: IDs are unique, each segment is in the server's order, and no row
/// that has kept its place is missing from one. The place of a row that has been re-ranked is not promised.
struct SnapshotCheck {
  let server: BusyServer
  /// A row that was added after this call may have come in behind the reading.
  let firstCall: Int
  /// The rows that the app has put at an end.
  let pushed: Set<Int>
  /// Whether the app hides a row, by its filter or a pending removal.
  let isHidden: (Int) -> Bool

  func run(on snapshot: PagedListSnapshot<ModelRow, Int>) throws {
    let rows = Array(snapshot.items)
    let ids = Set(rows.map(\.id))
    try require(ids.count == rows.count, "an ID repeats")
    try require(!snapshot.states.contains { $0.error?.code == .keyCycle }, "a false keyCycle")
    guard server.showsSlides, snapshot.hasLoaded else { return }

    let owed = server.feed.filter { id in
      isSteady(id) && server.records[id].bornAfter < firstCall && !ids.contains(id) && !isHidden(id)
    }
    let segments = snapshot.segments.map { $0.filter(isSteady) }
    for (index, segment) in segments.enumerated() {
      // A pushed row lies over the segments, and says nothing of the rows between itself and them.
      let ranks = segment.filter { !pushed.contains($0) }.map { server.records[$0].rank }
      try require(ranks == ranks.sorted(), "a segment is out of order", segment.runs)

      // Rows that were added beyond an end after it was reached are for a catch-up.
      let beginsFeed = index == 0 && snapshot.previous.isAtEnd
      let endsFeed = index == segments.count - 1 && snapshot.next.isAtEnd
      let missing = owed.filter { id in
        let record = server.records[id]
        let isOld = record.bornAfter == 0
        let hasRowBefore = beginsFeed && isOld || record.rank > ranks.first ?? .infinity
        let hasRowAfter = endsFeed && isOld || record.rank < ranks.last ?? -.infinity
        return hasRowBefore && hasRowAfter
      }
      try require(missing.isEmpty, "a hole with no gap", "\(missing.runs) are missing")
    }
  }

  /// Whether it is a row of the server's that has kept its place.
  private func isSteady(_ id: Int) -> Bool {
    id >= 0 && !server.records[id].hasMoved && !server.records[id].isDeleted
  }
}

/// A check of the list's model that has failed.
struct ModelFailure: Error {
  let kind: String
  let detail: String
}

func require(_ condition: Bool, _ kind: String, _ detail: @autoclosure () -> String = "") throws {
  if !condition { throw ModelFailure(kind: kind, detail: detail()) }
}
