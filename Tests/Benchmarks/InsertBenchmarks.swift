import Foundation
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport

/// What ten times the live messages cost, in the CPU time of the whole process. The store catches up after each
/// message, so no two share any work.
struct InsertBenchmarks {
  struct Chat {
    var hasStore: Bool
    var direction: PageDirection

    /// Milliseconds for `count` messages.
    func cost(of count: Int) throws -> Double {
      let (clock, folder) = (ManualPaginatorClock(mode: .stepped), try ScratchFolder())
      var (config, diskConfig) = (PaginatorConfig(), PageDirectoryConfig())
      (config.clock, diskConfig.clock) = (clock, clock)
      let disk = try PageDirectory(at: folder.url, maxBytes: 50_000_000, config: diskConfig)
      let posts = SamplePost.page(0, size: 20 + count)
      let paginator = CallbackPaginator(
        dataSource: CollectionDataSource(posts.prefix(20)),
        store: hasStore ? disk.store(for: SamplePost.self, scope: ["chat"], schemaVersion: 1) : nil,
        config: config)
      let list = PagedList(paginator, pageSize: 20)
      list.perform(.start)
      clock.settle()

      let start = processTime()
      for post in posts.dropFirst(20) {
        list.insert(post, at: direction == .forward ? .end : .start)
        paginator.flush { _ in }
        clock.settle()
      }
      let elapsed = processTime() - start

      keep(folder)
      guard list.snapshot.items.count == posts.count else { throw WrongResult() }
      return elapsed
    }
  }

  func run() async throws -> [Comparison] {
    var comparisons: [Comparison] = []
    for count in [200, 2000] {
      for hasStore in [false, true] {
        for direction in [PageDirection.forward, .backward] {
          let chat = Chat(hasStore: hasStore, direction: direction)
          let figures = try await alternating(rounds: count > 200 ? 1 : 3) {
            try chat.cost(of: count * 10)
          } against: {
            try chat.cost(of: count)
          }
          let name =
            "\(count * 10) inserts against \(count), at the \(direction == .forward ? "end" : "start") of a "
            + "list with \(hasStore ? "a file store" : "memory only")"
          comparisons.append(Comparison(name, figures, unit: "ms", atMost: 15))
        }
      }
    }
    return comparisons
  }
}
