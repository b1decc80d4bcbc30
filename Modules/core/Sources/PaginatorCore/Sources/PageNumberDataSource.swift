/// A source for APIs that take a page number and a size. Keys are page numbers.
///
/// A page can be empty because its rows were filtered out, so it takes ten in a row to end a feed short of
/// its total, unless `hasMore` is set.
///
/// With `firstPage` 1, a feed that ends exactly one page short of its total fails with `invalidPage`, since
/// that is how a server that counts from 0 looks. If your last page really can be filtered away, give
/// `hasMore` and no total.
public struct PageNumberDataSource<Item: Sendable>: PaginatorDataSource {
  /// Loads page number `page`, and calls `completion` once.
  public typealias Callback =
    @Sendable (
      _ page: Int, _ size: Int, _ request: PageRequest<Item>,
      _ completion: @escaping @Sendable (Result<PageSlice<Item>, any Error>) -> Void
    ) -> PaginatorExecution

  private let firstPage: Int
  private let checksOverlap: Bool
  private let load: Callback
  private let served = ServedPageSizes()
  /// For each size, up to two numbers of pages that had rows. Only one page can be the short last one, so
  /// after two the longest reply is the server's cap.
  private let pagesSeen = Locked<[Int: Set<Int>]>([:])
  private let emptyPages = EmptyPageRun()

  /// Creates a source from an async closure. `firstPage` is the number of the first page, usually 0 or 1.
  ///
  /// Pages cannot overlap, so after a pause a list reads the page before again, to see whether rows have slid
  /// past it. With `checksOverlap` false, it does so only if the total has changed.
  public init(
    firstPage: Int = 1, checksOverlap: Bool = true,
    _ load: @escaping @Sendable (_ page: Int, _ size: Int) async throws -> PageSlice<Item>
  ) {
    self.init(firstPage: firstPage, checksOverlap: checksOverlap) { page, size, _, completion in
      PaginatorExecution(running: { try await load(page, size) }, completion: completion)
    }
  }

  /// Creates a source from a closure that takes a completion, and also sees the request.
  public init(firstPage: Int = 1, checksOverlap: Bool = true, callback: @escaping Callback) {
    self.firstPage = firstPage
    self.checksOverlap = checksOverlap
    load = callback
  }

  /// The number of the first page.
  public var firstKey: String { "\(firstPage)" }

  /// Positional.
  public var keyTraits: PageKeyTraits {
    var traits = PageKeyTraits()
    traits.isPositional = true
    traits.numbering = .pageNumbers(from: firstPage)
    traits.pagesPlainly = !checksOverlap
    return traits
  }

  /// Loads one page.
  ///
  /// A short page that would just complete `totalCount` may instead be a capped page in the middle. If no
  /// earlier reply tells which, the page before it is read to find out.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    if let problem = request.problem { return .failing(completion, with: problem) }
    guard firstPage >= 0, let number = Int(position: request.key), number >= firstPage else {
      let reason = "a page key is a whole number from firstPage (\(firstPage)) up, and not negative"
      return .failing(completion, with: PaginatorError(.invalidKey, reason: reason))
    }
    let size = request.pageSize
    return repeatedly(from: PageSlice<Item>?.none, completion: completion) { undecided, next in
      let pagesBack = undecided == nil ? 0 : 1
      return load(number - pagesBack, size, request.forCall(pagesBack)) { result in
        next(Result { try step(after: result.get(), undecided: undecided, number: number, size: size) })
      }
    }
  }

  /// With an `undecided` page, `reply` is the page before it.
  private func step(after reply: PageSlice<Item>, undecided: PageSlice<Item>?, number: Int, size: Int) throws
    -> Step<PageSlice<Item>?, Item>
  {
    let slice = undecided ?? reply
    let pagesBack = undecided == nil ? 0 : 1
    let most = served.note(reply.items.count, asked: size)
    let index = number - firstPage
    // The page before can be the last too, if the feed has shrunk meanwhile. It then says nothing of a cap,
    // nor of the rows that followed this page.
    let isLast = hasMore(after: reply, index: index - pagesBack, size: size, mostRowsServed: most) == false
    let hasMore = hasMore(after: slice, index: index, size: size, mostRowsServed: most)
    let isCapKnown = pagesSeen.withLock { seen in
      if !reply.items.isEmpty, !isLast, seen[size, default: []].count < 2 {
        seen[size, default: []].insert(number - pagesBack)
      }
      return seen[size]?.count == 2
    }
    if hasMore == nil, undecided == nil, !isCapKnown { return .again(slice) }
    if firstPage == 1 {
      let miscount = MissingFirstPage(
        slice: slice, index: index, rowsPerPage: isCapKnown ? most : size)
      if miscount.isEmptyLastPage, index > 0, undecided == nil { return .again(slice) }
      try miscount.check(isEnd: hasMore == false, previous: reply)
    }
    // A total may count matches that the server will never give.
    let hasRunDry = slice.items.isEmpty && slice.hasMore == nil && emptyPages.isLong(with: number, size: size)
    return .done(
      page(
        slice, number: number, hasMore: hasMore != false && !hasRunDry, rowsPerPage: most > 0 ? most : size))
  }

  /// The page numbers that follow, up to the end if that is known.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    guard let first = page.key(toward: direction).flatMap({ Int(position: $0) }), firstPage >= 0 else {
      return []
    }
    let byRows = page.totalCount.map { $0 / max(pageSize, 1) + ($0 % max(pageSize, 1) > 0 ? 1 : 0) }
    let pageCount = page.totalPages ?? byRows ?? maxPosition
    let numbers =
      direction == .forward
      ? stride(from: first, to: min(firstPage, maxPosition) + min(pageCount, maxPosition), by: 1)
      : stride(from: first, to: firstPage - 1, by: -1)
    return numbers.prefix(max(count, 0)).map(String.init)
  }

  /// Nil if it depends on a cap that is not known yet.
  private func hasMore(after slice: PageSlice<Item>, index: Int, size: Int, mostRowsServed: Int) -> Bool? {
    if let hasMore = slice.hasMore { return hasMore }
    if let totalPages = slice.totalPages, totalPages >= 0 { return index + 1 < totalPages }
    let count = slice.items.count
    guard let total = slice.knownTotal.map(Double.init) else { return count > 0 }
    let rowsThrough = { (pageSize: Int) in Double(index) * Double(pageSize) + Double(count) }
    if count == 0 { return rowsThrough(size) < total }
    if rowsThrough(mostRowsServed) >= total { return false }
    return mostRowsServed == count && count < size && rowsThrough(size) >= total ? nil : true
  }

  private func page(_ slice: PageSlice<Item>, number: Int, hasMore: Bool, rowsPerPage: Int) -> PaginatorPage<
    Item
  > {
    var values = slice.caching.values(content: slice.items, key: "\(number)", totalCount: slice.knownTotal)
    values.prevKey = number > firstPage ? "\(number - 1)" : nil
    values.nextKey = hasMore ? "\(number + 1)" : nil
    values.totalPages =
      slice.totalPages.flatMap { $0 >= 0 ? $0 : nil }
      ?? slice.knownTotal.map { total in
        // The last page may be short, and so says nothing of a cap.
        guard hasMore || slice.items.isEmpty else { return number - firstPage + 1 }
        return total / rowsPerPage + (total % rowsPerPage > 0 ? 1 : 0)
      }
    return PaginatorPage(values)
  }
}
