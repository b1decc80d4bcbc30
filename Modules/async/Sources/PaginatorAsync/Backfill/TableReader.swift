@_spi(Siblings) import PaginatorCore

/// Reads a table, and beyond its end. A table's own keys stop at its last page.
protocol TableReader<Item>: Sendable {
  associatedtype Item: Sendable

  func read(_ request: PageRequest<Item>) async throws -> PaginatorPage<Item>
  /// The key of the rows that will follow the table's last page.
  func key(after page: PaginatorPage<Item>, last: Item) -> String
  /// The table's last row, or `.some(nil)` if it has none. Nil if this empty page does not lie at its end.
  func lastRow(before page: PaginatorPage<Item>, _ request: PageRequest<Item>) async throws -> Item??
}

struct OffsetTableReader<Item: Sendable>: TableReader {
  let table: any PaginatorDataSource<Item>

  func read(_ request: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    try await table.page(at: request.key, size: request.pageSize, like: request)
  }

  func key(after page: PaginatorPage<Item>, last: Item) -> String {
    "\((page.offset ?? 0) + page.content.count)"
  }

  /// A list also asks for offsets far beyond the end, to load ahead or to find rows that have slid.
  func lastRow(before page: PaginatorPage<Item>, _ request: PageRequest<Item>) async throws -> Item?? {
    guard let offset = page.offset, offset > 0 else { return .some(nil) }
    if let last = page.values.precedingItem { return last }
    return try await table.page(at: "\(offset - 1)", size: 1, like: request).content.last.map { .some($0) }
  }
}

extension PaginatorDataSource {
  /// Calls the source itself, with no paginator between.
  func page(at key: String, size: Int, like model: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    var request = PageRequest<Item>(like: model)
    request.key = key
    request.pageSize = size
    let reply = PendingReply<PaginatorPage<Item>>()
    let execution = fetch(request) { reply.resolve($0.mapError(PaginatorError.init(sourceError:))) }
    return try await reply.value {
      execution.cancel()
      reply.resolve(.failure(PaginatorError(.cancelled)))
    }
  }
}
