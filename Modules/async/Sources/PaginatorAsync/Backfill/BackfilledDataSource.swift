@_spi(Siblings) import PaginatorCore

extension PaginatorDataSource {
  /// This source as a local table that the network fills as it is read. It must page by offsets or cursors.
  ///
  /// Rows only ever come from the table. Where that ends, the feed goes on until `download` has said that the server has
  /// no more. Pages have no total, since nobody knows it.
  ///
  /// - Parameter download: Saves one batch in the table, and returns whether the server has older rows. It is given the
  ///   table's last row, or nil for the newest rows: on a refresh, or if the table is empty. If those do not reach the
  ///   rows that the table has, it must delete these, or a hole would lie between. Calls never overlap.
  public func backfilled(_ download: @escaping @Sendable (_ last: Item?) async throws -> Bool)
    -> BackfilledDataSource<Item>
  {
    BackfilledDataSource(table: self, downloads: Downloads(download))
  }
}

/// A table that the network fills. `backfilled` creates one. Lists that use the same one share its downloads.
///
///     table  1 2 3 4 5         A page that has rows comes at once, with a key that leads on.
///     table  1 2 3 4 5 |       That key finds none, so the batch after 5 is downloaded,
///     table  1 2 3 4 5 6 7 8   and the table is read again.
public struct BackfilledDataSource<Item: Sendable>: AsyncPaginatorDataSource {
  private let table: any PaginatorDataSource<Item>
  private let reader: any TableReader<Item>
  private let downloads: Downloads<Item>

  fileprivate init(table: any PaginatorDataSource<Item>, downloads: Downloads<Item>) {
    self.table = table
    self.downloads = downloads
    reader =
      table.keyTraits.numbering == .offsets
      ? OffsetTableReader(table: table) : CursorTableReader(table: table)
  }

  /// That of the table.
  public var firstKey: String { table.firstKey }

  /// Those of the table.
  public var keyTraits: PageKeyTraits { table.keyTraits }

  /// Reads one page, after a download if the table has no row there or the request is a refresh.
  public func page(for request: PageRequest<Item>) async throws -> PaginatorPage<Item> {
    guard keyTraits.numbering == .offsets || !keyTraits.isPositional else {
      throw PaginatorError(
        .invalidConfig, reason: "`backfilled` needs offsets or cursors, and must come before `compactMap`")
    }
    // The last row as it was when this request had a batch downloaded.
    var downloadedAfter: TableEnd?
    if request.wantsNewest, request.key == firstKey {
      while try await !downloads.run(after: nil, ifNoneSince: downloads.count) {}
      downloadedAfter = .empty
    }
    while true {
      let count = downloads.count
      let page = try await reader.read(request)
      guard page.nextKey == nil else { return page.with { $0.totalCount = nil } }
      if let last = page.content.last {
        let nextKey =
          downloads.hasEnded(at: TableEnd(last), asOf: count) ? nil : reader.key(after: page, last: last)
        return page.with { values in
          values.totalCount = nil
          values.nextKey = nextKey
        }
      }

      let nothing = page.with { values in
        values.totalCount = nil
        values.isCacheable = false
      }
      guard let last = try await reader.lastRow(before: page, request) else { return nothing }
      let end = TableEnd(last)
      guard !downloads.hasEnded(at: end, asOf: count) else { return nothing }
      if let downloadedAfter { throw downloadedAfter == end ? Self.noProgress : Self.cutShort }
      if try await downloads.run(after: last, ifNoneSince: count) { downloadedAfter = end }
    }
  }

  private static var noProgress: PaginatorError {
    PaginatorError(
      .sourceFailed, reason: "the download said that there is more, but the table has no new last row")
  }

  private static var cutShort: PaginatorError {
    PaginatorError(.invalidKey, reason: "the table has lost the rows that lead to it")
  }
}
