internal import CPaginatorSQLite
import Foundation

extension SQLiteValue {
  /// Reads a column of the statement's current row.
  init(column: Int32, of statement: OpaquePointer?) {
    func bytes(at start: UnsafeRawPointer?) -> Data {
      start.map { Data(bytes: $0, count: Int(sqlite3_column_bytes(statement, column))) } ?? Data()
    }
    switch sqlite3_column_type(statement, column) {
    case SQLITE_INTEGER: self = .integer(sqlite3_column_int64(statement, column))
    case SQLITE_FLOAT: self = .real(sqlite3_column_double(statement, column))
    case SQLITE_TEXT: self = .text(bytes(at: sqlite3_column_text(statement, column)))
    case SQLITE_BLOB: self = .blob(bytes(at: sqlite3_column_blob(statement, column)))
    default: self = .null
    }
  }

  /// Binds the value to a parameter, counted from 1, and gives SQLite's result code.
  func bind(to parameter: Int32, of statement: OpaquePointer?) -> Int32 {
    // SQLITE_TRANSIENT, which has SQLite copy the bytes, is a macro that Swift cannot import.
    let copy = unsafeBitCast(-1, to: sqlite3_destructor_type.self)
    // The added zero gives an empty value an address. Without one, SQLite would bind NULL.
    func terminated(_ bytes: Data) -> [CChar] { bytes.map(CChar.init(truncatingIfNeeded:)) + [0] }
    return switch self {
    case .null: sqlite3_bind_null(statement, parameter)
    case .integer(let number): sqlite3_bind_int64(statement, parameter, number)
    case .real(let number): sqlite3_bind_double(statement, parameter, number)
    case .text(let bytes):
      sqlite3_bind_text64(
        statement, parameter, terminated(bytes), UInt64(bytes.count), copy, UInt8(SQLITE_UTF8))
    case .blob(let bytes):
      sqlite3_bind_blob64(statement, parameter, terminated(bytes), UInt64(bytes.count), copy)
    }
  }
}
