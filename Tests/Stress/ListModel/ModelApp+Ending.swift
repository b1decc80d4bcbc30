import PaginatorList
import PaginatorTesting

/// How every scenario ends: the server goes quiet, and the list must come to hold its feed.
extension ModelApp {
  /// Whatever has happened, a quiet server can be read to its last row.
  func readToTheEnd() throws {
    server.disarm()
    server.isOffline = false
    try perform(.filter(1))
    while !history.pending.isEmpty {
      try layOut()
      try perform(.edit(.rollBack, row: 0))
    }
    try rest()
    var loads = 0
    for command in [Scenario.Command.retry, .catchUpAtEnd] {
      try perform(command)
      try rest()
      while !list.snapshot.next.isAtEnd {
        // Cursors that have expired lead nowhere, and only the app can choose to start from the top.
        let isStuck = list.snapshot.next.error?.code == .invalidKey || !list.snapshot.hasLoaded
        try scroll { screen.scroll(to: .bottom) }
        try perform(isStuck ? .refresh : .loadNext)
        try rest()
        loads += 1
        try require(loads < ListChecks.runawayCalls, "it never reaches the end")
      }
    }
    guard server.showsSlides, list.snapshot.next.error == nil, let last = server.feed.last else { return }
    // If only re-ranked rows are left, a new one may lie before them all, where the list has not looked.
    let hasOnlyMovedRows =
      !checks.shownIDs.isEmpty && checks.shownIDs.allSatisfy { server.records[$0].hasMoved }
    if hasOnlyMovedRows, server.records[last].bornAfter > 0 || list.snapshot.previous.hasMore { return }
    let hasLast =
      history.isHidden(last) || server.records[last].hasMoved
      || list.snapshot.items.contains {
        $0.id >= 0 && server.records[$0.id].rank >= server.records[last].rank
      }
    try require(
      hasLast || !list.snapshot.gaps.isEmpty, "the list ends before the feed does", "\(last)")
  }

  /// Every gap can be filled, and then a timeline holds exactly the rows that its server has, in their order.
  func fillEveryGap() throws {
    try perform(.loadLatest)
    try rest()
    let isExact = setup.drift == .timeline && server.showsSlides && setup.maxPages == nil
    try closeGaps()
    guard isExact else { return }
    if list.snapshot.isStale {
      // Rows that were kept are checked only when the reader comes to them.
      for way in [-1, 1] {
        for _ in 0...server.records.count {
          try scroll { screen.scroll(by: way) }
          try finishLoads()
        }
      }
      try closeGaps()
    }
    // A fill that displaces the newest row leaves that edge open.
    for _ in 0..<3 where (setup.newestEdge == .start ? list.snapshot.previous : list.snapshot.next).hasMore {
      try perform(setup.newestEdge == .start ? .loadPrevious : .loadNext)
      try rest()
    }
    try checkListIsFeed()
  }

  private func closeGaps() throws {
    for turn in 0... {
      try require(turn < max(ListChecks.runawayCalls / 10, server.records.count), "a gap never closes")
      let snapshot = list.snapshot
      let errors = snapshot.gaps.compactMap(\.state.error)
      try require(errors.allSatisfy { $0.code == .feedChanged }, "a gap fails on a quiet server")
      guard !snapshot.gaps.isEmpty else { break }
      try perform([.fillLastGap, .fillFirstGap][server.records.count % 2])
      try rest()
    }
  }

  private func checkListIsFeed() throws {
    let snapshot = list.snapshot
    let isFixed = { (id: Int) in !self.server.records[id].isDeleted && !self.server.records[id].hasMoved }
    let (held, feed) = (snapshot.items.map(\.id).filter(isFixed), server.feed.filter(isFixed))
    let isWhole = (setup.newestEdge == .start ? snapshot.next : snapshot.previous).isAtEnd
    let expected =
      isWhole ? feed : Array(setup.newestEdge == .start ? feed.prefix(held.count) : feed.suffix(held.count))
    try require(held == expected, "the filled list is not the feed", "\(expected.runs)")
  }
}
