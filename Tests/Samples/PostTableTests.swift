import PaginatorList
import TestSupport
import Testing

@testable import Samples

@Suite(.timeLimit(.minutes(5))) @MainActor struct PostTableTests {
  @MainActor final class Server {
    /// Every eighth is by ann.
    var posts = (1...200).map { Post(id: $0, author: $0 % 8 == 0 ? "ann" : "bob") }
    var requestedPages: [Int] = []
    var beforeReply: @MainActor (_ page: Int) async throws -> Void = { _ in }

    func page(_ page: Int, size: Int, of query: PostQuery) async throws -> PageSlice<Post> {
      requestedPages.append(page)
      try await beforeReply(page)
      let matches = posts.filter { $0.author.hasPrefix(query.filter) }
      let sorted = query.sort == .newest ? matches.reversed() : matches
      return PageSlice(Array(sorted.dropFirst((page - 1) * size).prefix(size)), totalCount: matches.count)
    }
  }

  let server = Server()
  let table: PostTable
  var ids: [Int] { table.rows.map(\.id) }

  init() async {
    table = PostTable(config: .manualTime) { [server] in try await server.page($1, size: $2, of: $0) }
    await table.show()
  }

  @Test func buttonsFollowThePageAndAVisitedPageIsCached() async {
    #expect(ids == Array(1...20) && table.buttons == [1, 2, 3, 10])
    await table.show { $0.page = 6 }
    #expect(ids == Array(101...120) && table.buttons == [1, 4, 5, 6, 7, 8, 10])
    await table.show { $0.page = -4 }
    #expect(table.choice.page == 1 && ids == Array(1...20) && server.requestedPages == [1, 6])
  }

  @Test func sizeAndSortChangeThePages() async {
    await table.show { ($0.size, $0.page) = (75, 3) }
    #expect(ids == Array(151...200) && table.totalPages == 3)
    await table.show { $0.query.sort = .newest }
    #expect(ids == (1...50).reversed())
  }

  @Test func aFilterThatLeavesFewerPagesShowsTheLast() async {
    await table.show { $0.page = 9 }
    await table.show { $0.query.filter = "ann" }
    #expect(table.choice.page == 2 && table.buttons == [1, 2] && ids == [168, 176, 184, 192, 200])
    await table.show { $0.query.filter = "nobody" }
    #expect(table.choice.page == 1 && table.buttons == [] && ids == [] && table.error == nil)
  }

  @Test func cachedPagesDoNotBringBackAnOldTotal() async {
    server.posts.removeLast(195)
    await table.show { $0.page = 9 }
    #expect(table.totalPages == 1 && ids == Array(1...5))
  }

  @Test(arguments: [false, true]) func aSlowReplyDoesNotReplaceANewerPage(fails: Bool) async {
    let (arrivals, arrive) = AsyncStream<CheckedContinuation<Void, Never>>.makeStream()
    server.beforeReply = { page in
      guard page == 2 else { return }
      await withCheckedContinuation { arrive.yield($0) }
      if fails { throw Broken() }
    }
    let slow = Task { await table.show { $0.page = 2 } }
    var held = arrivals.makeAsyncIterator()
    let reply = await held.next()
    #expect(table.isLoading && ids == Array(1...20))
    await table.show { $0.page = 3 }
    reply?.resume()
    await slow.value
    #expect(table.choice.page == 3 && ids == Array(41...60) && table.error == nil && !table.isLoading)
  }

  @Test func aFailureKeepsTheRowsUntilARetry() async {
    server.beforeReply = { _ in throw Broken() }
    await table.show { $0.page = 2 }
    #expect(table.error != nil && !table.isLoading && ids == Array(1...20))
    server.beforeReply = { _ in }
    await table.show()
    #expect(table.error == nil && ids == Array(21...40))
  }

  @Test func aBadSizeIsAnError() async {
    await table.show { $0.size = 0 }
    #expect((table.error as? PaginatorError)?.code == .invalidPageSize)
  }
}
