import Foundation
import PaginatorAccount

/// A reader leaves a timeline, and comes back to thousands of new posts. Each step is drawn from the list.
struct TimelineStory {
  private typealias List = PagedListOf<TimelineFeed.Post>

  struct Mismatch: Error, CustomStringConvertible {
    var description: String { "the list does not hold exactly the feed's posts" }
  }

  private let pageSize = 20
  private let missed = 5000
  private let feed = TimelineFeed()
  private let folder = FileManager.default.temporaryDirectory.appendingPathComponent("timeline-\(UUID())")

  func tell() async throws {
    defer { try? FileManager.default.removeItem(at: folder) }
    try Console.print("A timeline in pages of \(pageSize). \(TimelineDrawing.legend)")
    await feed.publish(60)
    try await launch(read)
    await feed.publish(missed)
    try Console.print("\nThe app quits. \(missed) posts arrive.")
    await feed.setOnline(false)
    try await launch(findNewPosts)
    try Console.print("\nThe app quits.")
    await feed.setOnline(false)
    try await launch(fillTheGap)
    try await launch(logOut)
  }

  private func read(_ list: List, _: PagedAccount) async throws {
    try await draw("Open the timeline", list)
    for index in 0..<35 where index < list.snapshot.items.count {
      let items = list.snapshot.items
      list.itemAppeared(items[index].id)
      if index > 0 { list.itemDisappeared(items[index - 1].id) }
      await list.settled()
    }
    try await draw("Read down", list)
  }

  private func findNewPosts(_ list: List, _ account: PagedAccount) async throws {
    try await draw("Reopen offline, from disk", list)
    await feed.setOnline(true)
    await account.resume()
    try await draw("Go online, and check for new posts", list)
    list.revealStaged()
    try await draw("Reveal them", list)
  }

  private func fillTheGap(_ list: List, _: PagedAccount) async throws {
    try await draw("Reopen offline, with the gap", list)
    await feed.setOnline(true)
    try await fill(list, pages: 1)
    try await draw("Go online, and tap the gap", list)
    try await fill(list, pages: 2 * missed / pageSize)
    try await draw("Fill the rest", list)
    let ids = await feed.ids
    guard list.snapshot.items.map(\.id) == ids else { throw Mismatch() }
    try Console.print(
      "\nThe list holds exactly the feed's \(ids.count) posts. The reader had missed \(missed / pageSize) pages."
    )
  }

  private func logOut(_ list: List, _ account: PagedAccount) async throws {
    try Console.print("\nThe app is opened again. The account reports:\n\(account.report())")
    try await account.logOut()
    let files = try FileManager.default.subpathsOfDirectory(atPath: folder.path)
    let pageCount = files.count { $0.hasSuffix(".page") }
    try Console.print(
      "\nLog out: \(list.snapshot.items.count) posts are left, and \(pageCount) pages on disk.")
  }

  private func fill(_ list: List, pages: Int) async throws {
    for _ in 0..<pages {
      guard let gap = list.snapshot.gaps.first else { return }
      if let error = gap.state.error { throw error }
      await list.fill(gap.id)
    }
  }

  /// One run of the app. Only the folder outlasts it.
  private func launch(_ use: (List, PagedAccount) async throws -> Void) async throws {
    var config = PagedListConfig()
    // The usual distance follows the reader's speed, so the counts would differ from run to run.
    config.prefetch = .fixed(rows: pageSize / 2)
    let account = try PagedAccount(id: "reader", in: folder)
    let list = account.list("home", feed.dataSource, pageSize: pageSize, newest: .start, config: config)
    await list.start()
    if let row = list.snapshot.anchor ?? list.snapshot.items.first?.id { list.itemAppeared(row) }
    try await use(list, account)
    try await account.suspend()
  }

  private func draw(_ step: String, _ list: List) async throws {
    await list.settled()
    let requests = await feed.takeRequests()
    let cost = "\(requests.answered) request\(requests.answered == 1 ? "" : "s")"
    let failures = requests.failed > 0 ? ", \(requests.failed) failed" : ""
    let drawing = TimelineDrawing.text(of: list.snapshot, reader: list.position?.anchor)
    try Console.print("\n\(step): \(cost)\(failures)\n  \(drawing)")
  }
}
