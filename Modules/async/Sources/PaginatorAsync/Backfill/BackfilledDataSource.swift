import Foundation
@_spi(Siblings) import PaginatorCore

extension PaginatorDataSource {
  /// This source as a local table that the network fills as it is read.
  ///
  /// Rows only ever come from the table. Where that ends, the feed goes on until `download` has said that the server has
  /// no more.
  ///
  /// The server's end is remembered until the next launch, or until the table's last row changes. There is no `totalCount` before that end is known, and there are never placeholders. A download that returns true must add a row
  /// at the end, or it fails, so loop if yours may save only rows that the query leaves out. With no row
  /// appearing, a list asks for at most ten.
  ///
  /// - Parameter download: Saves one batch in the table, and returns whether the server has older rows. It is given the
  ///   table's last row, or nil for the newest rows: on a refresh, or if the table is empty. If those do not reach the
  ///   rows that the table has, it must delete these, or a hole would lie between. Calls never overlap.
  public func backfilled(_ download: @escaping @Sendable (_ last: Item?) async throws -> Bool)
    -> BackfilledDataSource<Item>
  {
    BackfilledDataSource(table: self, download: download)
  }
}

/// A table that the network fills. `backfilled` creates one. Lists that use the same one share its downloads.
public struct BackfilledDataSource<Item: Sendable>: AsyncPaginatorDataSource {
  private let table: Table<Item>
  private let downloads: Downloads<Item>

  fileprivate init(
    table: any PaginatorDataSource<Item>, download: @escaping @Sendable (Item?) async throws -> Bool
  ) {
    self.table = Table(table)
    downloads = Downloads(of: self.table, download)
  }

  /// That of the table.
  public var firstKey: String { table.source.firstKey }

  /// Those of the table.
  public var keyTraits: PageKeyTraits {
    var traits = table.source.keyTraits
    traits.isBackfilled = true
    return traits
  }

  /// Reads one page of the table. Unless a list is reading, which asks for its own downloads, the last page waits for one.
  public func page(for request: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    guard let batch = Batch(key: request.key) else { return try await read(request) }
    try await downloads.run(batch, for: request)
    return PaginatorPage(content: [], key: request.key).with { $0.isCacheable = false }
  }

  private func read(_ request: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    while true {
      let next = Batch.next(afterDownloads: downloads.count)
      let page = try await table.page(at: request.key, like: request)
      let isAtServersEnd =
        page.nextKey == nil ? try await downloads.hasReachedEnd(at: page, for: request) : false
      guard page.nextKey != nil || isAtServersEnd || request.asksForBatches else {
        try await downloads.run(next, for: request)
        continue
      }
      return page.with { values in
        // The table is the truth, so a cached page only stands in while it is read again.
        values.expirationTime = request.requestedAt - 1
        values.metadata[Batch.metadataName] = isAtServersEnd ? Batch.noneLeft : next.key
      }
    }
  }
}
