internal import CPaginatorSQLite
import Foundation
import PaginatorCore

/// Why a database or a table could not be read.
public struct SQLiteError: PaginatorTransientError, CustomStringConvertible {
  /// What went wrong.
  public let description: String
  /// True for a locked database, so that the paginator tries again.
  public let isTransient: Bool

  init(_ description: String, isTransient: Bool = false) {
    self.description = description
    self.isTransient = isTransient
  }

  /// The connection's latest failure.
  init(connection: OpaquePointer?, name: String) {
    let cause = sqlite3_system_errno(connection)
    switch sqlite3_errcode(connection) {
    case SQLITE_BUSY:
      self.init(
        "\(name) is locked by another connection; try again when that has finished", isTransient: true)
    case SQLITE_CANTOPEN where cause != 0, SQLITE_IOERR where cause != 0:
      self.init("cannot read \(name): \(String(cString: strerror(cause)))")
    default:
      self.init("\(name): \(String(cString: sqlite3_errmsg(connection)))")
    }
  }
}
