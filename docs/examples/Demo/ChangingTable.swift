import Foundation
import PaginatorAsync
import SQLiteExample

/// A scratch copy of a table's first rows, which is paged by offset and changes while it is read.
actor ChangingTable {
  /// With plain offsets the first change skips rows, the second hides from a total, and the third repeats
  /// rows.
  private static let changes = [(deletes: 2, inserts: 0), (deletes: 1, inserts: 1), (deletes: 0, inserts: 2)]

  private let database: SQLiteConnection
  private let original: [SQLiteRow]
  private var deletedCount = 0
  private var insertedCount = 0
  private var changeCount = 0

  init(copying source: some PaginatorDataSource<SQLiteRow>) async throws {
    original = try await CallbackPaginator(dataSource: source).fetch(key: source.firstKey, pageSize: 1000)
      .content
    database = try SQLiteConnection.temporary()
    try await database.execute("CREATE TABLE copy (place INTEGER PRIMARY KEY, json TEXT)")
    for (place, row) in original.enumerated() { try await insert(row, at: place) }
  }

  /// It gives no total, so only the overlap can tell that rows have slid.
  nonisolated var dataSource: OffsetDataSource<SQLiteRow> {
    OffsetDataSource { [database] offset, limit in
      let records = try await database.query(
        "SELECT json FROM copy ORDER BY place LIMIT ? OFFSET ?",
        [limit + 1, offset].map { .integer(Int64($0)) })
      let rows = try records.joined().compactMap(\.string).map {
        try JSONDecoder().decode(SQLiteRow.self, from: Data($0.utf8))
      }
      return PageSlice(Array(rows.prefix(limit)), hasMore: rows.count > limit)
    }
  }

  /// Deletes the earliest rows that the reader has passed, inserts blank ones at the top, and says so.
  func change(above reading: ListReader<SQLiteRow>.Reading) async throws -> String {
    let (most, inserts) = Self.changes[changeCount % Self.changes.count]
    let deletes = min(most, reading.ids.count - 1 - deletedCount)
    changeCount += 1
    deletedCount += deletes
    try await database.execute("DELETE FROM copy WHERE place >= 0 AND place < \(deletedCount)")
    let columns = original.first?.columns ?? []
    for _ in 0..<inserts {
      insertedCount += 1
      // No copied row has a NULL in its key.
      let id = [SQLiteValue.null, .integer(Int64(insertedCount))]
      try await insert(
        SQLiteRow(id: id, columns: columns, values: columns.map { _ in .null }), at: -insertedCount)
    }
    return "Above the reader: \(deletes) deleted, \(inserts) inserted.\n"
  }

  /// Compares what the reader saw with the rows that were there throughout, as far as the reader got.
  func report(on reading: ListReader<SQLiteRow>.Reading) -> String {
    let sightings = Dictionary(reading.ids.map { ($0, 1) }, uniquingKeysWith: +)
    let counts = original.dropFirst(deletedCount).map { sightings[$0.id] ?? 0 }
    let passed = reading.isComplete ? counts[...] : counts.prefix((counts.lastIndex { $0 > 0 } ?? -1) + 1)
    let (lost, repeated) = (passed.count { $0 == 0 }, passed.count { $0 > 1 })
    return "Of \(passed.count) lasting rows: \(lost) lost, \(repeated) repeated."
  }

  private func insert(_ row: SQLiteRow, at place: Int) async throws {
    _ = try await database.query(
      "INSERT INTO copy VALUES (?, ?)", [.integer(Int64(place)), .text(try JSONEncoder().encode(row))])
  }
}
