/// What a paged query has to know of a table. Every name that reaches SQL is quoted here.
struct SQLiteTable: Sendable {
  /// The table, as SQL.
  let sql: String
  /// The names of the columns that `SELECT *` gives.
  let columns: [String]
  /// SQL expressions that together tell any two rows apart.
  private(set) var key: [String] = []

  init(named name: String, in database: isolated SQLiteConnection) throws {
    func strings(_ query: String) throws -> [[String]] {
      try database.query(query, [SQLiteValue(name)]).map { $0.map { $0.string ?? "" } }
    }
    let type = try strings(
      "SELECT type FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type IN ('table', 'view')")
    if type == [["view"]] {
      throw SQLiteError("'\(name)' is a view, which has no key to page by; choose one of its tables")
    }
    if type.isEmpty {
      let tables = try database.query("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1")
      let names = tables.isEmpty ? "none" : tables.joined().compactMap(\.string).joined(separator: ", ")
      throw SQLiteError("there is no table '\(name)' (tables: \(names))")
    }
    sql = Self.quoted(name)
    columns = Array(try strings("SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 1").joined())

    // A WITHOUT ROWID table is its own index. Its key is unique only under that index's collations.
    key = try strings("SELECT name, coll FROM pragma_index_xinfo(?) WHERE key")
      .map { "\(qualified($0[0])) COLLATE \(Self.quoted($0[1]))" }
    if !key.isEmpty { return }

    // The rowid has three names, each of which a column can hide, and a fourth in an INTEGER PRIMARY KEY,
    // which is the one kind of primary key that has no index.
    let integerKey = try strings(
      """
      SELECT name FROM pragma_table_info(?1)
      WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')
      """)
    let freeName = ["rowid", "_rowid_", "oid"].first { !columns.map { $0.lowercased() }.contains($0) }
    guard let rowid = freeName ?? integerKey.first?.first else {
      throw SQLiteError("'\(name)' has no key to page by: its columns rowid, _rowid_ and oid hide the rowid")
    }
    key = [qualified(rowid)]
  }

  /// The terms of an order without ties: the sort column, if any, and then the key.
  func order(by name: String?) throws -> [String] { try [name].compactMap { $0 }.map(column(named:)) + key }

  /// A column, as SQL.
  private func column(named name: String) throws -> String {
    let match = columns.first { $0 == name } ?? columns.first { $0.lowercased() == name.lowercased() }
    guard let match else {
      throw SQLiteError("there is no column '\(name)' (columns: \(columns.joined(separator: ", ")))")
    }
    return qualified(match)
  }

  /// Without its table, a quoted name that matches no column would silently be taken for a string.
  private func qualified(_ column: String) -> String { "\(sql).\(Self.quoted(column))" }

  /// Works on scalars, since a quote and a combining mark after it are one `Character`.
  private static func quoted(_ name: String) -> String {
    "\"" + name.unicodeScalars.map { $0 == "\"" ? "\"\"" : String($0) }.joined() + "\""
  }
}
