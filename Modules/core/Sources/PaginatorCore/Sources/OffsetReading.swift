/// The arithmetic of one offset page, which can take several calls.
struct OffsetReading<Item: Sendable>: Sendable {
  private let key: OffsetKey
  private let request: PageRequest<Item>
  /// One if the row before the page is read with it.
  private let overlap: Int
  private var rows: [Item] = []
  private var caching: PageCaching?
  private(set) var calls = 0

  init(key: OffsetKey, request: PageRequest<Item>, checksOverlap: Bool) {
    self.key = key
    self.request = request
    overlap = checksOverlap && key.start > 0 ? 1 : 0
  }

  var nextOffset: Int { key.start - overlap + rows.count }
  var nextLimit: Int { (key.end ?? key.start + request.pageSize) - nextOffset }

  /// Takes a reply. Returns the page, or nil if another call is needed.
  mutating func add(_ slice: PageSlice<Item>, mostRowsServed: Int) -> PaginatorPage<Item>? {
    let reached = nextOffset + slice.items.count
    let received = key.end == nil ? slice.items[...] : slice.items.prefix(nextLimit)
    rows += received
    calls += 1
    // A validator such as an ETag describes one reply, not a page pieced together from several.
    caching = calls == 1 ? slice.caching : caching?.merging(slice.caching)

    let serverHasMore = slice.hasMore ?? (!slice.items.isEmpty && reached < slice.knownTotal ?? .max)
    let hasMore = serverHasMore || nextOffset < reached
    // If only the overlap row came, the feed may end there or the server may have cut its reply short.
    let isStarved = rows.count == overlap
    if hasMore, !received.isEmpty, key.end.map({ nextOffset < $0 }) ?? isStarved { return nil }

    var values = (caching ?? slice.caching).values(
      content: Array(rows.dropFirst(overlap)), key: request.key, totalCount: slice.knownTotal)
    values.precedingItem = overlap == 1 ? rows.first : nil
    values.metadata[OffsetKey.metadataName] = "\(key.start)"
    if hasMore, !values.content.isEmpty || slice.hasMore == true {
      values.nextKey = "\(key.start + values.content.count)"
    }
    values.prevKey = previousKey(
      rowCount: values.content.count, hasMore: hasMore, mostRowsServed: mostRowsServed)
    return PaginatorPage(values)
  }

  /// A plain offset where the server is known to fill a page, since forward reading caches pages under those.
  private func previousKey(rowCount: Int, hasMore: Bool, mostRowsServed: Int) -> String? {
    guard key.start > 0 else { return nil }
    let size = request.pageSize
    let wasCut = calls > 1 || (key.end == nil && hasMore && rowCount < size && mostRowsServed == rows.count)
    let start = max(key.start - size, 0)
    let rowsNeeded = start > 0 ? size + overlap : size
    let fillsPages = !wasCut && rowCount <= size && (rowsNeeded...size + 1).contains(mostRowsServed)
    return OffsetKey(start: start, end: fillsPages && key.start >= size ? nil : key.start).description
  }
}

extension PageCaching {
  fileprivate func merging(_ other: PageCaching) -> PageCaching {
    var merged = PageCaching()
    merged.expirationTime = [expirationTime, other.expirationTime].compactMap { $0 }.min()
    merged.isCacheable = isCacheable && other.isCacheable
    return merged
  }
}
