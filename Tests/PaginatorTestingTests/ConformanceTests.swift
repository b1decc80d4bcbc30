import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore
import PaginatorFileStore
import PaginatorHTTP
import PaginatorTesting
import TestSupport
import Testing

struct ConformanceTests {
  var checks = PaginatorConformance()

  init() { checks.clock = ManualPaginatorClock() }

  /// An offset API over 0..<11, with a next link too.
  struct API: HTTPPageTransport {
    func send(_ request: HTTPPageRequest) async throws -> HTTPPageResponse {
      let query = URLComponents(url: request.url, resolvingAgainstBaseURL: false)?.queryItems ?? []
      let number = { (name: String) in query.first { $0.name == name }?.value.flatMap { Int($0) } ?? 0 }
      let (offset, limit) = (number("offset"), number("limit"))
      let link = offset + limit < 11 ? ["Link": "<?offset=\(offset + limit)&limit=\(limit)>; rel=next"] : [:]
      return HTTPPageResponse(
        status: 200, headers: link,
        body: try JSONEncoder().encode(Array((0..<11).dropFirst(offset).prefix(limit))))
    }
  }

  @Test(arguments: [2, Int.max]) func everySourceOfOursConforms(cap: Int) async throws {
    let server = FakePageServer(0..<11, maxPageSize: cap)
    var http = HTTPSourceConfig()
    http.transport = API()
    let url = try #require(URL(string: "https://api.test/"))
    let sources: [any PaginatorDataSource<Int>] = [
      CollectionDataSource(0..<11), server.offsetSource(),
      server.offsetSource(checksOverlap: true, reportsTotal: false),
      server.pageNumberSource(), server.pageNumberSource(reportsTotal: false), server.cursorSource(),
      server.cursorSource(directions: .forward), server.cursorSource(directions: .backward),
      ControlledDataSource(server.offsetSource()), SimulatedDataSource(server.offsetSource(), clock: .system),
      HTTPDataSource(Int.self, url: url, style: .offset(), config: http),
      HTTPDataSource(Int.self, url: url, style: .linkHeader(), pageSizeParameter: "limit", config: http),
    ]
    for source in sources {
      #expect(await checks.problems(in: source, id: \.self, expected: Array(0..<11)) == [])
    }
  }

  @Test(arguments: [-1, 0, Int.max]) func sourceCalledDirectlyRefusesABadPageSize(size: Int) {
    let server = FakePageServer(0..<11)
    let sources: [any PaginatorDataSource<Int>] = [
      server.offsetSource(), server.pageNumberSource(), server.cursorSource(),
    ]
    let codes = Box<[PaginatorError.Code?]>([])
    for source in sources {
      _ = source.fetch(PageRequest(key: source.firstKey, pageSize: size)) {
        codes.append($0.mapError(PaginatorError.init(sourceError:)).error?.code)
      }
    }
    #expect(codes.value == [.invalidPageSize, .invalidPageSize, .invalidPageSize])
  }

  @Test func everyStoreOfOursConforms() async throws {
    let folder = try ScratchFolder()
    let disk = try PageDirectory(at: folder.url, maxBytes: 1_000_000).store(
      for: SamplePageItem.self, scope: [])
    #expect(await checks.problems(in: disk, items: SamplePageItem.items(1...3)) == [])
    #expect(await checks.problems(in: InMemoryPageStore(), items: [1, 2]) == [])
    withExtendedLifetime(folder) {}
  }

  struct FaultySource: PaginatorDataSource {
    let firstKey = "0"
    let fault: String

    func fetch(
      _ request: PageRequest<Int>,
      completion: @escaping @Sendable (Result<PaginatorPage<Int>, any Error>) -> Void
    ) -> PaginatorExecution {
      let start = Int(request.key) ?? 0
      let end = start + request.pageSize + (fault == "skips" ? 1 : fault == "repeats" ? -1 : 0)
      let previous =
        start == 0 || fault == "skips"
        ? nil : max(start - request.pageSize - (fault == "disagree" ? 1 : 0), 0)
      let page = PaginatorPage(
        content: Array((0..<12).dropFirst(start).prefix(request.pageSize)), key: request.key,
        prevKey: previous.map(String.init),
        nextKey: end < 12 ? "\(end)" : fault == "cycles" ? "0" : nil,
        totalCount: fault == "totalCount" ? 13 : nil)
      for _ in 0..<(fault == "more than once" ? 2 : fault == "did not call" ? 0 : 1) {
        completion(fault == "failed" ? .failure(Broken()) : .success(page))
      }
      return .finished
    }
  }

  @Test(arguments: [
    "cycles", "skips", "repeats", "disagree", "totalCount", "more than once", "did not call", "failed",
  ])
  func plantedSourceFaultIsNamed(fault: String) async {
    var checks = checks
    #expect(await checks.problems(in: FaultySource(fault: "none"), id: \.self) == [])
    if fault == "did not call" { (checks.clock, checks.timeout) = (.system, .zero) }
    #expect(await checks.problems(in: FaultySource(fault: fault), id: \.self).first?.contains(fault) == true)
  }

  actor FaultyStore: AsyncPaginatorStore {
    let fault: String
    var pages: [PageID: PaginatorPage<Int>] = [:]

    init(fault: String) { self.fault = fault }

    func slot(_ id: PageID) -> PageID {
      fault == "confused" ? PageID(key: id.key.lowercased(), pageSize: id.pageSize) : id
    }
    func readPage(for id: PageID) -> PaginatorPage<Int>? { pages[slot(id)] }
    func removePage(for id: PageID) { if fault != "after remove." { pages[slot(id)] = nil } }
    func removeAllPages() { if fault != "after removeAll" { pages = [:] } }

    func writePage(_ page: PaginatorPage<Int>, for id: PageID) -> PageWriteReceipt {
      pages[slot(id)] = page.with {
        if fault == "metadata" { $0.metadata = [:] }
        if fault == "prevKey", $0.prevKey == "" { $0.prevKey = nil }
        if fault == "requestedAt" {
          $0.requestedAt = Date(timeIntervalSince1970: $0.requestedAt.timeIntervalSince1970)
        }
      }
      return PageWriteReceipt(byteCount: 1)
    }

    func listEntries() -> [PageCacheEntry] {
      pages.dropFirst(fault == "entries" ? 1 : 0).map {
        PageCacheEntry(id: $0, byteCount: 1, requestedAt: $1.requestedAt)
      }
    }
  }

  @Test(arguments: [
    "metadata", "prevKey", "requestedAt", "confused", "entries", "after remove.", "after removeAll",
  ])
  func plantedStoreFaultIsNamed(fault: String) async {
    #expect(await checks.problems(in: FaultyStore(fault: "none"), items: [1, 2]) == [])
    #expect(
      await checks.problems(in: FaultyStore(fault: fault), items: [1, 2]).first?.contains(fault) == true)
  }
}
