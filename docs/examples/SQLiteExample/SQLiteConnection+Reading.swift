extension SQLiteConnection {
  /// Runs `body` in one read transaction, so that all of its queries see the same rows.
  ///
  /// While another connection has the database locked, it begins again, for up to the `busyTimeout`.
  public func read<Value: Sendable>(_ body: @Sendable (isolated SQLiteConnection) throws -> Value)
    async throws -> Value
  {
    let start = ContinuousClock.now
    while true {
      // A reader who drags the scroll bar leaves a queue of reads that nobody wants.
      try Task.checkCancellation()
      do {
        try execute("BEGIN")
        defer { try? execute("ROLLBACK") }
        return try body(self)
      } catch let error as SQLiteError where error.isTransient && .now - start < busyTimeout {
        // SQLite's own busy timeout would block one of Swift's few threads, and could not be cancelled.
        try await Task.sleep(for: .milliseconds(2))
      }
    }
  }
}
