internal import CPaginatorSQLite

/// An open database. It runs one statement at a time.
public actor SQLiteConnection {
  /// Only the actor's methods and its `deinit` use it.
  private nonisolated(unsafe) let handle: OpaquePointer?
  private let name: String
  /// How long ``read(_:)`` waits for another connection's lock.
  let busyTimeout: Duration

  /// Opens a file. Unless `isWritable`, the file must exist and is never changed. `busyTimeout` is how long
  /// ``read(_:)`` waits for a lock.
  public init(path: String, isWritable: Bool = false, busyTimeout: Duration = .seconds(2)) throws {
    // The prefix stops SQLite from giving a meaning of its own to names such as ":memory:" and "file:x".
    try self.init(
      filename: path.utf8.starts(with: "/".utf8) ? path : "./" + path, name: path, isWritable: isWritable,
      busyTimeout: busyTimeout)
  }

  /// Creates an empty database that SQLite deletes when it is closed.
  public static func temporary() throws -> SQLiteConnection {
    try SQLiteConnection(filename: "", name: "the temporary database", isWritable: true, busyTimeout: .zero)
  }

  private init(filename: String, name: String, isWritable: Bool, busyTimeout: Duration) throws {
    var handle: OpaquePointer?
    let flags = isWritable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY
    guard sqlite3_open_v2(filename, &handle, flags, nil) == SQLITE_OK else {
      defer { sqlite3_close(handle) }
      throw SQLiteError(connection: handle, name: name)
    }
    self.handle = handle
    self.name = name
    self.busyTimeout = busyTimeout
  }

  deinit { sqlite3_close(handle) }

  /// Runs statements that have no parameters, and discards their rows.
  public func execute(_ sql: String) throws {
    try check(sqlite3_exec(handle, sql, nil, nil, nil))
  }

  /// Runs one statement with `arguments` for its `?` parameters, and gives its rows.
  public func query(_ sql: String, _ arguments: [SQLiteValue] = []) throws -> [[SQLiteValue]] {
    try query(sql, forEach: [arguments])
  }

  /// Runs one statement once for each list of arguments, and gives all the rows.
  @discardableResult
  public func query(_ sql: String, forEach argumentLists: [[SQLiteValue]]) throws -> [[SQLiteValue]] {
    var statement: OpaquePointer?
    try check(sqlite3_prepare_v2(handle, sql, -1, &statement, nil))
    defer { sqlite3_finalize(statement) }
    var rows: [[SQLiteValue]] = []
    for arguments in argumentLists {
      for (parameter, value) in zip(Int32(1)..., arguments) {
        try check(value.bind(to: parameter, of: statement))
      }
      while try check(sqlite3_step(statement)) == SQLITE_ROW {
        rows.append((0..<sqlite3_column_count(statement)).map { SQLiteValue(column: $0, of: statement) })
      }
      try check(sqlite3_reset(statement))
    }
    return rows
  }

  @discardableResult
  private func check(_ code: Int32) throws -> Int32 {
    guard code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE else {
      throw SQLiteError(connection: handle, name: name)
    }
    return code
  }
}
