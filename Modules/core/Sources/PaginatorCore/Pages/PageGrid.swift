/// Says which key holds an index, and which indexes a page holds. It learns a server's cap from its pages.
@_spi(Siblings) public struct PageGrid: Hashable, Sendable {
  /// Where a page lies in its feed.
  public struct Placement: Hashable, Sendable {
    /// The indexes that the page stands for.
    public let span: Range<Int>
    /// The index of each of its items. They pass over any row that the source had to skip.
    public let indexes: [Int]
  }

  /// How many rows a full page has: the size asked for, until a page shows that the server gives another.
  public private(set) var rowsPerPage: Int
  private let firstPage: Int?
  private var hasSeenFullPage = false

  /// Creates the grid of a source with these traits.
  ///
  /// - Throws: `invalidConfig` if they have no `numbering`, or `invalidPageSize`.
  public init(_ traits: PageKeyTraits, pageSize: Int) throws(PaginatorError) {
    guard let numbering = traits.numbering, (0...maxPosition).contains(numbering.firstPage ?? 0) else {
      throw PaginatorError(
        .invalidConfig,
        reason:
          "rows can be loaded by index only from offsets or page numbers, without compactMap or merging, and this source's keyTraits have no valid numbering"
      )
    }
    if var problem = PaginatorFetchRequest(key: "", pageSize: pageSize).problem {
      problem.key = nil
      throw problem
    }
    (firstPage, rowsPerPage) = (numbering.firstPage, pageSize)
  }

  /// The key of the page that should hold `index`, and the indexes that it should have.
  ///
  /// With `skippingEarlierRows`, the page begins at `index` itself, if keys are offsets.
  public func page(holding index: Int, skippingEarlierRows: Bool = false) -> (key: String, span: Range<Int>) {
    let index = min(max(index, 0), maxPosition)
    let start = skippingEarlierRows && firstPage == nil ? index : index - index % rowsPerPage
    return ("\(firstPage.map { $0 + index / rowsPerPage } ?? start)", start..<start + rowsPerPage)
  }

  /// The index at which the page of `key` should begin, or nil if the source has no such key.
  public func firstIndex(forKey key: String) -> Int? {
    guard let firstPage else { return OffsetKey(key, pageSize: maxPosition)?.start }
    guard let number = Int(position: key), number >= firstPage,
      number - firstPage <= maxPosition / rowsPerPage
    else { return nil }
    return (number - firstPage) * rowsPerPage
  }

  /// Places a page. Nil means that it is a short numbered page with no total, which only the first page can place.
  ///
  /// - Throws: `invalidPage` if its rows cannot all have an index.
  public mutating func place<Item>(_ page: PaginatorPage<Item>) throws(PaginatorError) -> Placement? {
    let skipped = Set(page.metadata["paginator.skipped"]?.split(separator: ",").compactMap { Int($0) } ?? [])
    let count = page.content.count + skipped.count
    let isAsGiven = !page.hasLostItems && !page.hasGainedItems
    guard
      let span = firstPage == nil
        ? try offsets(of: page, count, isAsGiven) : try numbered(page, count, isAsGiven)
    else { return nil }
    let indexes = (0..<count).filter { !skipped.contains($0) }.map { span.lowerBound + $0 }
    return Placement(span: span, indexes: Array(indexes.prefix(page.content.count)))
  }

  private mutating func offsets<Item>(of page: PaginatorPage<Item>, _ count: Int, _ isAsGiven: Bool)
    throws(PaginatorError) -> Range<Int>
  {
    let start = if let offset = page.offset { offset } else { try firstIndex(of: page) }
    guard isAsGiven, let end = page.nextKey.flatMap({ Int(position: $0) }) else {
      return start..<start + count
    }
    guard end - start == count else {
      throw PaginatorError(
        .invalidPage, key: page.key,
        reason:
          "it has \(count) rows for \(end - start) offsets, as when rows are pinned or left out, so their indexes are unknown"
      )
    }
    if count > 0 { rowsPerPage = count }
    return start..<end
  }

  private mutating func numbered<Item>(_ page: PaginatorPage<Item>, _ count: Int, _ isAsGiven: Bool)
    throws(PaginatorError) -> Range<Int>?
  {
    let (isFirst, total) = (try firstIndex(of: page) == 0, page.totalCount.flatMap { $0 >= count ? $0 : nil })
    let hasMore = page.nextKey != nil
    // Without a total, even the short last page has a next key, so its length is not the cap.
    if isAsGiven, hasMore, count > 0, isFirst || total != nil || count >= rowsPerPage {
      (rowsPerPage, hasSeenFullPage) = (hasSeenFullPage ? max(rowsPerPage, count) : count, true)
    }
    var start = try firstIndex(of: page)
    if !isFirst, !hasSeenFullPage, count > 0, count != rowsPerPage {
      guard let total else { return nil }
      if isAsGiven { start = min(start, total - count) }
    }
    return start..<start + (hasMore && count > 0 ? max(rowsPerPage, count) : count)
  }

  private func firstIndex<Item>(of page: PaginatorPage<Item>) throws(PaginatorError) -> Int {
    guard let index = firstIndex(forKey: page.key) else {
      throw PaginatorError(
        .invalidPage, key: page.key, reason: "its key is not one of the source's numbering")
    }
    return index
  }
}
