/// The latest run of consecutive page numbers that a server has answered with no rows.
final class EmptyPageRun: Sendable {
  /// A page may be empty because its rows were filtered out, but not this many in a row.
  private static var longest: Int { 10 }

  private let runs = Locked<[Int: ClosedRange<Int>]>([:])

  /// Notes an empty page, and returns whether enough come just before it to end the feed there.
  func isLong(with number: Int, size: Int) -> Bool {
    runs.withLock { runs in
      var run = number...number
      if let known = runs[size], known.overlaps(number - 1...number + 1) {
        run = min(known.lowerBound, number)...max(known.upperBound, number)
      }
      runs[size] = run
      return number - run.lowerBound + 1 >= Self.longest
    }
  }
}
