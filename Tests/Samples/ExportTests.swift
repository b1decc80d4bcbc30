import Foundation
import PaginatorAsync
import TestSupport
import Testing

@testable import Samples

struct ExportTests {
  @Test func exportSurvivesAKillAndThenGetsOnlyWhatIsNew() async throws {
    let (folder, count, saved) = (try ScratchFolder(), Box(500), Box<[Int]>([]))
    let source = CursorDataSource { cursor, limit in
      let ids = (0..<count.value).dropFirst(cursor.flatMap(Int.init) ?? 0).prefix(limit)
      return CursorSlice(
        ids.map { Post(id: $0) }, next: "\(ids.upperBound)", hasMore: ids.upperBound < count.value)
    }
    func launch(killedAt limit: Int = .max) async throws {
      let paginator = CallbackPaginator(dataSource: source, config: .manualTime)
      try await export(paginator, checkpoint: folder.url.appendingPathComponent("key")) { posts in
        if saved.value.count >= limit { throw Broken() }
        saved.value += posts.map(\.id)
      }
    }
    await #expect(throws: Broken()) { try await launch(killedAt: 200) }
    try await launch()
    count.value = 503
    try await launch()
    #expect(saved.value == Array(0..<503))
  }
}
