import Foundation
import PaginatorAsync

/// Routes a list's events to the parts that own its state. It does no I/O and reads no clock: events come in as
/// method calls between ``beginEvent(now:uptime:)`` and ``endEvent()``, which gives what is to be done.
struct ListMachine<Item: Sendable, ID: Hashable & Sendable> {
  private(set) var context: ListContext<Item, ID>
  private var shown = ShownList<Item, ID>()
  private(set) var loads = LoadTable<Item, ID>()
  private var rejection = Rejection()
  /// The feed was invalidated during a reload, so one more is to follow.
  private var owesReload = false
  /// When the app last asked for a catch-up. An end that was read before then is not believed when it comes back.
  private var lastCatchUpAt = Sides(Date.distantPast)
  private let lineage = PagedListSnapshot<Item, ID>.Lineage()

  init(context: ListContext<Item, ID>, feed: ObjectIdentifier) {
    self.context = context
    shown.switchFeed(to: feed, keepingRows: false)
  }

  var content: ListContent<Item, ID> { shown.content }

  var hasStarted: Bool { content.hasLoaded || loads.isReloading }

  var snapshot: PagedListSnapshot<Item, ID> {
    PagedListSnapshot(content, loads: loads, anchor: shown.reader.anchor, lineage: lineage)
  }

  var position: PagedListPosition<ID>? { shown.position(context: context) }

  // MARK: - Events

  mutating func beginEvent(now: Date, uptime: Duration) {
    (context.now, context.uptime) = (now, uptime)
    context.tick += 1
    shown.beginEvent(context: context)
  }

  /// Starts what has become due, and lets go of what is no longer needed.
  mutating func endEvent() -> [ListEffect] {
    shown.show(context: context)
    // A page that someone waits for comes between two reloads, or a busy feed could never be read on.
    if owesReload, !loads.isReloading,
      !PageDirection.both.contains(where: { loads.demand(at: $0)?.isUrgent == true })
    {
      reloadAfterInvalidation()
    }
    startFills()
    shown.forgetEdits(before: loads.oldestTick)
    return loads.takeEffects()
  }

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int) {
    var demand = Demand(callers: [caller], firstTick: context.tick)
    if [.refresh, .refreshInPlace].contains(command.kind) { rejection = Rejection() }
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
      demand.isExplicit = !demand.isCatchUp
      if demand.isCatchUp { lastCatchUpAt[side] = context.now }
      loads.request(side, for: demand)
    case .retry: retry(caller: caller)
    case .settle: loads.resumeWhenSettled(caller)
    }
  }

  mutating func withdraw(caller: Int) { loads.withdraw(caller, hasLoaded: content.hasLoaded) }

  mutating func itemAppeared(_ id: ID) {
    let lastPage = shown.readerPage
    guard shown.noteAppearance(of: id, context: context) else { return }
    loads.wake()
    if let page = shown.readerPage, page != lastPage, let key = content.timeline.pages[page]?.key {
      loads.noteUse(of: PageID(key: key, pageSize: context.pageSize))
    }
  }

  mutating func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) {
    guard let (load, sentAt) = loads.claim(ticket) else { return }
    if (try? result.get())?.origin == .source { shown.noteLatency(context.uptime - sentAt) }
    let page = result.map { content.edits.rows(of: $0, context: context) }
    if case .success(let page) = page { context.pins.learn(from: page.outline, traits: context.traits) }
    let rule = SeamRule(context: context, lastRemovalAt: content.edits.lastRemovalAt)
    let reply = page.flatMap(rule.admit)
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
    (context.firstKey, context.traits, context.pins, rejection) = (firstKey, traits, Pins(), Rejection())
    for side in PageDirection.both { loads.stop(side) }
    shown.switchFeed(to: feed, keepingRows: keepingRows)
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
    shown.clear(keepingPendingEdits: false)
    guard isCurrent else { return }
    close()
    loads.endReload(failure: .init(error: PaginatorError(.purged), plan: opening(nil)))
  }

  /// The list is gone. Only its pending edits are left, to be committed to the caches.
  mutating func close() {
    loads.endReload()
    for side in PageDirection.both { loads.stop(side) }
    owesReload = false
    shown.clear(keepingPendingEdits: true)
  }

  /// Has `decide` change the edits, and applies the committed edit that it gives, for the shell to write through.
  @discardableResult
  mutating func edit(_ decide: Edits<Item, ID>.Decision) -> ListEdit<Item, ID>? {
    guard let edit = shown.edit(context: context, decide) else { return nil }
    loads.apply(edit, context: context)
    return edit
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    shown.setFilter(filter)
    loads.wake()
  }

  /// Repeats exactly what failed. The caller waits for all of it.
  private mutating func retry(caller: Int) {
    if let failure = loads.reloadFailure {
      // A reader who has read on since must not be pulled away.
      let page = content.hasLoaded ? shown.readerPage : nil
      let hasReadOn = page != nil && page != failure.readerPage ?? content.timeline.pages.oldest
      return beginReload(
        hasReadOn ? inPlace(since: context.now) : failure.plan,
        for: Demand(callers: [caller], firstTick: context.tick))
    }
    if PageDirection.both.contains(where: { loads.error(at: $0) != nil && rejection(at: $0) != nil }) {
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
    return shown.planInPlace(since: start, context: context) ?? plan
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
      loads.endReload(failure: .init(error: error, plan: reload.plan, readerPage: shown.readerPage))
    case .finish:
      if let demand = loads.endReload() { finish(reload, for: demand) }
    }
  }

  private mutating func finish(_ reload: Reload<Item, ID>, for demand: Demand) {
    let (plan, draft) = (reload.plan, reload.draft)
    if plan.isInPlace, case .since(let start) = plan.freshness, shown.hasReadPast(reload, context: context) {
      return beginReload(inPlace(since: start), for: demand)
    }
    loads.wake(clearingErrors: true)
    for side in shown.adopt(reload, context: context) { loads.edgeDidMove(side, rests: side == .forward) }

    if plan.freshness == .cacheOnly, draft.pages.isStale || draft.pages.segments.count > 1 {
      var revalidation = inPlace(since: context.now)
      // A key that the app chose is not the list's to swap for the first page.
      revalidation.isRecorded = plan.isRecorded
      // It outlives its callers, because starting again would not repeat it.
      return beginReload(
        revalidation, for: Demand(callers: demand.callers, isAutomatic: true, firstTick: context.tick))
    }
    // With nothing to show yet, the callers wait for the pages that follow.
    if content.screen.count == 0, let side = shown.wantedFills(context: context).first?.side {
      loads.request(side, for: Demand(callers: demand.callers, emptyPages: 1, firstTick: context.tick))
    }
    startFills()
  }

  // MARK: - Fills

  private mutating func startFills() {
    guard !loads.isReloading else { return }
    for (side, isUrgent) in shown.wantedFills(context: context) {
      loads.want(side, isUrgent: isUrgent, tick: context.tick)
    }
    for side in PageDirection.both where loads.isWaiting(at: side) {
      let isAtEnd = content.timeline.pages.isAtEnd(side)
      if !content.hasLoaded || isAtEnd && loads.demand(at: side)?.isCatchUp != true {
        loads.stop(side)
      } else if let error = rejection(at: side) {
        loads.fail(side, with: error)
      } else {
        var fill = Fill<Item, ID>(side, isCatchUp: isAtEnd)
        let step = fill.begin(in: content.timeline, context: context)
        follow(step, of: fill)
      }
    }
  }

  private func endPredatesCatchUp(_ side: PageDirection) -> Bool {
    guard let end = content.timeline.pages.outline(at: side), end.page.origin != .source else { return false }
    return end.requestedAt < lastCatchUpAt[side]
  }

  private func rejection(at side: PageDirection) -> PaginatorError? {
    rejection.error(for: content.timeline.pages.wayIn(side)?.key)
  }

  private mutating func follow(_ step: Fill<Item, ID>.Step, of fill: Fill<Item, ID>) {
    guard let demand = loads.demand(at: fill.direction) else { return }
    switch step {
    case .fetch(let key, let policy): loads.send(key, policy, for: fill, context)
    case .finish(let seam): finish(fill, with: seam, for: demand)
    case .fail(let error):
      if rejection.note(error) {
        beginReload(inPlace(since: context.now), for: demand)
      } else {
        loads.fail(fill.direction, with: error)
      }
    }
  }

  private mutating func finish(_ fill: Fill<Item, ID>, with seam: Seam<Item, ID>, for demand: Demand) {
    let side = fill.direction
    if seam.run.pages.contains(where: { $0.outline.page.origin == .source }) { rejection.noteLoadedPage() }
    let isExplicit = demand.isExplicit && !demand.callers.isEmpty && !demand.isCatchUp
    let growth = shown.grow(by: seam, mayDropReader: isExplicit, context: context)
    if growth.movedFarEdge { loads.edgeDidMove(side.opposite, rests: false) }
    // Prefetching back what was dropped would undo the app's own load, or repeat this one for ever.
    for edge in growth.evictedEdges { loads.edgeDidMove(edge, rests: isExplicit || edge == side) }

    guard loads.demand(at: side) != nil else { return }
    let isAtEnd = content.timeline.pages.isAtEnd(side)
    // An ordinary load may have found its end in a cache, so a catch-up is still owed.
    if isAtEnd, !fill.isCatchUp, demand.isCatchUp || endPredatesCatchUp(side) {
      loads.request(
        side, for: Demand(isAutomatic: !demand.isCatchUp, isCatchUp: true, firstTick: context.tick))
      return loads.requeue(side)
    }
    if growth.addedRows || isAtEnd { return loads.stop(side) }
    if demand.emptyPages + 1 < context.config.maxEmptyPages {
      return loads.requeue(side, addingEmptyPages: 1)
    }
    // The list was opened far past the end of its feed, and the first page is better than a blank screen.
    if content.timeline.isBlank(context), content.timeline.pages.isAtEnd(.forward),
      content.timeline.pages.outline(at: .forward)?.key != context.firstKey
    {
      return beginReload(opening(nil), for: demand)
    }
    loads.rest(side)
  }
}
