import PaginatorCore

/// Pages a table by keyset: a cursor holds the position of a page's last row, and the next page seeks past it.
///
/// Unlike an offset, that neither skips nor repeats rows when others are added or removed. Given an index on
/// the sort column, the last page also costs no more than the first.
public struct SQLiteKeyset: Sendable {
  private let database: SQLiteConnection
  private let table: SQLiteTable
  /// The sort column, if any, and then the table's key, which breaks ties.
  private let order: [String]

  /// Prepares to page a table in ascending order of `column`, NULLs first, or else of its key.
  public init(_ database: SQLiteConnection, table name: String, orderBy column: String? = nil) async throws {
    self.database = database
    table = try await database.read { try SQLiteTable(named: name, in: $0) }
    order = try table.order(by: column)
  }

  /// The source to give to a paginator.
  public var dataSource: CursorDataSource<SQLiteRow> {
    CursorDataSource(hasStableKeys: true) { cursor, limit in try await slice(after: cursor, limit: limit) }
  }

  private func slice(after cursor: String?, limit: Int) async throws -> CursorSlice<SQLiteRow> {
    let ranges = try cursor.map { self.ranges(after: try position(of: $0)) } ?? [("1", [])]
    let sorting = order.joined(separator: ", ")
    // One row more than the limit shows whether another page follows.
    var records: [[SQLiteValue]] = []
    for (condition, arguments) in ranges where records.count <= limit {
      records += try await database.query(
        "SELECT \(sorting), * FROM \(table.sql) WHERE \(condition) ORDER BY \(sorting) LIMIT ?",
        arguments + [.integer(Int64(limit + 1 - records.count))])
    }
    let rows = records.prefix(limit).map { record in
      SQLiteRow(
        id: Array(record.prefix(order.count).suffix(table.key.count)), columns: table.columns,
        values: Array(record.dropFirst(order.count)))
    }
    let last = records.count > limit ? records.dropLast().last : nil
    return CursorSlice(rows, next: try last.map { try self.cursor(at: $0.prefix(order.count)) })
  }

  /// The rows after (x, y), nearest first: `a IS x AND b > y`, and then `a > x`.
  ///
  /// The usual `(a, b) > (x, y)` loses every remaining row when x is NULL. Kept apart, each range is also
  /// one seek in an index, however many rows tie.
  private func ranges(after position: [SQLiteValue]) -> [(condition: String, arguments: [SQLiteValue])] {
    order.indices.reversed().map { index in
      let isNull = position[index] == .null
      let terms = order[..<index].map { "\($0) IS ?" } + [order[index] + (isNull ? " IS NOT NULL" : " > ?")]
      return (terms.joined(separator: " AND "), Array(position.prefix(isNull ? index : index + 1)))
    }
  }

  private func cursor(at position: ArraySlice<SQLiteValue>) throws -> String {
    let cursor = position.map(\.rawValue).joined(separator: ",")
    guard cursor.utf8.count <= 8192 else {
      throw SQLiteError("a row's sort value and key are too long for a cursor (about 6 KB); sort on less")
    }
    return cursor
  }

  private func position(of cursor: String) throws -> [SQLiteValue] {
    let parts = cursor.split(separator: ",", omittingEmptySubsequences: false)
    let position = parts.compactMap { SQLiteValue(rawValue: String($0)) }
    guard parts.count == order.count, position.count == order.count else {
      throw PaginatorError(.invalidKey, reason: "it is not a cursor of this table in this order")
    }
    return position
  }
}
