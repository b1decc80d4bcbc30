import PaginatorList

/// Drags the scroll bar of a list with placeholders to a row, and shows how little had to be loaded.
struct RowReader<Row: DemoRow> {
  /// Counted from 1.
  let row: Int
  let pageSize: Int
  let pageLimit: Int

  func read(_ paginator: some Paginator<Row>) async throws {
    var config = PagedListConfig()
    config.showsPlaceholders = true
    // `settled` would wait for pages ahead too, which the reader does not.
    config.prefetch = .off
    let list = PagedList(paginator, pageSize: pageSize, config: config)
    await list.start()
    if !list.snapshot.hasLoaded, let error = list.snapshot.refresh.error { throw error }
    try NoSuchRow.check(row, total: list.snapshot.slots.count)
    try Console.print("Opened at the top: \(Self.summary(of: list.snapshot))\n")

    var top = row - 1
    for _ in 0..<pageLimit {
      let start = ContinuousClock.now
      let rows = try await rows(in: top..<top + pageSize, of: list)
      // The table has shrunk since it was opened.
      if rows.isEmpty { break }
      let place = "Rows \(top + 1) to \(top + rows.count) of \(list.snapshot.slots.count)"
      let note = list.snapshot.isStale ? " (stale)" : ""
      let waited = (ContinuousClock.now - start).inMilliseconds
      try Console.print("\(place)\(note): waited \(waited)\n\(TextTable.text(of: rows))\n")
      top += rows.count
      if top >= list.snapshot.slots.count { break }
    }
    try NoSuchRow.check(row, total: list.snapshot.slots.count)
    try Console.print("Now: \(Self.summary(of: list.snapshot))")
  }

  /// Brings each slot into view, and waits where it is a placeholder.
  private func rows(in slots: Range<Int>, of list: PagedListOf<Row>) async throws -> [Row] {
    var rows: [Row] = []
    for slot in slots {
      list.slotAppeared(slot)
      if list.snapshot.slots[slot] == nil { await list.settled() }
      let snapshot = list.snapshot
      guard let row = snapshot.slots[slot] else {
        let states = [snapshot.refresh, snapshot.previous, snapshot.next] + snapshot.gaps.map(\.state)
        if let error = states.compactMap(\.error).first { throw error }
        break
      }
      rows.append(row)
    }
    return rows
  }

  private static func summary(of snapshot: PagedListOf<Row>.Snapshot) -> String {
    "\(snapshot.items.count) loaded, \(snapshot.slots.count - snapshot.items.count) placeholders"
  }
}
