import Foundation
import PaginatorAsync
import SQLiteExample
import TestSupport

/// A database file in a folder of its own, which is deleted afterwards.
struct ScratchDatabase {
  let folder: URL
  let path: String
  let writer: SQLiteConnection

  static func with(_ sql: String, _ body: (ScratchDatabase) async throws -> Void) async throws {
    let scratch = try ScratchFolder()
    defer { withExtendedLifetime(scratch) {} }
    let folder = scratch.url
    let path = folder.appendingPathComponent("test.db").path
    let writer = try SQLiteConnection(path: path, isWritable: true)
    try await writer.execute("PRAGMA synchronous = OFF; \(sql)")
    try await body(ScratchDatabase(folder: folder, path: path, writer: writer))
  }

  func paginator(table: String = "t", orderBy column: String? = nil) async throws -> CallbackPaginator<
    SQLiteRow
  > {
    var config = PaginatorConfig.timeless
    config.retryPolicy = .never
    let keyset = try await SQLiteKeyset(SQLiteConnection(path: path), table: table, orderBy: column)
    return CallbackPaginator(dataSource: keyset.dataSource, config: config)
  }

  /// Every row. At the default page size, each of them passes through a cursor.
  func walk(table: String = "t", orderBy column: String? = nil, pageSize: Int = 1) async throws -> [SQLiteRow]
  {
    try await paginator(table: table, orderBy: column).pages(pageSize: pageSize).reduce(into: []) {
      $0 += $1.content
    }
  }
}
