import Foundation
import PaginatorFileStore
import PaginatorList
import TestSupport

/// A like, up to `flush`, against reading one stored page and writing it again.
struct EditBenchmarks {
  private typealias Items = SharedItems<SamplePost, Int>

  /// One launch of an app whose feeds all have the same posts.
  private struct App {
    let disk: PageDirectory
    let items: Items?
    var feeds: [(paginator: CallbackPaginator<SamplePost>, list: PagedListOf<SamplePost>)] = []

    init(in folder: ScratchFolder, isShared: Bool, pageSize: Int, listCount: Int = 1) async throws {
      disk = try PageDirectory(at: folder.url, maxBytes: 1 << 30)
      items =
        isShared ? Items(id: { $0.id }, store: disk.store(for: Items.Record.self, scope: ["edits"])) : nil
      for number in 0..<listCount {
        let paginator = EditBenchmarks.paginator(number, on: disk, pageSize: pageSize)
        let list =
          items.map { PagedList(paginator, pageSize: pageSize, sharing: $0) }
          ?? PagedList(paginator, pageSize: pageSize)
        await list.start()
        await list.settled()
        try await paginator.flush()
        feeds.append((paginator, list))
      }
      try await items?.flush()
    }

    func timeLike() async throws -> Double {
      try await time {
        precondition(feeds[0].list.update(3) { $0.likes += 1 } == .applied)
        try await items?.flush()
        try await feeds[0].paginator.flush()
      }
    }
  }

  private static let pageCount = 2000

  func run() async throws -> [Comparison] {
    var comparisons = try await likes(pageSize: 50, areTargets: true) + likes(pageSize: 20, areTargets: false)
    for (name, work) in [("shared items", PeakMemory.sharedEdits), ("a list that shares nothing", .edits)] {
      let (many, few) = (try await work.megabytes(rows: 100_000), try await work.megabytes(rows: 10_000))
      comparisons.append(
        Comparison(
          "peak memory of \(name) after 100,000 edits, against 10,000 and 10 MB", (many, few + 10),
          unit: "MB", atMost: 1))
    }
    return comparisons
  }

  /// Replaces that many different posts, while a prefetch is paused, and waits for the store now and then.
  static func edit(times count: Int, isShared: Bool) async throws {
    let folder = try ScratchFolder()
    let app = try await App(in: folder, isShared: isShared, pageSize: 20)
    let (paginator, list) = app.feeds[0]
    paginator.isPrefetchingPaused = true
    list.itemAppeared(19)
    for number in 0..<count {
      list.update(number % 20) { $0.likes += 1 }
      if let items = app.items, let post = SamplePost.page(number, size: 1).first {
        items.replace(number, with: post)
      }
      guard number % 500 == 0 else { continue }
      try await app.items?.flush()
      try await paginator.flush()
    }
    keep(folder)
  }

  private static func paginator(_ number: Int, on disk: PageDirectory, pageSize: Int) -> CallbackPaginator<
    SamplePost
  > {
    let source = InlineSource<SamplePost>(firstKey: "0") { request in
      let page = Int(request.key) ?? 0
      return PaginatorPage(
        content: SamplePost.page(page, size: pageSize), key: request.key, nextKey: "\(page + 1)")
    }
    var config = PaginatorConfig()
    config.timeToLive = .seconds(3600)
    return CallbackPaginator(
      dataSource: source, store: disk.store(for: SamplePost.self, scope: ["\(number)"]), config: config)
  }

  private func likes(pageSize: Int, areTargets: Bool) async throws -> [Comparison] {
    let folder = try ScratchFolder()
    let first = try await App(in: folder, isShared: true, pageSize: pageSize)
    for page in 0..<Self.pageCount {
      _ = try await first.feeds[0].paginator.fetch(key: "\(page)", pageSize: pageSize)
      try await first.feeds[0].paginator.flush()
    }
    let store = first.disk.store(for: SamplePost.self, scope: ["0"])
    func rewrite() async -> Double {
      await time(each: 20) {
        for id in (100..<120).map({ PageID(key: "\($0)", pageSize: pageSize) }) {
          store.peek(id) { if case .success(let page?) = $0 { store.write(page, for: id) { _ in } } }
        }
      }
    }
    func compare(_ name: String, atMost limit: Double?, _ value: () async throws -> Double) async throws
      -> Comparison
    {
      Comparison(
        "\(name), pages of \(pageSize)", try await alternating(value, against: rewrite),
        atMost: areTargets ? limit : nil)
    }

    let alone = try await App(in: folder, isShared: false, pageSize: pageSize)
    let sharing = try await App(in: folder, isShared: true, pageSize: pageSize, listCount: 10)
    defer { keep(folder) }
    return [
      try await compare("a like with 2,000 stored pages", atMost: 5, alone.timeLike),
      try await compare("the first like after a launch", atMost: 5) {
        try await App(in: folder, isShared: false, pageSize: pageSize).timeLike()
      },
      try await compare("a like in ten lists that share", atMost: 5, sharing.timeLike),
      try await compare("an insert at the start", atMost: 5) {
        try await time {
          alone.feeds[0].list.insert(SamplePost.page(-Int.random(in: 1...1_000_000), size: 1)[0], at: .start)
          try await alone.feeds[0].paginator.flush()
        }
      },
    ]
  }
}
