import Foundation
import SQLiteExample
import TestSupport
import Testing

@Suite struct DemoTests {
  static let schema = """
    CREATE TABLE t (n, "a""b");
    INSERT INTO t VALUES (9223372036854775807, 'one' || char(10, 27) || '"/'), (9e999, x'00ff'),
      (-9e999, CAST(x'61ff' AS TEXT)), (0.5, NULL);
    CREATE TABLE empty (a);
    CREATE TABLE hidden (rowid, _rowid_, oid);
    CREATE TABLE long (a);
    INSERT INTO long VALUES (zeroblob(9000)), (zeroblob(9001));
    CREATE VIEW v AS SELECT * FROM t;
    """
  static let numbers = """
    CREATE TABLE t (n);
    WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 60) INSERT INTO t SELECT i FROM n;
    """
  static let table = ["--sqlite", "test.db", "--table", "t"]

  @Test func showsAScreenfulOfUnicodeByDefault() async throws {
    try await ScratchDatabase.with("") { database in
      let run = try await ProgramRun.demo([], in: database.folder)
      #expect(run.status == 0 && run.errors.isEmpty)
      #expect(run.output.contains("EXCLAMATION MARK"))
      #expect(run.output.contains("hit rate") && run.output.hasSuffix(" ms\n"))
      #expect(run.output.contains("Page 1: from source, waited "))
      #expect(run.output.contains("Page 1 again: from memory, waited "))
      #expect(run.output.count { $0 == "\n" } <= 45)
    }
  }

  @Test func offlineShowsWhatAnEarlierRunCached() async throws {
    try await ScratchDatabase.with(Self.schema) { database in
      let arguments = Self.table + ["--json", "--page-size", "1", "--cache", "cache"]
      let online = try await ProgramRun.demo(arguments, in: database.folder)
      try FileManager.default.removeItem(atPath: database.path)
      let offline = try await ProgramRun.demo(arguments + ["--offline"], in: database.folder)
      #expect(offline.status == 0 && !offline.output.isEmpty && offline.output == online.output)
      let other = try await ProgramRun.demo(
        arguments + ["--offline", "--order-by", "n"], in: database.folder)
      #expect(other.status == 1 && other.errors.contains("the cache holds no more pages"))
    }
  }

  @Test func aPrefetchedPageIsStillFromTheSource() async throws {
    try await ScratchDatabase.with(Self.numbers) { database in
      let run = try await ProgramRun.demo(
        Self.table + ["--page-size", "2", "--pages", "30"], in: database.folder)
      #expect((1...30).allSatisfy { run.output.contains("Page \($0): from source") })
    }
  }

  @Test func saysWhichPagesCameFromTheStore() async throws {
    try await ScratchDatabase.with(Self.numbers) { database in
      let arguments = Self.table + ["--cache", "cache"]
      _ = try await ProgramRun.demo(arguments, in: database.folder)
      let run = try await ProgramRun.demo(arguments + ["--offline", "--pages", "9"], in: database.folder)
      #expect((1...3).allSatisfy { run.output.contains("Page \($0): from store") })
    }
  }

  @Test(arguments: [1, 4, 7]) func aChangingCopyLosesNoRow(pageSize: Int) async throws {
    try await ScratchDatabase.with(Self.numbers) { database in
      let file = URL(fileURLWithPath: database.path)
      let before = try Data(contentsOf: file)
      let run = try await ProgramRun.demo(
        Self.table + ["--changing", "--page-size", "\(pageSize)", "--pages", "999"], in: database.folder)
      #expect(run.status == 0 && run.errors.isEmpty)
      #expect(run.output.contains("1 deleted, 1 inserted") && run.output.contains("That is the whole table."))
      #expect(run.output.contains(": 0 lost, 0 repeated.\n"))
      // The rows on the screen are checked too, rather than trusting the demo's own count.
      let shown = run.output.split(separator: "\n").compactMap { Int($0.dropFirst(2)) }
      #expect(shown == Array(1...60))
      #expect(try Data(contentsOf: file) == before)
    }
  }

  @Test(arguments: [
    ("--row 1", 1...5, "5 loaded, 55 placeholders"),
    ("--row 43", 43...47, "15 loaded, 45 placeholders"),
    ("--row 60", 60...60, "10 loaded, 50 placeholders"),
    ("--row 52 --page-size 3 --pages 99", 52...60, "12 loaded, 48 placeholders"),
  ])
  func jumpsToARowAndLoadsLittleElse(flags: String, rows: ClosedRange<Int>, summary: String) async throws {
    try await ScratchDatabase.with(Self.numbers) { database in
      let run = try await ProgramRun.demo(
        Self.table + flags.components(separatedBy: " "), in: database.folder)
      #expect(run.status == 0 && run.errors.isEmpty)
      #expect(run.output.split(separator: "\n").compactMap { Int($0.dropFirst(2)) } == Array(rows))
      #expect(run.output.contains("Rows \(rows.lowerBound) to ") && run.output.contains("Now: \(summary)\n"))
    }
  }

  @Test func jsonStartsAtARowInTheChosenOrder() async throws {
    try await ScratchDatabase.with(Self.numbers + "UPDATE t SET n = 61 - n") { database in
      let flags = ["--json", "--order-by", "n", "--row", "58", "--page-size", "2"]
      let run = try await ProgramRun.demo(Self.table + flags, in: database.folder)
      #expect(run.status == 0 && run.output == (58...60).map { "{\"n\":\($0)}\n" }.joined())
    }
  }

  @Test func jumpsOfflineOnlyToCachedRows() async throws {
    try await ScratchDatabase.with(Self.numbers) { database in
      let arguments = Self.table + ["--cache", "cache", "--row", "41"]
      _ = try await ProgramRun.demo(arguments, in: database.folder)
      let cached = try await ProgramRun.demo(arguments + ["--offline"], in: database.folder)
      #expect(cached.status == 0 && cached.output.contains("Rows 41 to 45 of 60"))
      let other = try await ProgramRun.demo(arguments + ["--offline", "--row", "21"], in: database.folder)
      #expect(other.status == 1 && other.errors.contains("the cache holds no more pages"))
    }
  }

  @Test func tellsTheStoryOfATimeline() async throws {
    let run = try await ProgramRun("paginator-demo", ["--timeline"])
    #expect(run.status == 0)
    #expect(run.errors.isEmpty)
    let (old, gap) = ("[ 60 … >26< … 1 ]", "[ 5060 … 5041 ] ····· gap ·····")
    for step in [
      "Reopen offline, from disk: 0 requests, 3 failed\n  \(old)",
      "check for new posts: 1 request\n  (20 new posts)  \(old)",
      "Reveal them: 0 requests\n  \(gap) \(old)",
      "Reopen offline, with the gap: 0 requests, 3 failed\n  \(gap) \(old)",
      "tap the gap: 1 request\n  \(gap) [ 80 … >26< … 1 ]",
      "Fill the rest: 249 requests\n  [ 5060 … >26< … 1 ]",
      "exactly the feed's 5060 posts",
      "Log out: 0 posts are left, and 0 pages on disk",
    ] {
      #expect(run.output.contains(step))
    }
  }

  @Test func jsonIsEveryRowAndNothingElse() async throws {
    let expected = [
      #"{"n":9223372036854775807,"a\"b":"one\n\u001b\"/"}"#, #"{"n":"Infinity","a\"b":"AP8="}"#,
      #"{"n":"-Infinity","a\"b":"a\#u{FFFD}"}"#, #"{"n":0.5,"a\"b":null}"#,
    ].map { $0 + "\n" }
    try await ScratchDatabase.with(Self.schema) { database in
      let arguments = Self.table + ["--json", "--page-size", "1"]
      let all = try await ProgramRun.demo(arguments, in: database.folder)
      #expect(all.status == 0 && all.output == expected.joined())
      let sorted = try await ProgramRun.demo(
        arguments + ["--order-by", "n", "--pages", "2"], in: database.folder)
      #expect(sorted.output == expected[2] + expected[3])
      let none = try await ProgramRun.demo(arguments + ["--table", "empty"], in: database.folder)
      #expect(none.status == 0 && none.output.isEmpty)
    }
  }

  @Test func escapesControlCharactersForTheTerminal() async throws {
    try await ScratchDatabase.with(Self.schema) { database in
      let run = try await ProgramRun.demo(Self.table, in: database.folder)
      #expect(run.output.contains(#"one\n\u{1B}"/"#))
    }
  }

  @Test func endsQuietlyWhenItsOutputIsClosed() async throws {
    try await ScratchDatabase.with(Self.schema) { database in
      let run = try await ProgramRun.demo(Self.table + ["--json"], in: database.folder, closesOutput: true)
      #expect(run.status == 0 && run.errors.isEmpty)
    }
  }

  @Test func explainsItself() async throws {
    try await ScratchDatabase.with("") { database in
      let run = try await ProgramRun.demo(["--help"], in: database.folder)
      #expect(run.status == 0 && run.output.hasPrefix("Usage:"))
    }
  }

  @Test(arguments: [
    ("--sqlite missing.db --table t", 1, "cannot read missing.db: No such file"),
    ("--sqlite :memory: --table t", 1, "cannot read :memory:"),
    ("--sqlite . --table t", 1, "cannot read .: Is a directory"),
    ("--sqlite notes.txt --table t", 1, "notes.txt: file is not a database"),
    ("--sqlite test.db --table nope", 1, "no table 'nope' (tables: empty, hidden, long, t)"),
    ("--sqlite test.db --table v", 1, "'v' is a view"),
    ("--sqlite test.db --table hidden", 1, "no key to page by"),
    ("--sqlite test.db --table t --order-by nope", 1, "no column 'nope'"),
    ("--sqlite test.db --table long --order-by a --page-size 1", 1, "too long for a cursor"),
    ("--sqlite test.db", 2, "go together"),
    ("--changing --json", 2, "--changing does not go with"),
    ("--changing --cache cache", 2, "--changing does not go with"),
    ("--timeline --json", 2, "does not go with --json"),
    ("--cache cache --timeline", 2, "does not go with --cache"),
    ("--sqlite test.db --table t --row 5", 1, "there is no row 5: the table ends at row 4"),
    ("--sqlite test.db --table t --row 5 --json", 1, "there is no row 5: the table ends at row 4"),
    ("--sqlite test.db --table t --row 9223372036854775807", 1, "the table ends at row 4"),
    ("--sqlite test.db --table empty --row 1", 1, "there is no row 1: the table is empty"),
    ("--sqlite test.db --table v --row 1", 1, "'v' is a view"),
    ("--row 0", 2, "--row needs a row number, counted from 1, not '0'"),
    ("--row -3", 2, "--row needs a row number, counted from 1, not '-3'"),
    ("--row last", 2, "--row needs a row number, counted from 1, not 'last'"),
    ("--row 1 --changing", 2, "--row jumps within an SQLite table"),
    ("--row 1 --url unused --style cursor", 2, "--row jumps within an SQLite table"),
    ("--timeline --row 1", 2, "does not go with --row"),
    ("--bogus", 2, "unknown option '--bogus'"),
    ("--pages", 2, "--pages needs a value"),
    ("--pages -1", 2, "--pages needs a whole number"),
    ("--page-size 10001", 2, "from 1 to 10000"),
    ("--latency 1e99", 2, "--latency needs whole milliseconds"),
    ("--fail-rate nan", 2, "from 0 to 1"),
  ])
  func failsClearly(commandLine: String, status: Int, message: String) async throws {
    try await ScratchDatabase.with(Self.schema) { database in
      try Data("These are only some notes.".utf8).write(
        to: database.folder.appendingPathComponent("notes.txt"))
      let run = try await ProgramRun.demo(commandLine.components(separatedBy: " "), in: database.folder)
      #expect(run.status == status && run.output.isEmpty)
      #expect(run.errors.contains(message))
    }
  }

  @Test func saysThatADatabaseIsLocked() async throws {
    try await ScratchDatabase.with(Self.schema + "BEGIN EXCLUSIVE") { database in
      let run = try await ProgramRun.demo(Self.table, in: database.folder)
      #expect(run.status == 1 && run.output.isEmpty)
      #expect(run.errors.contains("test.db is locked by another connection"))
      try await database.writer.execute("COMMIT")
    }
  }
}
