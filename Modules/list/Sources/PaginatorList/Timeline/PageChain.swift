import PaginatorAsync

/// A timeline's pages, without their rows: which segments they form, and which keys lead beyond them.
struct PageChain<Item: Sendable, ID: Hashable & Sendable> {
  typealias Outline = PageOutline<Item, ID>

  /// In the feed's order, with a gap between each two.
  private(set) var segments: [Segment] = []
  /// Whether the source has ever given a key in each direction.
  private(set) var leads = Sides(false)
  private var edges = Sides(Gap())
  private var records: [Int: (outline: Outline, segment: Int)] = [:]
  private var stalePages: Set<Int> = []
  private var pagesByKey: [String: [Int]] = [:]
  /// The pages whose key a later page has taken, and the side on which that one went in.
  private var supersededPages: [Int: PageDirection] = [:]
  private var lastSegment = 0

  var isEmpty: Bool { segments.isEmpty }
  var isStale: Bool { !stalePages.isEmpty }
  var numbers: [Int] { segments.flatMap(\.pages) }

  /// The earliest page to arrive that is still here.
  var oldest: Int? { records.keys.min() }

  subscript(page: Int) -> Outline? { records[page]?.outline }

  func segment(ofPage page: Int) -> Int? { records[page]?.segment }

  func segment(at side: PageDirection) -> Segment? { segments.outermost(side) }

  func number(at side: PageDirection) -> Int? { segment(at: side)?.pages.outermost(side) }

  func outline(at side: PageDirection) -> Outline? { number(at: side).flatMap { self[$0] } }

  /// The outermost page, of those beside an edge, that has another key than the edge's own page.
  func outlineBehindEdge(_ side: PageDirection) -> Outline? {
    let (pages, key) = (segment(at: side)?.pages ?? [], outline(at: side)?.key)
    let isOther = { (page: Int) in self[page]?.key != key }
    return (side == .forward ? pages.last(where: isOther) : pages.first(where: isOther)).flatMap { self[$0] }
  }

  func hasPage(withKey key: String) -> Bool { pagesByKey[key] != nil }

  func nearestStop(_ side: PageDirection) -> TrailStop? {
    edges[side].trail.last ?? finalStop(side, beyond: outline(at: side)?.key)
  }

  /// Nil where the feed ends.
  func wayIn(_ side: PageDirection) -> WayIn? {
    guard let edge = outline(at: side) else { return nil }
    if edges[side].cutsPage { return WayIn(key: edge.key, kind: .again) }
    if let key = edge.key(toward: side) { return WayIn(key: key, kind: .onward) }
    return nearestStop(side).flatMap { $0.isOnlyWay ? WayIn(key: $0.key, kind: .trail) : nil }
  }

  func isAtEnd(_ side: PageDirection) -> Bool { !isEmpty && wayIn(side) == nil }

  /// Whether a page's key still leads to it: no later page has taken the key, as a new first page does.
  func isReachable(_ page: Int) -> Bool { supersededPages[page] == nil }

  /// The page of the same segment by whose key the rows of `page` are best looked for.
  func reachable(near page: Int) -> Int {
    guard let side = supersededPages[page], let id = segment(ofPage: page) else { return page }
    let pages = side.ordered(segments.first { $0.id == id }?.pages ?? [])
    return pages.drop { $0 != page }.first(where: isReachable) ?? page
  }

  /// The way from `page` to every page beyond it, held or dropped.
  func trail(from page: Int, toward side: PageDirection) -> [TrailStop] {
    let inward = side.opposite.ordered(numbers).filter { $0 == page || isReachable($0) }
    let held = zip(inward, inward.dropFirst()).prefix { $0.0 != page }.compactMap { outer, inner in
      self[outer].map { TrailStop(key: $0.key, isOnlyWay: self[inner]?.key(toward: side) == nil) }
    }
    let stops =
      edges[side].unpairedTrail.filter {
        $0.isOnlyWay || pagesByKey[$0.key]?.contains(where: isReachable) != true
      } + held
    return [finalStop(side, beyond: stops.first?.key ?? self[page]?.key)].compactMap { $0 } + stops
  }

  /// The segments around one whose order is known.
  func segments(inOrderWith id: Int?) -> Set<Int> {
    guard let index = segments.firstIndex(where: { $0.id == id }) else { return [] }
    let first = segments[...index].lastIndex { !$0.followsInOrder } ?? 0
    let end = segments[(index + 1)...].firstIndex { !$0.followsInOrder } ?? segments.count
    return Set(segments[first..<end].map(\.id))
  }

  mutating func setTrails(_ trails: Sides<[TrailStop]>, firstKey: String?) {
    for side in PageDirection.both {
      edges[side].trail = trails[side]
      if trails[side].first?.key == firstKey, trails[side].first?.isOnlyWay == true {
        edges[side].endKey = firstKey
      }
    }
  }

  /// Notes on which side the first page of a cursor source ends the feed.
  mutating func noteFirstPage(_ page: Outline) {
    for side in PageDirection.both
    where page.key(toward: side) == nil && page.key(toward: side.opposite) != nil {
      edges[side].endKey = page.key
    }
  }

  /// Starts a segment at an edge, for the pages that are added next.
  mutating func openGap(at side: PageDirection, isInOrder: Bool) {
    lastSegment += 1
    segments.insert(Segment(id: lastSegment), at: side == .forward ? segments.count : 0)
    if segments.count > 1 { segments[side == .forward ? segments.count - 1 : 1].followsInOrder = isInOrder }
  }

  mutating func add(_ page: Int, _ outline: Outline, at side: PageDirection) {
    if isEmpty { openGap(at: side, isInOrder: false) }
    let index = side == .forward ? segments.count - 1 : 0
    segments[index].add(page, at: side)
    for older in pagesByKey[outline.key] ?? [] { supersededPages[older] = side }
    pagesByKey[outline.key, default: []].append(page)
    record(page, outline, in: segments[index].id, at: side)
  }

  /// Puts a later reply for the same key in the place of the page at an edge.
  mutating func renewPage(at side: PageDirection, with outline: Outline) {
    guard let page = number(at: side), let segment = segment(ofPage: page) else { return }
    record(page, outline, in: segment, at: side)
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
    let index = side == .forward ? segments.count - 1 : 0
    guard records.count > 1, let page = segments[index].removePage(at: side), let dropped = forget(page)
    else { return nil }
    let crossesGap = segments[index].pages.isEmpty
    if crossesGap { segments.remove(at: index) }
    guard let inner = outline(at: side) else { return nil }
    var stop = TrailStop(key: dropped.key, isOnlyWay: inner.key(toward: side) == nil)
    if !crossesGap { stop.pair = TrailStop.Pair(page: dropped.requestedAt, neighbour: inner.requestedAt) }
    edges[side].trail.append(stop)
    return (page, dropped)
  }

  /// Opens a gap within a page, whose rows go on in the new page `rest`.
  mutating func split(_ page: Int, continuingIn rest: Int) {
    guard let (outline, segment) = records[page], let index = segments.firstIndex(where: { $0.id == segment })
    else { return }
    lastSegment += 1
    let new = segments[index].split(after: page, id: lastSegment, beginningWith: rest)
    segments.insert(new, at: index + 1)
    records[rest] = (outline, segment)
    for page in new.pages { records[page]?.segment = new.id }
    pagesByKey[outline.key]?.append(rest)
    supersededPages[rest] = supersededPages[page]
    if stalePages.contains(page) { stalePages.insert(rest) }
  }

  /// Gives its pages.
  mutating func removeSegment(_ id: Int) -> [Int] {
    guard let index = segments.firstIndex(where: { $0.id == id }) else { return [] }
    let removed = segments.remove(at: index)
    if !removed.followsInOrder, index < segments.count { segments[index].followsInOrder = false }
    for page in removed.pages { _ = forget(page) }
    return removed.pages
  }

  /// Forgets the pages dropped at an edge, unless the source has no other way there.
  mutating func leaveTrailUnlessNeeded(at side: PageDirection) {
    if leads[side] { edges[side].trail = [] }
  }

  mutating func setCutsPage(_ cutsPage: Bool, at side: PageDirection) { edges[side].cutsPage = cutsPage }

  /// Marks every page stale, and stops the dropped ones from coming back as they were.
  mutating func outdate() {
    stalePages = Set(records.keys)
    for side in PageDirection.both {
      edges[side].trail = edges[side].unpairedTrail
    }
  }

  /// A trail that has run out is not the feed's end, unless it has come to the page that is.
  private func finalStop(_ side: PageDirection, beyond key: String?) -> TrailStop? {
    guard !leads[side], let endKey = edges[side].endKey, endKey != key else { return nil }
    return TrailStop(key: endKey, isOnlyWay: true)
  }

  private mutating func forget(_ page: Int) -> Outline? {
    guard let outline = records.removeValue(forKey: page)?.outline else { return nil }
    stalePages.remove(page)
    supersededPages[page] = nil
    pagesByKey[outline.key]?.removeAll { $0 == page }
    if pagesByKey[outline.key] == [] { pagesByKey[outline.key] = nil }
    return outline
  }

  private mutating func record(_ page: Int, _ outline: Outline, in segment: Int, at side: PageDirection) {
    records[page] = (outline, segment)
    edges[side].cutsPage = false
    if outline.page.isStale { stalePages.insert(page) } else { stalePages.remove(page) }
    if outline.page.nextKey != nil { leads.forward = true }
    if outline.page.prevKey != nil { leads.backward = true }
  }
}
