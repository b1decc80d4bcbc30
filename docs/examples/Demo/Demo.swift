import Foundation
import PaginatorAsync
import PaginatorFileStore
import SQLiteExample

/// Being transient is what has the paginator fall back on stale pages.
struct Offline: PaginatorTransientError {}

/// Turns the command line into a source, a paginator over it, and a reader of that.
@main
enum Demo {
  static func main() async {
    Console.prepare()
    do {
      let options = try Options(CommandLine.arguments.dropFirst())
      if options.wantsHelp { try Console.print(Options.help) } else { try await run(options) }
    } catch is Console.Closed {
      // The program at the other end of the pipe, such as `head`, has all that it wants.
    } catch let error as Options.Invalid {
      Console.note("\(error.message). See --help.")
      exit(2)
    } catch let error as PaginatorError where error.underlyingError is Offline {
      Console.note("offline, and the cache holds no more pages of this table at this page size")
      exit(1)
    } catch {
      Console.note("\(error)")
      exit(1)
    }
  }

  private static func run(_ options: Options) async throws {
    let reader = ListReader(
      pageSize: options.pageSize ?? 5, pageLimit: options.pages ?? 3,
      // Reading ahead can only hide latency behind the time that a reader spends on a page.
      readingTime: .milliseconds(options.latency > .zero ? 300 : 0))
    func makePaginator(_ base: some PaginatorDataSource<SQLiteRow>) throws -> CallbackPaginator<SQLiteRow> {
      var config = config(options)
      if !options.wantsJSON { config.analytics = reader.origins }
      let source = SimulatedNetwork(base: base, latency: options.latency, failRate: options.failRate)
      return CallbackPaginator(dataSource: source, store: try store(options), config: config)
    }

    let source = try await source(options)
    if options.isChanging {
      let table = try await ChangingTable(copying: source)
      let reading = try await reader.scroll(try makePaginator(table.dataSource)) { read in
        try Console.print(try await table.change(above: read))
      }
      return try Console.print(await table.report(on: reading))
    }

    let paginator = try makePaginator(source)
    if options.wantsJSON {
      try await JSONLinesReader(pageSize: options.pageSize ?? 1000, pageLimit: options.pages ?? .max)
        .read(paginator)
    } else {
      try await reader.scroll(paginator)
      try await reader.reopen(paginator)
    }
    // The process must not end before its pages are on disk. Failures have been reported as events.
    try? await paginator.flush()
  }

  private static func source(_ options: Options) async throws -> CursorDataSource<SQLiteRow> {
    if options.isOffline { return CursorDataSource(hasStableKeys: true) { _, _ in throw Offline() } }
    let database =
      if let path = options.path { try SQLiteConnection(path: path) } else {
        try await UnicodeDatabase.make()
      }
    return try await SQLiteKeyset(
      database, table: options.table ?? UnicodeDatabase.table, orderBy: options.orderBy
    )
    .dataSource
  }

  private static func store(_ options: Options) throws -> FilePageStore<SQLiteRow>? {
    guard let cachePath = options.cachePath else { return nil }
    // The scope holds everything that decides what a page contains.
    let database = options.path.map { URL(fileURLWithPath: $0).standardizedFileURL.path }
    let scope = [database, options.table, options.orderBy].map { $0 ?? "" }
    return try PageDirectory(at: URL(fileURLWithPath: cachePath), maxBytes: 50_000_000)
      .store(for: SQLiteRow.self, scope: scope)
  }

  private static func config(_ options: Options) -> PaginatorConfig {
    var config = PaginatorConfig()
    // More attempts than the default, so that a long walk survives a high --fail-rate.
    config.retryPolicy = .exponential(
      maxAttempts: options.isOffline ? 1 : 10, baseDelay: .milliseconds(50), maxDelay: .milliseconds(400))
    // Sorting a large table without an index is slow, and starting again would not help.
    config.attemptTimeout = nil
    config.logger = TroubleLogger()
    return config
  }
}
