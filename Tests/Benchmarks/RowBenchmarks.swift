import PaginatorList
import PaginatorTesting

/// What it costs to read and filter a list's rows, beside an array of the same items.
struct RowBenchmarks {
  private let count: Int

  static func run() async -> [Comparison] { await Self(count: 1000).run() + Self(count: 100_000).run() }

  private func run() async -> [Comparison] {
    let posts = SamplePost.page(0, size: count)
    return await compare("\(count) posts", posts) { $0.likes + $0.text.utf8.count }
      + compare("\(count) pairs of integers", posts.map { ListBenchmarks.Row(id: $0.id) }) { $0.id }
  }

  @inline(__always)
  private func compare<Item: Identifiable<Int> & Sendable>(
    _ name: String, _ array: [Item], read: (Item) -> Int
  ) async -> [Comparison] {
    let isPost = Item.self == SamplePost.self
    let clock = ManualPaginatorClock(mode: .stepped)
    var config = PaginatorConfig()
    config.clock = clock
    let list = PagedList(
      CallbackPaginator(dataSource: CollectionDataSource(array), config: config), pageSize: 20)
    for _ in 0..<count / 20 {
      list.perform(.loadNext)
      clock.settle()
    }
    let all = list.snapshot
    let isShown: @Sendable (Item) -> Bool = { $0.id % 250 != 7 }
    list.setFilter(isShown)
    let filtered = list.snapshot

    let loop = await alternating(rounds: 21) {
      await timeSum { for item in all.items { $0 &+= read(item) } }
    } against: {
      await timeSum { for item in array { $0 &+= read(item) } }
    }
    let mapping = await alternating(rounds: 21) {
      await time(each: count) { keep(all.items.map(\.id)) }
    } against: {
      await time(each: count) { keep(array.map(\.id)) }
    }
    let indexing = await alternating(rounds: 21) {
      await timeSum { $0 = sumByIndex(all.items) }
    } against: {
      await timeSum { $0 = sumByIndex(array) }
    }
    let changes = await alternating(rounds: 21) {
      await timeSum { $0 = filtered.changes(since: all).deletes.count }
    } against: {
      await timeSum { $0 = array.filter(isShown).count }
    }
    var filters: [Comparison] = []
    for share in [250, 2] {
      // Each round hides other rows than the last.
      var hidden = 0
      let times = await alternating(rounds: 21) {
        hidden = (hidden + 1) % share
        return await time(each: count) { list.setFilter { [hidden] in $0.id % share != hidden } }
      } against: {
        await time(each: count) { keep(array.filter { $0.id % share != hidden }) }
      }
      filters.append(
        Comparison("\(name): hiding one in \(share), against Array.filter", times, atMost: isPost ? 3 : nil))
    }
    let isLong = count > 1000
    return filters + [
      Comparison("\(name): for-in, against an array", loop, atMost: isPost ? 4 : isLong ? 12 : nil),
      Comparison("\(name): map, against an array", mapping, atMost: nil),
      Comparison("\(name): unspecialized indexing, against an array", indexing, atMost: isLong ? 3 : nil),
      Comparison(
        "\(name): changes after a filter hides 0.4%, against Array.filter", changes,
        atMost: isLong ? 2.5 : nil),
    ]
  }

  /// Nanoseconds for each row. The sum is used, so that the optimizer must work it out.
  @inline(__always)
  private func timeSum(_ body: (inout Int) -> Void) async -> Double {
    var sum = 0
    let elapsed = await time(each: count) { body(&sum) }
    return sum > 0 ? elapsed : .nan
  }

  /// As SwiftUI's `ForEach` does it, from a module that cannot know the collection's type.
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private func sumByIndex<Rows: RandomAccessCollection>(_ rows: Rows) -> Int
  where Rows.Element: Identifiable<Int> {
    var (sum, index) = (0, rows.startIndex)
    while index != rows.endIndex {
      sum &+= rows[index].id
      index = rows.index(after: index)
    }
    return sum
  }
}
