import PaginatorAsync

/// Where each row of a run goes in a timeline that already has some of them.
///
/// With the timeline `a b c d` and the run `b n c x a y`, going forward, `b` and `c` are ties. `n` goes
/// before `c`, and `x` and `y` go to the edge. `a` is a stray and stays, and `d` has been passed over.
struct Weave<Item: Sendable, ID: Hashable & Sendable> {
  /// The rows to take out first. All are put back elsewhere, but for `leftInGap` of them.
  private(set) var lifted: [ID] = []
  private(set) var leftInGap = 0
  /// Newer values for rows that stay.
  private(set) var repeats: [Row<Item, ID>] = []
  private(set) var standings: [(ID, RowStanding)] = []
  /// Rows in the feed's order, under the tie that a reader meets after them.
  private(set) var beforeTies: [(tie: ID, rows: [Row<Item, ID>])] = []
  /// The pages for the edge, in the order of travel.
  private(set) var pages: [Run<Item, ID>.Page] = []
  private(set) var addedCount = 0

  init(_ seam: Seam<Item, ID>, in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>) {
    guard let overlap = seam.overlap else { return }
    let (side, ties) = (seam.direction, Set(overlap.ties))
    let first = seam.keepsLeadingRows ? 0 : overlap.ties.first ?? 0
    let reached = (overlap.firstTieID ?? timeline.outermostLandmark(side)).flatMap(timeline.rows.place)
    var strays: [ID] = []
    var waiting: [(row: Row<Item, ID>, page: Int)] = []

    for (index, entry) in overlap.entries.enumerated().dropFirst(first) {
      if ties.contains(index) {
        if !waiting.isEmpty { beforeTies.append((entry.id, side.ordered(waiting.map(\.row)))) }
        waiting = []
        if let row = entry.row { repeats.append(row) }
        continue
      }
      guard let row = entry.row else { continue }
      guard var held = timeline.rows[row.id] else {
        waiting.append((row, entry.page))
        addedCount += 1
        continue
      }
      let isBeyondGap = seam.leavesGap && index > overlap.ties.last ?? -1
      let place = isBeyondGap ? nil : timeline.place(of: row.id, inSegmentAt: side)
      if Self.moves(held, at: place, to: row, reached: reached, side, context) {
        held.merge(row, context: context)
        held.standing = row.standing
        lifted.append(row.id)
        waiting.append((held, entry.page))
      } else {
        repeats.append(row)
        if held.standing == .landmark, place != nil, row.id != overlap.firstTieID || !waiting.isEmpty {
          strays.append(row.id)
        }
      }
    }

    // A run that only repeats rows may just be going over the same ground again.
    if addedCount > 0 { standings += strays.map { ($0, .stray) } }

    if let (ending, page) = waiting.last {
      let followers = followers(endingOn: ending.id, in: timeline, seam)
      lifted += followers.map(\.id)
      waiting += followers.map { ($0, page) }
    }

    pages = side.ordered(seam.run.pages).map { Run.Page(outline: $0.outline, rows: []) }
    for (row, page) in waiting { pages[page].rows.append(row) }
    for index in pages.indices { pages[index].rows = side.ordered(pages[index].rows) }
    if first > 0 { pages.removeFirst(overlap.entries[first].page) }
    if !seam.leavesGap, !waiting.isEmpty || seam.endsFeed {
      standings += overlap.passedOver.map { ($0, .passedOver) }
    }
    if seam.isCatchUp { liftPushedRows(of: timeline, seam) }
  }

  /// Whether a row that is no tie takes the place that the run gives it. `place` is nil if a gap lies between
  /// the two places, and `reached` is where the run begins.
  private static func moves(
    _ held: Row<Item, ID>, at place: RowPlace?, to new: Row<Item, ID>, reached: RowPlace?,
    _ side: PageDirection, _ context: ListContext<Item, ID>
  ) -> Bool {
    if context.duplicates.movesToEnd, side == .forward { return true }
    switch held.standing {
    case .passedOver: return true
    case .local:
      return place.map { place in reached.map { place.isBeyond($0, toward: side) } ?? true } ?? true
    case .landmark, .stray: return place == nil && new.standing != .stray
    }
  }

  /// The rows that followed those which the run has moved. They come along, or their old place would have a hole
  /// and their order would break. `ending` is the run's last row.
  private func followers(endingOn ending: ID, in timeline: Timeline<Item, ID>, _ seam: Seam<Item, ID>)
    -> [Row<Item, ID>]
  {
    let (side, moved) = (seam.direction, Set(lifted))
    func rows(beyond id: ID) -> [Row<Item, ID>] {
      timeline.neighbours(beyond: id, toward: side, limit: .max) { _ in true }.filter { !moved.contains($0) }
        .compactMap { timeline.rows[$0] }
    }
    if !seam.endsFeed,
      let found = lifted.last(where: { timeline.rows.place(of: $0)?.standing == .passedOver })
    {
      return Array(rows(beyond: found).prefix { $0.standing == .passedOver })
    }
    // One row alone may have been re-ranked.
    let last = zip(lifted, lifted.dropFirst()).reversed().first { before, id in
      (seam.leavesGap || timeline.place(of: id, inSegmentAt: side) == nil)
        && timeline.landmarks(beyond: before, toward: side, limit: 1) == [id]
    }
    guard let last = last?.1 else { return [] }
    var followers = rows(beyond: last)
    if last != ending { for index in followers.indices { followers[index].standing = .passedOver } }
    return followers
  }

  /// Rows that the app put at an ended edge belong after whatever the list had missed. One that a catch-up has
  /// not met lies beyond the run, if that stops short of the end. Otherwise it is newer than the run, or passed over.
  private mutating func liftPushedRows(of timeline: Timeline<Item, ID>, _ seam: Seam<Item, ID>) {
    let (side, placed) = (seam.direction, Set(lifted))
    guard let last = pages.indices.last else { return }
    var unmet: [Row<Item, ID>] = []
    timeline.rows.walk(beyond: nil, toward: side.opposite) { row, _ in
      if row.standing == .local, !placed.contains(row.id) { unmet.append(row) }
      return row.standing != .landmark
    }
    for row in unmet.reversed() {
      if seam.endsFeed, row.asOf > pages[last].outline.requestedAt {
        lifted.append(row.id)
        pages[last].rows.insert(row, at: side == .forward ? pages[last].rows.count : 0)
      } else if seam.endsFeed {
        standings.append((row.id, .passedOver))
      } else {
        lifted.append(row.id)
        leftInGap += 1
      }
    }
  }
}
