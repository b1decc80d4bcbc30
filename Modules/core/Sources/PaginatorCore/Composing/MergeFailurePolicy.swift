/// What a ``MergedDataSource`` does when one of its sources fails.
public struct MergeFailurePolicy: Sendable {
  private let test: (@Sendable (Int, PaginatorError) -> Bool)?

  /// The page fails with that source's error.
  public static var failPage: Self { Self(test: nil) }

  /// The feed goes on without that source, and its pages say so in `leftOutSources`.
  ///
  /// One failure is enough, even a transient one, and so is hanging for a third of `attemptTimeout`. Such a
  /// page is cached as expired. One that would have no rows, or no source left, fails instead.
  public static var leaveOut: Self { leaveOut { _, _ in true } }

  /// Leaves a source out if `test` says so, and otherwise fails the page. It is given the source's index and its
  /// error, whose `attempts` counts the tries at this page.
  ///
  /// To let the retries come first, give `!error.isTransient || error.attempts >= 3`.
  public static func leaveOut(when test: @escaping @Sendable (_ source: Int, PaginatorError) -> Bool) -> Self
  {
    Self(test: test)
  }

  var mayLeaveOut: Bool { test != nil }

  /// A rejected key says nothing against its source, and must reach the reader, who can start again.
  func leavesOut(_ source: Int, after error: PaginatorError) -> Bool {
    error.code != .invalidKey && test?(source, error) == true
  }
}
