import Foundation
import PaginatorHTTP
import PaginatorList
import PaginatorTesting
import Testing

/// Lists over links whose parameters say how they lead on.
@Suite(.timeLimit(.minutes(5))) struct LinkedFeedTests {
  struct Server: HTTPPageTransport {
    var total = -1
    /// Gives a page, and the queries of its links by their relation.
    let reply: @Sendable (_ query: [String: Int]) -> (rows: [SamplePageItem], links: [String: String])

    func send(_ request: HTTPPageRequest) async throws -> HTTPPageResponse {
      let items = URLComponents(url: request.url, resolvingAgainstBaseURL: false)?.queryItems ?? []
      let (rows, links) = reply(items.reduce(into: [:]) { $0[$1.name] = $1.value.flatMap { Int($0) } })
      let count = ["X-Total-Count": "\(total)"]
      let header = links.map { "<https://api.test/posts?\($1)>; rel=\"\($0)\"" }.joined(separator: ", ")
      return HTTPPageResponse(
        status: 200, headers: links.isEmpty ? count : count.merging(["Link": header]) { $1 },
        body: try JSONEncoder().encode(rows))
    }

    func list(clock: ManualPaginatorClock = ManualPaginatorClock()) throws -> PagedListOf<SamplePageItem> {
      var http = HTTPSourceConfig()
      http.transport = self
      var config = PaginatorConfig()
      config.clock = clock
      let url = try #require(URL(string: "https://api.test/posts"))
      let source = HTTPDataSource(
        SamplePageItem.self, url: url, style: .linkHeader().readingHeaders(total: "X-Total-Count"),
        config: http)
      return PagedList(CallbackPaginator(dataSource: source, config: config), pageSize: 20)
    }
  }

  /// A negative total is none.
  @Test(arguments: ["page", "offset"], [-1, Int.min])
  func linkThatCountsSkipsNoRowAfterADelete(parameter: String, total: Int) async throws {
    let posts = FakePageServer(SamplePageItem.items(1...60))
    let clock = ManualPaginatorClock()
    let list = try Server(total: total) { query in
      let start = parameter == "page" ? (query["page", default: 1] - 1) * 20 : query["offset", default: 0]
      let next = parameter == "page" ? start / 20 + 2 : start + 20
      let links = start + 20 < posts.items.count ? ["next": "\(parameter)=\(next)"] : [:]
      return (Array(posts.items.dropFirst(start).prefix(20)), links)
    }.list(clock: clock)
    await list.start()
    posts.removeAll { $0.id == 3 }
    clock.advance(by: .seconds(10))
    for _ in 0..<4 { await list.loadNext() }
    #expect(list.snapshot.items.map(\.id).filter { $0 != 3 } == posts.items.map(\.id))
    #expect(list.snapshot.gaps.isEmpty)
  }

  @Test(arguments: [25, 100]) func sinceIDLinkLeavesAGapOnlyAfterAFullPage(newest: Int) async throws {
    let posts = FakePageServer(SamplePageItem.items((1...20).reversed()))
    let list = try Server { query in
      let between = posts.items.filter {
        $0.id > query["since_id", default: 0] && $0.id < query["max_id", default: .max]
      }
      let page = Array(between.prefix(20))
      guard let first = page.first, let last = page.last else { return ([], [:]) }
      return (page, ["next": "max_id=\(last.id)", "prev": "since_id=\(first.id)"])
    }.list()
    await list.start()
    for id in 21...newest { posts.insert(SamplePageItem(id: id), at: 0) }
    await list.loadPrevious()
    #expect(list.snapshot.gaps.map(\.index) == (newest == 100 ? [20] : []))
    for _ in 0..<5 {
      if let gap = list.snapshot.gaps.first { await list.fill(gap.id) }
    }
    #expect(list.snapshot.items.map(\.id) == Array((1...newest).reversed()))
  }
}
