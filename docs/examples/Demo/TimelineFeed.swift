import PaginatorCore

/// A newest-first feed in this process, whose cursors are post IDs and lead both ways.
actor TimelineFeed {
  struct Post: Codable, Identifiable {
    let id: Int
  }

  /// The requests that were answered, and those that failed for want of a network.
  struct Requests {
    var answered = 0
    var failed = 0
  }

  private var newestID = 0
  private var isOnline = true
  private var requests = Requests()

  var ids: [Int] { Array(stride(from: newestID, to: 0, by: -1)) }

  nonisolated var dataSource: CursorDataSource<Post> {
    CursorDataSource(
      hasStableKeys: true, directional: { try await self.page(from: $0.flatMap { Int($0) }, $1, limit: $2) })
  }

  func publish(_ count: Int) { newestID += count }

  func setOnline(_ isOnline: Bool) { self.isOnline = isOnline }

  /// The requests since the last call.
  func takeRequests() -> Requests {
    defer { requests = Requests() }
    return requests
  }

  private func page(from cursor: Int?, _ direction: PageDirection, limit: Int) throws -> CursorSlice<Post> {
    guard isOnline else {
      requests.failed += 1
      throw Offline()
    }
    requests.answered += 1
    let page =
      direction == .forward
      ? ids.filter { $0 < cursor ?? .max }.prefix(limit) : ids.filter { $0 > cursor ?? 0 }.suffix(limit)
    // Even the newest page leads back, as Mastodon's does, since more may be posted.
    return CursorSlice(
      page.map(Post.init), previous: page.first.map { "\($0)" },
      next: page.last.flatMap { $0 > 1 ? "\($0)" : nil })
  }
}
