import PaginatorAsync

/// Where the reader stands in a timeline.
extension ShownList {
  var outlook: Outlook? { reader.outlook(on: self) }

  /// The row to come back to.
  var readersRow: RowHandle? {
    config.showsPlaceholders ? slots.reader.row : reader.top(of: rows).flatMap(pagedRow)
  }

  /// The key of the page with the last row that the reader has scrolled to.
  var readersKey: String? { lastReachedPart.flatMap { timeline.parts[$0].piece?.reply.key } }

  /// The end with the newest rows, at which the list opens.
  var newestSide: PageDirection {
    timeline.holdsNewestRows.forward && !timeline.holdsNewestRows.backward ? .forward : .backward
  }

  /// Where a screen is when the list opens with no anchor.
  var openingIndex: Int { newestSide == .forward ? max(count - 1, 0) : 0 }

  /// The reader's row and then up to `reach` on each side of it, nearest first.
  func readersRows(reach: Int) -> [(row: RowHandle, distance: Int)] {
    guard let row = readersRow, let index = nearestIndex(to: row) else { return [] }
    let distances = (1...reach).flatMap { [$0, -$0] }
    return [(row, 0)]
      + distances.compactMap { distance in rows.row(at: index + distance).map { ($0, distance) } }
  }

  func beginEvent(at uptime: Duration) {
    self.uptime = uptime
    reader.noteTime(in: self)
  }

  func noteAppearance(of row: RowHandle, at index: Int) -> Reader.Appearance {
    reader.noteAppearance(of: row, at: index, in: self)
  }

  func noteDisappearance(of row: RowHandle) {
    reader.noteDisappearance(of: row, in: self)
    // A new screen for this list opens at the anchor, which may be from long ago.
    if anchor != nil, reader.hasLeft, let row = readersRow { setAnchor(to: row, scrolls: false) }
  }

  func noteLatency(_ latency: Duration) {
    reader.pace.noteLatency(latency)
    slots.reader.pace.noteLatency(latency)
  }

  func share(_ habit: ReadingHabit) {
    reader.pace.habit = habit
    slots.reader.pace.habit = habit
  }

  /// Has the app scroll to a row that shows.
  func moveReader(to row: RowHandle) {
    if config.showsPlaceholders {
      slots.reader.open(at: slot(of: row) ?? 0, row: row, uptime: uptime)
    } else {
      reader.open(at: index(of: row) ?? 0, row: row, from: reader.top(of: rows) ?? 0, in: self)
    }
    setAnchor(to: row, scrolls: true)
  }

  /// The parts of some visible rows, and of so many more on each side. Beyond the visible rows lie the parts
  /// that show nothing. Nil if there are no such rows.
  func parts(around indices: Range<Int>, margins: Sides<Int> = Sides(0)) -> ClosedRange<Int>? {
    guard !indices.isEmpty, !rows.pagedIndices.isEmpty else { return nil }
    func part(at index: Int, margin: Int) -> Int? {
      (margin == 0 ? pagedRow(at: index) : rows.row(at: index + margin)).flatMap(timeline.part)
    }
    let paged = rows.pagedIndices
    let (lower, upper) = (
      min(indices.lowerBound, paged.upperBound), max(indices.upperBound - 1, paged.lowerBound - 1)
    )
    let first = part(at: lower, margin: -margins.backward) ?? 0
    let last = part(at: upper, margin: margins.forward) ?? timeline.parts.count - 1
    return first...max(first, last)
  }

  /// The way into a gap from the reader's side. With both sides in view, that is the side they came from.
  func direction(intoGapAt gap: Int) -> PageDirection {
    guard !config.showsPlaceholders else {
      return readersFeedIndex ?? 0 < firstIndexes[gap + 1] ? .forward : .backward
    }
    let place = rows.indices(ofLabel: timeline.labels[gap]).lowerBound
    if let outlook, outlook.visible.contains(place - 1), outlook.visible.contains(place) {
      return outlook.direction
    }
    return (lastReachedPart ?? openingPart) > gap ? .backward : .forward
  }

  /// The indices of the inner gaps that are nearest to the reader.
  func innerGaps(nearest count: Int) -> [Int] {
    guard !timeline.gaps.isEmpty, let part = lastReachedPart else { return [] }
    let next = timeline.gaps.firstIndex(afterAll: { $0.label < timeline.labels[part] })
    let near = timeline.gaps[(next - count..<next + count).clamped(to: timeline.gaps.indices)]
    return near.map { timeline.index(ofLabel: $0.label) }.filter { $0 > 0 && $0 < timeline.parts.count - 1 }
  }

  /// Whether any row in view is stale, or with no screen any row at all.
  var isStale: Bool {
    // The number of slots is in view too, as the length of the scroll bar.
    let hasWrongCount = config.showsPlaceholders && timeline.isLoaded && slotCount != screen.total
    guard !isOldFeed, !hasWrongCount else { return true }
    guard timeline.staleCount > 0 else { return false }
    let hasScreen = config.showsPlaceholders ? slots.reader.hasAppeared : reader.hasScreen
    guard hasScreen else { return true }
    let inView =
      config.showsPlaceholders
      ? partsInView : [parts(around: reader.view(of: rows)).map(Range.init) ?? timeline.parts.indices]
    return inView.joined().contains { timeline.parts[$0].piece?.freshness ?? .fresh != .fresh }
  }

  /// The stale pieces that are to be renewed now: those in view and within the reader's distance, and after a
  /// command those within a page. Pieces from `event` on are left to a later renewal.
  func dueParts(for cause: RenewalCause, askedBefore event: Int) -> [Int] {
    guard timeline.dueCount > 0 else { return [] }
    let near = config.showsPlaceholders ? partsInView : nearParts(for: cause).map { [$0] } ?? []
    return near.joined().filter { index in
      timeline.parts[index].piece.map { $0.freshness == .due && $0.reply.timing.sent < event } ?? false
    }
  }

  private var lastReachedPart: Int? { reader.lastReached(of: rows).flatMap(pagedRow).flatMap(timeline.part) }

  /// The row at an index, or for a draft beyond the timeline the row next to it.
  private func pagedRow(at index: Int) -> RowHandle? {
    let paged = rows.pagedIndices
    return rows.row(at: max(min(index, paged.upperBound - 1), paged.lowerBound))
  }

  /// The part that the list has had for longest, at which it opened.
  private var openingPart: Int {
    let pieces = timeline.parts.indices.lazy.compactMap { index in
      self.timeline.parts[index].piece.map { (index, $0) }
    }
    return pieces.min { $0.1.reply.timing.sent < $1.1.reply.timing.sent }?.0 ?? 0
  }

  private func nearParts(for cause: RenewalCause) -> Range<Int>? {
    var view = reader.view(of: rows)
    var margins = Sides(cause == .command ? pageSize : 0)
    if view.isEmpty {
      // Nobody reads it, so the list counts as being at the end where it opened.
      guard cause != .approach else { return nil }
      view = openingIndex..<openingIndex + 1
      margins = Sides((cause == .command ? 3 : 1) * pageSize - 1)
    } else if let outlook, outlook.index != nil, let distance = outlook.distance {
      margins[outlook.direction] = max(margins[outlook.direction], Int(min(distance, 1_000_000)))
    }
    return parts(around: view, margins: margins).map(Range.init) ?? timeline.parts.indices
  }
}
