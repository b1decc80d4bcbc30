import PaginatorAsync
import PaginatorTesting
import SQLiteExample
import TestSupport
import Testing

@Suite struct SQLiteOffsetsTests {
  @Test(arguments: ["", "WITHOUT ROWID"]) func breaksTiesByTheKey(kind: String) async throws {
    // Left to itself, SQLite would give tied rows in the order of the index's second column.
    let sql = """
      CREATE TABLE t (id INTEGER PRIMARY KEY, a, b) \(kind); CREATE INDEX by_a ON t (a, b DESC);
      WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 40)
      INSERT INTO t SELECT i, nullif(i % 3, 0), i FROM n;
      """
    try await ScratchDatabase.with(sql) { database in
      let expected = try await database.writer.query("SELECT id FROM t ORDER BY a, id")
      var checks = PaginatorConformance()
      checks.clock = ManualPaginatorClock()
      let source = try await Self.offsets(database).dataSource
      #expect(await checks.problems(in: source, id: \.id, expected: expected) == [])
    }
  }

  @Test(arguments: ["", "TEXT COLLATE NOCASE", "NUMERIC"])
  func aLetterLeadsToItsFirstRowUnderTheColumnsCollation(type: String) async throws {
    let sql = """
      CREATE TABLE t (a \(type));
      INSERT INTO t VALUES ('Cy'), (NULL), ('bo'), ('Bo'), (7), ('al'), ('Émile'), (''), ('Al'), ('M'), ('M')
      """
    // The binary order is NULL 7 '' Al Bo Cy M M al bo Émile, and NOCASE puts al and bo among the capitals.
    let expected = type.contains("NOCASE") ? [3, 5, 7, 8, 8, 10] : [3, 4, 5, 6, 6, 8]
    try await ScratchDatabase.with(sql) { database in
      let offsets = try await Self.offsets(database)
      let rows = try await offsets.slice(offset: 0, limit: 20).items
      for (letter, index) in zip(["A", "B", "C", "D", "M", "Z"], expected) {
        #expect(try await offsets.place(of: letter) == (index, rows[index].id), "\(letter)")
      }
      #expect(try await offsets.place(of: "表") == (11, nil))
    }
  }

  @Test func rejectsWhatItCannotAnswer() async throws {
    try await ScratchDatabase.with(SQLiteKeysetTests.threeRows) { database in
      let offsets = try await SQLiteOffsets(SQLiteConnection(path: database.path), table: "t")
      await #expect(throws: SQLiteError.self) { try await offsets.place(of: "A") }
      await #expect(throws: SQLiteError.self) { try await offsets.slice(offset: -1, limit: 1) }
      await #expect(throws: SQLiteError.self) { try await offsets.slice(offset: 0, limit: -1) }
    }
  }

  @Test func rowsAndTotalAreOfOneMoment() async throws {
    try await ScratchDatabase.with("PRAGMA journal_mode = WAL; CREATE TABLE t (a)") { database in
      let offsets = try await Self.offsets(database)
      let isDone = Box(false)
      let writing = Task { [writer = database.writer] in
        defer { isDone.value = true }
        for _ in 0..<1000 { try await writer.execute("INSERT INTO t VALUES (1)") }
      }
      var mismatches = 0
      repeat {
        let slice = try await offsets.slice(offset: 0, limit: 1000)
        if slice.totalCount != slice.items.count { mismatches += 1 }
      } while !isDone.value
      try await writing.value
      #expect(mismatches == 0)
    }
  }

  @Test func aReadWaitsForALockAndThenGivesUp() async throws {
    try await ScratchDatabase.with(SQLiteKeysetTests.threeRows + "BEGIN EXCLUSIVE") { database in
      let hasty = try SQLiteConnection(path: database.path, busyTimeout: .milliseconds(10))
      let error = await #expect(throws: SQLiteError.self) { try await SQLiteOffsets(hasty, table: "t") }
      #expect(error?.isTransient == true)

      let patient = try SQLiteConnection(path: database.path, busyTimeout: .seconds(600))
      let (attempts, attempt) = AsyncStream<Void>.makeStream()
      let reading = Task {
        defer { attempt.finish() }
        return try await patient.read {
          attempt.yield()
          return try $0.query("SELECT a FROM t").count
        }
      }
      for await _ in attempts.prefix(2) {}
      try await database.writer.execute("COMMIT")
      #expect(try await reading.value == 3)
    }
  }

  private static func offsets(_ database: ScratchDatabase) async throws -> SQLiteOffsets {
    try await SQLiteOffsets(SQLiteConnection(path: database.path), table: "t", orderBy: "a")
  }
}
