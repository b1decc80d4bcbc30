import PaginatorAsync

/// A timeline's pages, without their rows: which segments they form, and which keys lead beyond them.
struct PageChain<Item: Sendable, ID: Hashable & Sendable> {
  typealias Outline = PageOutline<Item, ID>

  private struct Record {
    var outline: Outline
    var segment: Int
    /// A later page has taken its key, and went in on this side.
    var supersededFrom: PageDirection?
    /// The key of its copy in the caches.
    var copyKey: String?
    /// Its key has not led into the inner gap beside it.
    var leadsAstray = false
  }

  private(set) var segments = Segments()
  /// Whether the source has ever given a key in each direction.
  private(set) var leads = Sides(false)
  /// The end of the feed at which the first page lies.
  private(set) var firstPageSide = PageDirection.backward
  /// The latest rows have been loaded over it, so later replies may take the keys of its pages.
  private(set) var keepsCopies = false
  /// How often a fill has moved a segment that stood in the wrong place.
  private(set) var misplacedCount = 0
  /// How many of those moves have come since a fill last showed a segment to be gone.
  private(set) var fruitlessMoves = 0
  private(set) var leftOut = LeftOutSources()
  /// Of a source whose keys do not count rows.
  private var firstPage: (key: String, isShort: Bool)?
  private var edges = Sides(EdgeGap())
  private var records: [Int: Record] = [:]
  private var stalePages: Set<Int> = []
  private var pagesByKey: [String: [Int]] = [:]

  var isEmpty: Bool { segments.all.isEmpty }
  var hasGaps: Bool { segments.all.count > 1 }
  var hasHiddenGaps: Bool { hasGaps && segments.gaps.contains(where: \.isHidden) }
  var isStale: Bool { !stalePages.isEmpty || hasHiddenGaps }
  var hasOutdatedSegments: Bool { segments.all.contains(where: \.isOutdated) }
  var numbers: [Int] { segments.all.flatMap(\.pages) }

  /// The earliest page to arrive that is still here.
  var oldest: Int? { records.keys.min() }

  subscript(page: Int) -> Outline? { records[page]?.outline }

  func segment(ofPage page: Int) -> Int? { records[page]?.segment }

  func segment(at side: PageDirection) -> Segment? { segments.segment(at: side) }

  func number(at side: PageDirection) -> Int? { segment(at: side)?.pages.outermost(side) }

  func number(at frontier: Frontier) -> Int? {
    segments.segment(at: frontier)?.pages.outermost(frontier.direction)
  }

  func outline(at side: PageDirection) -> Outline? { number(at: side).flatMap { self[$0] } }

  /// The page after which a new one at an edge comes.
  func pageBeforeNew(at side: PageDirection) -> Int? {
    guard let index = segments.index(at: side) else { return nil }
    return segments.all[..<(side == .forward ? index + 1 : index)].last { !$0.pages.isEmpty }?.pages.last
  }

  /// The outermost page, of those beside an edge, that has another key than the edge's own page.
  func outlineBehindEdge(_ side: PageDirection) -> Outline? {
    let (pages, key) = (segment(at: side)?.pages ?? [], outline(at: side)?.key)
    let isOther = { (page: Int) in self[page]?.key != key }
    return (side == .forward ? pages.last(where: isOther) : pages.first(where: isOther)).flatMap { self[$0] }
  }

  func hasPage(withKey key: String) -> Bool { pagesByKey[key] != nil }

  /// The page that a key leads to in the caches.
  func page(withKey key: String) -> Int? { pagesByKey[key]?.last(where: isReachable) }

  func copyKey(of page: Int) -> String? { records[page]?.copyKey }

  func leadsAstray(_ page: Int) -> Bool { records[page]?.leadsAstray == true }

  /// Whether a segment has a page that only stands in until it can be read anew.
  func isSuperseded(_ segment: Segment) -> Bool { segment.pages.contains { self[$0]?.supersededAt != nil } }

  func isSuperseded(at frontier: Frontier) -> Bool {
    segments.segment(at: frontier).map(isSuperseded) == true
  }

  func isInner(_ side: PageDirection) -> Bool { segments.focus?.direction == side }

  func nearestStop(_ side: PageDirection) -> TrailStop? {
    isInner(side) ? nil : edges[side].trail.last ?? finalStop(side, beyond: outline(at: side)?.key)
  }

  /// The way beyond an edge of the list, or nil where the feed ends. ``GapRoute`` finds those into inner gaps.
  func wayIn(_ side: PageDirection) -> WayIn? {
    guard let edge = outline(at: side) else { return nil }
    if let key = edges[side].cutKey { return WayIn(key: key, kind: .again) }
    if let key = edge.adjacentKey(toward: side) { return WayIn(key: key, kind: .onward) }
    if let stop = nearestStop(side), stop.isOnlyWay { return WayIn(key: stop.key, kind: .trail) }
    return edge.key(toward: side).map { WayIn(key: $0, kind: .onward) }
  }

  func isAtEnd(_ side: PageDirection) -> Bool { !isEmpty && !isInner(side) && wayIn(side) == nil }

  /// Whether the feed's first page lies at that end. A feed too short to fill it has both ends there.
  func isFirstPage(at side: PageDirection) -> Bool { side == firstPageSide || firstPage?.isShort == true }

  /// Whether a row that the app puts at that end has a place here. The first page may link to newer rows for ever.
  func holdsEnd(_ side: PageDirection) -> Bool {
    guard !isAtEnd(side) else { return true }
    guard isFirstPage(at: side), let firstPage else { return false }
    return hasPage(withKey: firstPage.key) && nearestStop(side) == nil
  }

  /// Whether a page's key still leads to it: no later page has taken the key, as a new first page does.
  func isReachable(_ page: Int) -> Bool { records[page]?.supersededFrom == nil }

  /// The page of the same segment by whose key the rows of `page` are best looked for.
  func reachable(near page: Int) -> Int {
    guard let side = records[page]?.supersededFrom, let index = segments.index(of: segment(ofPage: page))
    else {
      return page
    }
    return side.ordered(segments.all[index].pages).drop { $0 != page }.first(where: isReachable) ?? page
  }

  /// The way from `page` to every page beyond it, held or dropped.
  func trail(from page: Int, toward side: PageDirection) -> [TrailStop] {
    let inward = side.opposite.ordered(numbers).filter { $0 == page || isReachable($0) }
    let held = zip(inward, inward.dropFirst()).prefix { $0.0 != page }.compactMap { outer, inner in
      self[outer].map { TrailStop(key: $0.key, isOnlyWay: self[inner]?.adjacentKey(toward: side) == nil) }
    }
    let stops = edges[side].unpairedTrail.filter { $0.isOnlyWay || self.page(withKey: $0.key) == nil } + held
    return [finalStop(side, beyond: stops.first?.key ?? self[page]?.key)].compactMap { $0 } + stops
  }

  mutating func setFocus(_ frontier: Frontier?) { segments.focus = frontier }

  mutating func setTrails(_ trails: Sides<[TrailStop]>, firstKey: String?) {
    for side in PageDirection.both {
      edges[side].trail = trails[side]
      if trails[side].first?.key == firstKey, trails[side].first?.isOnlyWay == true {
        edges[side].endKey = firstKey
      }
    }
  }

  /// Notes on which side the first page of a cursor source ends the feed.
  mutating func noteFirstPage(_ page: Outline, pageSize: Int) {
    firstPage = (page.key, isShort: page.ids.count < pageSize && page.page.nextKey == nil)
    for side in PageDirection.both where page.key(toward: side) == nil {
      edges[side].endKey = page.key
      if !keepsCopies, page.key(toward: side.opposite) != nil { firstPageSide = side }
    }
  }

  mutating func noteLatestPage(at side: PageDirection) { (firstPageSide, keepsCopies) = (side, true) }

  mutating func noteCopy(of page: Int, key: String) { records[page]?.copyKey = key }

  mutating func noteMisplacedSegment() {
    (misplacedCount, fruitlessMoves) = (misplacedCount + 1, fruitlessMoves + 1)
  }

  mutating func noteSegmentGone() { fruitlessMoves = 0 }

  mutating func noteAstray(_ page: Int) { records[page]?.leadsAstray = true }

  /// Starts a segment at an edge, for the pages that are added next.
  mutating func openGap(at side: PageDirection, isInOrder: Bool) {
    segments.open(at: side, isInOrder: isInOrder)
  }

  mutating func add(_ page: Int, _ outline: Outline, at side: PageDirection) {
    if isEmpty { openGap(at: side, isInOrder: false) }
    guard let segment = segment(at: side)?.id else { return }
    segments.change(segment) { $0.pages.insert(page, at: side == .forward ? $0.pages.count : 0) }
    records[page] = Record(outline: outline, segment: segment)
    for other in pagesByKey[outline.key] ?? [] {
      // A reopened timeline gets the copy of an old page after the page that took its key.
      if let later = self[other], later.requestedAt > outline.requestedAt, outline.page.origin != .source {
        records[page]?.supersededFrom = side.opposite
      } else {
        records[other]?.supersededFrom = side
      }
    }
    pagesByKey[outline.key, default: []].append(page)
    noteReply(outline, for: page, at: side)
  }

  /// Puts a later reply for the same key in the place of the page at an edge.
  mutating func renewPage(at side: PageDirection, with outline: Outline) {
    guard let page = number(at: side), var record = records[page] else { return }
    // A copy with the same rows will still do, so a quiet feed can be polled without filling the caches.
    if outline.ids.count != record.outline.ids.count { record.copyKey = nil }
    (record.outline, record.leadsAstray) = (outline, false)
    records[page] = record
    noteReply(outline, for: page, at: side)
  }

  /// Notes that an edge has grown by `run`: along its trail, or by another path that leaves the trail behind.
  mutating func advanceTrail(_ side: PageDirection, by run: Run<Item, ID>, endsFeed: Bool) {
    guard let stop = nearestStop(side) else { return }
    if endsFeed, run.outline(at: side)?.page.origin == .source {
      edges[side].trail = []
    } else if run.pages.contains(where: { $0.outline.key == stop.key }) {
      _ = edges[side].trail.popLast()
    } else if wayIn(side)?.kind == .onward {
      edges[side].trail = []
    }
  }

  /// Moves the page at an edge onto the trail, unless it is the only one.
  mutating func dropPage(at side: PageDirection) -> (number: Int, outline: Outline)? {
    guard records.count > 1, let segment = segment(at: side), let page = segment.pages.outermost(side),
      let dropped = self[page]
    else { return nil }
    let mayReturn = segment.pages.count > 1 && !segment.isOutdated
    remove(page)
    guard let inner = outline(at: side) else { return nil }
    var stop = TrailStop(key: dropped.key, isOnlyWay: inner.adjacentKey(toward: side) == nil)
    if mayReturn { stop.pair = TrailStop.Pair(page: dropped.requestedAt, neighbour: inner.requestedAt) }
    edges[side].trail.append(stop)
    return (page, dropped)
  }

  /// Takes a page out of its segment, and that out too if it has no other.
  mutating func remove(_ page: Int, keepingGapOn side: PageDirection = .forward) {
    guard let record = records.removeValue(forKey: page) else { return }
    stalePages.remove(page)
    leftOut[page: page] = [:]
    let key = record.outline.key
    pagesByKey[key]?.removeAll { $0 == page }
    if pagesByKey[key] == [] { pagesByKey[key] = nil }
    var isEmptied = false
    segments.change(record.segment) {
      $0.pages.removeAll { $0 == page }
      isEmptied = $0.pages.isEmpty
    }
    if isEmptied { segments.remove(record.segment, keepingGapOn: side) }
  }

  /// Adds the page `rest`, which has taken over the last rows of `page`.
  mutating func divide(_ page: Int, continuingIn rest: Int) {
    guard let record = records[page] else { return }
    records[rest] = record
    segments.change(record.segment) { $0.pages.insert(rest, at: ($0.pages.firstIndex(of: page) ?? 0) + 1) }
    pagesByKey[record.outline.key]?.append(rest)
    if stalePages.contains(page) { stalePages.insert(rest) }
    leftOut[page: rest] = leftOut[page: page]
  }

  /// Opens a gap after a page that is not the last of its segment.
  mutating func split(after page: Int, isHidden: Bool = false) {
    let gap = InnerGap(isInOrder: true, isHidden: isHidden)
    guard let id = segment(ofPage: page), let rest = segments.split(id, after: page, by: gap) else { return }
    for page in rest.pages { records[page]?.segment = rest.id }
  }

  /// Notes that no row is missing in a gap. Between checked rows and outdated ones it stays, hidden.
  mutating func close(_ gap: PagedListGap.ID) {
    let sides = PageDirection.both.map { segments.segment(at: Frontier(gap: gap, direction: $0))?.isOutdated }
    guard sides[0] == sides[1] else {
      return segments.changeGap(gap) { ($0.isHidden, $0.isInOrder) = (true, true) }
    }
    guard let (segment, pages) = segments.close(gap) else { return }
    for page in pages { records[page]?.segment = segment }
    if !hasGaps { (misplacedCount, fruitlessMoves) = (0, 0) }
  }

  mutating func changeGap(_ id: PagedListGap.ID?, _ change: (inout InnerGap) -> Void) {
    segments.changeGap(id, change)
  }

  /// Forgets the pages dropped at an edge, unless the source has no other way there.
  mutating func leaveTrailUnlessNeeded(at side: PageDirection) {
    if leads[side] { leaveTrail(at: side) }
  }

  mutating func leaveTrail(at side: PageDirection) { edges[side].trail = [] }

  mutating func setCutKey(_ key: String?, at side: PageDirection) { edges[side].cutKey = key }

  mutating func markStale(_ page: Int) { stalePages.insert(page) }

  /// As if the page had come stale, so that it stays so when it is put into another timeline.
  mutating func markReplyStale(_ page: Int) {
    markStale(page)
    guard let reply = self[page]?.page else { return }
    records[page]?.outline.page = reply.with { $0.isStale = true }
  }

  /// Marks every page stale, and stops the dropped ones from coming back as they were.
  mutating func markStale() {
    stalePages = Set(records.keys)
    for side in PageDirection.both {
      edges[side].trail = edges[side].unpairedTrail
    }
  }

  /// Also has every row checked when the reader reaches it.
  mutating func outdate() {
    markStale()
    for segment in segments.all { segments.change(segment.id) { $0.isOutdated = true } }
    for gap in segments.gaps where gap.isHidden { close(gap.id) }
  }

  /// Rows have left a segment, so it may no longer meet its neighbours.
  mutating func showGaps(beside segment: Int) {
    for side in PageDirection.both {
      changeGap(segments.frontier(of: segment, toward: side)?.gap) { $0.isHidden = false }
    }
  }

  /// Rows have turned up across a gap, which disproves the order of the segments.
  mutating func doubtOrder() {
    for gap in segments.gaps {
      segments.changeGap(gap.id) { ($0.isHidden, $0.isInOrder) = (false, false) }
    }
  }

  mutating func changeSegment(_ id: Int?, _ change: (inout Segment) -> Void) { segments.change(id, change) }

  /// A trail that has run out is not the feed's end, unless it has come to the page that is.
  private func finalStop(_ side: PageDirection, beyond key: String?) -> TrailStop? {
    guard !leads[side], let endKey = edges[side].endKey, endKey != key else { return nil }
    return TrailStop(key: endKey, isOnlyWay: true)
  }

  private mutating func noteReply(_ outline: Outline, for page: Int, at side: PageDirection) {
    if !isInner(side) { edges[side].cutKey = nil }
    if outline.page.isStale { stalePages.insert(page) } else { stalePages.remove(page) }
    leftOut[page: page] = outline.page.leftOutSources
    if outline.page.nextKey != nil { leads.forward = true }
    if outline.page.prevKey != nil { leads.backward = true }
  }
}
