/// The arithmetic of one offset page, which can take several calls.
///
/// Rows can slide between two calls just as between two pages, and no list can see inside a page. So the rows of
/// two calls make one page only where a list would take two pages for neighbours unchecked: the totals are equal, and no overlap
/// check is wanted. Otherwise the page is cut down to what one call gives.
struct OffsetReading<Item: Sendable>: Sendable {
  private var key: OffsetKey
  private let request: PageRequest<Item>
  private let checksOverlap: Bool
  private let served: ServedPageSizes
  /// The replies that make up the page so far, and how many of the feed's rows they cover.
  private var replies: [PageSlice<Item>] = []
  private var covered = 0
  /// A reply with more rows than were asked for, while a second call finds out why.
  private var overlong: PageSlice<Item>?
  private var hasStartedOver = false
  private(set) var calls = 0

  init(key: OffsetKey, request: PageRequest<Item>, checksOverlap: Bool, served: ServedPageSizes) {
    self.key = key
    self.request = request
    self.checksOverlap = checksOverlap
    self.served = served
  }

  var nextOffset: Int { key.start - overlap + covered }
  var nextLimit: Int { overlong == nil ? rowsWanted : rowsWanted == 1 ? 2 : 1 }

  /// One if the row before the page is read with it.
  private var overlap: Int { checksOverlap && key.start > 0 ? 1 : 0 }
  private var rowsWanted: Int { (key.end ?? key.start + request.pageSize) - nextOffset }

  /// Takes a reply. Returns the page, or nil if another call is needed.
  mutating func add(_ slice: PageSlice<Item>) -> PaginatorPage<Item>? {
    calls += 1
    if let first = overlong.take() {
      // A server that ignores the limit gives as many rows for any other. One that adds pinned rows does not.
      let ignoresLimit = slice.items.count == first.items.count
      if rowsWanted > 1 { served.ignoresLimit = ignoresLimit }
      return add(first, ignoresLimit: ignoresLimit)
    }
    guard slice.items.count > rowsWanted else { return add(slice, ignoresLimit: false) }
    if let ignoresLimit = served.ignoresLimit { return add(slice, ignoresLimit: ignoresLimit) }
    overlong = slice
    return nil
  }

  private mutating func add(_ reply: PageSlice<Item>, ignoresLimit: Bool) -> PaginatorPage<Item>? {
    let count = ignoresLimit ? reply.items.count : min(reply.items.count, rowsWanted)
    let most = served.note(count, asked: request.pageSize)
    let reached = nextOffset + count
    if let last = replies.last {
      // The feed may have shrunk since the rows were read, so that its end says nothing of what follows them.
      if checksOverlap, count == 0, covered > overlap { return page(hasMore: true, mostRowsServed: most) }
      if count > 0 || !checksOverlap, startsOver(after: last, with: reply) { return nil }
    }

    var slice = reply
    if key.end != nil, ignoresLimit { slice.items = Array(slice.items.prefix(rowsWanted)) }
    replies.append(slice)
    covered += key.end == nil ? count : min(count, rowsWanted)

    let hasMore = slice.hasMore ?? (count > 0 && reached < slice.knownTotal ?? .max) || nextOffset < reached
    // If only the overlap row came, the feed may end there or the server may have cut its reply short.
    let isShort = key.end.map { nextOffset < $0 } ?? (covered == overlap)
    return hasMore && count > 0 && isShort ? nil : page(hasMore: hasMore, mostRowsServed: most)
  }

  /// Lets go of the earlier replies if `reply` may not follow them. Returns true if it must be read again too.
  private mutating func startsOver(after last: PageSlice<Item>, with reply: PageSlice<Item>) -> Bool {
    guard checksOverlap else {
      if last.knownTotal != reply.knownTotal { (key.start, replies, covered) = (nextOffset, [], 0) }
      return false
    }
    let start = key.end.map { max($0 - max(covered - 1, 1), key.start) } ?? key.start
    // A server that gives one row at a time cannot show an overlap. One more try shows whether it is that, or a feed that grew.
    guard start > key.start || !hasStartedOver else { return false }
    (hasStartedOver, key.start, replies, covered) = (start == key.start, start, [], 0)
    return true
  }

  private func page(hasMore: Bool, mostRowsServed: Int) -> PaginatorPage<Item> {
    let rows = replies.count == 1 ? replies[0].items : replies.flatMap(\.items)
    // A validator such as an ETag describes one reply, not a page pieced together from several.
    var caching = replies.dropFirst().reduce(replies[0].caching) { $0.merging($1.caching) }
    if calls > replies.count { caching = caching.withoutValidator }
    var values = caching.values(
      content: Array(rows.dropFirst(overlap)), key: request.key, totalCount: replies.last?.knownTotal)
    values.precedingItem = overlap == 1 ? rows.first : nil
    values.metadata[OffsetKey.metadataName] = "\(key.start)"
    if hasMore, !values.content.isEmpty || replies.last?.hasMore == true {
      values.nextKey = "\(max(nextOffset, key.start))"
    }
    values.prevKey = previousKey(hasMore: hasMore, mostRowsServed: mostRowsServed)
    return PaginatorPage(values)
  }

  /// A plain offset where the server is known to fill a page, since forward reading caches pages under those.
  private func previousKey(hasMore: Bool, mostRowsServed: Int) -> String? {
    guard key.start > 0 else { return nil }
    let (size, rowCount) = (request.pageSize, covered - overlap)
    let isCapped = hasMore && rowCount < size && mostRowsServed == covered
    let wasCut = replies.count > 1 || (key.end == nil && isCapped)
    // As many rows as one call gives, where several calls could not be put together.
    let start = max(key.start - (checksOverlap && isCapped ? max(rowCount, 1) : size), 0)
    let rowsNeeded = start > 0 ? size + overlap : size
    let fillsPages = !wasCut && rowCount <= size && (rowsNeeded...size + 1).contains(mostRowsServed)
    return OffsetKey(start: start, end: fillsPages && key.start - start == size ? nil : key.start).description
  }
}

extension PageCaching {
  fileprivate var withoutValidator: PageCaching { merging(self) }

  fileprivate func merging(_ other: PageCaching) -> PageCaching {
    var merged = PageCaching()
    merged.expirationTime = [expirationTime, other.expirationTime].compactMap { $0 }.min()
    merged.metadata = PageExtra.part(of: metadata)
    merged.isCacheable = isCacheable && other.isCacheable
    return merged
  }
}
