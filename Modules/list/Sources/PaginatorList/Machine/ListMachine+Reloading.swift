import Foundation
import PaginatorAsync

/// Replacing the window.
extension ListMachine {
  private static var savedNeighbours: Int { 10 }

  /// The reader's position, or the window's start if no row has appeared.
  var position: PagedListPosition<ID>? {
    guard hasLoaded else { return nil }
    return window.position(
      onPage: readerPage ?? window.numbers.lowerBound, anchor: reader?.id,
      neighbourCount: Self.savedNeighbours)
  }

  var readerPage: Int? { reader.flatMap { window.pageOfRow[$0.id] } }

  /// Shows whatever is cached first.
  func opening(_ position: PagedListPosition<ID>?) -> ReloadPlan<ID> {
    let position = position ?? PagedListPosition(key: context.firstKey)
    let isRecorded = position.neighbours != Sides([]) || position.trails != Sides([])
    return ReloadPlan(position: position, freshness: .cacheOnly, isRecorded: isRecorded)
  }

  func inPlace(since start: Date) -> ReloadPlan<ID> {
    // A list that is on its way somewhere is refreshed there, and not where it was.
    var plan = reload?.load.plan ?? reloadFailure?.plan ?? opening(nil)
    plan.freshness = .since(start)
    guard hasLoaded, reload == nil || plan.isInPlace else { return plan }

    // With no reader, the list is where it was opened.
    let centre = readerPage ?? 0
    let count = min(context.config.refreshPages, context.config.maxPages ?? .max, window.numbers.count)
    let first = max(
      min(centre - (count - 1) / 2, window.numbers.upperBound - count), window.numbers.lowerBound)
    let reach = min(max(context.pageSize, Self.savedNeighbours), 10_000) * 2
    guard let position = window.position(onPage: first, anchor: reader?.id, neighbourCount: reach) else {
      return plan
    }
    return ReloadPlan(
      position: position, freshness: .since(start), pageCount: count, isRecorded: true, isInPlace: true)
  }

  /// Supersedes the running reload, whose callers then wait for this one, and the running edge loads.
  mutating func beginReload(
    _ plan: ReloadPlan<ID>, callers: [Int], isAutomatic: Bool = false, after delay: Duration? = nil
  ) {
    let superseded = reload.take()?.activity
    cancel(superseded)
    for direction in PageDirection.both where edges[direction].work != nil { stopEdge(direction) }
    reloadFailure = nil
    var activity = Activity(callers: (superseded?.callers ?? []) + callers, firstTick: context.tick)
    activity.isAutomatic = isAutomatic || superseded?.isAutomatic == true
    let load = Reload<Item, ID>(plan)
    reload = (activity, load)
    if let problem = context.config.problem {
      return followReload(.fail(PaginatorError(.invalidConfig, reason: problem)))
    }
    guard let delay, delay > .zero else { return followReload(load.begin()) }
    let ticket = newTicket()
    reload?.activity.ticket = ticket
    effects.append(.wait(ticket: ticket, delay))
  }

  mutating func timerFired(ticket: Int) {
    if let (activity, load) = reload, activity.ticket == ticket { followReload(load.begin()) }
  }

  mutating func stopReload() {
    let activity = reload.take()?.activity
    cancel(activity)
    resume(activity?.callers ?? [])
  }

  mutating func followReload(_ step: Reload<Item, ID>.Step) {
    guard let activity = reload?.activity, let plan = reload?.load.plan else { return }
    switch step {
    case .fetch(let key, let policy):
      let sent = send(key, policy, for: activity)
      reload?.activity = sent
    case .fail(let error):
      reload = nil
      if error.code != .cancelled { reloadFailure = (error, plan, readerPage) }
      resume(activity.callers)
    case .finish(let draft):
      reload = nil
      finishReload(plan, draft: draft, activity)
    }
  }

  mutating func install(_ new: Window<Item, ID>, anchor: ID?) {
    window = new
    screen.showAnew(&window)
    showsOldFeed = false
    self.anchor = anchor
    reader = anchor.map { ($0, false) }
    for direction in PageDirection.both {
      (edges[direction].error, edges[direction].isResting) = (nil, false)
    }
  }

  private mutating func finishReload(_ plan: ReloadPlan<ID>, draft: Window<Item, ID>, _ activity: Activity) {
    let oldReader = plan.isInPlace ? reader : nil
    if let id = oldReader?.id, id != plan.position.anchor, draft.pageOfRow[id] == nil,
      case .since(let start) = plan.freshness
    {
      // The reader has moved on meanwhile, and must not have the rows pulled away.
      return beginReload(inPlace(since: start), callers: activity.callers, isAutomatic: activity.isAutomatic)
    }
    let survives = { [screen] (id: ID) in draft.row(id).flatMap(screen.shown) != nil }
    let anchor =
      oldReader.flatMap { survives($0.id) ? $0.id : nil } ?? plan.position.survivor(where: survives)
    install(draft, anchor: anchor)
    reader?.hasAppeared = oldReader?.hasAppeared ?? false
    if !plan.isInPlace { pace.forgetReader() }
    trim(after: .forward, keepsReader: true)

    if plan.freshness == .cacheOnly, !window.stalePages.isEmpty || !window.unconfirmedPages.isEmpty {
      var revalidation = inPlace(since: context.now)
      // A key that the app chose is not the list's to swap for the first page.
      revalidation.isRecorded = plan.isRecorded
      // It outlives its callers, because starting again would not repeat it.
      return beginReload(revalidation, callers: activity.callers, isAutomatic: true)
    }
    // With nothing to show yet, the callers wait for the pages that follow.
    if screen.count == 0, let direction = PageDirection.both.first(where: { window.key(toward: $0) != nil }) {
      for caller in activity.callers { want(direction, caller: caller, isUrgent: true) }
      edges[direction].emptyPages = 1
    }
    resume(activity.callers)
  }
}
