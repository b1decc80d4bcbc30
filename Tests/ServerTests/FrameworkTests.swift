import Foundation
import PaginatorAsync
import PaginatorHTTP
import Testing

@Suite(.needsServers, .serialized, .timeLimit(.minutes(1)))
struct FrameworkTests {
  enum API: CaseIterable {
    case pageByTotal, pageUntil404, offsetByTotal, offsetUntilEmpty, offsetWithOverlap
    case pageLinks, offsetLinks, cursorLinks, cursorInQuery, cursorInBody, cursorFromLastItem
    case datasetteLinkHeader, datasetteNextURL, datasetteCursor, relay

    func source(_ collection: String) throws -> HTTPDataSource<Row> {
      var config = HTTPSourceConfig()
      func django(_ view: String, _ style: HTTPPageStyle, size: String? = nil) throws -> HTTPDataSource<Row> {
        let url = try Server.django.url("/\(collection)/\(view)")
        return HTTPDataSource(Row.self, url: url, style: style, pageSizeParameter: size, config: config)
      }
      func datasette(_ shape: String, _ style: HTTPPageStyle) throws -> HTTPDataSource<Row> {
        config.maxPageSize = 7
        let url = try Server.datasette.url("/data/\(collection).json", ["_shape": shape])
        return HTTPDataSource(Row.self, url: url, style: style, pageSizeParameter: "_size", config: config)
      }
      let (items, total) = (["results"], ["count"])
      let links = HTTPPageStyle.nextURL(items: items, next: ["next"], previous: ["previous"])
      if self == .cursorInBody { config.body = [String: String]() }
      return switch self {
      case .pageByTotal: try django("page", .pageNumber(items: items, total: total))
      case .pageUntil404: try django("page", .pageNumber(items: items))
      case .offsetByTotal: try django("offset", .offset(items: items, total: total))
      case .offsetUntilEmpty: try django("offset", .offset(items: items))
      case .offsetWithOverlap: try django("offset", .offset(items: items, total: total, checksOverlap: true))
      case .pageLinks: try django("page", links, size: "page_size")
      case .offsetLinks: try django("offset", links, size: "limit")
      case .cursorLinks: try django("cursor", links, size: "page_size")
      case .cursorInQuery, .cursorInBody:
        try django("keyset", .cursor(items: items, next: ["next"], hasMore: ["has_more"]))
      case .cursorFromLastItem:
        try django("keyset", .cursor(items: items, lastItem: ["name"], parameter: "cursor"))
      case .datasetteLinkHeader: try datasette("array", .linkHeader())
      case .datasetteNextURL: try datasette("objects", .nextURL(items: ["rows"], next: ["next_url"]))
      case .datasetteCursor:
        try datasette("objects", .cursor(items: ["rows"], next: ["next"], parameter: "_next"))
      case .relay: try FrameworkTests.relay(collection)
      }
    }
  }

  static func relay(_ collection: String = "rows", startsAtEnd: Bool = false, maxPageSize: Int? = 7) throws
    -> HTTPDataSource<Row>
  {
    let query = """
      query($first: Int, $after: String, $last: Int, $before: String) {
        \(collection)(first: $first, after: $after, last: $last, before: $before) {
          edges { node { name } }
          pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
        }
      }
      """
    var config = HTTPSourceConfig()
    config.maxPageSize = maxPageSize
    return HTTPDataSource(
      Row.self, url: try Server.strawberry.url("/"),
      style: .relay(query: query, connection: [collection], startsAtEnd: startsAtEnd), config: config)
  }

  /// Every server's cap is 7.
  @Test(arguments: API.allCases, [4, 7, 50])
  func givesEachRowOnce(api: API, pageSize: Int) async throws {
    #expect(try await api.source("rows").paginator.all(pageSize: pageSize) == Row.all)
  }

  @Test(arguments: API.allCases)
  func endsAnEmptyCollection(api: API) async throws {
    #expect(try await api.source("empty").paginator.all().isEmpty)
  }

  @Test(arguments: ["rows", "empty"], [4, 50])
  func walksJSONAPI(collection: String, pageSize: Int) async throws {
    struct Resource: Decodable { let attributes: Row }
    let source = HTTPDataSource(
      Resource.self, url: try Server.django.url("/\(collection)/json-api"), style: .jsonAPI)
    let rows = try await source.paginator.all(pageSize: pageSize).map(\.attributes)
    #expect(rows == (collection == "rows" ? Row.all : []))
  }

  @Test(arguments: [API.relay, .cursorLinks, .pageLinks, .offsetByTotal])
  func walksBackFromTheLastPage(api: API) async throws {
    let last = try await api.source("rows").paginator.pages(pageSize: 5).reduce("") { $1.key }
    let rows = try await api.source("rows").paginator.all(from: last, direction: .backward)
    #expect(rows == Row.all.reversed())
  }

  @Test(arguments: [4, 50])
  func walksRelayFromItsEnd(pageSize: Int) async throws {
    let rows = try await Self.relay(startsAtEnd: true).paginator.all(pageSize: pageSize, direction: .backward)
    #expect(rows == Row.all.reversed())
  }

  @Test func quotesGraphQLErrors() async throws {
    let paginator = try Self.relay(maxPageSize: nil).paginator
    let error = try await #require(throws: PaginatorError.self) { _ = try await paginator.all(pageSize: 50) }
    #expect(error.code == .badReply && error.description.contains("cannot be higher than 7"))
  }

  @Test func waitsAsLongAsAThrottleSays() async throws {
    let (transport, client) = (RecordingTransport(), UUID().uuidString)
    let source = HTTPDataSource(
      Row.self, url: try Server.django.url("/rows/throttled"),
      style: .nextURL(items: ["results"], next: ["next"]),
      config: transport.config
    ) { ["X-Client": client] }
    // Its own wait is far too short, so only the server's can get it through.
    var config = PaginatorConfig()
    config.retryPolicy = .exponential(maxAttempts: 2, baseDelay: .milliseconds(1))
    #expect(try await CallbackPaginator(dataSource: source, config: config).all() == Row.all)
    #expect(transport.statuses.value.contains(429))
  }

  @Test func revalidatesByETag() async throws {
    let transport = RecordingTransport()
    let paginator = HTTPDataSource(
      Row.self, url: try Server.django.url("/rows/revalidated"),
      style: .nextURL(items: ["results"], next: ["next"]),
      config: transport.config
    ).paginator
    for status in [200, 304, 304] {
      transport.statuses.value = []
      #expect(try await paginator.all() == Row.all)
      #expect(transport.statuses.value == Array(repeating: status, count: 5))
    }
  }
}
