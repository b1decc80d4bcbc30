import Foundation

/// Runs the suites named on the command line, or all of them, and fails if a ratio misses its target.
@main
enum Benchmarks {
  typealias Suite = @Sendable () async throws -> [Comparison]

  static let suites: KeyValuePairs<String, Suite> = [
    "core": { try await CoreBenchmarks().run() },
    "metrics": { try await MetricsBenchmarks().run() },
    "store": { try await StoreBenchmarks().run() },
    "reader": { try ReaderBenchmarks().run() },
    "scroll": { try await ScrollBenchmarks().run() },
    "launch": { try await LaunchBenchmarks().run() },
    "rows": { await RowBenchmarks.run() },
    "list": { try await ListBenchmarks().run() },
    "sections": { await SectionBenchmarks().run() },
    "slots": { try await SlotBenchmarks().run() },
    "inserts": { try await InsertBenchmarks().run() },
    "timeline": { try await TimelineBenchmarks().run() },
    "edits": { try await EditBenchmarks().run() },
    "account": { try await AccountBenchmarks().run() },
    "offline": { try await OfflineBenchmarks().run() },
    "replies": { try await ReplyBenchmarks().run() },
    "http": { try await HTTPBenchmarks().run() },
  ]

  static func main() async throws {
    let wanted = Array(CommandLine.arguments.dropFirst())
    if let work = wanted.first.flatMap(PeakMemory.init), let rows = wanted.last.flatMap({ Int($0) }) {
      return print(try await work.measure(rows: rows))
    }
    if let launch = wanted.first.flatMap(LaunchBenchmarks.Launch.init), let path = wanted.last {
      return try await launch.run(at: path)
    }
    let names = suites.map(\.key)
    if let unknown = wanted.first(where: { !names.contains($0) }) {
      print("There is no suite '\(unknown)'. The suites are: \(names.joined(separator: ", ")), size.")
      exit(2)
    }
    var misses = 0
    for (name, suite) in suites where wanted.isEmpty || wanted.contains(name) {
      print("\n\(name)")
      for comparison in try await suite() {
        print("  \(comparison)")
        if !comparison.isMet { misses += 1 }
      }
      // A later suite may crash.
      fflush(nil)
    }
    print(misses == 0 ? "\nEvery target of these suites is met." : "\nTargets missed: \(misses).")
    exit(misses == 0 ? 0 : 1)
  }
}
