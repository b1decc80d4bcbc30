import PaginatorAsync

/// The slots of a list with placeholders, and their reader.
///
/// A slot is not always its index: a row that is hidden has no slot, and a draft has no index.
struct SlotView {
  var reader = SlotReader()
  var placeholders = Placeholders()
  /// As the timeline gave them when the placeholders were laid out.
  var firstIndexes = [0]
  /// The last event in which a window was swapped in.
  var changedInEvent = 0
  /// Whether the reader has gone to another slot since pages were last dropped. Hidden rows get slots again
  /// when they are dropped, which brings other pages into view, and loading those must not drop more.
  var hasMoved = false
}

extension ShownList {
  var slotCount: Int { rows.count + slots.placeholders.count }
  var firstIndexes: [Int] { slots.firstIndexes }

  var readersFeedIndex: Int? { slots.reader.slot.map { feedIndex(ofSlot: min($0, max(slotCount - 1, 0))) } }

  /// The likeliest first.
  var indexesInView: [Range<Int>] { slots.reader.ranges.map(feedIndexes) }

  /// The indexes in view, if the app has not scrolled after the reader's row.
  func indexesLeftBehind(isOverdue: Bool) -> Range<Int>? {
    slots.reader.slotsLeftBehind(at: isOverdue ? nil : uptime).map(feedIndexes)
  }

  var partsInView: [Range<Int>] {
    let inView = indexesInView.map { timeline.parts(at: $0, firstIndexes: firstIndexes) }
    // If it shows only the app's own rows, or none, the pieces stand for no index.
    let showsFeed = inView.joined().contains {
      timeline.parts[$0].piece != nil || timeline.parts[$0].gap != nil
    }
    return showsFeed ? inView : [timeline.parts.indices]
  }

  func slot(of row: RowHandle) -> Int? { index(of: row).map(slots.placeholders.slot) }

  /// The indexes that the reader is heading for.
  func indexesAhead(rowsPerPage: Int) -> Range<Int>? {
    let reader = slots.reader
    guard let range = reader.range, let slot = reader.front, reader.hasAppeared,
      let distance = reader.pace.distance(config.prefetch, pageSize: pageSize)
    else { return nil }
    let room = capacity(rowsPerPage: rowsPerPage).map { $0 - range.count } ?? .max
    let count = max(min(Int(min(distance, 1_000_000)), room), 0)
    let ahead = reader.pace.direction == .forward ? slot..<slot + count + 1 : slot - count..<slot
    return feedIndexes(of: ahead.clamped(to: 0..<slotCount))
  }

  /// Returns false if there is no such slot.
  func noteAppearance(ofSlot slot: Int, rowsPerPage: Int) -> Bool {
    guard (0..<slotCount).contains(slot) else { return false }
    // The app chose `maxPages` for its own page size, and cannot know of a server's cap.
    let size = max(rowsPerPage, pageSize)
    var reader = slots.reader
    defer { slots.reader = reader }
    reader.noteAppearance(
      of: slot, among: slotCount, rowInSlot: row(inSlot:), at: uptime, capacity: capacity(rowsPerPage: size),
      pageSize: size)
    slots.hasMoved = true
    return true
  }

  /// Puts in pieces that agree with the indexes. Returns whether any of their rows shows.
  @discardableResult
  func layAtIndexes(_ pieces: [Piece], rowsPerPage: Int) -> Bool {
    for piece in pieces { timeline.layAtIndexes(piece) }
    take(pieces, kept: [], isRenewal: pieces.count > 1)
    show()
    let showsRows = pieces.contains { $0.rows.contains { index(of: $0) != nil } }
    evictSlots(sparing: pieces.map(\.reply), rowsPerPage: rowsPerPage)
    return showsRows
  }

  /// Shows a window in the place of all rows, and takes the reader along with their row.
  func swapIn(_ window: Timeline, following destination: Destination, event: Int) {
    let oldSlots = Dictionary(destination.rows.map { ($0.row, self.slot(of: $0.row)) }) { first, _ in first }
    let newRows = window.parts.flatMap(\.rows).filter { !timeline.holds($0) }
    let before = slots.reader
    replaceTimeline(with: window)
    // The app's edits do not add up to what the server has counted, so the rows may be in the wrong slots.
    if fitPlaceholdersToTotal() { timeline.setFreshness { _ in .due } }
    slots.reader = before
    slots.changedInEvent = event

    let row = destination.rows.first { self.slot(of: $0.row) != nil }?.row
    let oldSlot = row.flatMap { oldSlots[$0] ?? nil }
    let slot = row.flatMap(self.slot(of:)) ?? before.slot ?? 0
    slots.reader.follow(self.row(inSlot: slot), from: oldSlot, to: slot, at: uptime)
    // Rows that have been put among the reader's will appear, though the reader has not moved.
    let amongReaders = row == nil ? [] : slots.reader.range?.compactMap(self.row(inSlot:)) ?? []
    slots.reader.expect(Set(newRows).intersection(amongReaders), at: uptime)
    let isAnchored = before.hasAppeared || anchor != nil
    let isScreenElsewhere = before.slotsLeftBehind(at: nil)?.contains(slot) == false
    setAnchor(
      to: isAnchored ? row : nil, scrolls: isAnchored && row != nil && (slot != oldSlot || isScreenElsewhere))
  }

  /// Puts the reader where a new timeline opens. Gives the anchor.
  func openSlots(at row: RowHandle?, _ destination: Destination, firstKey: String) -> RowHandle? {
    fitPlaceholdersToTotal()
    let opened =
      timeline.pieces.first { $0.reply.key == destination.key } ?? timeline.pieces.first { _ in true }
    let anchor = row ?? (opened?.reply.key == firstKey ? nil : opened?.rows.first { index(of: $0) != nil })
    slots.reader.open(
      at: anchor.flatMap(slot) ?? max(min(opened?.offset ?? 0, slotCount - 1), 0), row: anchor, uptime: uptime
    )
    return anchor
  }

  /// Lays the slots out, and has the app hold the reader's row still if it has put rows above that or taken some.
  func layOutSlots(after former: RowOrder, isAppsChange: Bool) {
    let (before, placeholders) = (slots.reader, slots.placeholders)
    layOutSlots()
    guard before.hasAppeared, let old = before.slot, let row = before.row, let new = slot(of: row),
      new != old,
      isAppsChange, old > 0, case .item(let index) = placeholders.content(ofSlot: old),
      HeldPlace(of: index..<index + 1, in: former, now: self)?.row == row
    else { return }
    slots.reader.follow(row, from: old, to: new, at: uptime)
    setAnchor(to: row, scrolls: true)
  }

  /// Brings the placeholders and the reader up to date with the rows.
  func layOutSlots() {
    slots.firstIndexes = timeline.firstIndexes
    slots.placeholders = Placeholders()
    for mark in timeline.gaps {
      let index = timeline.index(ofLabel: mark.label)
      let indexes = firstIndexes[index]..<firstIndexes[index + 1]
      slots.placeholders.add(indexes, beforeItem: rows.indices(ofLabel: mark.label).lowerBound)
    }
    guard timeline.isLoaded else { return slots.reader.leaveRows() }
    guard let old = slots.reader.slot else { return }
    // A screen keeps its offset, so the reader stays behind if their row leaves it.
    let moved = slots.reader.row.flatMap(self.slot(of:))
    let isInView = moved.map { slot in
      slots.reader.ranges.contains { $0.moved(into: slotCount).contains(slot) }
    }
    let slot = (isInView == true || !slots.reader.hasAppeared ? moved : nil) ?? old
    slots.reader.noteRow(row(inSlot: slot), in: slot)
    if let anchor, !timeline.holds(anchor) { setAnchor(to: nil, scrolls: false) }
  }

  /// A row that the app has moved since a page was read may be counted twice, or not at all. Returns whether
  /// the count was wrong.
  @discardableResult
  private func fitPlaceholdersToTotal() -> Bool {
    guard let total = screen.total.map({ min($0, Positions.limit) }), let index = timeline.edgeGap(.forward),
      var gap = timeline.parts[index].gap,
      total > firstIndexes[index], total != firstIndexes[index + 1]
    else { return false }
    gap.count = total - firstIndexes[index]
    timeline.set(.gap(gap), at: index)
    show()
    return true
  }

  private func row(inSlot slot: Int) -> RowHandle? {
    guard slot >= 0, case .item(let index) = slots.placeholders.content(ofSlot: slot) else { return nil }
    return rows.row(at: index)
  }

  /// The index in the feed, or for a draft that of its end.
  private func feedIndex(ofSlot slot: Int) -> Int {
    switch slots.placeholders.content(ofSlot: slot) {
    case .placeholder(let index): return index
    case .item(let item):
      let index = rows.row(at: item).flatMap { timeline.feedIndex(of: $0, firstIndexes: firstIndexes) }
      return index
        ?? (item < rows.pagedIndices.lowerBound ? 0 : max(firstIndexes[firstIndexes.count - 1] - 1, 0))
    }
  }

  /// The indexes behind some slots. A screen beyond the end shows the last rows instead.
  private func feedIndexes(of range: Range<Int>) -> Range<Int> {
    let range = range.moved(into: slotCount)
    guard let first = range.first, let last = range.last else { return 0..<0 }
    let start = feedIndex(ofSlot: first)
    return start..<max(feedIndex(ofSlot: last) + 1, start)
  }

  /// Turns the pages farthest from the reader back into placeholders, until `maxPages` are left.
  private func evictSlots(sparing new: [Reply], rowsPerPage: Int) {
    guard config.maxPages != nil else { return }
    let hidesRows =
      rows.pagedIndices.count < timeline.parts.map { $0.gap == nil ? $0.span : 0 }.reduce(0, +)
    guard slots.hasMoved || !hidesRows else { return }
    while exceedsMaxPages {
      let near = (indexesInView + [indexesAhead(rowsPerPage: pageSize) ?? 0..<0]).filter { !$0.isEmpty }
      // A page fills from its start, perhaps by several replies.
      let wanted = near.map { $0.lowerBound - $0.lowerBound % rowsPerPage..<$0.upperBound }
      let centre = (slots.reader.hasAppeared ? readersFeedIndex : nil) ?? new.first?.offset ?? 0
      // Dropping rows that are hidden would give them slots again.
      let spare = timeline.parts.indices.filter { index in
        let indexes = firstIndexes[index]..<firstIndexes[index + 1]
        return !rows.indices(ofLabel: timeline.labels[index]).isEmpty
          && !wanted.contains(where: indexes.overlaps)
          && !new.contains { $0 === timeline.parts[index].piece?.reply }
      }
      guard let farthest = spare.max(by: { abs(firstIndexes[$0] - centre) < abs(firstIndexes[$1] - centre) })
      else { return }
      timeline.letGo(between: Cut(part: farthest), and: Cut(part: farthest + 1))
      slots.hasMoved = false
      show()
    }
  }

  /// How many rows `maxPages` leaves room for, beside one page.
  private func capacity(rowsPerPage: Int) -> Int? {
    config.maxPages.map { (min($0, 10_000) - 1) * rowsPerPage }
  }
}
