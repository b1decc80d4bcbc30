import SQLiteExample

/// The sample data: every named character that the Swift standard library knows.
enum UnicodeDatabase {
  static let table = "characters"

  static func make() async throws -> SQLiteConnection {
    let database = try SQLiteConnection.temporary()
    try await database.execute(
      "BEGIN; CREATE TABLE characters (code INTEGER PRIMARY KEY, character TEXT, name TEXT, number REAL)")
    try await database.query(
      "INSERT INTO characters VALUES (?, ?, ?, ?)", forEach: (0...0x10FFFF).compactMap(row))
    try await database.execute(
      "CREATE INDEX by_name ON characters (name); CREATE INDEX by_number ON characters (number); COMMIT")
    return database
  }

  private static func row(code: UInt32) -> [SQLiteValue]? {
    guard let scalar = Unicode.Scalar(code), let name = scalar.properties.name else { return nil }
    return [
      .integer(Int64(code)), SQLiteValue(String(scalar)), SQLiteValue(name),
      scalar.properties.numericValue.map(SQLiteValue.real) ?? .null,
    ]
  }
}
