/// One row of a table.
public struct SQLiteRow: Codable, Identifiable, Hashable, Sendable {
  /// The row's rowid or primary key.
  public let id: [SQLiteValue]
  /// The names of the columns.
  public let columns: [String]
  /// A value for each column.
  public let values: [SQLiteValue]

  /// Creates a row.
  public init(id: [SQLiteValue], columns: [String], values: [SQLiteValue]) {
    self.id = id
    self.columns = columns
    self.values = values
  }

  /// The value in a column, or nil if there is no such column.
  public subscript(column: String) -> SQLiteValue? {
    zip(columns, values).first { $0.0 == column }?.1
  }
}
