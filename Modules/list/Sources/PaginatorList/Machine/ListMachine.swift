import Foundation
import PaginatorAsync

/// Routes a list's events to the parts that own its state. It does no I/O and reads no clock: events come in as
/// method calls between ``beginEvent(now:uptime:)`` and ``endEvent()``, which gives what is to be done.
struct ListMachine<Item: Sendable, ID: Hashable & Sendable> {
  private(set) var context: ListContext<Item, ID>
  private(set) var content = ListContent<Item, ID>()
  private(set) var loads = LoadTable<Item, ID>()
  private var reader = Reader<Item, ID>()
  /// The last key that the source rejected. It has had its one refresh, until a page loads or the app refreshes.
  private var rejection: PaginatorError?
  /// The feed was invalidated during a reload, so one more is to follow.
  private var owesReload = false
  /// The rows as they were before this event.
  private var shownRows: RowTree<Item, ID>?
  private let lineage = PagedListSnapshot<Item, ID>.Lineage()

  init(context: ListContext<Item, ID>, feed: ObjectIdentifier) {
    self.context = context
    content.switchFeed(to: feed, keepingRows: false)
  }

  var hasStarted: Bool { content.hasLoaded || loads.isReloading }

  var snapshot: PagedListSnapshot<Item, ID> {
    PagedListSnapshot(content, loads: loads, anchor: reader.anchor, lineage: lineage)
  }

  /// The reader's position, or the timeline's start if no row has appeared.
  var position: PagedListPosition<ID>? {
    guard content.hasLoaded,
      let page = reader.page(in: content) ?? content.timeline.pages.number(at: .backward)
    else { return nil }
    return PagedListPosition(
      page: page, anchor: reader.row, reach: PagedListPosition<ID>.savedNeighbours, in: content.timeline,
      context)
  }

  // MARK: - Events

  mutating func beginEvent(now: Date, uptime: Duration) {
    (context.now, context.uptime) = (now, uptime)
    context.tick += 1
    shownRows = content.screen.tree
    content.edits.noteTime(context: context)
  }

  /// Starts what has become due, and lets go of what is no longer needed.
  mutating func endEvent() -> [ListEffect] {
    content.show()
    if content.screen.tree !== shownRows { reader.noteChangeOfRows(at: context.uptime) }
    shownRows = nil
    // A page that someone waits for comes between two reloads, or a busy feed could never be read on.
    if owesReload, !loads.isReloading,
      !PageDirection.both.contains(where: { loads.demand(at: $0)?.isUrgent == true })
    {
      reloadAfterInvalidation()
    }
    startFills()
    content.edits.forget(before: loads.oldestTick)
    return loads.takeEffects()
  }

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int) {
    var demand = Demand(callers: [caller], firstTick: context.tick)
    if [.refresh, .refreshInPlace].contains(command.kind) { rejection = nil }
    switch command.kind {
    case .start where loads.isReloading: loads.joinReload(caller)
    case .start where content.hasLoaded: loads.resume(caller)
    case .start(let position): beginReload(opening(position), for: demand)
    case .jump(let position): beginReload(opening(position), for: demand)
    case .refresh:
      let first = PagedListPosition<ID>(key: context.firstKey)
      beginReload(ReloadPlan(position: first, freshness: .since(context.now)), for: demand)
    case .refreshInPlace: beginReload(inPlace(since: context.now), for: demand)
    case .load(let side), .catchUp(let side):
      guard hasStarted else { return beginReload(loads.reloadFailure?.plan ?? opening(nil), for: demand) }
      demand.isCatchUp = command.kind == .catchUp(side)
      loads.request(side, for: demand)
    case .retry: retry(caller: caller)
    case .settle: loads.resumeWhenSettled(caller)
    }
  }

  mutating func withdraw(caller: Int) { loads.withdraw(caller, hasLoaded: content.hasLoaded) }

  mutating func itemAppeared(_ id: ID) {
    let (lastRow, lastPage) = (reader.row, reader.page(in: content))
    guard reader.noteAppearance(of: id, in: content, at: context.uptime) else { return }
    if lastRow != id { loads.wake() }
    if let page = reader.page(in: content), page != lastPage, let key = content.timeline.pages[page]?.key {
      loads.noteUse(of: PageID(key: key, pageSize: context.pageSize))
    }
  }

  mutating func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) {
    guard let (load, sentAt) = loads.claim(ticket) else { return }
    if (try? result.get())?.origin == .source { reader.noteLatency(context.uptime - sentAt) }
    let rule = SeamRule(context: context, lastRemovalAt: content.edits.lastRemovalAt)
    let reply = result.map { content.edits.rows(of: $0, context: context) }.flatMap(rule.admit)
    switch load {
    case .reload(var reload):
      let step = reload.receive(reply, rule: rule)
      follow(step, of: reload)
    case .fill(var fill):
      let step = fill.receive(reply, in: content.timeline, rule: rule)
      follow(step, of: fill)
    }
  }

  mutating func timerFired(ticket: Int) {
    if case .reload(let reload)? = loads.claim(ticket)?.load { follow(reload.begin(), of: reload) }
  }

  mutating func switchFeed(
    to feed: ObjectIdentifier, firstKey: String, traits: PageKeyTraits, keepingRows: Bool,
    debounce: Duration?,
    caller: Int
  ) {
    (context.firstKey, context.traits, rejection) = (firstKey, traits, nil)
    for side in PageDirection.both { loads.stop(side) }
    if !keepingRows { reader.leave(content) }
    content.switchFeed(to: feed, keepingRows: keepingRows)
    beginReload(opening(nil), for: Demand(callers: [caller], firstTick: context.tick), after: debounce)
  }

  mutating func feedWasInvalidated() {
    if let running = loads.reload {
      // One that is still waiting out its debounce has read nothing.
      if running.demand.flight?.request != nil { owesReload = true }
    } else if content.hasLoaded, !owesReload {
      reloadAfterInvalidation()
    }
  }

  mutating func feedWasPurged(isCurrent: Bool) {
    guard isCurrent || content.isOldFeed else { return }
    content.edits.discardPending()
    reader = Reader()
    content.install(Timeline())
    guard isCurrent else { return }
    close()
    loads.endReload(failure: .init(error: PaginatorError(.purged), plan: opening(nil)))
  }

  /// The list is gone. Only its pending edits are left, to be committed to the caches.
  mutating func close() {
    loads.endReload()
    for side in PageDirection.both { loads.stop(side) }
    owesReload = false
    content.install(Timeline())
  }

  /// Has `decide` change the edits, and applies the committed edit that it gives, for the shell to write through.
  @discardableResult
  mutating func edit(
    _ decide: (inout Edits<Item, ID>, Timeline<Item, ID>?, ListContext<Item, ID>) -> ListEdit<Item, ID>?
  ) -> ListEdit<Item, ID>? {
    guard let edit = decide(&content.edits, content.current, context) else { return nil }
    reader.follow(edit, in: content.timeline)
    content.apply(edit, context: context)
    loads.apply(edit, context: context)
    return edit
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    content.setFilter(filter)
    loads.wake()
  }

  /// Repeats exactly what failed. The caller waits for all of it.
  private mutating func retry(caller: Int) {
    if let failure = loads.reloadFailure {
      // A reader who has read on since must not be pulled away.
      let page = content.hasLoaded ? reader.page(in: content) : nil
      let hasReadOn = page != nil && page != failure.readerPage ?? content.timeline.pages.oldest
      return beginReload(
        hasReadOn ? inPlace(since: context.now) : failure.plan,
        for: Demand(callers: [caller], firstTick: context.tick))
    }
    if PageDirection.both.contains(where: { loads.error(at: $0) != nil && isRejected($0) }) {
      return perform(.refreshInPlace, caller: caller)
    }
    for side in PageDirection.both { loads.retry(side, caller: caller, tick: context.tick) }
    loads.resume(caller)
  }

  // MARK: - Reloads

  private func opening(_ position: PagedListPosition<ID>?) -> ReloadPlan<ID> {
    ReloadPlan(opening: position ?? PagedListPosition(key: context.firstKey))
  }

  private func inPlace(since start: Date) -> ReloadPlan<ID> {
    // A list that is on its way somewhere is refreshed there, and not where it was.
    var plan = loads.reload?.load.plan ?? loads.reloadFailure?.plan ?? opening(nil)
    plan.freshness = .since(start)
    guard content.hasLoaded, !loads.isReloading || plan.isInPlace else { return plan }
    let inView = reader.rowsInView(of: content, context: context)
    return ReloadPlan(
      inPlaceAround: reader.row ?? inView.first, inView: inView, of: content.timeline, since: start,
      context: context)
      ?? plan
  }

  private mutating func reloadAfterInvalidation() {
    // A reload that was cancelled before anything had loaded leaves nothing to be out of date.
    guard content.hasLoaded || loads.reloadFailure != nil else { return owesReload = false }
    let failure = owesReload ? loads.reloadFailure : nil
    // A refresh or jump that has failed is the app's to repeat, since it would take the reader's rows away.
    if content.hasLoaded, failure?.plan.isInPlace == false { return owesReload = false }
    var plan = content.hasLoaded ? nil : failure?.plan
    if plan?.freshness != .cacheOnly { plan?.freshness = .since(context.now) }
    beginReload(
      plan ?? inPlace(since: context.now),
      for: Demand(isAutomatic: true, lastError: failure?.error, firstTick: context.tick))
  }

  private mutating func beginReload(_ plan: ReloadPlan<ID>, for demand: Demand, after delay: Duration? = nil)
  {
    // Whatever this reload accepts from the caches is checked against the invalidation, so it pays the debt.
    let isOwed = owesReload && content.hasLoaded
    owesReload = false
    let reload = Reload<Item, ID>(plan)
    loads.beginReload(
      reload,
      for: Demand(
        callers: demand.callers, isAutomatic: demand.isAutomatic || isOwed, lastError: demand.lastError,
        firstTick: context.tick))
    if let problem = context.config.problem {
      follow(.fail(PaginatorError(.invalidConfig, reason: problem)), of: reload)
    } else if let delay, delay > .zero {
      loads.delayReload(by: delay)
    } else {
      follow(reload.begin(), of: reload)
    }
  }

  private mutating func follow(_ step: Reload<Item, ID>.Step, of reload: Reload<Item, ID>) {
    switch step {
    case .fetch(let key, let policy): loads.send(key, policy, for: reload, context)
    case .fail(let error):
      loads.endReload(failure: .init(error: error, plan: reload.plan, readerPage: reader.page(in: content)))
    case .finish:
      if let demand = loads.endReload() { finish(reload, for: demand) }
    }
  }

  private mutating func finish(_ reload: Reload<Item, ID>, for demand: Demand) {
    let (plan, draft) = (reload.plan, reload.draft)
    let inView = plan.isInPlace ? reader.rowsInView(of: content, context: context) : []
    if plan.isInPlace, case .since(let start) = plan.freshness,
      (inView + [reader.row].compactMap { $0 }).contains(where: {
        $0 != plan.position.anchor && !plan.inView.contains($0) && !draft.rows.contains($0)
      })
    {
      // The reader has moved on meanwhile, and must not have the rows pulled away.
      return beginReload(inPlace(since: start), for: demand)
    }
    if plan.isInPlace, !reload.accountsForReader {
      keep(inView, beside: draft)
    } else {
      install(draft, as: plan)
    }
    loads.wake(clearingErrors: true)
    evict(
      after: .forward,
      keeping: reader.pagesToKeep(
        plan.isInPlace ? inView : reader.rowsInView(of: content, context: context), in: content,
        context: context))

    if plan.freshness == .cacheOnly, draft.pages.isStale || draft.pages.segments.count > 1 {
      var revalidation = inPlace(since: context.now)
      // A key that the app chose is not the list's to swap for the first page.
      revalidation.isRecorded = plan.isRecorded
      // It outlives its callers, because starting again would not repeat it.
      return beginReload(
        revalidation, for: Demand(callers: demand.callers, isAutomatic: true, firstTick: context.tick))
    }
    // With nothing to show yet, the callers wait for the pages that follow.
    if content.screen.count == 0, let side = reader.wantedFills(in: content, context: context).first?.side {
      loads.request(side, for: Demand(callers: demand.callers, emptyPages: 1, firstTick: context.tick))
    }
    startFills()
  }

  private mutating func install(_ draft: Timeline<Item, ID>, as plan: ReloadPlan<ID>) {
    if !plan.isInPlace { reader.leave(content) }
    content.install(draft)
    let survives = { [content] (id: ID) in content.index(of: id) != nil }
    reader.moor(at: reader.row.flatMap { survives($0) ? $0 : nil } ?? plan.position.survivor(where: survives))
  }

  /// The server no longer has the reader's rows where a reload could find them, so they stay, marked stale. If they
  /// were the feed's first or last, the draft's rows there go beyond them.
  private mutating func keep(_ inView: [ID], beside draft: Timeline<Item, ID>) {
    guard let kept = reader.pagesToKeep(inView, in: content, context: context) else { return }
    let ends = PageDirection.both.filter { content.timeline.pages.isAtEnd($0) && draft.pages.isAtEnd($0) }
    for side in PageDirection.both {
      while content.timeline.pages.number(at: side) != kept[side], dropPage(at: side, rests: false) {}
    }
    content.outdate(by: draft, context: context)
    reader.moor(at: reader.row)
    guard let side = ends.first(where: content.timeline.pages.isAtEnd) else { return }
    let rule = SeamRule(context: context, lastRemovalAt: content.edits.lastRemovalAt)
    content.splice(
      rule.judge(draft.run(at: side), against: content.timeline, toward: side, on: .catchUp), context: context
    )
  }

  // MARK: - Fills

  private mutating func startFills() {
    guard !loads.isReloading else { return }
    if content.hasLoaded {
      for (side, isUrgent) in reader.wantedFills(in: content, context: context) {
        loads.want(side, isUrgent: isUrgent, tick: context.tick)
      }
    }
    for side in PageDirection.both where loads.isWaiting(at: side) {
      let isAtEnd = content.timeline.pages.isAtEnd(side)
      if !content.hasLoaded || isAtEnd && loads.demand(at: side)?.isCatchUp != true {
        loads.stop(side)
      } else if isRejected(side), let rejection {
        loads.fail(side, with: rejection)
      } else {
        var fill = Fill<Item, ID>(side, isCatchUp: isAtEnd)
        let step = fill.begin(in: content.timeline, context: context)
        follow(step, of: fill)
      }
    }
  }

  private func isRejected(_ side: PageDirection) -> Bool {
    rejection != nil && rejection?.key == content.timeline.pages.wayIn(side)?.key
  }

  private mutating func follow(_ step: Fill<Item, ID>.Step, of fill: Fill<Item, ID>) {
    guard let demand = loads.demand(at: fill.direction) else { return }
    switch step {
    case .fetch(let key, let policy): loads.send(key, policy, for: fill, context)
    case .finish(let seam): finish(fill, with: seam, for: demand)
    case .fail(let error):
      let isFirstRejection = error.code == .invalidKey && rejection == nil
      if error.code == .invalidKey { rejection = error }
      if isFirstRejection {
        beginReload(inPlace(since: context.now), for: demand)
      } else {
        loads.fail(fill.direction, with: error)
      }
    }
  }

  private mutating func finish(_ fill: Fill<Item, ID>, with seam: Seam<Item, ID>, for demand: Demand) {
    let side = fill.direction
    let (countBefore, farEdge) = (
      content.screen.count, content.timeline.pages.outline(at: side.opposite)?.page
    )
    let lastPage = content.timeline.pages.number(at: side)
    let inView = context.config.maxPages == nil ? [] : reader.rowsInView(of: content, context: context)
    content.splice(seam, context: context)
    if seam.run.pages.contains(where: { $0.outline.page.origin == .source }) { rejection = nil }
    if content.timeline.pages.outline(at: side.opposite)?.page !== farEdge {
      loads.edgeDidMove(side.opposite, rests: false)
    }
    let addedRows = content.screen.count > countBefore
    // Only the app's own `loadNext` and `loadPrevious` may drop the reader's rows, and never the first new page.
    let isExplicit = !demand.callers.isEmpty && !demand.isCatchUp
    if context.config.maxPages != nil {
      let readers = isExplicit ? nil : reader.pagesToKeep(inView, in: content, context: context)
      let firstNew = fill.isCatchUp ? nil : firstShownPage(beyond: lastPage, side)
      evict(
        after: side, keeping: readers ?? firstNew.map(Sides.init),
        resting: isExplicit ? side.opposite : demand.isUrgent ? nil : side)
    }

    guard loads.demand(at: side) != nil else { return }
    let isAtEnd = content.timeline.pages.isAtEnd(side)
    // An ordinary load may have found its end in a cache, so a catch-up is still owed.
    if demand.isCatchUp, !fill.isCatchUp, isAtEnd { return loads.requeue(side) }
    if addedRows || isAtEnd { return loads.stop(side) }
    if demand.emptyPages + 1 < context.config.maxEmptyPages {
      return loads.requeue(side, addingEmptyPages: 1)
    }
    // The list was opened far past the end of its feed, and the first page is better than a blank screen.
    if content.timeline.rows.count == 0, content.timeline.pages.isAtEnd(.forward),
      content.timeline.pages.outline(at: .forward)?.key != context.firstKey
    {
      return beginReload(opening(nil), for: demand)
    }
    loads.rest(side)
  }

  private func firstShownPage(beyond page: Int?, _ side: PageDirection) -> Int? {
    side.ordered(content.timeline.pages.numbers).drop { $0 != page }.dropFirst().first(
      where: content.screen.shows)
  }

  /// What is dropped at the `resting` edge is not prefetched back until the reader moves.
  private mutating func evict(
    after grown: PageDirection, keeping kept: Sides<Int>?, resting: PageDirection? = nil
  ) {
    guard let maxPages = context.config.maxPages, content.screen.pageCount > maxPages else { return }
    let eviction = Eviction(
      pages: content.timeline.pages.numbers, shows: content.screen.shows, maxPages: maxPages, grown: grown,
      kept: kept)
    for side in PageDirection.both {
      for _ in 0..<eviction.counts[side] { dropPage(at: side, rests: side == resting) }
    }
  }

  /// With `rests`, the page is not prefetched back until the reader moves. Returns false for the only page.
  @discardableResult
  private mutating func dropPage(at side: PageDirection, rests: Bool) -> Bool {
    guard let dropped = content.dropPage(at: side) else { return false }
    reader.forget(dropped, in: content)
    loads.edgeDidMove(side, rests: rests)
    return true
  }
}
