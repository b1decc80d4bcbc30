import PaginatorList
import PaginatorTesting
import SQLiteExample
import TestSupport
import Testing

@Suite(.timeLimit(.minutes(5))) struct LiveDatabaseTests {
  /// At the longer latency, there are writes during every reload, and between the pages of one.
  @Test(arguments: [5, 50]) func theReadersRowsStayAndKeepUpdating(latency: Int) async throws {
    try await ScratchDatabase.with(BusyContacts.schema) { database in
      let rig = try await Rig(database, latency: latency)
      let watch = try await ManualWatch(rig.connection) { [paginator = rig.paginator] in
        paginator.invalidate()
      }
      defer { watch.execution.cancel() }
      rig.list.perform(.start)
      try await rig.run(milliseconds: 200)
      var screen = FollowingScreen(rig.list, top: BusyContacts.top)
      try await rig.run(milliseconds: 200)
      screen.show(rig.list.snapshot)

      let snapshots = Box<[PagedListOf<SQLiteRow>.Snapshot]>([])
      let observation = rig.list.observe { snapshots.append($0) }
      defer { observation.cancel() }
      var totals: Set = [BusyContacts.count]
      func showSnapshots() throws {
        for snapshot in snapshots.update({ pending in
          defer { pending = [] }
          return pending
        }) {
          screen.show(snapshot)
          let names = screen.rows.compactMap { $0?["name"]?.string }
          try #require(names.count == 20 && names == names.sorted())
          try #require(names.contains("m\(BusyContacts.lastingID)"))
          try #require(totals.contains(snapshot.slots.count) && snapshot.refresh.error == nil)
        }
      }

      for number in 1...80 {
        try await database.writer.execute(BusyContacts.write(number))
        totals.insert(try await rig.contacts.slice(offset: 0, limit: 0).totalCount ?? 0)
        await watch.check()
        try await rig.run(milliseconds: 20, after: showSnapshots)
        let oldest = screen.rows.compactMap { $0?.revision }.min() ?? 0
        try #require(number - oldest <= (latency < 10 ? 0 : 15), "The rows in view have stopped updating")
      }
      try await rig.run(milliseconds: 1000, after: showSnapshots)
      let truth = try await rig.contacts.slice(offset: screen.top, limit: 20)
      #expect(screen.rows == truth.items && screen.shown.slots.count == truth.totalCount)
      #expect(screen.top > BusyContacts.top + 40 && !screen.shown.isStale)
    }
  }

  /// A list on a stepped clock. That cannot see into tasks, so `run` makes the list's reads itself.
  private struct Rig {
    typealias Read = (
      offset: Int, limit: Int, reply: @Sendable (Result<PageSlice<SQLiteRow>, any Error>) -> Void
    )

    let connection: SQLiteConnection
    let contacts: SQLiteOffsets
    let paginator: CallbackPaginator<SQLiteRow>
    let list: PagedListOf<SQLiteRow>
    private let clock = ManualPaginatorClock(mode: .stepped)
    private let reads = Box<[Read]>([])
    private let latency: Int

    init(_ database: ScratchDatabase, latency: Int) async throws {
      self.latency = latency
      connection = try SQLiteConnection(path: database.path)
      contacts = try await SQLiteOffsets(connection, table: "contacts", orderBy: "name")
      let source = OffsetDataSource<SQLiteRow>(checksOverlap: true) { [reads] offset, limit, _, reply in
        reads.append((offset, limit, reply))
        return .finished
      }
      var (config, listConfig) = (PaginatorConfig(), PagedListConfig())
      (config.clock, listConfig.showsPlaceholders) = (clock, true)
      paginator = CallbackPaginator(dataSource: source, config: config)
      list = PagedList(paginator, pageSize: 50, config: listConfig)
    }

    /// Makes one read in each 5 ms, as one connection would, and delivers its reply after the latency.
    func run(milliseconds: Int, after step: () throws -> Void = {}) async throws {
      for _ in 0..<milliseconds / 5 {
        clock.settle()
        if let read = reads.update({ $0.isEmpty ? nil : $0.removeFirst() }) {
          let slice = try await contacts.slice(offset: read.offset, limit: read.limit)
          _ = clock.schedule(after: .milliseconds(latency)) { read.reply(.success(slice)) }
        }
        clock.advance(by: .milliseconds(5))
        try step()
      }
    }
  }
}
