import PaginatorList

/// Scrolls through a list as a person would, and shows where each page came from and how long it took to
/// appear.
struct ListReader<Row: DemoRow> {
  /// The rows that came into view, in order.
  struct Reading {
    var ids: [Row.ID] = []
    var isComplete = false
  }

  let pageSize: Int
  let pageLimit: Int
  let readingTime: Duration
  let origins = PageOrigins()

  @discardableResult
  func scroll(
    _ paginator: some Paginator<Row>, betweenPages: ((Reading) async throws -> Void)? = nil
  ) async throws -> Reading {
    var config = PagedListConfig()
    // What happens between two pages must not race with reading ahead, or no two runs would be alike.
    if betweenPages != nil { config.prefetch = .off }
    let list = PagedList(paginator, pageSize: pageSize, config: config)
    var reading = Reading()
    for number in 1...pageLimit {
      if number > 1 { try await betweenPages?(reading) }
      let (rows, summary) = try await page(number, of: list, after: reading)
      try Console.print("Page \(number): \(summary)\n\(TextTable.text(of: rows))\n")
      for row in rows {
        list.itemAppeared(row.id)
        reading.ids.append(row.id)
        if readingTime > .zero { try await Task.sleep(for: readingTime / pageSize) }
      }
      let snapshot = list.snapshot
      reading.isComplete = snapshot.next.isAtEnd && unread(in: snapshot, after: reading).isEmpty
      if reading.isComplete { break }
    }
    try Console.print(
      reading.isComplete
        ? "That is the whole table."
        : "More pages follow: ask for them with --pages N, or for every row with --json.")
    return reading
  }

  /// Opens a new list on the same paginator, as a screen does when the reader comes back to it.
  func reopen(_ paginator: some Paginator<Row>) async throws {
    origins.startOver()
    let (_, summary) = try await page(1, of: PagedList(paginator, pageSize: pageSize), after: Reading())
    try Console.print("Page 1 again: \(summary)")
  }

  /// The next screenful, once the list has it.
  private func page(_ number: Int, of list: PagedListOf<Row>, after reading: Reading) async throws
    -> (rows: [Row], summary: String)
  {
    let start = ContinuousClock.now
    let wasReadAhead = !unread(in: list.snapshot, after: reading).isEmpty
    if number == 1 { await list.start() }
    var snapshot = list.snapshot
    while true {
      let unreadCount = unread(in: snapshot, after: reading).count
      if let gap = snapshot.gaps.first(where: { $0.index == snapshot.items.count - unreadCount }) {
        if let error = gap.state.error { throw error }
        await list.fill(gap.id)
      } else if unreadCount == 0, !snapshot.next.isAtEnd {
        if let error = snapshot.hasLoaded ? snapshot.next.error : snapshot.refresh.error { throw error }
        // This joins the load that scrolling began.
        await list.loadNext()
      } else {
        break
      }
      snapshot = list.snapshot
    }
    let waited = ContinuousClock.now - start
    let note = snapshot.isStale ? " (stale)" : wasReadAhead ? " (read ahead)" : ""
    return (
      Array(unread(in: snapshot, after: reading).prefix(pageSize)),
      "from \(origins.origin(ofPage: number))\(note), waited \(waited.inMilliseconds)"
    )
  }

  /// The reader's place is a row and not an index, since rows above it can come and go.
  private func unread(in snapshot: PagedListOf<Row>.Snapshot, after reading: Reading)
    -> some Collection<Row>
  {
    for id in reading.ids.reversed() {
      if let place = snapshot.items.lastIndex(where: { $0.id == id }) {
        return snapshot.items[(place + 1)...]
      }
    }
    return snapshot.items[...]
  }
}
