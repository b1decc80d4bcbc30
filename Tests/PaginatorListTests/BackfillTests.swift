import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct BackfillTests {
  struct Mail: Identifiable, Hashable, Sendable { let id: Int }

  enum Paging: CaseIterable {
    case offsets, plainOffsets, offsetsWithNoTotal, pageNumbers, cursors, forwardCursors
    /// It gives a cursor with every row, and ends with an empty page.
    case keyset
  }

  /// A server's mail, newest first, and a table that has some of it.
  final class Inbox: Sendable {
    let table: FakePageServer<Mail>
    let server: Box<[Int]>
    let downloads = Box<[Int?]>([])
    let isOffline = Box(false)
    let didWrite = Box<@Sendable () -> Void>({})
    private let batch: Int

    init(server count: Int, stored: Int, batch: Int = 25) {
      let ids = Array((0..<count).map { count - $0 })
      server = Box(ids)
      table = FakePageServer(ids.prefix(stored).map(Mail.init))
      self.batch = batch
    }

    func source(_ paging: Paging) -> BackfilledDataSource<Mail> {
      let keyset = CursorDataSource<Mail>(hasStableKeys: true) { [table] cursor, limit in
        let rows = table.items.filter { $0.id < cursor.flatMap { Int($0) } ?? .max }.prefix(limit)
        return CursorSlice(Array(rows), next: rows.last.map { "\($0.id)" })
      }
      return switch paging {
      case .offsets: table.offsetSource().backfilled(download)
      case .plainOffsets: table.offsetSource(checksOverlap: false).backfilled(download)
      case .offsetsWithNoTotal: table.offsetSource(reportsTotal: false).backfilled(download)
      case .pageNumbers: table.pageNumberSource().backfilled(download)
      case .cursors: table.cursorSource().backfilled(download)
      case .forwardCursors: table.cursorSource(directions: .forward).backfilled(download)
      case .keyset: keyset.backfilled(download)
      }
    }

    @Sendable func download(after last: Mail?) throws -> Bool {
      downloads.append(last?.id)
      if isOffline.value { throw offline }
      let rest = server.value.filter { $0 < last?.id ?? .max }
      let (ids, stored) = (rest.prefix(batch), table.items.map(\.id))
      if last == nil, !ids.contains(where: stored.contains) { table.removeAll { _ in true } }
      for id in ids where !stored.contains(id) {
        table.insert(Mail(id: id), at: table.items.count { $0.id > id })
      }
      didWrite.value()
      return rest.count > batch
    }

    func add(_ count: Int) {
      server.update { $0 = (1...count).reversed().map { [top = $0.first ?? 0] in top + $0 } + $0 }
    }
  }

  let clock = ManualPaginatorClock(mode: .stepped)

  func paginator(_ source: some PaginatorDataSource<Mail>) -> CallbackPaginator<Mail> {
    var config = PaginatorConfig()
    config.clock = clock
    config.retryPolicy = .never
    return CallbackPaginator(dataSource: source, config: config)
  }

  func start(_ inbox: Inbox, _ paging: Paging) -> PagedListOf<Mail> {
    let list = PagedList(paginator(inbox.source(paging)), pageSize: 10)
    run(.start, list)
    return list
  }

  func run(_ command: PagedListCommand<Int>, _ list: PagedListOf<Mail>) {
    list.perform(command)
    clock.advance(by: .milliseconds(50))
  }

  /// Shows each row in turn, for as long as there is one.
  func scroll(_ list: PagedListOf<Mail>, to limit: Int = .max) {
    var index = 0
    while index < min(list.snapshot.items.count, limit) {
      list.itemAppeared(list.snapshot.items[index].id)
      clock.advance(by: .milliseconds(300))
      index += 1
    }
  }

  func ids(_ list: PagedListOf<Mail>) -> [Int] { list.snapshot.items.map(\.id) }

  @Test(arguments: Paging.allCases, [0, 1, 7, 10, 33])
  func aReaderGetsEveryRowWithOneDownloadForEachBatch(paging: Paging, stored: Int) {
    let inbox = Inbox(server: 100, stored: stored)
    let list = PagedList(paginator(inbox.source(paging)), pageSize: 10)
    let isEarly = Box(false)
    let observation = list.observe { snapshot in
      if snapshot.phase == .empty
        || snapshot.hasLoaded && snapshot.footer == .end && snapshot.items.count < 100
      {
        isEarly.value = true
      }
    }
    run(.start, list)
    scroll(list)
    observation.cancel()
    #expect(ids(list) == inbox.server.value && list.snapshot.footer == .end && !isEarly.value)
    #expect(inbox.downloads.value == stride(from: stored, to: 100, by: 25).map { $0 == 0 ? nil : 101 - $0 })
  }

  @Test(arguments: Paging.allCases) func nothingIsDownloadedUntilTheReaderNearsTheTablesEnd(paging: Paging) {
    let inbox = Inbox(server: 200, stored: 100)
    let list = start(inbox, paging)
    scroll(list, to: 40)
    #expect(inbox.downloads.value.isEmpty && list.snapshot.totalCount == nil)
  }

  @Test(arguments: Paging.allCases) func aFailedDownloadLeavesTheRowsWithAnErrorInTheFooter(paging: Paging) {
    let inbox = Inbox(server: 40, stored: 15)
    inbox.isOffline.value = true
    let list = start(inbox, paging)
    scroll(list)
    #expect(ids(list).count == 15 && list.snapshot.next.error?.isOffline == true)
    run(.refresh, list)
    #expect(ids(list).count == 15 && list.snapshot.refresh.error?.isOffline == true)

    inbox.isOffline.value = false
    run(.retry, list)
    scroll(list)
    #expect(ids(list) == inbox.server.value && list.snapshot.footer == .end)
  }

  @Test(arguments: Paging.allCases) func anEmptyTableIsEmptyOnlyIfTheServerIs(paging: Paging) {
    let inbox = Inbox(server: 0, stored: 0)
    inbox.isOffline.value = true
    let list = start(inbox, paging)
    #expect(list.snapshot.phase != .empty && list.snapshot.next.error != nil)
    inbox.isOffline.value = false
    run(.retry, list)
    #expect(list.snapshot.phase == .empty)
    inbox.add(30)
    run(.refresh, list)
    scroll(list)
    #expect(ids(list) == inbox.server.value && inbox.downloads.value == [nil, nil, nil, 6])
  }

  @Test(arguments: Paging.allCases, [3, 60]) func aRefreshDownloadsTheNewestRowsAndAWriteDoesNot(
    paging: Paging, added: Int
  ) {
    let inbox = Inbox(server: 50, stored: 30)
    let feed = paginator(inbox.source(paging))
    inbox.didWrite.value = { feed.invalidate() }
    let list = PagedList(feed, pageSize: 10)
    run(.start, list)
    scroll(list)
    inbox.add(added)
    run(.refresh, list)
    #expect(ids(list).first == 50 + added)
    scroll(list)
    #expect(ids(list) == inbox.server.value && list.snapshot.footer == .end)
    #expect(inbox.downloads.value == [21, nil] + (added == 3 ? [] : [86, 61, 36, 11]))
  }

  @Test(arguments: Paging.allCases) func rowsThatComeAndGoInTheTableLeaveNoHole(paging: Paging) {
    let inbox = Inbox(server: 60, stored: 7)
    inbox.isOffline.value = true
    let list = start(inbox, paging)
    scroll(list)
    // The row that the list would read on from goes, and others come above.
    inbox.add(12)
    for id in 61...72 { inbox.table.insert(Mail(id: id), at: 0) }
    inbox.table.removeAll { $0.id == 54 }
    inbox.server.value.removeAll { $0 == 54 }
    list.remove(54)
    inbox.isOffline.value = false
    run(.retry, list)
    scroll(list)
    #expect(ids(list).filter { $0 <= 60 } == inbox.server.value.filter { $0 <= 60 })
    #expect(ids(list) == ids(list).sorted(by: >) && list.snapshot.footer == .end)
  }

  @Test(arguments: Paging.allCases) func aListWhoseRowsAnothersRefreshHasDeletedLeavesNoHoleInTheTable(
    paging: Paging
  ) {
    let inbox = Inbox(server: 100, stored: 20)
    let source = inbox.source(paging)
    let (one, other) = (
      PagedList(paginator(source), pageSize: 10), PagedList(paginator(source), pageSize: 10)
    )
    for command in [PagedListCommand<Int>.start, .loadNext] { run(command, one) }
    inbox.add(100)
    run(.refresh, other)
    for _ in 0..<3 { run(.loadNext, one) }
    #expect(inbox.server.value.starts(with: inbox.table.items.map(\.id)))
    #expect(one.snapshot.footer != .end)
  }

  @Test func aDownloadThatAddsNothingFailsAndIsNotRepeated() {
    let calls = Box(0)
    let table = FakePageServer([Mail(id: 1)]).cursorSource().backfilled { _ in
      calls.value += 1
      return true
    }
    let list = PagedList(paginator(table), pageSize: 10)
    run(.start, list)
    scroll(list)
    #expect(calls.value == 1 && list.snapshot.next.error?.reason?.contains("no new last row") == true)
  }

  @Test func twoListsShareADownloadWhichEndsWhenBothHaveGone() {
    let (calls, cancellations) = (Box(0), Box(0))
    let source = FakePageServer([Mail]()).offsetSource().backfilled { _ in
      calls.value += 1
      for await _ in AsyncStream<Void>.makeStream().stream {}
      cancellations.value += 1
      throw CancellationError()
    }
    var lists = (0..<2).map { _ in PagedList(paginator(source), pageSize: 10) }
    for list in lists { run(.start, list) }
    lists.removeLast()
    clock.settle()
    #expect(calls.value == 1 && cancellations.value == 0)
    lists.removeLast()
    clock.settle()
    #expect(cancellations.value == 1)
  }

  @Test(arguments: Paging.allCases) func aWalkGivesEachRowOnce(paging: Paging) async throws {
    let inbox = Inbox(server: 100, stored: 3, batch: 7)
    let rows = CallbackPaginator(dataSource: inbox.source(paging)).items(pageSize: 10)
    #expect(try await rows.reduce(into: []) { $0.append($1.id) } == inbox.server.value)
  }

  /// A list whose table invalidates it after every write, with a reader at `index`.
  func watching(_ inbox: Inbox, _ paging: Paging, scrolledTo index: Int) -> PagedListOf<Mail> {
    let feed = paginator(inbox.source(paging))
    inbox.didWrite.value = { [clock] in _ = clock.schedule(after: .milliseconds(50)) { feed.invalidate() } }
    let list = PagedList(feed, pageSize: 10)
    run(.start, list)
    scroll(list, to: index)
    return list
  }

  @Test(arguments: Paging.allCases, [40, 100]) func deletingRowsDownloadsAtMostWhatTheScreenNeeds(
    paging: Paging, count: Int
  ) {
    let inbox = Inbox(server: 2000, stored: 100)
    let list = watching(inbox, paging, scrolledTo: 5)
    inbox.server.value.removeFirst(count)
    inbox.table.removeAll { $0.id > 2000 - count }
    inbox.didWrite.value()
    clock.advance(by: .seconds(10))
    #expect(inbox.downloads.value.count == (count == 100 ? 1 : 0))
    #expect(!ids(list).isEmpty && ids(list).allSatisfy { $0 <= 2000 - count } && list.snapshot.footer != .end)
  }

  @Test(arguments: Paging.allCases) func aRowThatIsDeletedOfflineGoes(paging: Paging) {
    let inbox = Inbox(server: 100, stored: 15)
    inbox.isOffline.value = true
    let list = watching(inbox, paging, scrolledTo: 15)
    inbox.table.removeAll { $0.id <= 88 }
    inbox.didWrite.value()
    clock.advance(by: .seconds(1))
    #expect(ids(list).last == 89 && list.snapshot.refresh.error == nil && list.snapshot.footer != .end)
  }

  @Test(arguments: Paging.allCases) func aFilterThatHidesEverythingDoesNotHaveTheWholeFeedDownloaded(
    paging: Paging
  ) {
    let inbox = Inbox(server: 2000, stored: 5)
    let list = watching(inbox, paging, scrolledTo: 0)
    list.setFilter { _ in false }
    clock.advance(by: .seconds(60))
    #expect(inbox.downloads.value.count <= 10 && list.snapshot.footer == .more)
  }

  @Test(arguments: Paging.allCases) func rowsThatTheLatestHaveReplacedLeaveNoHole(paging: Paging) {
    let inbox = Inbox(server: 200, stored: 100)
    let list = start(inbox, paging)
    scroll(list, to: 70)
    inbox.add(100)
    run(.loadLatest(at: .start, staged: false), list)
    for _ in 0..<20 { list.snapshot.gaps.first.map { run(.fill($0.id), list) } }
    #expect(inbox.server.value.starts(with: ids(list)) && !ids(list).isEmpty)
  }

  @Test(arguments: Paging.allCases) func aListThatReopensReadsTheTableAndNotItsCache(paging: Paging) {
    let inbox = Inbox(server: 5, stored: 0)
    let feed = paginator(inbox.source(paging))
    run(.start, PagedList(feed, pageSize: 10))
    inbox.table.removeAll { $0.id <= 2 }
    let list = PagedList(feed, pageSize: 10)
    run(.start, list)
    #expect(ids(list) == [5, 4, 3] && list.snapshot.footer == .more)
  }

  @Test func placeholdersAreRefused() {
    var config = PagedListConfig()
    config.showsPlaceholders = true
    let list = PagedList(
      paginator(Inbox(server: 5, stored: 5).source(.offsets)), pageSize: 10, config: config)
    run(.start, list)
    #expect(list.snapshot.refresh.error?.code == .invalidConfig)
  }
}
