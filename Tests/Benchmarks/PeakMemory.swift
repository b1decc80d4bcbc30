import Foundation
import TestSupport

/// Work whose memory is measured in a process of its own, since a peak never comes down.
enum PeakMemory: String {
  /// The whole process, after scrolling through the rows.
  case scrolling = "--peak-memory"
  /// What lists with placeholders add to the process.
  case slots = "--peak-memory-of-slots"
  /// The whole process, after so many edits of shared items.
  case sharedEdits = "--peak-memory-of-shared-edits"
  /// The same for a list that shares nothing.
  case edits = "--peak-memory-of-edits"

  func megabytes(rows: Int) async throws -> Double {
    let run = try await ProgramRun("paginator-benchmarks", [rawValue, "\(rows)"])
    return Double(run.output.trimmingCharacters(in: .newlines)) ?? .nan
  }

  /// Does the work in this process.
  func measure(rows: Int) async throws -> Double {
    switch self {
    case .scrolling:
      keep(ListBenchmarks.Feed(rows: rows, maxPages: 10))
      return Self.peak
    case .sharedEdits, .edits:
      try await EditBenchmarks.edit(times: rows, isShared: self == .sharedEdits)
      return Self.peak
    case .slots:
      let before = Self.peak
      keep(SlotBenchmarks.manyTables(rows: rows))
      return Self.peak - before
    }
  }

  private static var peak: Double {
    // On Linux, getrusage would include the peak of the parent process.
    let status = (try? String(contentsOfFile: "/proc/self/status", encoding: .utf8)) ?? ""
    let kilobytes = status.split(separator: "\n").first { $0.hasPrefix("VmHWM") }.flatMap {
      Double($0.filter(\.isNumber))
    }
    var usage = rusage()
    #if canImport(Darwin)
      getrusage(RUSAGE_SELF, &usage)
    #else
      getrusage(RUSAGE_SELF.rawValue, &usage)
    #endif
    return (kilobytes.map { $0 * 1024 } ?? Double(usage.ru_maxrss)) / 1e6
  }
}
