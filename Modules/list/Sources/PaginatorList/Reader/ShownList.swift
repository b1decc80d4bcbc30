import Foundation
import PaginatorAsync

/// A list's content and its reader. Whatever changes the rows goes through here, so that it spares the reader's.
struct ShownList<Item: Sendable, ID: Hashable & Sendable> {
  /// What a fill has done to the list.
  struct Growth {
    let addedRows: Bool
    /// It has taken rows from the other edge.
    let movedFarEdge: Bool
    /// The edges at which `maxPages` dropped pages.
    let evictedEdges: [PageDirection]
  }

  private(set) var content = ListContent<Item, ID>()
  private(set) var reader = Reader<Item, ID>()
  /// The rows as they were when the last event ended.
  private var lastShown: RowTree<Item, ID>?

  var readerPage: Int? { reader.page(in: content) }

  /// The reader's position, or the timeline's start if no row has appeared.
  func position(context: ListContext<Item, ID>) -> PagedListPosition<ID>? {
    guard content.hasLoaded, let page = readerPage ?? content.timeline.pages.number(at: .backward) else {
      return nil
    }
    return PagedListPosition(
      page: content.timeline.pages.reachable(near: page), anchor: reader.row,
      reach: PagedListPosition<ID>.savedNeighbours, in: content.timeline,
      context)
  }

  func planInPlace(since start: Date, context: ListContext<Item, ID>) -> ReloadPlan<ID>? {
    let inView = reader.rowsInView(of: content, context: context)
    return ReloadPlan(
      inPlaceAround: reader.row ?? inView.first, inView: inView, of: content.timeline, since: start,
      context: context)
  }

  /// Whether the reader has moved during a reload in place, to rows that it neither looked for nor has.
  func hasReadPast(_ reload: Reload<Item, ID>, context: ListContext<Item, ID>) -> Bool {
    let rows = reader.rowsInView(of: content, context: context) + [reader.row].compactMap { $0 }
    return rows.contains {
      $0 != reload.plan.position.anchor && !reload.plan.inView.contains($0) && !reload.draft.rows.contains($0)
    }
  }

  func wantedFills(context: ListContext<Item, ID>) -> [(side: PageDirection, isUrgent: Bool)] {
    content.hasLoaded ? reader.wantedFills(in: content, context: context) : []
  }

  mutating func beginEvent(context: ListContext<Item, ID>) { content.edits.noteTime(context: context) }

  /// Brings the screen up to date at the end of an event.
  mutating func show(context: ListContext<Item, ID>) {
    content.show()
    if content.screen.tree !== lastShown { reader.noteChangeOfRows(at: context.uptime) }
    lastShown = content.screen.tree
  }

  mutating func forgetEdits(before tick: Int?) { content.edits.forget(before: tick) }

  /// Returns false if the list does not show that row.
  mutating func noteAppearance(of id: ID, context: ListContext<Item, ID>) -> Bool {
    reader.noteAppearance(of: id, in: content, at: context.uptime)
  }

  mutating func noteLatency(_ latency: Duration) { reader.noteLatency(latency) }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) { content.setFilter(filter) }

  /// Has `decide` change the edits, and applies the committed edit that it gives.
  mutating func edit(context: ListContext<Item, ID>, _ decide: Edits<Item, ID>.Decision) -> ListEdit<
    Item, ID
  >? {
    guard let edit = decide(&content.edits, content.current, context) else { return nil }
    reader.follow(edit, in: content.timeline)
    content.apply(edit, context: context)
    return edit
  }

  mutating func switchFeed(to feed: ObjectIdentifier, keepingRows: Bool) {
    if !keepingRows { reader.leave(content) }
    content.switchFeed(to: feed, keepingRows: keepingRows)
  }

  mutating func clear(keepingPendingEdits: Bool) {
    if !keepingPendingEdits { content.edits.discardPending() }
    reader = Reader()
    content.install(Timeline())
  }

  /// Shows what a reload has built. Gives the edges at which `maxPages` then dropped pages.
  mutating func adopt(_ reload: Reload<Item, ID>, context: ListContext<Item, ID>) -> [PageDirection] {
    let plan = reload.plan
    var inView = plan.isInPlace ? reader.holdRowsInView(of: content, context: context) : []
    if plan.isInPlace, !reload.accountsForReader {
      keep(inView, beside: reload.draft, context: context)
    } else {
      if !plan.isInPlace { reader.leave(content) }
      content.install(reload.draft)
      let survives = { [content] (id: ID) in content.index(of: id) != nil }
      reader.moor(
        at: reader.row.flatMap { survives($0) ? $0 : nil } ?? plan.position.survivor(where: survives))
      if !plan.isInPlace { inView = reader.rowsInView(of: content, context: context) }
    }
    return evict(after: .forward, keeping: reader.pagesToKeep(inView, in: content, context: context), context)
  }

  /// Splices a fill in. Only the app's own `loadNext` and `loadPrevious` may drop the reader's rows, and they never
  /// drop the first new page.
  mutating func grow(by seam: Seam<Item, ID>, mayDropReader: Bool, context: ListContext<Item, ID>) -> Growth {
    let (side, isBounded) = (seam.direction, context.config.maxPages != nil)
    let (countBefore, lastPage) = (content.screen.count, content.timeline.pages.number(at: side))
    let farEdge = content.timeline.pages.outline(at: side.opposite)?.page
    let farRow = content.timeline.row(beyond: nil, toward: side)
    let inView = isBounded || seam.overlap != nil ? reader.holdRowsInView(of: content, context: context) : []
    content.splice(seam, context: context)

    let addedRows = content.screen.count > countBefore
    let movedFarEdge =
      content.timeline.pages.outline(at: side.opposite)?.page !== farEdge
      || farRow != nil && content.timeline.row(beyond: nil, toward: side) != farRow
    var evicted: [PageDirection] = []
    if isBounded {
      let readers = mayDropReader ? nil : reader.pagesToKeep(inView, in: content, context: context)
      let newPages = side.ordered(content.timeline.pages.numbers).drop { $0 != lastPage }.dropFirst()
      let firstNew = seam.isCatchUp ? nil : newPages.first(where: content.screen.shows)
      evicted = evict(after: side, keeping: readers ?? firstNew.map(Sides.init), context)
    }
    return Growth(addedRows: addedRows, movedFarEdge: movedFarEdge, evictedEdges: evicted)
  }

  /// A reload could not account for the reader's rows, so they stay, marked stale. The draft goes beyond them at
  /// each edge where it has ties, or else where both end the feed.
  private mutating func keep(_ inView: [ID], beside draft: Timeline<Item, ID>, context: ListContext<Item, ID>)
  {
    guard let kept = reader.pagesToKeep(inView, in: content, context: context) else { return }
    let ends = PageDirection.both.filter { content.timeline.pages.isAtEnd($0) && draft.pages.isAtEnd($0) }
    for side in PageDirection.both {
      while content.timeline.pages.number(at: side) != kept[side], dropPage(at: side, context) {}
    }
    content.outdate()
    reader.moor(at: reader.row)
    let rule = SeamRule(context: context, lastRemovalAt: content.edits.lastRemovalAt)
    var isTied = false
    for side in PageDirection.both {
      let seam = rule.judge(draft.run(at: side), against: content.timeline, toward: side)
      // The draft's page becomes the edge, so it must have the edge's last row, and lead on.
      guard let overlap = seam.overlap, overlap.hasPairedTies,
        overlap.passedOver.isEmpty,
        seam.endsFeed || seam.run.outline(at: side)?.key(toward: side) != nil
      else { continue }
      content.splice(seam, context: context)
      isTied = true
    }
    guard !isTied, let side = ends.first(where: content.timeline.pages.isAtEnd) else { return }
    let seam = rule.judge(draft.run(at: side), against: content.timeline, toward: side, on: .catchUp)
    content.splice(seam, context: context)
  }

  private mutating func evict(
    after grown: PageDirection, keeping kept: Sides<Int>?, _ context: ListContext<Item, ID>
  )
    -> [PageDirection]
  {
    guard let maxPages = context.config.maxPages, content.screen.pageCount > maxPages else { return [] }
    let eviction = Eviction(
      pages: content.timeline.pages.numbers, shows: content.screen.shows, maxPages: maxPages, grown: grown,
      kept: kept)
    for side in PageDirection.both {
      for _ in 0..<eviction.counts[side] { dropPage(at: side, context) }
    }
    return PageDirection.both.filter { eviction.counts[$0] > 0 }
  }

  /// Returns false for the only page.
  @discardableResult
  private mutating func dropPage(at side: PageDirection, _ context: ListContext<Item, ID>) -> Bool {
    guard let dropped = content.dropPage(at: side, context: context) else { return false }
    reader.forget(dropped, in: content)
    return true
  }
}
