import Foundation
import PaginatorTesting
import SQLiteExample
import TestSupport
import Testing

@Suite(.timeLimit(.minutes(5))) struct SQLiteWatchTests {
  let changes = Box(0)

  @Test(arguments: ["WAL", "DELETE"]) func reportsOthersCommitsOnce(journal: String) async throws {
    try await ScratchDatabase.with("PRAGMA journal_mode = \(journal); CREATE TABLE t (a)") { database in
      let watch = try await watch(database)
      try await database.writer.execute("BEGIN; INSERT INTO t VALUES (1)")
      await watch.check()
      #expect(changes.value == 0)
      try await database.writer.execute("COMMIT; UPDATE t SET a = 2")
      await watch.check()
      await watch.check()
      #expect(changes.value == 1)

      watch.execution.cancel()
      while watch.clock.timeUntilNextTimer != nil, !Task.isCancelled { await Task.yield() }
      #expect(watch.clock.timeUntilNextTimer == nil)
    }
  }

  @Test func aLockIsNoChangeAndHidesNone() async throws {
    try await ScratchDatabase.with("CREATE TABLE t (a)") { database in
      let watch = try await watch(database)
      defer { watch.execution.cancel() }
      try await database.writer.execute("INSERT INTO t VALUES (1); BEGIN EXCLUSIVE")
      await watch.check()
      #expect(changes.value == 0)
      try await database.writer.execute("ROLLBACK")
      await watch.check()
      #expect(changes.value == 1)
    }
  }

  @Test func aDamagedFileIsOneChange() async throws {
    try await ScratchDatabase.with("CREATE TABLE t (a)") { database in
      let watch = try await watch(database)
      defer { watch.execution.cancel() }
      try Data(repeating: 7, count: 8192).write(to: URL(fileURLWithPath: database.path))
      await watch.check()
      await watch.check()
      #expect(changes.value == 1)
    }
  }

  private func watch(_ database: ScratchDatabase) async throws -> ManualWatch {
    try await ManualWatch(SQLiteConnection(path: database.path, busyTimeout: .zero)) { [changes] in
      changes.update { $0 += 1 }
    }
  }
}
