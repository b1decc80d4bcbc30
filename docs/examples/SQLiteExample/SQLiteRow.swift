/// One row of a table.
public struct SQLiteRow: Codable, Identifiable, Hashable, Sendable {
  /// The row's rowid or primary key.
  public let id: [SQLiteValue]
  /// The names of the columns.
  public let columns: [String]
  /// A value for each column.
  public let values: [SQLiteValue]

  /// The value in a column, or nil if there is no such column.
  public subscript(column: String) -> SQLiteValue? {
    zip(columns, values).first { $0.0 == column }?.1
  }
}
