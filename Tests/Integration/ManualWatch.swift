import PaginatorTesting
import SQLiteExample

/// A watch on a database that looks for changes only when a test says so.
struct ManualWatch {
  let clock = ManualPaginatorClock()
  let execution: PaginatorExecution

  init(_ database: SQLiteConnection, onChange: @escaping @Sendable () -> Void) async throws {
    execution = try await database.watch(every: .milliseconds(20), clock: clock, onChange: onChange)
    await waitForTimer()
  }

  func check() async {
    clock.advance(by: .milliseconds(20))
    await waitForTimer()
  }

  /// The clock cannot see into the watch's task, but that sets its next timer when it has finished a check.
  private func waitForTimer() async {
    while clock.timeUntilNextTimer == nil, !Task.isCancelled { await Task.yield() }
  }
}
