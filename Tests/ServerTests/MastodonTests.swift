import Foundation
import PaginatorAccount
import PaginatorHTTP
import PaginatorTesting
import TestSupport
import Testing

@testable import Samples

@Suite(.needsServers, .serialized, .timeLimit(.minutes(1)))
@MainActor struct MastodonTests {
  let clock = ManualPaginatorClock()
  let folder: ScratchFolder

  init() throws { folder = try ScratchFolder() }

  /// Overnight the stored pages go stale, and in a minute they do not.
  @Test(arguments: [(missed: 5000, secondsAway: 8 * 3600.0), (missed: 310, secondsAway: 60)])
  func aReaderComesBackAndMissesNothing(missed: Int, secondsAway: TimeInterval) async throws {
    let server = try await MastodonFeed(rows: 100)
    let readersRow = try await server.ids[30]
    var oldRows: [String] = []
    try await launch(on: server) { list, _ in
      await list.scroll(to: 30)
      oldRows = list.ids
    }

    try await server.add(missed)
    let feed = try await server.ids
    let newest = Array(feed.prefix(20))
    clock.now += secondsAway
    try await server.setOnline(false)
    try await launch(on: server) { list, account in
      #expect(list.snapshot.anchor == readersRow)
      #expect(list.ids == oldRows)
      await list.show(readersRow)

      try await server.setOnline(true)
      let requests = try await server.requests {
        await account.resume()
        await list.settled()
      }
      // With the server back, stale rows near the reader are renewed too.
      #expect(requests.first == "limit=20" && requests.count == (secondsAway > 3600 ? 3 : 1))
      #expect(list.snapshot.stagedCount == 20)
      #expect(list.ids == oldRows)

      list.revealStaged()
      #expect(list.ids == newest + oldRows)
      #expect(list.snapshot.gaps.map(\.index) == [20])
    }

    clock.now += secondsAway
    try await server.setOnline(false)
    try await launch(on: server) { list, account in
      #expect(list.snapshot.anchor == readersRow)
      #expect(list.ids == newest + oldRows)
      #expect(list.snapshot.gaps.map(\.index) == [20])
      await list.show(readersRow)

      try await server.setOnline(true)
      let requests = try await server.requests { await list.fillGaps() }
      #expect(Double(requests.count) <= 1.2 * Double(missed) / 20)
      #expect(list.snapshot.gaps.isEmpty)
      #expect(list.position?.anchor == readersRow)
      await list.loadToEnd()
      #expect(list.ids == feed)
    }
  }

  @Test func aLinkThatSkipsLeavesAGapAndNoHole() async throws {
    let server = try await MastodonFeed(rows: 50)
    var http = HTTPSourceConfig()
    http.hasStableKeys = true
    http.skipsToNewest = .backward
    let source = HTTPDataSource(
      Status.self, url: try server.url("followers"), style: .linkHeader(), pageSizeParameter: "limit",
      config: http)
    let list = PagedList(source.paginator, pageSize: 20)
    await list.start()
    let oldRows = list.ids

    try await server.add(210)
    let feed = try await server.ids
    let requests = try await server.requests { await list.loadPrevious() }
    #expect(requests == ["limit=20&since_id=\(feed[210])"])
    #expect(list.ids == feed.prefix(20) + oldRows)
    #expect(list.snapshot.gaps.map(\.index) == [20])

    let fills = try await server.requests { await list.fillGaps() }
    #expect(Double(fills.count) <= 1.2 * 210 / 20)
    #expect(list.snapshot.gaps.isEmpty)
    await list.loadToEnd()
    #expect(list.ids == feed)
  }

  /// One run of the app, which shares only its folder with the others.
  private func launch(
    on server: MastodonFeed, _ use: (PagedListOf<Status>, PagedAccount) async throws -> Void
  ) async throws {
    var config = PagedAccountConfig()
    // On a clock that stands still, a retry would wait for ever.
    config.paginator.retryPolicy = .never
    let account = try PagedAccount(id: "me", in: folder.url, clock: clock, config: config)
    let list = homeTimeline(of: account, url: try server.url("home"), token: "test")
    await list.start()
    await list.settled()
    try await use(list, account)
    await list.settled()
    try await account.suspend()
  }
}

/// What a reader does. Every loop is bounded, so that a list that is stuck fails an expectation.
extension PagedList<Status, Status.ID> {
  fileprivate var ids: [String] { snapshot.items.map(\.id) }

  fileprivate func show(_ id: String) async {
    itemAppeared(id)
    await settled()
  }

  /// From the top, on a screen that is one row high.
  fileprivate func scroll(to last: Int) async {
    for index in 0...last where index < ids.count {
      await show(ids[index])
      if index > 0 { itemDisappeared(ids[index - 1]) }
    }
  }

  fileprivate func fillGaps() async {
    for _ in 0..<1000 {
      guard let gap = snapshot.gaps.first else { break }
      await fill(gap.id)
    }
    await settled()
  }

  fileprivate func loadToEnd() async {
    for _ in 0..<10 where !snapshot.next.isAtEnd { await loadNext() }
  }
}
