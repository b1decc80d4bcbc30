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
  private(set) var anchorVersion = 0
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

  /// Whether the reader is on a row that is yet to be checked.
  var readsOutdatedRow: Bool {
    let segments = content.timeline.pages.segments
    guard content.hasLoaded, content.timeline.pages.hasOutdatedSegments,
      let index = segments.index(of: reader.row.flatMap(content.timeline.segment))
    else { return false }
    return segments.all[index].isOutdated
  }

  func outlook(context: ListContext<Item, ID>) -> Outlook<Item, ID> {
    reader.outlook(on: content, context: context)
  }

  func wantedFills(context: ListContext<Item, ID>) -> [Outlook<Item, ID>.Want] {
    content.hasLoaded ? outlook(context: context).wants : []
  }

  mutating func beginEvent(context: ListContext<Item, ID>) { content.edits.noteTime(context: context) }

  /// Brings the screen up to date at the end of an event.
  mutating func show(context: ListContext<Item, ID>) {
    content.settle(since: lastShown, context: context)
    if content.screen.tree !== lastShown { reader.noteChangeOfRows(at: context.uptime) }
    lastShown = content.screen.tree
  }

  mutating func changePages(_ change: (inout PageChain<Item, ID>) -> Void) {
    content.change { $0.changePages(change) }
  }

  mutating func noteDisappearance(of id: ID) { reader.noteDisappearance(of: id, in: content) }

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
    content.clear()
  }

  /// Shows what a reload has built. Gives the edges at which `maxPages` then dropped pages.
  mutating func adopt(_ reload: Reload<Item, ID>, context: ListContext<Item, ID>) -> [PageDirection] {
    let plan = reload.plan
    var inView = plan.isInPlace ? reader.holdRowsInView(of: content, context: context) : []
    content.rememberNewestRows(or: plan.position.newestRows, context: context)
    let isGrafted =
      plan.isInPlace && content.timeline.pages.hasOutdatedSegments
      && graft(reload, sparing: inView, context: context)
    if plan.isInPlace, !isGrafted {
      replaceInPlace(with: reload, keeping: inView, context: context)
    } else if !plan.isInPlace {
      let leavesRows = content.timeline.rows.count > 0
      reader.leave(content)
      _ = content.takeStaged()
      content.install(reload.draft)
      reader.moor(at: plan.position.survivor { content.index(of: $0) != nil })
      if leavesRows || reader.anchor != nil { anchorVersion &+= 1 }
      inView = reader.rowsInView(of: content, context: context)
    }
    // Looking again would not find the reader's rows either.
    if readsOutdatedRow, !reload.accountsForReader {
      let segment = reader.row.flatMap(content.timeline.segment)
      changePages { $0.changeSegment(segment) { $0.isOutdated = false } }
    }
    return evict(after: .forward, keeping: reader.pagesToKeep(inView, in: content, context: context), context)
  }

  /// Splices a fill in at an edge. Only the app's own `loadNext` and `loadPrevious` may drop the reader's rows, and
  /// they never drop the first new page.
  mutating func grow(by seam: Seam<Item, ID>, mayDropReader: Bool, context: ListContext<Item, ID>) -> Growth {
    let (side, isBounded) = (seam.direction, context.config.maxPages != nil)
    let lastPage = content.timeline.pages.number(at: side)
    let inView = isBounded || seam.overlap != nil ? reader.holdRowsInView(of: content, context: context) : []
    var growth = change(watching: [side.opposite]) { $0.splice(seam, context: context) }
    if isBounded {
      let readers = mayDropReader ? nil : reader.pagesToKeep(inView, in: content, context: context)
      let newPages = side.ordered(content.timeline.pages.numbers).drop { $0 != lastPage }.dropFirst()
      let firstNew = seam.isCatchUp ? nil : newPages.first(where: content.screen.shows)
      growth.evictedEdges = evict(after: side, keeping: readers ?? firstNew.map(Sides.init), context)
    }
    return growth
  }

  /// Puts a run into an inner gap. The app's own `fill` gives up rows in view that have been sought on every side,
  /// so that filling always ends.
  mutating func fill(
    _ frontier: Frontier, with seam: Seam<Item, ID>, isExplicit: Bool, rule: SeamRule<Item, ID>
  ) -> Growth {
    let context = rule.context
    let inView = reader.holdRowsInView(of: content, context: context)
    let isCheck = content.timeline.pages.segments.gap(frontier.gap)?.isHidden == true
    let near = reader.row.map { row in
      PageDirection.both.map {
        content.timeline.rowsInOrder(beyond: row, toward: $0, limit: context.pageSize)
      }
    }
    let givesUp = isExplicit && content.timeline.pages.misplacedCount >= 8
    let spared = givesUp ? [] : Set(inView + [reader.row].compactMap { $0 })
    var growth = change(watching: PageDirection.both) { timeline in
      var seam = seam
      if isCheck {
        Recheck(context: context).clearWay(for: seam, from: frontier, in: &timeline)
        seam = rule.judge(seam.run, against: timeline.facing(frontier), toward: frontier.direction)
      }
      Meeting(seam, at: frontier, sparing: spared, rule: rule).apply(to: &timeline)
    }
    let arrived = seam.run.entries(toward: frontier.direction).map(\.id).reversed()
    reader.settle(among: (near ?? []).flatMap { $0 } + arrived, in: content)
    var kept = reader.pagesToKeep(inView, in: content, context: context)
    // Without the page that leads into it, the gap could never be filled from this side.
    if let page = content.timeline.pages.number(at: frontier), let readers = kept {
      let pages = content.timeline.pages.numbers.filter {
        [readers.backward, readers.forward, page].contains($0)
      }
      kept = Sides(backward: pages.first ?? page, forward: pages.last ?? page)
    }
    growth.evictedEdges = evict(after: frontier.direction, keeping: kept, context)
    return growth
  }

  /// Drops every other segment, whose rows then load again as the reader comes to them.
  mutating func keepOnlyReadersSegment(context: ListContext<Item, ID>) -> Growth {
    let inView = reader.holdRowsInView(of: content, context: context)
    let kept = reader.pagesToKeep(inView, in: content, context: context)
    var growth = Growth()
    for side in PageDirection.both {
      let segment = (kept?[side] ?? content.timeline.pages.number(at: .backward)).flatMap(
        content.timeline.pages.segment)
      while content.timeline.pages.segment(at: side)?.id != segment, dropPage(at: side, context) {
        growth.evictedEdges = PageDirection.both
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

  /// The app need not scroll if its anchor is the same row at the same index.
  private mutating func replaceInPlace(
    with reload: Reload<Item, ID>, keeping inView: [ID], context: ListContext<Item, ID>
  ) {
    let (anchor, place) = (reader.anchor, reader.place(in: content))
    let index = place.flatMap(content.index)
    if reload.accountsForReader {
      content.install(reload.draft)
      let survives = { [content] (id: ID) in content.index(of: id) != nil }
      reader.moor(
        at: place.flatMap { survives($0) ? $0 : nil } ?? reload.plan.position.survivor(where: survives))
    } else {
      keep(inView, beside: reload.draft, context: context)
      reader.moor(at: place)
    }
    if let new = reader.anchor, new != anchor || content.index(of: new) != index { anchorVersion &+= 1 }
  }

  /// Puts a draft in the place of the outdated rows that it covers. Returns false if it must replace them all.
  private mutating func graft(
    _ reload: Reload<Item, ID>, sparing inView: [ID], context: ListContext<Item, ID>
  ) -> Bool {
    let recheck = Recheck(context: context)
    if !reload.accountsForReader {
      var trial = content.timeline
      guard recheck.graft(reload.draft, onto: &trial), inView.allSatisfy(trial.rows.contains) else {
        return false
      }
    }
    let isGrafted = content.change { recheck.graft(reload.draft, onto: &$0) }
    if isGrafted {
      reader.settle(
        among: [reload.plan.position.survivor(where: content.timeline.rows.contains)].compactMap { $0 },
        in: content)
    }
    return isGrafted
  }

  /// A reload could not account for the reader's rows, so they stay, marked stale. The draft goes beyond them at
  /// each edge where it has ties, or else where both end the feed.
  private mutating func keep(_ inView: [ID], beside draft: Timeline<Item, ID>, context: ListContext<Item, ID>)
  {
    guard let kept = reader.pagesToKeep(inView, in: content, context: context) else { return }
    let ends = PageDirection.both.filter { content.timeline.pages.isAtEnd($0) && draft.pages.isAtEnd($0) }
    for side in PageDirection.both where !content.timeline.pages.hasOutdatedSegments {
      while content.timeline.pages.number(at: side) != kept[side], dropPage(at: side, context) {}
    }
    changePages { $0.markStale() }
    let rule = SeamRule(context: context, lastRemovalAt: content.edits.lastRemovalAt)
    var isTied = false
    for side in PageDirection.both {
      let seam = rule.judge(draft.run(at: side), against: content.timeline, toward: side)
      // The draft's page becomes the edge, so it must have the edge's last row, and lead on.
      guard let overlap = seam.overlap, overlap.hasPairedTies,
        overlap.passedOver.isEmpty,
        seam.endsFeed || seam.run.outline(at: side)?.key(toward: side) != nil
      else { continue }
      content.change { $0.splice(seam, context: context) }
      isTied = true
    }
    guard !isTied, let side = ends.first(where: content.timeline.pages.isAtEnd) else { return }
    let seam = rule.judge(draft.run(at: side), against: content.timeline, toward: side, on: .catchUp)
    content.change { $0.splice(seam, context: context) }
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
      for _ in 0..<eviction.counts[side] { dropPage(at: side, context) }
    }
    return PageDirection.both.filter { eviction.counts[$0] > 0 }
  }

  /// Returns false for the only page.
  @discardableResult
  private mutating func dropPage(at side: PageDirection, _ context: ListContext<Item, ID>) -> Bool {
    guard let dropped = content.change({ $0.dropPage(at: side, context: context) }) else { return false }
    reader.forget(dropped, in: content)
    return true
  }
}
