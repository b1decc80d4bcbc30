@_spi(Siblings) import PaginatorCore

/// A table's last page may have no cursor. So the key beyond it names that page and its last row, and is read by finding
/// that row again.
struct CursorTableReader<Item: Sendable>: TableReader {
  /// One side of a row, in the page of a key or a later one: `backfill:after:PRINT:KEY`.
  private struct Cut {
    let isAfter: Bool
    let row: RowPrint
    let pageKey: String

    var key: String { "backfill:\(isAfter ? "after" : "upTo"):\(row):\(pageKey)" }
  }

  private enum Origin {
    /// The key of the page that leads to it.
    case page(String)
    case laterPage
  }

  private struct Memory {
    /// Where the last keys came from. Without that, an empty page has to be placed by reading the whole table.
    var origins: [String: Origin] = [:]
    var leadsBackward = false
  }

  private static var mostOrigins: Int { 256 }
  /// In the metadata of a page that begins at a cut: the key of the table's page that it is a part of.
  private static var tableKeyName: String { "paginator.tableKey" }

  private let table: any PaginatorDataSource<Item>
  private let memory = Locked(Memory())

  init(table: any PaginatorDataSource<Item>) { self.table = table }

  func read(_ request: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    guard let cut = Self.cut(in: request.key) else { return try await page(at: request.key, like: request) }
    // Rows that have come before it may have pushed it into a later page.
    let found = try await walk(from: cut.pageKey, like: request) {
      $0.content.contains { RowPrint(of: $0) == cut.row }
    }
    guard let (key, page) = found, let index = page.content.lastIndex(where: { RowPrint(of: $0) == cut.row })
    else {
      throw PaginatorError(.invalidKey, reason: "the row that it leads on from has left the table")
    }
    let otherSide = Cut(isAfter: !cut.isAfter, row: cut.row, pageKey: key).key
    guard cut.isAfter else {
      return page.with { values in
        values.content = Array(page.content[...index])
        values.nextKey = otherSide
      }
    }

    var part = (key: key, page: page.with { $0.content = Array(page.content[(index + 1)...]) })
    if part.page.content.isEmpty, let next = page.nextKey {
      part = (next, try await self.page(at: next, like: request))
    }
    return part.page.with { values in
      values.prevKey = memory.withLock { $0.leadsBackward } ? otherSide : nil
      values.metadata[Self.tableKeyName] = part.key
    }
  }

  func key(after page: PaginatorPage<Item>, last: Item) -> String {
    Cut(isAfter: true, row: RowPrint(of: last), pageKey: page.metadata[Self.tableKeyName] ?? page.key).key
  }

  /// The row is read anew, since a download after one that has been deleted would leave a hole.
  func lastRow(before page: PaginatorPage<Item>, _ request: PageRequest<Item>) async throws -> Item?? {
    var nearKey = Self.cut(in: request.key)?.pageKey
    switch memory.withLock({ $0.origins[request.key] }) {
    case .laterPage?: return nil
    case .page(let key)?: nearKey = key
    case nil: break
    }
    for key in [nearKey, table.firstKey].compactMap({ $0 }) {
      let end = try await walk(from: key, like: request) { _ in false }
      if let last = end?.page.content.last { return last }
    }
    return .some(nil)
  }

  /// Reads on until a page matches or the table ends. Gives the last page that had rows, if any did.
  private func walk(
    from start: String, like request: PageRequest<Item>, until matches: (PaginatorPage<Item>) -> Bool
  )
    async throws -> (key: String, page: PaginatorPage<Item>)?
  {
    var last: (key: String, page: PaginatorPage<Item>)?
    var followed: Set<String> = []
    var next: String? = start
    while let key = next {
      guard followed.insert(key).inserted else { throw PaginatorError(.keyCycle, key: key) }
      let page = try await page(at: key, like: request)
      if !page.content.isEmpty { last = (key, page) }
      next = matches(page) ? nil : page.nextKey
    }
    return last
  }

  private func page(at key: String, like request: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    let page = try await table.page(at: key, size: request.pageSize, like: request)
    memory.withLock { memory in
      if memory.origins.count > Self.mostOrigins { memory.origins = [:] }
      if let next = page.nextKey { memory.origins[next] = .page(key) }
      guard let previous = page.prevKey else { return }
      memory.leadsBackward = true
      if memory.origins[previous] == nil, previous != table.firstKey { memory.origins[previous] = .laterPage }
    }
    return page.with { $0.key = key }
  }

  /// Splits bytes, since a cursor that begins with a combining mark would merge with the colon as text.
  private static func cut(in key: String) -> Cut? {
    let parts = key.utf8.split(separator: UInt8(ascii: ":"), maxSplits: 3, omittingEmptySubsequences: false)
      .map { String(decoding: $0, as: UTF8.self) }
    guard parts.count == 4, parts[0] == "backfill", let row = RowPrint(parts[2]) else { return nil }
    return Cut(isAfter: parts[1] == "after", row: row, pageKey: parts[3])
  }
}
