import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Loading among placeholders. A gap has a count there, so any page of it can be asked for directly.
///
/// A reply that agrees with the indexes goes in at its own. One that does not shows that rows have slid, so
/// the reader's window is read anew and swapped in whole.
extension ListMachine {
  private static var mostPagesAtOnce: Int { 16 }
  /// A table may change between any two replies. After so many windows the list rests, until the reader
  /// moves.
  static var mostWindows: Int { 3 }

  var rowsPerPage: Int { source.grid?.rowsPerPage ?? source.pageSize }

  /// Starts the pages that the reader sees or is heading for, and cancels the others.
  func wantPages() {
    let inView = list.indexesInView.flatMap(pagesOfPlaceholders)
    let ahead = list.indexesAhead(rowsPerPage: rowsPerPage).map(pagesOfPlaceholders) ?? []
    func isLeft(_ goal: Load.Goal) -> Bool {
      if case .page(let index) = goal { !inView.contains(index) && !ahead.contains(index) } else { false }
    }
    loads.stopAll { $0.callers.isEmpty && isLeft($0.goal) }
    loads.forgetFailures(where: isLeft)
    guard loads[.renewal] == nil, unasked.emptyPages < config.maxEmptyPages else { return }
    for index in inView + ahead where loads.loads.count < Self.mostPagesAtOnce {
      loads.want(.page(index), isUrgent: inView.contains(index))
    }
  }

  func stepAtIndex(_ index: Int, _ load: Load) throws -> Progress {
    let span = index..<index + rowsPerPage
    guard let missing = firstPlaceholder(in: span),
      let key = source.grid?.page(holding: missing, skippingEarlierRows: true).key
    else { return .done }
    var reading = reading(for: load)
    // The overlap is checked only against a held row, which also shows whether the server has ignored it.
    let followsRow = missing > 0 && firstPlaceholder(in: missing - 1..<missing) == nil
    var reply =
      followsRow
      ? try reading.page(key, since: source.shiftedAt, mayStandIn: true)
      : try reading.openingPage(key, since: source.shiftedAt)
    // Laying would copy the timeline that it shares.
    reading.timeline = Timeline()
    // A cached page may simply be old, and so may a reply that was on its way during a change.
    let changedInEvent = list.slots.changedInEvent
    if reply.timing.sent < changedInEvent || !reply.isFromSource && !agrees(reply) {
      reply = try reading.check(key, attempt: changedInEvent)
    }
    guard agrees(reply) else {
      guard unasked.windows < Self.mostWindows else { return .rests }
      loads.request(.renewal, Load.Order(cause: .command), for: load.callers)
      return .done
    }
    var piece = Piece(reply, direction: nil)
    piece.freshness = freshness(of: piece)
    if !list.layAtIndexes([piece], rowsPerPage: rowsPerPage) { unasked.emptyPages += 1 }
    // A reply that has left its own placeholders as they were would only come again.
    return firstPlaceholder(in: span) == missing ? .rests : .done
  }

  /// Commands load one page of a run of placeholders, and a renewal reads the reader's window.
  func stepAmongPlaceholders(_ load: Load) throws -> Progress {
    let gap: Int?
    let side: PageDirection
    switch load.goal {
    case .edge(let edge) where timeline.edgeGap(edge) != nil || !load.order.isCatchUp:
      gap = timeline.edgeGap(edge)
      side = edge
    case .gap(let id):
      gap = timeline.innerGap(id)
      side = load.order.direction ?? gap.map(list.direction(intoGapAt:)) ?? .forward
    case .renewal: return try stepReadingWindow(load)
    default:
      refreshInPlace(for: load.callers)
      return .done
    }
    guard let gap, let grid = source.grid else { return .done }
    let firstIndexes = timeline.firstIndexes
    let index = side == .forward ? firstIndexes[gap] : firstIndexes[gap + 1] - 1
    return try stepAtIndex(grid.page(holding: index).span.lowerBound, load)
  }

  /// Whether a cached page is from a feed of another length than the list has seen, or from before rows slid.
  func hasOldIndexes(_ reply: Reply) -> Bool {
    guard config.showsPlaceholders, list.hasLoaded, !reply.isFromSource else { return false }
    return reply.growth(since: list.screen.total) != 0 || reply.requestedAt < source.shiftedAt
  }

  /// Gives the rows of a new timeline their indexes.
  func indexing(_ draft: Timeline) throws -> Timeline {
    guard draft.pieces.contains(where: { $0.reply.total != nil || $0.reply.key != source.firstKey })
    else {
      throw PaginatorError(
        .invalidConfig, reason: "showsPlaceholders needs a totalCount, and the first page has none")
    }
    return Reading.indexed(draft).timeline
  }

  private func stepReadingWindow(_ load: Load) throws -> Progress {
    guard let positions = source.positions else { return .done }
    // An app may have followed the reader's row, or stayed at its slots. Where those are far apart, the last
    // window is for the slots, which would otherwise never fill.
    let ranges = list.indexesInView
    let both = ranges.reduce(ranges.first ?? 0..<1) { $0.hull(with: $1) }
    let areNear = both.count <= 3 * max(ranges.map(\.count).max() ?? 1, rowsPerPage)
    let isLastWindow = unasked.windows + 1 >= Self.mostWindows
    let stayedAt = areNear ? nil : list.indexesLeftBehind(isOverdue: isLastWindow)
    let indexes = areNear ? both : stayedAt ?? ranges.first ?? both
    var reader = Destination(key: source.firstKey, offset: indexes.lowerBound, total: list.screen.total)
    if stayedAt == nil, let index = list.readersFeedIndex {
      reader.rows = list.readersRows(reach: 10)
      reader.offset = index
    }
    let draft = try reading(for: load).window(indexes, around: reader, positions)

    var (window, _) = Reading.indexed(draft)
    window.setFreshness(freshness)
    let pieces = Array(window.pieces)
    unasked.windows += 1
    // A row that stands at two indexes has one slot, which leaves the count short.
    let hasSameCount = window.firstIndexes.last == list.firstIndexes.last && !timeline.hasRepeatedRow
    if hasSameCount, pieces.allSatisfy({ agrees($0.reply) && $0.freshness != .stale }) {
      list.layAtIndexes(pieces, rowsPerPage: rowsPerPage)
    } else {
      source.shiftedAt = load.start?.date ?? now
      list.swapIn(window, following: reader, event: event)
    }
    loads.forgetFailures()
    return .done
  }

  private func agrees(_ reply: Reply) -> Bool {
    let hasSameTotal = reply.total == nil || reply.total == list.screen.total
    return hasSameTotal && timeline.agrees(with: Piece(reply, direction: nil))
  }

  private func firstPlaceholder(in indexes: Range<Int>) -> Int? {
    let firstIndexes = list.firstIndexes
    let gap = timeline.parts(at: indexes, firstIndexes: firstIndexes).first { timeline.parts[$0].gap != nil }
    return gap.map { max(firstIndexes[$0], indexes.lowerBound) }
  }

  /// The first index of each page that has placeholders among some indexes.
  private func pagesOfPlaceholders(in indexes: Range<Int>) -> [Int] {
    guard let grid = source.grid, !indexes.isEmpty else { return [] }
    let firstIndexes = list.firstIndexes
    var pages: [Int] = []
    for part in timeline.parts(at: indexes, firstIndexes: firstIndexes) where timeline.parts[part].gap != nil
    {
      var index = max(firstIndexes[part], indexes.lowerBound)
      while index < min(firstIndexes[part + 1], indexes.upperBound), pages.count < 4 * Self.mostPagesAtOnce {
        let span = grid.page(holding: index).span
        if pages.last != span.lowerBound { pages.append(span.lowerBound) }
        index = max(span.upperBound, index + 1)
      }
    }
    return pages
  }
}
