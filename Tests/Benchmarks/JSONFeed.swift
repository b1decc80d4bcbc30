import Foundation
import PaginatorList

/// A feed of 1,000 posts that answers at once, and decodes each page of 20 from JSON.
struct JSONFeed: Sendable {
  static let pageCount = 50
  static let rowCount = pageCount * 20

  let bodies: [Data]

  init() throws {
    bodies = try (0..<Self.pageCount).map { try JSONEncoder().encode(SamplePost.page($0, size: 20)) }
  }

  var source: CursorDataSource<SamplePost> {
    CursorDataSource { cursor, _ in
      let number = cursor.flatMap { Int($0) } ?? 0
      return CursorSlice(try page(number), next: number + 1 < Self.pageCount ? "\(number + 1)" : nil)
    }
  }

  @Sendable func page(_ number: Int) throws -> [SamplePost] {
    try JSONDecoder().decode([SamplePost].self, from: bodies[number])
  }
}

extension PagedList {
  /// Loads the whole feed.
  func loadAll() async {
    await start()
    while snapshot.next.hasMore { await loadNext() }
  }
}
