import Foundation
import PaginatorAsync

/// The rows that a list holds: segments of rows, with gaps between them and beyond them. Every ID occurs once.
///
/// Rows come in by a splice or an edit. They leave by an edit, into a gap, when ``Recheck`` or ``Renewal``
/// replaces them, or when a ``Meeting`` passes their place.
struct Timeline<Item: Sendable, ID: Hashable & Sendable> {
  private(set) var rows = RowChunks<Item, ID>()
  private(set) var pages = PageChain<Item, ID>()
  var total = FeedTotal<ID>()
  /// Rows that the app removed, which reading a page again to check a seam must not bring back.
  private(set) var removedIDs: Set<ID> = []

  /// When the latest rows last showed that the others had slid. Offsets that were read before then are out of date.
  private(set) var slidAt = Date.distantPast

  /// The rows that are strays because they were taken for pinned ones.
  private var pins: [ID] = []

  init() {}

  /// A timeline of one reply, beyond which lie the pages of `trails`.
  init(_ page: Run<Item, ID>.Page, trails: Sides<[TrailStop]> = Sides([]), context: ListContext<Item, ID>) {
    splice(Seam(Run(pages: [page]), toward: .forward, verdict: .closed), context: context)
    var trails = trails
    let isCurrent = page.outline.page.origin == .source
    // Nothing lies beyond a page that is known to end the feed now.
    for side in PageDirection.both where isCurrent && page.outline.key(toward: side) == nil {
      if context.traits.isPositional || page.outline.key == context.firstKey { trails[side] = [] }
    }
    pages.setTrails(trails, firstKey: context.traits.isPositional ? nil : context.firstKey)
  }

  var isLoaded: Bool { !pages.isEmpty }

  /// Whether it has no rows but pinned ones, which come with a page past the feed's end too.
  func isBlank(_ context: ListContext<Item, ID>) -> Bool {
    rows.count == context.pins.ids.count(where: rows.contains)
  }

  /// The pages and rows of the segment at one edge.
  func run(at side: PageDirection) -> Run<Item, ID> { run(of: pages.segment(at: side)) }

  func run(of segment: Segment?) -> Run<Item, ID> {
    Run(
      pages: (segment?.pages ?? []).compactMap { page in
        pages[page].map { Run.Page(outline: $0, rows: rows.rows(ofPage: page)) }
      })
  }

  /// This timeline, with one side of an inner gap counting as the edge in its direction.
  func facing(_ frontier: Frontier?) -> Timeline {
    var timeline = self
    timeline.pages.setFocus(frontier)
    return timeline
  }

  func segment(of id: ID) -> Int? { rows.chunk(holding: id).flatMap { pages.segment(ofPage: $0.page) } }

  /// Where a row is, if it is in that segment.
  func place(of id: ID, in segment: Int?) -> RowPlace? {
    rows.place(of: id).flatMap { pages.segment(ofPage: $0.page) == segment ? $0 : nil }
  }

  func place(of id: ID, inSegmentAt side: PageDirection) -> RowPlace? {
    place(of: id, in: pages.segment(at: side)?.id)
  }

  /// The rest of a row's segment, nearest first.
  func rows(beyond id: ID?, toward direction: PageDirection) -> [Row<Item, ID>] {
    neighbours(beyond: id, toward: direction, limit: .max) { _ in true }.compactMap { rows[$0] }
  }

  func landmarks(beyond id: ID?, toward direction: PageDirection, limit: Int) -> [ID] {
    neighbours(beyond: id, toward: direction, limit: limit) { $0 == .landmark }
  }

  /// Up to `limit` of the rows that lie beyond a row in its segment, nearest first. With nil, those of the first
  /// segment that a reader going that way meets.
  func neighbours(
    beyond id: ID?, toward direction: PageDirection, limit: Int, where counts: (RowStanding) -> Bool
  ) -> [ID] {
    let start = id.flatMap { rows.chunk(holding: $0)?.page } ?? pages.number(at: direction.opposite)
    let segment = start.flatMap(pages.segment)
    var found: [ID] = []
    rows.walk(beyond: id, orFrom: id == nil ? start : nil, toward: direction) { row, page in
      guard pages.segment(ofPage: page) == segment else { return false }
      if counts(row.standing) { found.append(row.id) }
      return found.count < limit
    }
    return found
  }

  /// Up to `limit` of the rows that are known to lie beyond a row, nearest first, though gaps may part them.
  func rowsInOrder(beyond id: ID, toward direction: PageDirection, limit: Int) -> [ID] {
    let segments = pages.segments.ids(inOrderWith: segment(of: id))
    var found: [ID] = []
    rows.walk(beyond: id, toward: direction) { row, page in
      guard pages.segment(ofPage: page).map(segments.contains) == true else { return false }
      if row.standing != .stray { found.append(row.id) }
      return found.count < limit
    }
    return found
  }

  /// Whether the segment at an edge goes as far as a page does. If not, the page's key leads past rows that it lacks.
  func reaches(endOf page: PageOutline<Item, ID>, toward side: PageDirection, context: ListContext<Item, ID>)
    -> Bool
  {
    end(of: page, toward: side, context: context).map { place(of: $0, inSegmentAt: side) != nil } ?? true
  }

  /// When it was last seen that no row lies beyond a segment. Nil if that is not known.
  func endSeenAt(of segment: Int, at side: PageDirection, context: ListContext<Item, ID>) -> Date? {
    guard pages.segment(at: side)?.id == segment else { return nil }
    if side == pages.firstPageSide, let first = pages.page(withKey: context.firstKey),
      pages.segment(ofPage: first) == segment
    {
      return pages[first]?.requestedAt
    }
    // A one-way source has come here from its first page.
    let isKnown = pages.isAtEnd(side) || side == pages.firstPageSide && !pages.leads[side]
    return isKnown ? pages.outline(at: side)?.requestedAt : nil
  }

  /// Whether no row lies between an edge and an inner gap.
  func isVacant(at side: PageDirection) -> Bool {
    pages.hasGaps && !pages.isInner(side) && pages.segment(at: side).map(isEmpty) == true
  }

  /// Whether the segment at an edge has a row to which a reply gave its place.
  func hasPlacedRows(inSegmentAt side: PageDirection) -> Bool {
    !neighbours(beyond: nil, toward: side.opposite, limit: 1) { $0 == .landmark || $0 == .passedOver }.isEmpty
  }

  func outermostLandmark(_ side: PageDirection) -> ID? {
    landmarks(beyond: nil, toward: side.opposite, limit: 1).first
  }

  /// The nearest row beyond another, or with nil the first that a reader going that way meets.
  func row(beyond id: ID?, toward direction: PageDirection) -> ID? {
    var found: ID?
    rows.walk(beyond: id, toward: direction) { row, _ in
      found = row.id
      return false
    }
    return found
  }

  mutating func takeChanges() -> RowChunks<Item, ID>.Changes { rows.takeChanges() }

  /// Changes what is known of the pages. Their rows must stay theirs.
  mutating func changePages(_ change: (inout PageChain<Item, ID>) -> Void) { change(&pages) }

  /// Puts a run in at an edge, as its seam says. New rows go beside the ties that follow them in the run, and
  /// the rest go to the edge: beyond a gap, if the seam leaves one.
  mutating func splice(_ seam: Seam<Item, ID>, context: ListContext<Item, ID>) {
    let countBefore = rows.count
    guard put(seam, at: nil, context: context) else { return }
    noteCut(at: seam.direction, context: context)
    removeEmptyInnerSegments()
    if !seam.leavesGap || countBefore == 0 { dropEmptySegment(at: seam.direction.opposite, context: context) }
  }

  /// Splices at one side of an inner gap, or with nil at an edge, and leaves empty segments as they are.
  /// Returns whether rows that were held may have moved.
  @discardableResult
  mutating func put(_ seam: Seam<Item, ID>, at frontier: Frontier?, context: ListContext<Item, ID>) -> Bool {
    pages.setFocus(frontier)
    defer { pages.setFocus(nil) }
    let side = seam.direction
    for page in seam.run.pages {
      total.note(page.outline, context: context)
      if !context.traits.isPositional, page.outline.key == context.firstKey {
        pages.noteFirstPage(page.outline, pageSize: context.pageSize)
      }
    }
    pages.advanceTrail(side, by: seam.run, endsFeed: seam.endsFeed)
    defer { markPins(context.pins.ids) }
    if context.traits.isPositional, addsNothingToEnd(seam) { return false }
    // Nearly every page is wholly new, and then nothing needs placing.
    guard let overlap = seam.overlap else {
      addPages(side.ordered(seam.run.pages), by: seam, context: context)
      return false
    }

    let (weave, countBefore) = (Weave(seam, overlap, in: self, context: context), rows.count)
    if seam.isNewest, weave.addedCount > 0 { noteSlide(shownBy: seam.run.outline(at: side)) }
    for segment in Set(weave.crossing.compactMap(segment)) { pages.showGaps(beside: segment) }
    for id in weave.lifted { rows.remove(id) }
    if !weave.crossing.isEmpty, !seam.isNewest { pages.doubtOrder() }
    for id in weave.cuts { split(after: id) }
    for (tie, side, beside) in weave.besideTies { rows.insert(beside, beside: tie, on: side) }
    for row in weave.repeats { rows.update(row.id) { $0.merge(row, context: context) } }
    for (id, standing) in weave.standings { rows.update(id) { $0.standing = standing } }
    if seam.addsPages { addPages(weave.pages, by: seam, context: context) }
    assert(rows.count == countBefore + weave.addedCount, "A row has gone silently.")
    return true
  }

  /// Adds a page after another, or with nil before all, and gives its number. The caller knows its place by its
  /// indexes, and keeps track of the gaps.
  mutating func insertPage(_ page: Run<Item, ID>.Page, after previous: Int?) -> Int {
    let number = rows.addPage(after: previous)
    pages.add(number, page.outline, at: .forward)
    pages.changeSegment(pages.segment(ofPage: number)) { segment in
      let place = previous.flatMap(segment.pages.lastIndex).map { $0 + 1 } ?? 0
      segment.pages.insert(segment.pages.removeLast(), at: place)
    }
    rows.insert(page.rows, inPage: number, at: .backward)
    return number
  }

  mutating func noteSlide(shownBy page: PageOutline<Item, ID>?) { slidAt = page?.requestedAt ?? slidAt }

  /// Puts back rows that were taken out, as the outermost of a segment.
  mutating func putBack(_ taken: [Row<Item, ID>], at frontier: Frontier?, toward side: PageDirection) {
    let segment = frontier.flatMap(pages.segments.segment) ?? pages.segment(at: side)
    rows.insert(taken, inPage: segment?.pages.outermost(side), at: side)
  }

  mutating func putBack(_ taken: Row<Item, ID>, beside neighbour: ID, on side: PageDirection) {
    rows.insert([taken], beside: neighbour, on: side)
  }

  @discardableResult
  mutating func take(_ ids: [ID]) -> [Row<Item, ID>] { ids.compactMap { rows.remove($0) } }

  mutating func passOver(_ ids: [ID]) {
    for id in ids { rows.update(id) { if $0.standing == .landmark { $0.standing = .passedOver } } }
  }

  /// Takes pages out, and gives their rows.
  @discardableResult
  mutating func takePages(_ numbers: [Int], keepingGapOn side: PageDirection = .forward) -> [Row<Item, ID>] {
    numbers.flatMap { page in
      pages.remove(page, keepingGapOn: side)
      return rows.removePage(page)
    }
  }

  /// Opens a gap after a row, unless it is the last of its segment.
  mutating func split(after id: ID, isHidden: Bool = false) {
    guard !neighbours(beyond: id, toward: .forward, limit: 1, where: { _ in true }).isEmpty,
      let (page, rest) = rows.splitPage(after: id)
    else { return }
    pages.divide(page, continuingIn: rest)
    pages.split(after: page, isHidden: isHidden)
  }

  /// Comes after rows or pages have been taken from anywhere.
  mutating func tidy(context: ListContext<Item, ID>) {
    removeEmptyInnerSegments()
    for side in PageDirection.both { noteCut(at: side, context: context) }
  }

  /// Lets a page that is at no edge become part of an inner gap, and gives its rows.
  mutating func dropInnerPage(_ page: Int, context: ListContext<Item, ID>) -> [ID] {
    guard let index = pages.segments.index(of: pages.segment(ofPage: page)) else { return [] }
    let siblings = pages.segments.all[index].pages
    if siblings.first != page, siblings.last != page { pages.split(after: page) }
    for side in PageDirection.both {
      guard let frontier = pages.segments.frontier(of: pages.segment(ofPage: page), toward: side),
        pages.number(at: frontier) == page
      else { continue }
      pages.changeGap(frontier.gap) { $0.isHidden = false }
    }
    defer { tidy(context: context) }
    let segment = pages.segment(ofPage: page)
    return LooseRows(takePages([page]), from: segment).mendHoles(in: &self)
  }

  /// Lets the page at an edge become part of the gap there, and gives its rows. Nil if it is the only page.
  mutating func dropPage(at side: PageDirection, context: ListContext<Item, ID>) -> [ID]? {
    let (segment, hasGaps) = (pages.segment(at: side)?.id, pages.hasGaps)
    guard let (page, outline) = pages.dropPage(at: side) else { return nil }
    let taken = rows.removePage(page)
    let dropped = hasGaps ? LooseRows(taken, from: segment).mendHoles(in: &self) : taken.map(\.id)
    if !removedIDs.isEmpty { removedIDs.subtract(outline.ids) }
    for edge in PageDirection.both { noteCut(at: edge, context: context) }
    return dropped
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    let countBefore = rows.count
    func row(_ item: Item, _ id: ID, _ standing: RowStanding) -> Row<Item, ID> {
      Row(
        id: id, item: item, version: context.tick, asOf: context.now, valueDate: context.editDate,
        standing: standing, isFromTable: true)
    }
    switch edit {
    case .put(let item, let itemID, let id):
      // The server's row may have arrived before the temporary one could be replaced.
      let kept = rows.contains(itemID) ? itemID : id
      if kept != id { rows.remove(id) }
      if id != itemID, let old = rows.place(of: id), old.standing != .local { removedIDs.insert(id) }
      rows.update(kept) { $0 = row(item, itemID, $0.standing) }
    case .remove(let id):
      if let removed = rows.remove(id), removed.standing != .local {
        removedIDs.insert(id)
      }
    case .insert(let item, let id, _) where rows.contains(id):
      rows.update(id) { $0 = row(item, id, $0.standing) }
    case .insert(let item, let id, .beside(let neighbour, let side)):
      rows.insert([row(item, id, .local)], beside: neighbour, on: side)
    case .insert(let item, let id, .edge(let edge)):
      if reaches(edge) { putBack([row(item, id, .local)], at: nil, toward: edge.direction) }
    case .move(let item, let id, let target):
      // As a stray, it stays there when an older page holds it in its old place.
      var moved = rows.remove(id) ?? row(item, id, .stray)
      if moved.standing != .local { moved.standing = .stray }
      switch target {
      case .beside(let neighbour, let side): rows.insert([moved], beside: neighbour, on: side)
      case .edge(let edge): if reaches(edge) { putBack([moved], at: nil, toward: edge.direction) }
      }
      return
    }
    switch edit {
    case .insert(_, let id, _) where rows.count > countBefore: total.add(id, at: context.now)
    case .put(_, _, let id) where rows.count < countBefore, .remove(let id) where rows.count < countBefore:
      total.remove(id, at: context.now)
    default: break
    }
  }

  /// Takes a value that the table has. It says nothing of the row's place in this feed.
  mutating func adopt(_ item: Item, for id: ID, from date: Date, context: ListContext<Item, ID>) {
    rows.update(id) { row in
      row = Row(
        id: id, item: item, version: context.tick, asOf: row.asOf, valueDate: date, standing: row.standing,
        isFromTable: true)
    }
  }

  /// Whether the timeline holds that end of the feed.
  func reaches(_ edge: FeedEdge) -> Bool {
    guard pages.holdsEnd(edge.direction), let outline = pages.outline(at: edge.direction) else {
      return false
    }
    return edge.isReached(by: outline.page)
      || edge.marks.firstKey != nil && pages.isFirstPage(at: edge.direction)
  }

  /// The page that has a place, if the timeline holds it.
  func page(at target: InsertionTarget<ID>) -> Int? {
    switch target {
    case .beside(let neighbour, _): rows.chunk(holding: neighbour)?.page
    case .edge(let edge): reaches(edge) ? pages.number(at: edge.direction) : nil
    }
  }

  private mutating func markPins(_ ids: [ID]) {
    for id in pins where !ids.contains(id) {
      rows.update(id) { if $0.standing == .stray { $0.standing = .landmark } }
    }
    for id in ids where rows.place(of: id)?.standing != .stray { rows.update(id) { $0.standing = .stray } }
    pins = ids
  }

  /// `new` is in the order of travel, and its rows must not be held yet.
  private mutating func addPages(
    _ new: [Run<Item, ID>.Page], by seam: Seam<Item, ID>, context: ListContext<Item, ID>
  ) {
    let side = seam.direction
    for (index, var page) in new.enumerated() {
      let requestedAt = page.outline.requestedAt
      if let date = seam.supersededAt, requestedAt < date || context.isInFuture(requestedAt) {
        page.outline.supersededAt = date
      }
      let startsSegment = seam.leavesGap && index == 0
      if startsSegment { pages.openGap(at: side, isInOrder: seam.isInOrder) }
      if !startsSegment, extendsEdgePage(page.outline, at: side) {
        pages.renewPage(at: side, with: page.outline)
      } else {
        pages.add(rows.addPage(after: pages.pageBeforeNew(at: side)), page.outline, at: side)
      }
      rows.insert(page.rows, inPage: pages.number(at: side), at: side)
    }
  }

  /// An empty page farther out is a worse place to ask for new rows than one that ends the feed itself.
  private func addsNothingToEnd(_ seam: Seam<Item, ID>) -> Bool {
    guard seam.endsFeed, !seam.isNewest, !pages.isInner(seam.direction),
      let edge = pages.outline(at: seam.direction),
      edge.key(toward: seam.direction) == nil
    else { return false }
    return seam.run.pages.allSatisfy { $0.rows.isEmpty && $0.outline.key != edge.key }
  }

  /// An app that polls an edge gets the same page again and again, perhaps longer.
  private func extendsEdgePage(_ outline: PageOutline<Item, ID>, at side: PageDirection) -> Bool {
    guard let edge = pages.outline(at: side), edge.key == outline.key else { return false }
    return side.ordered(outline.ids).starts(with: side.ordered(edge.ids))
  }

  /// The outermost row of a page that says where the page ends.
  func end(of page: PageOutline<Item, ID>, toward side: PageDirection, context: ListContext<Item, ID>) -> ID?
  {
    page.outermostID(toward: side) { id in
      !context.pins.contains(id)
        && (rows.place(of: id).map { $0.standing != .stray } ?? !removedIDs.contains(id))
    }
  }

  private mutating func noteCut(at side: PageDirection, context: ListContext<Item, ID>) {
    pages.setCutKey(EdgeCut(timeline: self, side: side, context: context).key, at: side)
  }

  /// Two gaps with no row between them are one.
  private mutating func removeEmptyInnerSegments() {
    for segment in pages.segments.all.dropFirst().dropLast() where isEmpty(segment) {
      takePages(segment.pages)
    }
  }

  /// An empty segment at an edge stays for its key, until one other segment has all the rows.
  private mutating func dropEmptySegment(at side: PageDirection, context: ListContext<Item, ID>) {
    guard pages.segments.all.count == 2, rows.count > 0, let segment = pages.segment(at: side),
      isEmpty(segment)
    else { return }
    for _ in segment.pages { _ = dropPage(at: side, context: context) }
    pages.leaveTrailUnlessNeeded(at: side)
  }

  func isEmpty(_ segment: Segment) -> Bool { !segment.pages.contains(where: rows.hasRows) }
}
