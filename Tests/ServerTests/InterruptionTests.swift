import Foundation
import PaginatorHTTP
import PaginatorList
import TestSupport
import Testing

@Suite(.needsServers, .serialized, .timeLimit(.minutes(1)))
struct InterruptionTests {
  @Test func survivesCancellationAroundCompletion() async throws {
    let request = HTTPPageRequest(url: try Server.scripted.url("/links"))
    let completed = try await withThrowingTaskGroup(of: Int.self) { group in
      for _ in 0..<4 { group.addTask { try await race(request, times: 500) } }
      return try await group.reduce(0, +)
    }
    #expect((200...1800).contains(completed), "the cancellations must fall on both sides of completion")
    #expect(try await URLSessionPageTransport.shared.send(request).status == 200)
  }

  /// Counts the requests that beat their cancellation. The delay homes in on the time that a request takes.
  private func race(_ request: HTTPPageRequest, times: Int) async throws -> Int {
    var (completed, delay) = (0, Duration.milliseconds(2))
    for _ in 0..<times {
      let task = Task { try await URLSessionPageTransport.shared.send(request) }
      try await Task.sleep(for: delay)
      task.cancel()
      do {
        let response = try await task.value
        #expect(response.status == 200 && response.body == Data("[1]".utf8))
        completed += 1
        delay -= delay / 10
      } catch is CancellationError {
        delay = min(delay * 1.1 + .microseconds(1), .milliseconds(50))
      }
    }
    return completed
  }

  @Test func losesNoRowToARestart() async throws {
    let server = try await OwnServer(.django)
    let source = HTTPDataSource(
      Row.self, url: server.url.appendingPathComponent("rows/cursor"),
      style: .nextURL(items: ["results"], next: ["next"]))
    let failures = Box(0)
    var config = PaginatorConfig()
    config.retryPolicy = .custom { context in
      failures.update { $0 += 1 }
      return context.error.isTransient && context.error.attempts < 300
        ? .retry(after: .milliseconds(100)) : .fail
    }
    let list = PagedList(CallbackPaginator(dataSource: source, config: config), pageSize: 5)
    await list.start()
    await list.loadNext()
    await list.settled()

    try await server.kill()
    async let scrolling: Void = {
      for _ in 0..<5 { await list.loadNext() }
    }()
    let restarted = try await OwnServer(.django, port: try #require(server.url.port))
    await scrolling
    #expect(failures.value > 0)
    #expect(Array(list.snapshot.items) == Row.all && list.snapshot.next.isAtEnd)
    try await restarted.kill()
  }
}
