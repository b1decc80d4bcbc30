import Foundation

/// A figure beside its baseline from the same run.
struct Comparison: CustomStringConvertible {
  let name: String
  let value: Double
  let baseline: Double
  let unit: String
  /// The largest ratio that meets the target, or nil for a figure that is only shown.
  let limit: Double?

  init(
    _ name: String, _ figures: (value: Double, baseline: Double), unit: String = "ns", atMost limit: Double?
  ) {
    self.name = name
    (value, baseline) = figures
    self.unit = unit
    self.limit = limit
  }

  var isMet: Bool { limit.map { value <= baseline * $0 } ?? true }

  var description: String {
    let target = limit.map { String(format: " (at most %.3g)", $0) } ?? ""
    let figures =
      (baseline == 0 ? "no ratio" : String(format: "%.3gx", value / baseline)) + target
      + String(format: ": %.2f against %.2f", value, baseline)
    return "\(limit == nil ? "      " : isMet ? "met   " : "MISSED") \(name): \(figures) \(unit)"
  }
}

/// The work that was timed has not had the outcome that it should.
struct WrongResult: Error, CustomStringConvertible {
  let description: String

  init(file: String = #fileID, line: Int = #line) { description = "the check at \(file):\(line) has failed" }
}

/// Nanoseconds for each of `count` operations that `body` performs.
func time(each count: Int = 1, isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Void)
  async rethrows -> Double
{
  let start = ContinuousClock.now
  try await body()
  return (ContinuousClock.now - start) / .nanoseconds(1) / Double(count)
}

/// Milliseconds of CPU that all threads have used, which leaves out waits for the disk.
func processTime() -> Double {
  var time = timespec()
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
  return Double(time.tv_sec) * 1e3 + Double(time.tv_nsec) / 1e6
}

/// Those that are used while `body` runs.
func processTime(isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Void)
  async rethrows -> Double
{
  let start = processTime()
  try await body()
  return processTime() - start
}

func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }

/// The medians of two measurements that take turns, so that a change in the machine's load hits both.
func alternating(
  rounds: Int = 9, isolation: isolated (any Actor)? = #isolation, _ value: () async throws -> Double,
  against baseline: () async throws -> Double
) async rethrows -> (value: Double, baseline: Double) {
  var (values, baselines): ([Double], [Double]) = ([], [])
  for _ in 0..<rounds {
    values.append(try await value())
    baselines.append(try await baseline())
  }
  return (median(values), median(baselines))
}

/// Keeps the optimizer from dropping the work that made `value`.
@inline(never) @_optimize(none)
func keep<Value>(_ value: Value) {}
