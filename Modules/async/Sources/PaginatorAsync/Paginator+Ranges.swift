@_spi(Siblings) import PaginatorCore

extension Paginator {
  /// The items at a range of indexes, cut short where the feed ends.
  ///
  /// Cached pages of `pageSize` give the items that they have. For the rest, offsets ask for just those rows, and page
  /// numbers for the pages that hold them. If the totals of two pages differ, all is read once more from the source.
  ///
  /// - Throws: `invalidRange` for a negative range or one of over a million rows, `invalidConfig` if the source's
  ///   keys do not follow from indexes, `feedChanged` if the totals differ again, and whatever `fetch` throws.
  public func items(in range: Range<Int>, pageSize: Int, isolation: isolated (any Actor)? = #isolation)
    async throws -> [Item]
  {
    guard range.lowerBound >= 0, range.upperBound <= .max / 2, range.count <= 1_000_000 else {
      throw PaginatorError(.invalidRange, reason: "it is \(range)")
    }
    let start = clock.timestamp()
    var reading = try RangeReading(range, pageSize: pageSize, of: self, policy: .standard)
    try await reading.run()
    guard reading.hasSlid else { return reading.items }
    reading = try RangeReading(range, pageSize: pageSize, of: self, policy: .requested(noEarlierThan: start))
    try await reading.run()
    guard !reading.hasSlid else {
      throw PaginatorError(.feedChanged, reason: "its total changed in both of two readings")
    }
    return reading.items
  }
}

/// Reads a range of indexes from its first to its last, a page at a time.
private struct RangeReading<Item: Sendable> {
  private(set) var items: [Item] = []
  private var totals: Set<Int> = []
  private var rest: Range<Int>
  private var grid: PageGrid
  private let pageSize: Int
  private let paginator: any Paginator<Item>
  private let policy: PageCachePolicy

  init(_ range: Range<Int>, pageSize: Int, of paginator: any Paginator<Item>, policy: PageCachePolicy) throws
  {
    grid = try PageGrid(paginator.keyTraits, pageSize: pageSize)
    (rest, self.pageSize, self.paginator, self.policy) = (range, pageSize, paginator, policy)
  }

  /// Whether rows may have slid between two of the pages.
  var hasSlid: Bool { totals.count > 1 }

  mutating func run(isolation: isolated (any Actor)? = #isolation) async throws {
    guard paginator.keyTraits.numbering == .offsets else { return try await readNumberedPages() }
    while !rest.isEmpty {
      let cached = try await cachedPage(holding: rest.lowerBound)
      if let cached, !cached.isStale, try take(cached) { continue }
      // One request can cross into the next page, unless that is cached or wholly wanted.
      let boundary = (rest.lowerBound / pageSize + 1) * pageSize
      var count = min(rest.count, boundary - rest.lowerBound)
      if count < rest.count, rest.count <= pageSize, try await cachedPage(holding: boundary)?.isStale != false
      {
        count = rest.count
      }
      do {
        guard try take(await fetch("\(rest.lowerBound)", size: count)) else { return }
      } catch let error as PaginatorError where error.isTransient {
        guard policy.servesStaleOnFailure, let cached, try take(cached) else { throw error }
      }
    }
  }

  private mutating func readNumberedPages(isolation: isolated (any Actor)? = #isolation) async throws {
    var hasReadFirstPage = false
    while !rest.isEmpty {
      let key = grid.page(holding: rest.lowerBound).key
      let page = try await fetch(key, size: pageSize)
      if try take(page) { continue }
      // Under a cap, the index lies in a later page than its size says.
      if !hasReadFirstPage, try grid.place(page) == nil {
        hasReadFirstPage = true
        _ = try grid.place(await fetch(paginator.firstKey, size: pageSize))
        continue
      }
      if grid.page(holding: rest.lowerBound).key != key { continue }
      guard page.nextKey != nil else { return }
      // The server has left this page empty, and goes on after it.
      rest = rest.dropFirst(grid.page(holding: rest.lowerBound).span.upperBound - rest.lowerBound)
    }
  }

  /// Returns false if the page does not have the next index.
  private mutating func take(_ page: PaginatorPage<Item>) throws -> Bool {
    guard let place = try grid.place(page), place.span.contains(rest.lowerBound) else { return false }
    items += zip(place.indexes, page.content).filter { [rest] in rest.contains($0.0) }.map(\.1)
    if let total = page.totalCount { totals.insert(total) }
    rest = rest.dropFirst(page.nextKey == nil ? rest.count : place.span.upperBound - rest.lowerBound)
    return true
  }

  private func cachedPage(holding index: Int, isolation: isolated (any Actor)? = #isolation) async throws
    -> PaginatorPage<Item>?
  {
    guard policy == .standard else { return nil }
    do {
      let page = try await paginator.fetch(
        key: "\(index - index % pageSize)", pageSize: pageSize, cachePolicy: .cacheOnly)
      return page.hasLostItems || page.hasGainedItems ? nil : page
    } catch PaginatorError.Code.notCached {
      return nil
    }
  }

  private func fetch(_ key: String, size: Int, isolation: isolated (any Actor)? = #isolation) async throws
    -> PaginatorPage<Item>
  {
    let page = try await paginator.fetch(key: key, pageSize: size, cachePolicy: policy)
    // Version 1 edited it in the store, which moved its rows from their indexes.
    guard page.hasLostItems || page.hasGainedItems else { return page }
    return try await paginator.fetch(key: key, pageSize: size, cachePolicy: .reload)
  }
}
