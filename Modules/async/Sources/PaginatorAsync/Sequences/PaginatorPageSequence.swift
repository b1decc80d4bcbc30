@_spi(Siblings) import PaginatorCore

/// A feed's pages in order. It loads only as far as the reader has got, plus the read-ahead, and stops when
/// the iterator is dropped.
public struct PaginatorPageSequence<Item: Sendable>: AsyncSequence, Sendable {
  let paginator: any Paginator<Item>
  let first: PaginatorFetchRequest
  let direction: PageDirection
  let readAhead: Int

  /// Gives the pages of a ``PaginatorPageSequence``.
  public struct AsyncIterator: AsyncIteratorProtocol {
    /// Stops the walk when the last copy of the iterator goes; the walk's own fetches keep the walk alive.
    final class Handle {
      let walk: PageWalk<Item>
      init(_ walk: PageWalk<Item>) { self.walk = walk }
      deinit { walk.cancel() }
    }

    let handle: Handle

    /// The next page, or nil at the end and after an error.
    public mutating func next() async throws -> PaginatorPage<Item>? {
      try await handle.walk.nextPage()
    }
  }

  /// Starts a walk. Nothing loads before the first `next()`.
  public func makeAsyncIterator() -> AsyncIterator {
    AsyncIterator(handle: .init(PageWalk(paginator, from: first, direction: direction, readAhead: readAhead)))
  }
}

extension Paginator {
  /// The feed's pages, from `key` or the first page on.
  ///
  /// It throws `feedChanged` if it sees that rows have slid past it, and `keyCycle` if the chain leads back to a key
  /// already followed. If the source fails, it throws that error, and gives no stale page in its place.
  ///
  /// It also throws `keyCycle` after 100 empty pages in a row. After `feedChanged`, the paginator is
  /// invalidated, so that the next walk starts afresh. New rows push others into the next page:
  /// `Identifiable` ones that the page before has given are left out, but after a long burst some can come
  /// twice. A slide between two walks cannot be seen.
  ///
  /// - Parameters:
  ///   - key: Where to begin. Nil means `firstKey`.
  ///   - pageSize: How many items to ask for in each page.
  ///   - direction: Which way to go.
  ///   - readAhead: How many pages to prefetch beyond the reader, from 0 to 100.
  ///   - cachePolicy: Which cached pages will do.
  public func pages(
    from key: String? = nil, pageSize: Int, direction: PageDirection = .forward, readAhead: Int = 1,
    cachePolicy: PageCachePolicy = .standard
  ) -> PaginatorPageSequence<Item> {
    var first = PaginatorFetchRequest(key: key ?? firstKey, pageSize: pageSize)
    first.cachePolicy = cachePolicy
    return PaginatorPageSequence(paginator: self, first: first, direction: direction, readAhead: readAhead)
  }
}
