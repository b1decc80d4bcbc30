import Foundation
import PaginatorAccount
import TestSupport

/// The CPU time from opening an account to its first rows, beside reading one JSON file of 20. Each is a process
/// of its own, so that it pays for the first use of each type.
@MainActor struct LaunchBenchmarks {
  /// What such a process does with a path.
  enum Launch: String {
    case account = "--launch-account"
    case file = "--launch-file"

    /// Prints its time in milliseconds, and ends the process.
    func run(at path: String) async throws {
      let start = processTime()
      @Sendable func finish(rowCount: Int) {
        guard rowCount > 0 else { return }
        FileHandle.standardOutput.write(Data("\(processTime() - start)".utf8))
        _exit(0)
      }
      let url = URL(fileURLWithPath: path)
      guard self == .account else {
        return finish(
          rowCount: try JSONDecoder().decode([SamplePost].self, from: Data(contentsOf: url)).count)
      }
      let account = try PagedAccount(id: "me", in: url)
      let list = account.list("home", CursorDataSource<SamplePost> { _, _ in throw offline })
      let observation = list.observe { finish(rowCount: $0.items.count) }
      await list.start()
      keep((account, observation))
    }

    fileprivate func milliseconds(at url: URL) async throws -> Double {
      guard let time = Double(try await ProgramRun("paginator-benchmarks", [rawValue, url.path]).output)
      else {
        throw WrongResult()
      }
      return time
    }
  }

  func run() async throws -> [Comparison] {
    let feed = try JSONFeed()
    var comparisons: [Comparison] = []
    for (place, row) in [("at the top", nil), ("at a saved place", 500)] {
      for likeCount in [0, JSONFeed.rowCount] {
        let scratch = try ScratchFolder()
        let file = scratch.url.appendingPathComponent("page.json")
        try feed.bodies[0].write(to: file)
        try await store(feed, readTo: row, likeCount: likeCount, in: scratch.url)
        let times = try await alternating(rounds: 21) {
          try await Launch.account.milliseconds(at: scratch.url)
        } against: {
          try await Launch.file.milliseconds(at: file)
        }
        comparisons.append(
          Comparison("\(place), with \(likeCount) likes saved", times, unit: "ms", atMost: 8))
      }
    }
    return comparisons
  }

  private func store(_ feed: JSONFeed, readTo row: Int?, likeCount: Int, in folder: URL) async throws {
    let account = try PagedAccount(id: "me", in: folder)
    let list = account.list("home", feed.source)
    await list.loadAll()
    for id in 0..<likeCount { list.update(id) { $0.likes += 1 } }
    if let row { list.itemAppeared(row) }
    try await account.suspend()
    keep(list)
  }
}
