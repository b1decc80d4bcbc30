import PaginatorCore

extension SQLiteConnection {
  /// Calls `onChange` after any other connection or process has committed, until the execution is cancelled.
  ///
  /// It compares `PRAGMA data_version` at each interval, so the commits within one make a single call. A
  /// change to any table counts, and one made through this connection does not.
  public nonisolated func watch(
    every interval: Duration = .milliseconds(50), clock: any PaginatorClock = .system,
    onChange: @escaping @Sendable () -> Void
  ) async throws -> PaginatorExecution {
    // Read before returning, so that no commit can fall between the caller's first page and the first check.
    let first = try await dataVersion()
    let task = Task {
      var known: SQLiteValue? = first
      while await clock.wait(max(interval, .milliseconds(1))) {
        let version: SQLiteValue?
        do {
          version = try await dataVersion()
        } catch let error as SQLiteError where error.isTransient {
          continue
        } catch {
          // A database that has become unreadable counts as changed, so that the reload reports why.
          version = nil
        }
        if version != known, !Task.isCancelled { onChange() }
        known = version
      }
    }
    return PaginatorExecution { task.cancel() }
  }

  private func dataVersion() async throws -> SQLiteValue {
    try await read { try $0.query("PRAGMA data_version").first?.first ?? .null }
  }
}

extension PaginatorClock {
  /// Returns false if the task was cancelled.
  fileprivate func wait(_ delay: Duration) async -> Bool {
    let (end, continuation) = AsyncStream<Void>.makeStream()
    let timer = schedule(after: delay) { continuation.finish() }
    for await _ in end {}
    timer.cancel()
    return !Task.isCancelled
  }
}
