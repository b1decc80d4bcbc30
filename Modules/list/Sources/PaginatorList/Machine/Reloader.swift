import Foundation
import PaginatorAsync

/// Decides when a reload begins, what it is to load, and what follows one.
struct Reloader<Item: Sendable, ID: Hashable & Sendable> {
  typealias Parts = ListParts<Item, ID>

  /// The feed was invalidated during a reload, so one more is to follow.
  private var owesReload = false
  /// When the rows that are yet to be checked became outdated.
  private var outdatedAt = Date.distantPast
  /// A row has appeared since the last check, so another would not just repeat it.
  private var mayCheck = false

  mutating func noteAppearance() { mayCheck = true }

  mutating func forgetDebts() { (owesReload, mayCheck) = (false, false) }

  mutating func open(
    _ position: PagedListPosition<ID>?, for demand: Demand, after delay: Duration? = nil, _ list: inout Parts
  ) {
    begin(opening(position, list), for: demand, after: delay, &list)
  }

  /// For a load of a list that has not started.
  mutating func start(for demand: Demand, _ list: inout Parts) {
    begin(list.loads.reloadFailure?.plan ?? opening(nil, list), for: demand, &list)
  }

  mutating func refresh(for demand: Demand, _ list: inout Parts) {
    let first = PagedListPosition<ID>(key: list.context.firstKey)
    begin(ReloadPlan(position: first, freshness: .since(list.context.now)), for: demand, &list)
  }

  mutating func refreshInPlace(for demand: Demand, _ list: inout Parts) {
    let plan = inPlace(since: list.context.now, list)
    if plan.isInPlace { outdateIfKeepingRows(&list) }
    begin(plan, for: demand, &list)
  }

  /// Refreshes in place by reading down to the reader, since the keys of a merge go on without a source that was left out.
  mutating func refreshFromFirstPage(for demand: Demand, _ list: inout Parts) {
    var plan = inPlace(since: list.context.now, list)
    if plan.isInPlace {
      plan.startAtFirstPage(context: list.context)
      // That source's rows push the reader's down by any number of pages.
      plan.extraPages += ReloadPlan<ID>.maxDepth + list.content.timeline.pages.numbers.count
      outdateIfKeepingRows(&list)
    }
    begin(plan, for: demand, &list)
  }

  /// Repeats the reload that failed. A reader who has read on since must not be pulled away.
  mutating func retry(_ failure: LoadTable<Item, ID>.ReloadFailure, for demand: Demand, _ list: inout Parts) {
    let page = list.content.hasLoaded ? list.shown.readerPage : nil
    if page != nil && page != failure.readerPage ?? list.content.timeline.pages.oldest {
      refreshInPlace(for: demand, &list)
    } else {
      begin(failure.plan, for: demand, &list)
    }
  }

  mutating func feedWasInvalidated(_ list: inout Parts) {
    if let running = list.loads.reload {
      // One that is still waiting out its debounce has read nothing.
      if running.demand.flight?.request != nil { owesReload = true }
    } else if list.content.hasLoaded, !owesReload {
      reloadAfterInvalidation(&list)
    }
  }

  func feedWasPurged(_ list: inout Parts) {
    list.loads.endReload(failure: .init(error: PaginatorError(.purged), plan: opening(nil, list)))
  }

  /// A page that someone waits for comes between two reloads, or a busy feed could never be read on.
  mutating func payDebt(_ list: inout Parts) {
    if owesReload, !list.loads.isReloading, !list.loads.hasUrgentFill { reloadAfterInvalidation(&list) }
  }

  /// Reloads around a reader who has come to outdated rows that no fill is about to check.
  mutating func checkReadersRows(_ list: inout Parts) {
    guard mayCheck, list.shown.readsOutdatedRow, !list.loads.isReloading, !list.loads.hasUrgentFill,
      list.loads.reloadFailure == nil,
      !list.content.timeline.pages.segments.gaps.contains(where: {
        $0.isHidden && list.loads.error(at: .gap($0.id)) != nil
      })
    else { return }
    begin(
      inPlace(since: outdatedAt, list), for: Demand(isAutomatic: true), &list)
  }

  mutating func follow(_ step: Reload<Item, ID>.Step, of reload: Reload<Item, ID>, _ list: inout Parts) {
    switch step {
    case .fetch(let key, let policy):
      if reload.plan.isInPlace { list.prepareToFetch(key, policy) }
      list.loads.send(key, policy, for: reload, list.context)
    case .fail(let error):
      mayCheck = false
      list.loads.endReload(failure: .init(error: error, plan: reload.plan, readerPage: list.shown.readerPage))
    case .finish:
      if let demand = list.loads.endReload() { finish(reload, for: demand, &list) }
    }
  }

  private func opening(_ position: PagedListPosition<ID>?, _ list: Parts) -> ReloadPlan<ID> {
    ReloadPlan(opening: position ?? PagedListPosition(key: list.context.firstKey))
  }

  private func inPlace(since start: Date, _ list: Parts) -> ReloadPlan<ID> {
    // A list that is on its way somewhere is refreshed there, and not where it was.
    var plan = list.loads.reload?.load.plan ?? list.loads.reloadFailure?.plan ?? opening(nil, list)
    plan.freshness = .since(start)
    guard list.content.hasLoaded, !list.loads.isReloading || plan.isInPlace else { return plan }
    return list.shown.planInPlace(since: start, context: list.context) ?? plan
  }

  /// A timeline with outdated rows has a draft grafted onto it, and any other is replaced.
  private mutating func outdateIfKeepingRows(_ list: inout Parts, isTimeline: Bool = false) {
    guard list.content.hasLoaded,
      isTimeline || list.context.config.keepsRowsOnRefreshInPlace
        || list.content.timeline.pages.hasOutdatedSegments
    else { return }
    outdatedAt = list.context.now
    list.shown.changePages { $0.outdate() }
  }

  private mutating func reloadAfterInvalidation(_ list: inout Parts) {
    // A reload that was cancelled before anything had loaded leaves nothing to be out of date.
    guard list.content.hasLoaded || list.loads.reloadFailure != nil else { return owesReload = false }
    let failure = owesReload ? list.loads.reloadFailure : nil
    // A refresh or jump that has failed is the app's to repeat, since it would take the reader's rows away.
    if list.content.hasLoaded, failure?.plan.isInPlace == false { return owesReload = false }
    let demand = Demand(isAutomatic: true, lastError: failure?.error)
    guard !list.content.hasLoaded, var plan = failure?.plan else { return refreshInPlace(for: demand, &list) }
    if plan.freshness != .cacheOnly { plan.freshness = .since(list.context.now) }
    begin(plan, for: demand, &list)
  }

  private mutating func begin(
    _ plan: ReloadPlan<ID>, for demand: Demand, after delay: Duration? = nil, _ list: inout Parts
  ) {
    // Whatever this reload accepts from the caches is checked against the invalidation, so it pays the debt.
    let isOwed = owesReload && list.content.hasLoaded
    if isOwed, plan.isInPlace { outdateIfKeepingRows(&list) }
    forgetDebts()
    let reload = Reload<Item, ID>(plan)
    list.loads.beginReload(
      reload,
      for: Demand(
        callers: demand.callers, isAutomatic: demand.isAutomatic || isOwed, lastError: demand.lastError))
    if let problem = list.context.config.problem {
      follow(.fail(PaginatorError(.invalidConfig, reason: problem)), of: reload, &list)
    } else if let delay, delay > .zero {
      list.loads.delayReload(by: delay)
    } else {
      follow(reload.begin(), of: reload, &list)
    }
  }

  private mutating func finish(_ reload: Reload<Item, ID>, for demand: Demand, _ list: inout Parts) {
    let (plan, draft, context) = (reload.plan, reload.draft, list.context)
    if plan.isInPlace, case .since(let start) = plan.freshness,
      list.shown.hasReadPast(reload, context: context)
    {
      return begin(inPlace(since: start, list), for: demand, &list)
    }
    list.loads.wake(clearingErrors: true)
    for side in list.shown.adopt(reload, context: context) {
      list.loads.edgeDidMove(side, rests: side == .forward)
    }

    // A gap or a copy of the first page shows that pages are old, unless loading the latest rows explains it.
    let isTimeline = plan.readsSavedPages && plan.position.pages?.isWhole == true
    if plan.freshness == .cacheOnly,
      draft.pages.isStale || !draft.pages.keepsCopies && (draft.pages.hasGaps || plan.readsSavedPages)
    {
      var revalidation = inPlace(since: context.now, list)
      // A key that the app chose is not the list's to swap for the first page.
      revalidation.isRecorded = plan.isRecorded
      outdateIfKeepingRows(&list, isTimeline: isTimeline)
      // It outlives its callers, because starting again would not repeat it.
      return begin(
        revalidation, for: Demand(callers: demand.callers, isAutomatic: true), &list)
    }
    // With nothing to show yet, the callers wait for the pages that follow.
    if list.content.screen.count == 0, let slot = list.shown.wantedFills(context: context).first?.slot {
      list.loads.request(slot, for: Demand(callers: demand.callers, emptyPages: 1))
    }
  }
}
