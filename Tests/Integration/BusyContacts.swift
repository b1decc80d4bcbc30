import SQLiteExample

/// 200,000 contacts, and the writes that disturb a reader in the middle of them.
enum BusyContacts {
  static let count = 200_000
  /// The reader's first slot. The screen lies across two pages of 50.
  static let top = 99_990
  /// A contact in the middle of the screen that is never deleted.
  static let lastingID = 100_000

  /// A contact's ID is its first slot.
  static let schema = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE contacts (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT COLLATE NOCASE, revision DEFAULT 0);
    WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < \(count - 1))
    INSERT INTO contacts (id, name) SELECT i, printf('m%06d', i) FROM n;
    CREATE INDEX by_name ON contacts (name);
    """

  /// One transaction. It adds or deletes rows, and gives every row near the reader `number` as its revision.
  static func write(_ number: Int) -> String {
    func insert(_ names: String...) -> String {
      "INSERT INTO contacts (name) VALUES " + names.map { "('\($0)')" }.joined(separator: ", ")
    }
    func delete(_ id: Int) -> String { "DELETE FROM contacts WHERE id = \(id)" }
    let change =
      switch number % 8 {
      case 0: insert("a", "b", "c", "d", "e")
      case 1: insert("m\(lastingID + number % 5) visitor")
      case 2: delete(number)
      case 3: insert("z")
      // The total stays the same, and yet the reader's rows slide.
      case 4: insert("f") + ";" + delete(count - number)
      case 5: "DELETE FROM contacts WHERE name BETWEEN 'm099900' AND 'm100100' AND name LIKE '%visitor'"
      case 6: delete(count - number)
      // Rows that were in view from the start, on both sides of the lasting one.
      default: delete(lastingID + (number / 8 % 2 == 0 ? 1 : -1) * (number / 16 % 3 + 7))
      }
    return """
      BEGIN IMMEDIATE; \(change);
      UPDATE contacts SET revision = \(number) WHERE name BETWEEN 'm099900' AND 'm100100'; COMMIT
      """
  }
}

extension SQLiteRow {
  var revision: Int { if case .integer(let number) = self["revision"] { Int(number) } else { -1 } }
}
