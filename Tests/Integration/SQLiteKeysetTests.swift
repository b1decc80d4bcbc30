import Foundation
import PaginatorAsync
import PaginatorTesting
import SQLiteExample
import Testing

@Suite struct SQLiteKeysetTests {
  static let threeRows = "CREATE TABLE t (a); INSERT INTO t VALUES (1), (2), (3);"
  static let oddValues = """
    (NULL), (NULL), (''), (''), (x''), (x'00'), (x'ff00'), (0), (0.0), (0.1), (5e-324), (9e999), (9e999), (-9e999),
    (9223372036854775807), (9223372036854775806), (-9223372036854775808), (9007199254740993), ('1'), ('a,b'),
    (CAST(x'ff' AS TEXT)), (CAST(x'fe' AS TEXT)), (CAST(x'610062' AS TEXT)), (CAST(x'610061' AS TEXT)),
    (char(233)), (char(101, 769)), (char(65279, 97)), ('a'), ('A')
    """

  @Test func walksAHundredThousandRowsWithTiesAndNullsExactlyOnce() async throws {
    let sql = """
      CREATE TABLE t (id INTEGER PRIMARY KEY, score);
      WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
      INSERT INTO t SELECT i, CASE WHEN i % 7 THEN i * 31 % 53 END FROM n;
      CREATE INDEX by_score ON t (score);
      """
    try await ScratchDatabase.with(sql) { database in
      let ids = try await database.walk(orderBy: "score", pageSize: 997).map { $0["id"] }
      let expected = try await database.writer.query("SELECT id FROM t ORDER BY score, id").map(\.first)
      let isInOrder = ids == expected
      #expect(ids.count == 100_000)
      #expect(isInOrder)
    }
  }

  @Test func keysetSourceConforms() async throws {
    try await ScratchDatabase.with("CREATE TABLE t (a); INSERT INTO t VALUES \(Self.oddValues)") {
      let keyset = try await SQLiteKeyset(SQLiteConnection(path: $0.path), table: "t", orderBy: nil)
      let expected = try await $0.writer.query("SELECT rowid FROM t ORDER BY rowid")
      var checks = PaginatorConformance()
      checks.clock = ManualPaginatorClock()
      #expect(await checks.problems(in: keyset.dataSource, id: \.id, expected: expected) == [])
    }
  }

  @Test(arguments: ["", "TEXT", "INTEGER", "REAL", "COLLATE NOCASE"])
  func sortsOnOddValues(columnType: String) async throws {
    try await ScratchDatabase.with("CREATE TABLE t (a \(columnType)); INSERT INTO t VALUES \(Self.oddValues)")
    {
      let rows = try await $0.walk(orderBy: "A")
      let expected = try await $0.writer.query("SELECT rowid, a FROM t ORDER BY a, rowid")
      #expect(rows.map { $0.id + $0.values } == expected)
      #expect(Set(rows.map(\.id)).count == rows.count)
      #expect(try JSONDecoder().decode([SQLiteRow].self, from: JSONEncoder().encode(rows)) == rows)
    }
  }

  @Test(
    arguments: [
      "(a, b, c, n, PRIMARY KEY (b, a)) WITHOUT ROWID",
      "(a, b, c, n, PRIMARY KEY (a DESC, b)) WITHOUT ROWID",
      "(a COLLATE NOCASE, b, c, n, PRIMARY KEY (a COLLATE BINARY, b)) WITHOUT ROWID",
      "(a, b, c, n, PRIMARY KEY (a, b))",
      "(rowid, b, c, n)",
      "(ROWID, _rowid_, c, n)",
      "(rowid, _rowid_, oid, n INTEGER PRIMARY KEY)",
      "(a, b, c, n, twice AS (n * 2))",
    ], [nil, "n"])
  func walksOddTables(definition: String, column: String?) async throws {
    let sql = """
      CREATE TABLE t \(definition);
      INSERT INTO t VALUES ('x', 1, NULL, 1), ('x', 2, 7, 2), ('X', 1, NULL, 3), ('X', 2, 7, 4), (x'00', 1, 7, 5)
      """
    try await ScratchDatabase.with(sql) { database in
      let rows = try await database.walk(orderBy: column)
      #expect(rows.count == 5)
      #expect(Set(rows.map { $0["n"] }) == Set((1...5).map { .integer($0) }))
      #expect(rows.allSatisfy { $0.columns.count == $0.values.count })
    }
  }

  @Test(arguments: [
    "order", "two words", "a\"b", "\"\u{301}", "t\"; DROP TABLE t; --", "it's", "a.b", "?", "表", "",
  ])
  func quotesNames(name: String) async throws {
    let quoted =
      "\"" + name.unicodeScalars.flatMap { $0 == "\"" ? [$0, $0] : [$0] }.map(String.init).joined() + "\""
    try await ScratchDatabase.with(
      "CREATE TABLE \(quoted) (\(quoted)); INSERT INTO \(quoted) VALUES (2), (1)"
    ) {
      let rows = try await $0.walk(table: name, orderBy: name)
      #expect(rows.map { $0[name] } == [.integer(1), .integer(2)])
    }
  }

  @Test func goesOnFromADeletedRowAndEndsWithoutAnEmptyPage() async throws {
    try await ScratchDatabase.with(Self.threeRows) { database in
      let paginator = try await database.paginator()
      let key = try #require(try await paginator.fetch(key: "", pageSize: 1).nextKey)
      try await database.writer.execute("DELETE FROM t WHERE a = 1")
      let page = try await paginator.fetch(key: key, pageSize: 2)
      #expect(page.content.map(\.values) == [[.integer(2)], [.integer(3)]])
      #expect(page.nextKey == nil)
    }
  }

  @Test(arguments: ["x", "i", ",", "i1,i2", "i1,x", "t!", "i99999999999999999999"])
  func rejectsAMalformedCursor(key: String) async throws {
    try await ScratchDatabase.with(Self.threeRows) { database in
      let error = await #expect(throws: PaginatorError.self) {
        try await database.paginator().fetch(key: key, pageSize: 1)
      }
      #expect(error?.code == .invalidKey)
    }
  }

  @Test func aLockDuringTheWalkIsTransient() async throws {
    try await ScratchDatabase.with(Self.threeRows) { database in
      let paginator = try await database.paginator()
      try await database.writer.execute("BEGIN EXCLUSIVE")
      let error = await #expect(throws: PaginatorError.self) {
        try await paginator.fetch(key: "", pageSize: 3)
      }
      #expect(error?.isTransient == true)
      try await database.writer.execute("COMMIT")
      #expect(try await paginator.fetch(key: "", pageSize: 3).content.count == 3)
    }
  }

  @Test func opensFilesReadOnly() async throws {
    try await ScratchDatabase.with(Self.threeRows) { database in
      let reader = try SQLiteConnection(path: database.path)
      await #expect(throws: SQLiteError.self) { try await reader.execute("DELETE FROM t") }
    }
  }
}
