import PaginatorList
import SQLiteExample
import TestSupport
import Testing

@testable import Samples

@Suite(.timeLimit(.minutes(1))) struct InboxTests {
  final class Server: MailAPI {
    let newest = Box<Int64>(70)
    let isOffline = Box(false)
    let calls = Box<[Int64?]>([])

    func mail(before id: Int64?) throws -> (mail: [(id: Int64, subject: String)], hasMore: Bool) {
      if isOffline.value { throw offline }
      calls.append(id)
      let ids = stride(from: id.map { $0 - 1 } ?? newest.value, through: 1, by: -1).prefix(25)
      return (ids.map { ($0, "\($0)") }, Array(ids).last != 1)
    }
  }

  let server = Server()
  let database: SQLiteConnection

  init() throws { database = try .temporary() }

  func launch() async throws -> PagedListOf<SQLiteRow> {
    var config = PaginatorConfig.manualTime
    config.retryPolicy = .never
    let list = PagedList(
      CallbackPaginator(dataSource: try await inbox(in: database, from: server), config: config), pageSize: 20
    )
    await list.start()
    return list
  }

  func readOn(_ list: PagedListOf<SQLiteRow>) async -> [Int?] {
    for _ in 0..<20 where list.snapshot.footer == .more { await list.loadNext() }
    return list.snapshot.items.map { $0["subject"]?.string.flatMap { Int($0) } }
  }

  @Test func whatWasReadOnceIsThereOffline() async throws {
    _ = try await launch()
    server.isOffline.value = true
    let list = try await launch()
    #expect(await readOn(list) == (46...70).reversed())
    #expect(list.snapshot.next.error?.isOffline == true)

    server.isOffline.value = false
    await list.retry()
    #expect(await readOn(list) == (1...70).reversed())
    #expect(list.snapshot.footer == .end && server.calls.value == [nil, 46, 21])
  }

  @Test(arguments: [(added: 3, calls: 1), (added: 40, calls: 5)]) func aRefreshLeavesNoHole(
    added: Int, calls: Int
  ) async throws {
    let list = try await launch()
    _ = await readOn(list)
    server.calls.value = []
    server.newest.value += Int64(added)
    await list.refresh()
    #expect(await readOn(list) == (1...70 + added).reversed())
    #expect(server.calls.value.count == calls)
  }
}
