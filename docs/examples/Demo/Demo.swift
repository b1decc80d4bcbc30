import Foundation
import PaginatorAsync
import SQLiteExample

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
    } catch {
      Console.note("\(error)")
      exit(1)
    }
  }

  private static func run(_ options: Options) async throws {
    let source = SimulatedNetwork(
      base: try await source(options), latency: options.latency, failRate: options.failRate)
    let paginator = CallbackPaginator(dataSource: source, config: config())
    if options.wantsJSON {
      try await JSONLinesReader(pageSize: options.pageSize ?? 1000, pageLimit: options.pages ?? .max)
        .read(paginator)
    } else {
      // Reading ahead can only hide latency behind the time that a reader spends on a page.
      let readingTime = Duration.milliseconds(options.latency > .zero ? 300 : 0)
      try await PageReader(
        pageSize: options.pageSize ?? 5, pageLimit: options.pages ?? 3, readingTime: readingTime
      )
      .read(paginator)
    }
  }

  private static func source(_ options: Options) async throws -> some PaginatorDataSource<SQLiteRow> {
    let database =
      if let path = options.path { try SQLiteConnection(path: path) } else {
        try await UnicodeDatabase.make()
      }
    return try await SQLiteKeyset(
      database, table: options.table ?? UnicodeDatabase.table, orderBy: options.orderBy
    )
    .dataSource
  }

  private static func config() -> PaginatorConfig {
    var config = PaginatorConfig()
    // More attempts than the default, so that a long walk survives a high --fail-rate.
    config.retryPolicy = .exponential(
      maxAttempts: 10, baseDelay: .milliseconds(50), maxDelay: .milliseconds(400))
    // Sorting a large table without an index is slow, and starting again would not help.
    config.attemptTimeout = nil
    config.logger = RetryLogger()
    return config
  }
}
