import PaginatorCore

/// Pages a table by row number, with a total, as a list with placeholders needs.
///
/// SQLite steps over the rows before an offset, so a page costs time in proportion to its depth. Give the sort
/// column an index, or every page sorts the table.
public struct SQLiteOffsets: Sendable {
  private let database: SQLiteConnection
  private let table: SQLiteTable
  /// The sort column, if any, and then the table's key. With ties, a row could be on two pages or on none.
  private let order: [String]

  /// Prepares to page a table in ascending order of `column`, NULLs first, or else of its key.
  public init(_ database: SQLiteConnection, table name: String, orderBy column: String? = nil) async throws {
    self.database = database
    table = try await database.read { try SQLiteTable(named: name, in: $0) }
    order = try table.order(by: column)
  }

  /// The source to give to a paginator.
  public var dataSource: OffsetDataSource<SQLiteRow> {
    OffsetDataSource(checksOverlap: true) { offset, limit in try await slice(offset: offset, limit: limit) }
  }

  /// Up to `limit` rows from `offset`, and the total at the same moment.
  public func slice(offset: Int, limit: Int) async throws -> PageSlice<SQLiteRow> {
    guard offset >= 0, limit >= 0 else { throw SQLiteError("an offset or a limit cannot be negative") }
    return try await database.read { database in
      let records = try database.query(
        "SELECT \(keys), * FROM \(table.sql) ORDER BY \(sorting) LIMIT ? OFFSET ?",
        [limit, offset].map { .integer(Int64($0)) })
      let rows = records.map { record in
        SQLiteRow(
          id: Array(record.prefix(table.key.count)), columns: table.columns,
          values: Array(record.dropFirst(table.key.count)))
      }
      return PageSlice(rows, totalCount: try count(in: database))
    }
  }

  /// Where a letter of an A–Z index leads: the first row that does not sort before `text`, counted from 0.
  /// If all rows do, `index` is the total and `id` is nil.
  ///
  /// SQLite compares by the sort column's collation, just as it orders the pages.
  public func place(of text: String) async throws -> (index: Int, id: SQLiteRow.ID?) {
    guard order.count > table.key.count, let column = order.first else {
      throw SQLiteError("an index of letters needs a sort column")
    }
    let (condition, arguments) = ("WHERE \(column) >= ?", [SQLiteValue(text)])
    return try await database.read { database in
      let first = try database.query(
        "SELECT \(keys) FROM \(table.sql) \(condition) ORDER BY \(sorting) LIMIT 1", arguments)
      // Counting the rows before it would miss the NULLs, which no comparison matches.
      return (try count(in: database) - count(condition, arguments, in: database), first.first)
    }
  }

  private var keys: String { table.key.joined(separator: ", ") }
  private var sorting: String { order.joined(separator: ", ") }

  private func count(
    _ condition: String = "", _ arguments: [SQLiteValue] = [], in database: isolated SQLiteConnection
  ) throws -> Int {
    let records = try database.query("SELECT count(*) FROM \(table.sql) \(condition)", arguments)
    guard case .integer(let count) = records.first?.first else { throw SQLiteError("SQLite gave no count") }
    return Int(clamping: count)
  }
}
