import PaginatorAccount
import TestSupport

/// The CPU time that reading a feed of 1,000 rows takes, beside a pager that is written by hand.
@MainActor struct ScrollBenchmarks {
  func run() async throws -> [Comparison] {
    let feed = try JSONFeed()
    let onAccount = try await alternating(rounds: 21) {
      let scratch = try ScratchFolder()
      let account = try PagedAccount(id: "me", in: scratch.url)
      defer { keep(scratch) }
      return try await processTime {
        await scroll(account.list("home", feed.source))
        try await account.suspend()
      }
    } against: {
      await scrollByHand(feed)
    }
    let inMemory = await alternating(rounds: 21) {
      await processTime { await scroll(PagedList(feed.source)) }
    } against: {
      await scrollByHand(feed)
    }
    return try await [
      Comparison("scrolling an account's list, with saving it", onAccount, unit: "ms", atMost: 8),
      Comparison("scrolling a list that is in memory only", inMemory, unit: "ms", atMost: 3),
    ] + appearances(in: feed)
  }

  private func appearances(in feed: JSONFeed) async throws -> [Comparison] {
    let scratch = try ScratchFolder()
    let account = try PagedAccount(id: "me", in: scratch.url)
    let list = account.list("home", feed.source)
    let pager = PlainPager(pageCount: JSONFeed.pageCount, load: feed.page)
    await list.loadAll()
    try await account.suspend()
    while let load = pager.loadNext() { try await load.value }

    let ids = 200..<700
    func compare(_ report: (Int) -> Void) async -> (value: Double, baseline: Double) {
      await alternating(rounds: 21) {
        await time(each: ids.count) { for id in ids { report(id) } }
      } against: {
        await time(each: ids.count) { for id in ids { pager.itemAppeared(id) } }
      }
    }
    let alone = await compare(list.itemAppeared)
    let withExits = await compare { id in
      list.itemAppeared(id)
      list.itemDisappeared(id > ids.lowerBound + 7 ? id - 8 : id + ids.count - 8)
    }
    keep(scratch)
    return [
      Comparison("itemAppeared", alone, atMost: 40),
      Comparison("itemAppeared and itemDisappeared", withExits, atMost: nil),
    ]
  }

  private func scroll(_ list: PagedListOf<SamplePost>) async {
    let (counts, continuation) = AsyncStream<Int>.makeStream()
    let observation = list.observeOnMainActor { continuation.yield($0.items.count) }
    list.perform(.start)
    await read(counts, reporting: list.itemAppeared)
    observation.cancel()
  }

  private func scrollByHand(_ feed: JSONFeed) async -> Double {
    await processTime {
      let (counts, continuation) = AsyncStream<Int>.makeStream()
      let pager = PlainPager(pageCount: JSONFeed.pageCount, load: feed.page)
      pager.onChange = { continuation.yield($0) }
      pager.loadNext()
      await read(counts, reporting: pager.itemAppeared)
    }
  }

  /// Has each row appear as soon as it is there.
  private func read(_ rowCounts: AsyncStream<Int>, reporting itemAppeared: (Int) -> Void) async {
    var seen = 0
    for await count in rowCounts {
      for id in seen..<count { itemAppeared(id) }
      seen = count
      if seen == JSONFeed.rowCount { return }
    }
  }
}
