import PaginatorAsync
import PaginatorHTTP
import TestSupport
import Testing

struct ComposingTests {
  private let cursors = HTTPPageStyle.cursor(items: ["rows"], next: ["next"], hasMore: ["more"])

  @Test func mappedPageIsRevalidatedByItsETag() async throws {
    let stub = Stub(json(#"[{"id":1},{"id":2}]"#, ["ETag": "v1"]), json("", status: 304))
    var http = HTTPSourceConfig()
    http.transport = stub
    let source = HTTPDataSource(Row.self, url: url("https://api.test/rows"), style: .offset(), config: http)
      .compactMap { $0.id == 2 ? nil : Row(id: $0.id * 10) }
    let paginator = CallbackPaginator(dataSource: source, config: .timeless)
    try await paginator.first()
    let renewed = try await paginator.first(.reload)
    #expect(stub.requests.value.map { $0.headers["If-None-Match"] } == [nil, "v1"])
    #expect(renewed.content == [Row(id: 10)])
    #expect(renewed.nextKey == "2")
  }

  @Test func lastPageKeepsItsCursor() async throws {
    let stub = Stub(json(#"{"rows":[{"id":1}],"next":"sync-7","more":false}"#))
    let paginator = stub.paginator(cursors)
    let page = try await paginator.first()
    #expect(page.nextKey == nil)
    _ = try await paginator.fetch(key: page.resumeKey(), pageSize: 2)
    #expect(stub.targets.last?.contains("cursor=sync-7") == true)
  }

  @Test func scrollHandleMayRepeat() async throws {
    let reply = { (rows: String) in json(#"{"rows":[\#(rows)],"next":"scroll"}"#) }
    let stub = Stub(reply(#"{"id":1}"#), reply(#"{"id":2}"#), reply(#"{"id":3}"#), reply(""))
    let paginator = stub.paginator(.cursor(items: ["rows"], next: ["next"])) {
      $0.allowsRepeatedCursors = true
    }
    #expect(try await paginator.ids() == [1, 2, 3])
    #expect(stub.targets.dropFirst().allSatisfy { $0.contains("cursor=scroll") })
  }
}
