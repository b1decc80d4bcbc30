@_spi(Siblings) import PaginatorCore

/// The source of a backfilled table, called with no paginator between.
struct Table<Item: Sendable>: Sendable {
  let source: any PaginatorDataSource<Item>
  /// The key of the last page that was seen to have the table's last row.
  private let keyNearEnd = Locked<String?>(nil)

  init(_ source: any PaginatorDataSource<Item>) { self.source = source }

  func page(at key: String, like model: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    var request = PageRequest<Item>(like: model)
    request.key = key
    let reply = PendingReply<PaginatorPage<Item>>()
    let execution = source.fetch(request) { reply.resolve($0.mapError(PaginatorError.init(sourceError:))) }
    let page = try await reply.value {
      execution.cancel()
      reply.resolve(.failure(PaginatorError(.cancelled)))
    }
    if page.nextKey == nil, !page.content.isEmpty { keyNearEnd.withLock { $0 = key } }
    return page
  }

  /// It is read anew each time, since a download after a row that has been deleted could leave a hole.
  func lastRow(like request: PageRequest<Item>) async throws -> Item? {
    // The table may have lost the rows there, and the key with them.
    if let key = keyNearEnd.withLock({ $0 }), let last = try? await lastRow(from: key, like: request) {
      return last
    }
    return try await lastRow(from: source.firstKey, like: request)
  }

  private func lastRow(from start: String, like request: PageRequest<Item>) async throws -> Item? {
    var last: (key: String, row: Item)?
    var followed: Set<String> = []
    var next: String? = start
    while let key = next {
      try Task.checkCancellation()
      guard followed.insert(key).inserted else { throw PaginatorError(.keyCycle, key: key) }
      let page = try await page(at: key, like: request)
      if let row = page.content.last { last = (key, row) }
      next = page.nextKey
    }
    keyNearEnd.withLock { $0 = last?.key }
    return last?.row
  }
}
