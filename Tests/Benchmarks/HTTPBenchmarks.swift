import Foundation
import PaginatorAsync
import PaginatorHTTP

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Walks a feed on Django REST Framework, and on a server that answers from memory. The second has no target: nearly
/// all of its time is the client's, so it shows what the library adds to a page.
struct HTTPBenchmarks {
  private struct Reply: Decodable {
    let posts: [SamplePost]
    let next: String?
  }

  private struct DjangoReply: Decodable {
    struct Row: Decodable {
      let id: Int
      let name: String
    }

    let results: [Row]
    let next: URL?
  }

  private static let postCount = 5000

  private let url: URL
  private let django: URL
  private let session: URLSession

  init() {
    guard let server = ProcessInfo.processInfo.environment["PAGINATOR_FAST_URL"],
      let url = URL(string: server + "/posts"),
      let django = ProcessInfo.processInfo.environment["PAGINATOR_DJANGO_URL"].flatMap({
        URL(string: $0 + "/rows/page")
      })
    else {
      print("  This suite needs a server. Run it with scripts/benchmark http.")
      exit(2)
    }
    (self.url, self.django) = (url, django)
    // The baseline is spared the work that the library's transport also leaves out.
    let configuration = URLSessionConfiguration.ephemeral
    configuration.urlCache = nil
    configuration.httpCookieStorage = nil
    configuration.httpShouldSetCookies = false
    session = URLSession(configuration: configuration)
  }

  func run() async throws -> [Comparison] {
    var comparisons = [
      Comparison(
        "a walk of Django, against a URLSession loop", try await djangoWalks(), unit: "µs", atMost: 1.2)
    ]
    for size in [20, 100] {
      // This has the server make its replies.
      _ = try await plainLoop(pageSize: size)
      let figures = try await alternating {
        try await microsecondsPerPage(of: size, walk)
      } against: {
        try await microsecondsPerPage(of: size, plainLoop)
      }
      comparisons.append(
        Comparison("a page of \(size) from memory, against the loop", figures, unit: "µs", atMost: nil))
    }
    return comparisons
  }

  private func djangoWalks() async throws -> (Double, Double) {
    let decoder = JSONDecoder()
    return try await alternating(rounds: 51) {
      let source = HTTPDataSource(
        DjangoReply.Row.self, url: django, style: .nextURL(items: ["results"], next: ["next"]))
      return try await time {
        for try await row in CallbackPaginator(dataSource: source).items(pageSize: 5) { keep(row) }
      } / 1000
    } against: {
      try await time {
        var next: URL? = django
        while let page = next {
          let reply = try decoder.decode(DjangoReply.self, from: try await session.data(from: page).0)
          for row in reply.results { keep(row) }
          next = reply.next
        }
      } / 1000
    }
  }

  private func microsecondsPerPage(of size: Int, _ count: (Int) async throws -> Int) async throws -> Double {
    try await time(each: Self.postCount / size) {
      let seen = try await count(size)
      precondition(seen == Self.postCount, "the walk gave \(seen) posts")
    } / 1000
  }

  private func walk(pageSize: Int) async throws -> Int {
    let source = HTTPDataSource(SamplePost.self, url: url, style: .cursor(items: ["posts"], next: ["next"]))
    var count = 0
    for try await post in CallbackPaginator(dataSource: source).items(pageSize: pageSize) {
      keep(post)
      count += 1
    }
    return count
  }

  private func plainLoop(pageSize: Int) async throws -> Int {
    let decoder = JSONDecoder()
    var (count, cursor): (Int, String?) = (0, nil)
    repeat {
      let query = "?limit=\(pageSize)" + (cursor.map { "&cursor=" + $0 } ?? "")
      guard let page = URL(string: url.absoluteString + query) else { throw URLError(.badURL) }
      let reply = try decoder.decode(Reply.self, from: try await session.data(from: page).0)
      for post in reply.posts {
        keep(post)
        count += 1
      }
      cursor = reply.next
    } while cursor != nil
    return count
  }
}
