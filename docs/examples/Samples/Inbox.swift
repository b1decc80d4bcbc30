import PaginatorList
import SQLiteExample

/// A server's mail, newest first. Later mail has a higher ID.
nonisolated protocol MailAPI: Sendable {
  func mail(before id: Int64?) async throws -> (mail: [(id: Int64, subject: String)], hasMore: Bool)
}

/// An inbox that is read from SQLite, offline too, and downloaded as the reader nears the table's end.
///
/// With GRDB, the source would use `reader.read` and the closure `writer.write`. With SwiftData, both would
/// use one `@ModelActor`, which gives structs and saves before it returns. Neither has been run here.
nonisolated func inbox(in database: SQLiteConnection, from api: any MailAPI) async throws
  -> BackfilledDataSource<SQLiteRow>
{
  // The example's sources page in ascending order, so `place` is the ID negated.
  try await database.execute("CREATE TABLE IF NOT EXISTS mail (place INTEGER PRIMARY KEY, subject TEXT)")
  return try await SQLiteKeyset(database, table: "mail").dataSource.backfilled { last in
    let lastID: Int64? = if case .integer(let place)? = last?["place"] { -place } else { nil }
    let batch = try await api.mail(before: lastID)
    try await database.save(batch.mail, areNewest: last == nil, areLast: !batch.hasMore)
    return batch.hasMore
  }
}

extension SQLiteConnection {
  /// In one transaction, so that no reader and no kill finds a hole.
  fileprivate func save(_ mail: [(id: Int64, subject: String)], areNewest: Bool, areLast: Bool) throws {
    let end = SQLiteValue.integer(-(mail.last?.id ?? 0))
    try execute("BEGIN IMMEDIATE")
    do {
      if areNewest {
        // The newest mail replaces the rows that it covers. If it does not reach them, mail may lie between, so all go.
        let reachesRows = try !areLast && !query("SELECT 1 FROM mail WHERE place <= ? LIMIT 1", [end]).isEmpty
        _ = try query("DELETE FROM mail WHERE place <= ?", [reachesRows ? end : .integer(.max)])
      }
      try query(
        "INSERT OR REPLACE INTO mail VALUES (?, ?)",
        forEach: mail.map { [.integer(-$0.id), SQLiteValue($0.subject)] })
      try execute("COMMIT")
    } catch {
      try? execute("ROLLBACK")
      throw error
    }
  }
}
