import Foundation
import PaginatorAsync

/// A list's content and its reader. Whatever changes the rows goes through here, so that it spares the reader's.
struct ShownList<Item: Sendable, ID: Hashable & Sendable> {
  /// What a fill has done to the list.
  struct Growth {
    var addedRows = false
    /// The edges that it has changed, other than by loading beyond them.
    var movedEdges: [PageDirection] = []
    /// The edges at which `maxPages` dropped pages.
    var evictedEdges: [PageDirection] = []
  }

  private(set) var content = ListContent<Item, ID>()
  private(set) var reader = Reader<Item, ID>()
  /// The rows as they were when the last event ended.
  private var lastShown: RowTree<Item, ID>?

  var readerPage: Int? { reader.page(in: content) }

  /// The reader's position, or the timeline's start if no row has appeared.
  func position(context: ListContext<Item, ID>) -> PagedListPosition<ID>? {
    let row = reader.place(in: content)
    guard content.hasLoaded,
      let page = row.flatMap(content.page) ?? content.timeline.pages.number(at: .backward)
    else {
      return nil
    }
    var position = PagedListPosition(
      page: content.timeline.pages.reachable(near: page), anchor: row,
      reach: PagedListPosition<ID>.savedNeighbours, in: content.timeline, context)
    position?.pages = SavedPages(around: page, of: content.timeline.pages, firstKey: context.firstKey)
    position?.newestRows = content.newestRows(context: context)
    return position
  }

  func planInPlace(since start: Date, context: ListContext<Item, ID>) -> ReloadPlan<ID>? {
    let inView = reader.rowsInView(of: content, context: context)
    return ReloadPlan(
      inPlaceAround: reader.place(in: content) ?? inView.first, inView: inView, of: content.timeline,
      since: start,
      context: context)
  }

  /// Whether the reader has moved during a reload in place, to rows that it neither looked for nor has.
  func hasReadPast(_ reload: Reload<Item, ID>, context: ListContext<Item, ID>) -> Bool {
    let rows =
      reader.rowsInView(of: content, context: context) + [reader.place(in: content)].compactMap { $0 }
    return rows.contains {
      $0 != reload.plan.position.anchor && !reload.plan.inView.contains($0) && !reload.draft.rows.contains($0)
    }
  }

  var readsOutdatedRow: Bool { content.hasLoaded && reader.outdatedSegment(in: content) != nil }

  func outlook(context: ListContext<Item, ID>) -> Outlook<Item, ID> {
    reader.outlook(on: content, context: context)
  }

  func wantedFills(context: ListContext<Item, ID>) -> [Outlook<Item, ID>.Want] {
    content.hasLoaded ? outlook(context: context).wants : []
  }

  mutating func beginEvent(context: ListContext<Item, ID>) { content.edits.noteTime(context: context) }

  /// Brings the screen up to date at the end of an event.
  mutating func show(context: ListContext<Item, ID>) {
    content.finishEvent(since: lastShown, context: context)
    if content.screen.tree !== lastShown { reader.noteChangeOfRows(at: context.uptime) }
    lastShown = content.screen.tree
  }

  mutating func changePages(_ change: (inout PageChain<Item, ID>) -> Void) {
    content.change { $0.changePages(change) }
  }

  mutating func noteDisappearance(of id: ID) { reader.noteDisappearance(of: id, in: content) }

  /// Returns false if the list does not show that row.
  mutating func noteAppearance(of id: ID, context: ListContext<Item, ID>) -> Bool {
    reader.noteAppearance(of: id, in: content, at: context.uptime)
  }

  mutating func noteLatency(_ latency: Duration) { reader.noteLatency(latency) }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?, context: ListContext<Item, ID>) {
    _ = reader.holdRowsInView(of: content, context: context)
    content.setFilter(filter)
  }

  /// Applies an edit of the current feed.
  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    if !content.isOldFeed { reader.follow(edit, in: content.timeline) }
    content.apply(edit, context: context)
  }

  /// Applies an edit that concerns no reply, as for the rows that are kept after a switch.
  mutating func applyToRowsOnScreen(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    reader.follow(edit, in: content.timeline)
    content.revise { $0.apply(edit, context: context) }
  }

  /// For changes that move no row.
  mutating func changeContent<Output>(_ change: (inout ListContent<Item, ID>) -> Output) -> Output {
    change(&content)
  }

  /// For a list with placeholders, whose reader is a ``SlotReader``.
  mutating func changeTimeline(_ change: (inout Timeline<Item, ID>) -> Void) { content.change(change) }

  mutating func installEmptyTimeline() { content.install(Timeline()) }

  mutating func switchFeed(keepingRows: Bool) {
    if !keepingRows { reader.leave(content) }
    content.switchFeed(keepingRows: keepingRows)
  }

  mutating func clear() {
    reader.forgetEverything()
    content.clear()
  }

  /// Shows what a reload has built. Gives the edges at which `maxPages` then dropped pages.
  mutating func adopt(_ reload: Reload<Item, ID>, context: ListContext<Item, ID>) -> [PageDirection] {
    let inView = Adoption(reload: reload, context: context).apply(to: &content, reader: &reader)
    return evict(after: .forward, keeping: reader.pagesToKeep(inView, in: content, context: context), context)
  }

  /// Splices a fill in at an edge. Only the app's own `loadNext` and `loadPrevious` may drop the reader's rows, and
  /// they never drop the first new page. The pages `inUse` lead into gaps that are being filled.
  mutating func grow(
    by seam: Seam<Item, ID>, mayDropReader: Bool, keeping inUse: [Int], context: ListContext<Item, ID>
  ) -> Growth {
    let (side, isBounded) = (seam.direction, context.config.maxPages != nil)
    let lastPage = content.timeline.pages.number(at: side)
    let inView = isBounded || seam.overlap != nil ? reader.holdRowsInView(of: content, context: context) : []
    var growth = change(watching: [side.opposite]) { $0.splice(seam, context: context) }
    if isBounded {
      let readers =
        mayDropReader
        ? nil : reader.pagesToKeep(inView, in: content, context: context).map { widening($0, to: inUse) }
      let newPages = side.ordered(content.timeline.pages.numbers).drop { $0 != lastPage }.dropFirst()
      let firstNew = seam.isCatchUp ? nil : newPages.first(where: content.screen.shows)
      growth.evictedEdges = evict(after: side, keeping: readers ?? firstNew.map(Sides.init), context)
    }
    return growth
  }

  /// Puts a run into an inner gap.
  mutating func fill(
    _ frontier: Frontier, with seam: Seam<Item, ID>, isExplicit: Bool, keeping inUse: [Int],
    rule: SeamRule<Item, ID>
  ) -> Growth {
    let context = rule.context
    let inView = reader.holdRowsInView(of: content, context: context)
    let isCheck = content.timeline.pages.segments.gap(frontier.gap)?.isHidden == true
    let near = reader.row.map { row in
      PageDirection.both.map {
        content.timeline.rowsInOrder(beyond: row, toward: $0, limit: context.pageSize)
      }
    }
    let spared = Set(inView + [reader.row].compactMap { $0 })
    let renewal = Renewal(frontier: frontier, inView: spared, isExplicit: isExplicit, context: context)
    var growth = change(watching: PageDirection.both) { timeline in
      var seam = seam
      if isCheck {
        Recheck(context: context).clearWay(for: seam, from: frontier, sparing: spared, in: &timeline)
        seam = rule.judge(seam.run, against: timeline.facing(frontier), toward: frontier.direction)
      } else if let run = renewal.clearWay(for: seam.run, in: &timeline) {
        seam = rule.judge(run, against: timeline.facing(frontier), toward: frontier.direction)
      }
      Meeting(seam, at: frontier, inView: spared, isExplicit: isExplicit, rule: rule).apply(to: &timeline)
    }
    let arrived = seam.run.entries(toward: frontier.direction).map(\.id).reversed()
    reader.replaceLostRow(among: (near ?? []).flatMap { $0 } + arrived, in: content)
    // Without the page that leads into it, the gap could never be filled from this side.
    let kept = reader.pagesToKeep(inView, in: content, context: context).map {
      widening($0, to: inUse + [content.timeline.pages.number(at: frontier)].compactMap { $0 })
    }
    growth.evictedEdges = evict(after: frontier.direction, keeping: kept, context)
    return growth
  }

  /// Drops every other segment, whose rows then load again as the reader comes to them. Unless the app has
  /// asked, those that are in view stay too.
  mutating func keepOnlyReadersSegment(isExplicit: Bool, context: ListContext<Item, ID>) -> Growth {
    let inView = isExplicit ? [] : reader.holdRowsInView(of: content, context: context)
    let kept = reader.pagesToKeep(inView, in: content, context: context)
    var growth = Growth()
    for side in PageDirection.both {
      let segment = (kept?[side] ?? content.timeline.pages.number(at: .backward)).flatMap(
        content.timeline.pages.segment)
      while content.timeline.pages.segment(at: side)?.id != segment,
        reader.dropPage(at: side, of: &content, context: context)
      {
        growth.evictedEdges = PageDirection.both
        changePages { $0.leaveTrailUnlessNeeded(at: side) }
      }
    }
    return growth
  }

  /// Holds the latest rows back, unless the list has them all.
  mutating func stage(_ run: Run<Item, ID>, at side: PageDirection, rule: SeamRule<Item, ID>) -> Growth {
    guard run.contains(where: { !content.timeline.rows.contains($0) }) || content.staged != nil else {
      return showLatest(run, at: side, rule: rule)
    }
    content.stage(run, at: side, rule: rule)
    return Growth()
  }

  mutating func revealStaged(rule: SeamRule<Item, ID>) -> Growth {
    content.takeStaged().map { showNewest($0.runs, at: $0.side, rule: rule) } ?? Growth()
  }

  /// Shows the latest rows, after any that were staged.
  mutating func showLatest(_ run: Run<Item, ID>, at side: PageDirection, rule: SeamRule<Item, ID>) -> Growth {
    let staged = content.takeStaged()
    return showNewest((staged?.side == side ? staged?.runs ?? [] : []) + [run], at: side, rule: rule)
  }

  /// Under `maxPages`, the newest page and the reader's stay, and those between them go into a gap.
  private mutating func showNewest(_ runs: [Run<Item, ID>], at side: PageDirection, rule: SeamRule<Item, ID>)
    -> Growth
  {
    let context = rule.context
    let inView = reader.holdRowsInView(of: content, context: context)
    var growth = change(watching: PageDirection.both) { timeline in
      for run in runs {
        timeline.splice(rule.judge(newest: run, against: timeline, toward: side), context: context)
      }
    }
    guard let maxPages = context.config.maxPages,
      let newest = side.ordered(content.timeline.pages.numbers).last(where: content.screen.shows)
    else { return growth }
    let readers = reader.pagesToKeep(inView, in: content, context: context) ?? Sides(newest)
    var kept = readers
    kept[side] = newest
    growth.evictedEdges = evict(after: side, keeping: kept, context)
    let beyondReader = side.ordered(content.timeline.pages.numbers).drop { $0 != readers[side] }.dropFirst()
    guard beyondReader.contains(newest) else { return growth }
    for page in beyondReader.prefix(while: { $0 != newest }).reversed()
    where content.screen.pageCount > maxPages {
      reader.forget(content.change { $0.dropInnerPage(page, context: context) }, in: content)
    }
    return growth
  }

  private mutating func change(watching sides: [PageDirection], _ change: (inout Timeline<Item, ID>) -> Void)
    -> Growth
  {
    func edge(_ side: PageDirection) -> (page: PaginatorPage<Item>?, row: ID?) {
      (
        content.timeline.pages.outline(at: side)?.page,
        content.timeline.row(beyond: nil, toward: side.opposite)
      )
    }
    let (countBefore, before) = (content.screen.count, sides.map(edge))
    content.change(change)
    let moved = zip(sides, before).filter { side, old in
      let new = edge(side)
      return new.page !== old.page || old.row != nil && new.row != old.row
    }
    return Growth(addedRows: content.screen.count > countBefore, movedEdges: moved.map(\.0))
  }

  private func widening(_ kept: Sides<Int>, to others: [Int]) -> Sides<Int> {
    guard !others.isEmpty else { return kept }
    let pages = content.timeline.pages.numbers.filter((others + [kept.backward, kept.forward]).contains)
    return Sides(backward: pages.first ?? kept.backward, forward: pages.last ?? kept.forward)
  }

  private mutating func evict(
    after grown: PageDirection, keeping kept: Sides<Int>?, _ context: ListContext<Item, ID>
  )
    -> [PageDirection]
  {
    guard let maxPages = context.config.maxPages, content.screen.pageCount > maxPages else { return [] }
    content.rememberNewestRows(context: context)
    let eviction = Eviction(
      pages: content.timeline.pages.numbers, shows: content.screen.shows, maxPages: maxPages, grown: grown,
      kept: kept)
    for side in PageDirection.both {
      for _ in 0..<eviction.counts[side] { reader.dropPage(at: side, of: &content, context: context) }
    }
    return PageDirection.both.filter { eviction.counts[$0] > 0 }
  }
}
