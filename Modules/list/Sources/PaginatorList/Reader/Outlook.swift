import PaginatorAsync

/// What the reader sees at one moment, and so which gaps to fill and from which side.
struct Outlook<Item: Sendable, ID: Hashable & Sendable> {
  /// A fill is urgent if the reader can see that they wait for it.
  typealias Want = (slot: LoadSlot, isUrgent: Bool)

  let content: ListContent<Item, ID>
  let context: ListContext<Item, ID>
  /// The index of the last row to appear, if one has since the rows were replaced.
  let index: Int?
  let row: ID?
  let direction: PageDirection
  /// How many rows ahead to load, or nil if scrolling loads nothing.
  let distance: Double?
  /// Whether the row at an index is in view.
  let sees: (Int) -> Bool
  /// Whether `maxPages` has room for a page on one side.
  let hasRoom: (PageDirection) -> Bool

  private var pages: PageChain<Item, ID> { content.timeline.pages }

  var wants: [Want] {
    let open = PageDirection.both.filter { !pages.isAtEnd($0) }
    let gaps = content.screen.gaps(in: content.timeline)
    // Rows that cannot be placed on either side of their neighbours stay beside a gap, until the app fills it.
    let fillsGaps = context.config.fillsGapsOnScroll && pages.misplacedCount < 2
    // A pending insert stays outermost however many pages come, so it never shows that the edge is in view.
    let paged = content.screen.pagedIndices
    guard !paged.isEmpty else {
      let inner = gaps.filter { $0.gap.isHidden || fillsGaps }.map {
        LoadSlot.gap($0.gap.id)
      }
      return (open.map(LoadSlot.edge) + inner).prefix(1).map { ($0, true) }
    }
    let checks = gaps.filter(\.gap.isHidden).compactMap { check($0.gap, before: $0.index) }
    let fills = gaps.filter { !$0.gap.isHidden && fillsGaps }.compactMap {
      gap, index in
      let isAhead =
        self.index.map { $0 < index } ?? (index > 0 && (sees(index - 1) || index == content.screen.count))
      return want(.gap(gap.id), beyond: isAhead ? index - 1 : index, toward: isAhead ? .forward : .backward)
    }
    let edges = open.compactMap {
      want(.edge($0), beyond: $0 == .forward ? paged.upperBound - 1 : paged.lowerBound, toward: $0)
    }
    return edges + fills + checks
  }

  /// How many pages after the next one begin within the reader's distance, and would fit in `maxPages`.
  func pagesAhead(toward side: PageDirection, rowsPerPage: Int) -> Int {
    guard side == direction, let distance, let index, rowsPerPage > 0 else { return 0 }
    let remaining = side == .forward ? content.screen.count - 1 - index : index
    let pages = min((distance - Double(remaining)) / Double(rowsPerPage), 8)
    return min(Int(max(pages, 0)), context.config.maxPages.map { $0 - 2 } ?? .max)
  }

  /// The way into a gap from the reader's side. With both sides in view, that is the side they came from.
  func direction(into gap: InnerGap) -> PageDirection {
    let ahead = pages.segments.segments(beyond: Frontier(gap: gap.id, direction: .forward))
    let behind = pages.segments.segment(at: Frontier(gap: gap.id, direction: .forward))
    if gap.isHidden, ahead.first?.isOutdated != behind?.isOutdated {
      return behind?.isOutdated == true ? .backward : .forward
    }
    let place = content.screen.gaps(in: content.timeline).first { $0.gap.id == gap.id }?.index
    if let place, sees(place - 1), sees(place) { return direction }
    let own = row.flatMap(content.timeline.segment) ?? pages.oldest.flatMap(pages.segment)
    return ahead.contains { $0.id == own } ? .backward : .forward
  }

  /// `last` is the index of the last row on the way to the gap.
  private func want(_ slot: LoadSlot, beyond last: Int, toward side: PageDirection) -> Want? {
    guard let distance else { return nil }
    let remaining = index.map { (last - $0) * side.step }
    if sees(last) || remaining == 0 && side == direction { return (slot, true) }
    guard side == direction, let remaining, Double(remaining) <= distance else { return nil }
    return hasRoom(side) ? (slot, false) : nil
  }

  /// A reader who is farther in among outdated rows than a few fills would reach needs a reload instead.
  private func check(_ gap: InnerGap, before place: Int) -> Want? {
    // With checked rows on both sides, all that is left is to show that they meet.
    guard pages.segments.isOutdated(beside: gap.id) else { return (.gap(gap.id), false) }
    let side = direction(into: gap)
    let first = side == .forward ? place : place - 1
    let remaining = index.map { Double((first - $0) * side.step) }
    if sees(first) || remaining.map({ $0 <= 0 && -$0 <= 2 * Double(context.pageSize) }) == true {
      return (.gap(gap.id), true)
    }
    guard side == direction, let remaining, remaining > 0, remaining <= distance ?? 0 else { return nil }
    return (.gap(gap.id), false)
  }
}
