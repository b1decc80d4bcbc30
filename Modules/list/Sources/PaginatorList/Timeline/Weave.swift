import PaginatorAsync

/// Where each row of a run goes in a timeline that already has some of them.
///
/// From where the run begins, its order counts. With the timeline `a b c d` and the run `b n c x a y`, going
/// forward, `b` and `c` are ties. `n` goes before `c`, and `x` and `y` go to the edge. `d` has been passed over.
/// `a` lies behind the run, so it is a stray and stays.
struct Weave<Item: Sendable, ID: Hashable & Sendable> {
  private typealias Placed = (row: Row<Item, ID>, page: Int)

  /// The rows to take out first. All are put back.
  private(set) var lifted: Set<ID> = []
  /// The rows after which a gap opens, because the next has moved across one.
  private(set) var cuts: Set<ID> = []
  /// Newer values for rows that stay.
  private(set) var repeats: [Row<Item, ID>] = []
  private(set) var standings: [(ID, RowStanding)] = []
  /// Rows in the feed's order, to go on one side of a tie.
  private(set) var besideTies: [(tie: ID, side: PageDirection, rows: [Row<Item, ID>])] = []
  /// The pages for the edge, in the order of travel.
  private(set) var pages: [Run<Item, ID>.Page] = []
  private(set) var addedCount = 0

  /// The rows that move across a gap.
  private(set) var crossing: Set<ID> = []
  private let seam: Seam<Item, ID>
  private let overlap: Overlap<Item, ID>
  private let timeline: Timeline<Item, ID>
  private let context: ListContext<Item, ID>

  private var side: PageDirection { seam.direction }

  init(
    _ seam: Seam<Item, ID>, _ overlap: Overlap<Item, ID>, in timeline: Timeline<Item, ID>,
    context: ListContext<Item, ID>
  ) {
    (self.seam, self.overlap, self.timeline, self.context) = (seam, overlap, timeline, context)
    let first = firstEntry
    var trailing = placeRows(from: first)
    if let page = trailing.last?.page { trailing += followers().map { ($0, page) } }
    let passesOver = !seam.leavesGap && (!trailing.isEmpty || seam.endsFeed)

    pages = side.ordered(seam.run.pages).map { Run.Page(outline: $0.outline, rows: []) }
    for (row, page) in trailing { pages[page].rows.append(row) }
    for index in pages.indices { pages[index].rows = side.ordered(pages[index].rows) }
    if first > 0 { pages.removeFirst(overlap.entries[min(first, overlap.entries.count - 1)].page) }
    if timeline.pages.isAtEnd(side) { placePushedRows() }
    if passesOver { passOver() }
    cuts = Set(crossing.compactMap(cut))
  }

  /// Where the part of the run that counts begins.
  private var firstEntry: Int {
    // An older page's rows among those of newer ones have been deleted since.
    if seam.predatesEdge, let last = overlap.ties.last { return last }
    guard overlap.ties.isEmpty, seam.leavesGap, !seam.isNewest else {
      return seam.keepsLeadingRows ? 0 : overlap.ties.first ?? 0
    }
    // Nothing ties it to the edge, so it is no reason to move another segment. It adds what follows that one.
    let lastTies = Set(overlap.entries.compactMap { timeline.segment(of: $0.id) }).compactMap { segment in
      let other = Overlap(overlap.entries, along: segment, of: timeline, toward: side, context: context)
      return other.hasPairedTies ? other.ties.last : nil
    }
    return lastTies.max().map { $0 + 1 } ?? 0
  }

  /// Places the rows up to the last tie, and gives those that go to the edge.
  private mutating func placeRows(from first: Int) -> [Placed] {
    let (ties, convoy) = (Set(overlap.ties), convoy(from: first))
    let start = (overlap.firstTieID ?? timeline.outermostLandmark(side)).flatMap(timeline.rows.place)
    var strays: [ID] = []
    var waiting: [Placed] = []
    for (index, entry) in overlap.entries.enumerated().dropFirst(first) {
      if ties.contains(index) {
        besideTies.append((entry.id, side.opposite, side.ordered(waiting.map(\.row))))
        waiting = []
        if let row = entry.row { repeats.append(row) }
        continue
      }
      guard let row = entry.row ?? pushedAlong(entry.id, at: index) else { continue }
      guard var held = timeline.rows[row.id] else {
        waiting.append((row, entry.page))
        addedCount += 1
        continue
      }
      if moves(row, at: index, start: start) {
        waiting += takeAcross(convoy.before[row.id] ?? []).map { ($0, entry.page) }
        let hasRisen = hasRisen(held, at: index, start: start, with: convoy)
        if crossesGap(at: index), !hasRisen { crossing.insert(row.id) }
        held.merge(row, context: context)
        held.standing = hasRisen ? .stray : row.standing
        lifted.insert(row.id)
        waiting.append((held, entry.page))
      } else {
        repeats.append(row)
        let isOutOfPlace = row.id != overlap.firstTieID || !waiting.isEmpty
        if held.standing == .landmark, row.standing == .landmark, isOutOfPlace { strays.append(row.id) }
      }
    }
    // A run that only repeats rows may just be going over the same ground again.
    if addedCount > 0 { standings += strays.map { ($0, .stray) } }
    if let page = waiting.last?.page, !seam.isNewest { waiting += takeAcross(convoy.tail).map { ($0, page) } }
    return waiting
  }

  /// Whether a row that is among the newest was re-ranked to get there. Its old page must not lead on from it.
  private func hasRisen(_ held: Row<Item, ID>, at index: Int, start: RowPlace?, with convoy: Convoy<Item, ID>)
    -> Bool
  {
    guard seam.isNewest, convoy.before[held.id] == nil, let place = timeline.rows.place(of: held.id) else {
      return false
    }
    // Among new rows it may be first only because those beyond it were deleted, unless it comes from far.
    let newCount = overlap.entries[..<index].count { !timeline.rows.contains($0.id) }
    let isAmongNewRows = newCount >= overlap.entries.count(where: { timeline.rows.contains($0.id) })
    let wasFar =
      timeline.landmarks(beyond: held.id, toward: side, limit: context.pageSize).count == context.pageSize
    let hasOvertaken =
      overlap.hasPairedTies && index > overlap.ties.first ?? index || isAmongNewRows && wasFar
    let wasBehind = start?.isBeyond(place, toward: side) == true
    return held.standing == .stray || held.standing == .landmark && wasBehind && hasOvertaken
  }

  /// The row before a page comes without its value, but still shows where a row that was passed over has gone.
  private func pushedAlong(_ id: ID, at index: Int) -> Row<Item, ID>? {
    guard index > 0, !crossesGap(at: index), var row = timeline.rows[id], row.standing == .passedOver else {
      return nil
    }
    row.standing = .landmark
    return row
  }

  /// Whether a held row that is no tie takes the place that the run gives it. The run begins at `start`.
  private func moves(_ row: Row<Item, ID>, at index: Int, start: RowPlace?) -> Bool {
    if seam.isNewest || context.duplicates.movesToEnd && side == .forward { return true }
    if context.pins.contains(row.id) { return seam.endsFeed && side == .backward }
    guard row.standing == .landmark || row.standing == .local, let place = timeline.rows.place(of: row.id)
    else {
      return false
    }
    let getsItsPlace = place.standing == .local && row.standing == .landmark
    if getsItsPlace || place.standing == .passedOver || crossesGap(at: index) { return true }
    if context.duplicates.keepsFirst, place.standing == .landmark, isBehindLastTie(place) { return false }
    if index < overlap.ties.first ?? 0 { return true }
    guard start.map({ place.isBeyond($0, toward: side) }) ?? true else { return false }
    // A landmark that only the edge follows is in order where it is.
    return place.standing == .local || index < overlap.ties.last ?? 0 || overlap.hasTrailingRows
  }

  /// Whether a tie lies beyond a place, so that the run has put that row out of line and not just pushed it along.
  private func isBehindLastTie(_ place: RowPlace) -> Bool {
    overlap.lastTieID.flatMap(timeline.rows.place)?.isBeyond(place, toward: side) == true
  }

  /// Whether a gap lies between an entry's place in the run and the place where the timeline holds it.
  private func crossesGap(at index: Int) -> Bool {
    seam.leavesGap && index > overlap.ties.last ?? -1
      || timeline.place(of: overlap.entries[index].id, inSegmentAt: side) == nil
  }

  private func convoy(from first: Int) -> Convoy<Item, ID> {
    let indices = overlap.entries.indices.dropFirst(
      seam.leavesGap ? overlap.ties.last.map { $0 + 1 } ?? first : first)
    let segments = indices.filter(crossesGap).compactMap { timeline.segment(of: overlap.entries[$0].id) }
    return Convoy(
      overlap.entries[indices].filter { $0.row != nil }, from: Set(segments), of: timeline, toward: side,
      context: context)
  }

  private mutating func takeAcross(_ rows: [Row<Item, ID>]) -> [Row<Item, ID>] {
    let rows = rows.filter { !lifted.contains($0.id) }
    lifted.formUnion(rows.map(\.id))
    crossing.formUnion(rows.map(\.id))
    return rows
  }

  /// The row that stays before one that crosses a gap, if that one is the first of several to go.
  private func cut(before id: ID) -> ID? {
    guard timeline.rows.place(of: id)?.standing != .local else { return nil }
    var found: ID?
    timeline.rows.walk(beyond: id, toward: .backward) { row, _ in
      if !lifted.contains(row.id) { found = row.id }
      return found == nil && (row.standing == .local || !crossing.contains(row.id))
    }
    return found.flatMap { timeline.segment(of: $0) == timeline.segment(of: id) ? $0 : nil }
  }

  /// A row that was passed over and has turned up was pushed along, and so were those after it.
  private mutating func followers() -> [Row<Item, ID>] {
    let passed = Set(overlap.passedOver)
    let isPassed = { (row: Row<Item, ID>) in row.standing == .passedOver || passed.contains(row.id) }
    let found = overlap.entries[((overlap.ties.last ?? -1) + 1)...].last { entry in
      lifted.contains(entry.id) && !crossing.contains(entry.id)
        && timeline.rows[entry.id].map(isPassed) == true
    }
    guard let found, !seam.endsFeed else { return [] }
    var rows = Array(
      timeline.rows(beyond: found.id, toward: side).filter { !lifted.contains($0.id) }.prefix(while: isPassed)
    )
    for index in rows.indices { rows[index].standing = .passedOver }
    lifted.formUnion(rows.map(\.id))
    return rows
  }

  /// Marks the landmarks that the run has gone past. They may still lie beyond its rows, so they go into the last
  /// tie's page: dropping only some of them would leave a hole.
  private mutating func passOver() {
    guard let tie = overlap.lastTieID, !overlap.passedOver.isEmpty else { return }
    var rows = timeline.rows(beyond: tie, toward: side).filter { !lifted.contains($0.id) }
    for index in rows.indices where rows[index].standing == .landmark { rows[index].standing = .passedOver }
    lifted.formUnion(rows.map(\.id))
    besideTies.append((tie, side, side.ordered(rows)))
  }

  /// Rows that the app put at an ended edge belong after whatever the list had missed. One that a catch-up has
  /// not met is newer than the run, or else passed over.
  private mutating func placePushedRows() {
    guard let last = pages.indices.last else { return }
    var unmet: [Row<Item, ID>] = []
    timeline.rows.walk(beyond: nil, toward: side.opposite) { [lifted] row, _ in
      if row.standing == .local, !lifted.contains(row.id) { unmet.append(row) }
      return row.standing != .landmark
    }
    for row in unmet.reversed() {
      if seam.endsFeed, row.asOf > pages[last].outline.requestedAt {
        lifted.insert(row.id)
        pages[last].rows.insert(row, at: side == .forward ? pages[last].rows.count : 0)
      } else {
        standings.append((row.id, .passedOver))
      }
    }
  }
}
