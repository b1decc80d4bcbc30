import Foundation
import PaginatorAsync

/// All of a list's logic. It does no I/O and reads no clock: events come in as method calls, and what is to
/// be done collects in `effects`.
struct ListMachine<Item: Sendable, ID: Hashable & Sendable> {
  var context: ListContext<Item, ID>
  var window = Window<Item, ID>()
  var screen = Screen<Item, ID>()
  /// The window still shows the feed from before a switch, whose keys mean nothing to the new one.
  var showsOldFeed = false

  var reload: (activity: Activity, load: Reload<Item, ID>)?
  var reloadFailure: (error: PaginatorError, plan: ReloadPlan<ID>, readerPage: Int?)?
  var edges = Sides(Edge<Item, ID>())
  /// The last key that the source rejected. It has had its one refresh, until a page loads or the app refreshes.
  var rejection: PaginatorError?

  var reader: (id: ID, hasAppeared: Bool)?
  /// The last row to appear was the last one loaded.
  var readerIsWaiting = false
  var pace = ReadingPace()
  var anchor: ID?

  var settledCallers: [Int] = []
  var effects: [ListEffect] = []
  private var lastTicket = 0
  private let lineage = PagedListSnapshot<Item, ID>.Lineage()

  init(context: ListContext<Item, ID>) { self.context = context }

  /// Whether the window holds pages of the current feed.
  var hasLoaded: Bool { window.isLoaded && !showsOldFeed }

  var hasStarted: Bool { hasLoaded || reload != nil }

  var snapshot: PagedListSnapshot<Item, ID> {
    var snapshot = PagedListSnapshot(tree: screen.tree, lineage: lineage)
    snapshot.totalCount = window.total?.count
    snapshot.refresh.isLoading = reload != nil
    snapshot.refresh.error = reloadFailure?.error
    (snapshot.previous, snapshot.next) = (state(of: .backward), state(of: .forward))
    snapshot.hasLoaded = hasLoaded
    snapshot.isStale = showsOldFeed || !window.stalePages.isEmpty
    if !window.unconfirmedPages.isEmpty {
      snapshot.unconfirmedJoins = Set(window.unconfirmedPages.map(screen.rowsBefore)).sorted()
    }
    snapshot.anchor = anchor
    return snapshot
  }

  /// Comes before every event.
  mutating func beginEvent(now: Date, uptime: Duration) {
    (context.now, context.uptime) = (now, uptime)
    context.tick += 1
    // Left in the future by a clock that was set back, it would cast doubt on every join until then.
    if context.isInFuture(context.lastRemovalAt) { context.lastRemovalAt = now }
  }

  /// Comes after every event: starts what has become due, and lets go of what is no longer needed.
  mutating func endEvent() {
    screen.show(&window)
    for direction in PageDirection.both where reload == nil && edges[direction].work == nil {
      beginWork(direction)
    }
    prefetch()
    let running = [reload?.activity, edges.forward.activity, edges.backward.activity].compactMap {
      $0?.firstTick
    }
    if let oldest = running.min() {
      context.recentEdits.removeFirst(context.recentEdits.prefix { $0.tick < oldest }.count)
    } else {
      context.recentEdits = []
      resume(settledCallers)
      settledCallers = []
    }
  }

  mutating func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) {
    let arrival = result.map { [identify = context.identify] in Arrival($0, identify: identify) }
    if let activity = reload?.activity, activity.ticket == ticket {
      noteLatency(of: activity, result)
      if let step = reload?.load.receive(arrival, context: context) { followReload(step) }
    } else if let direction = PageDirection.both.first(where: { edges[$0].activity?.ticket == ticket }) {
      if let activity = edges[direction].activity { noteLatency(of: activity, result) }
      receive(arrival, at: direction)
    }
  }

  /// A caller has been cancelled. Its load goes on only if someone else wants it.
  mutating func withdraw(caller: Int) {
    resume([caller])
    settledCallers.removeAll { $0 == caller }
    _ = reload?.activity.leave(caller)
    for direction in PageDirection.both where edges[direction].activity?.leave(caller) == true {
      stopEdge(direction)
      edges[direction].isResting = true
    }
    // An edge that waits for the first page has nothing to load without it.
    let isAwaited = !hasLoaded && PageDirection.both.contains { edges[$0].activity != nil }
    if reload?.activity.isWanted == false, !isAwaited { stopReload() }
  }

  /// Sends a fetch on behalf of `activity`.
  mutating func send(_ key: String, _ policy: PageCachePolicy, for activity: Activity) -> Activity {
    var request = PaginatorFetchRequest(key: key, pageSize: context.pageSize)
    request.cachePolicy = policy
    request.priority = activity.isUrgent ? .high : .medium
    request.isPrefetch = !activity.isUrgent
    var activity = activity
    let ticket = newTicket()
    (activity.ticket, activity.request, activity.requestedAt) = (ticket, request, context.uptime)
    effects.append(.fetch(ticket: ticket, request))
    return activity
  }

  mutating func newTicket() -> Int {
    lastTicket += 1
    return lastTicket
  }

  mutating func cancel(_ activity: Activity?) {
    if let ticket = activity?.ticket { effects.append(.cancel(ticket: ticket)) }
  }

  mutating func resume(_ callers: [Int]) { effects += callers.map(ListEffect.resume) }

  private func state(of direction: PageDirection) -> PagedLoadState {
    var state = PagedLoadState()
    state.isLoading = edges[direction].activity != nil
    state.error = edges[direction].error
    state.isAtEnd = hasLoaded && window.isAtEnd(direction)
    state.hasMore = hasLoaded && !state.isAtEnd
    return state
  }

  private mutating func noteLatency(
    of activity: Activity, _ result: Result<PaginatorPage<Item>, PaginatorError>
  ) {
    if (try? result.get())?.origin == .source { pace.noteLatency(context.uptime - activity.requestedAt) }
  }
}

extension Activity {
  /// Returns true if `caller` was the last to want the load.
  fileprivate mutating func leave(_ caller: Int) -> Bool {
    guard let index = callers.firstIndex(of: caller) else { return false }
    callers.remove(at: index)
    return !isWanted
  }

  fileprivate var isWanted: Bool { isAutomatic || !callers.isEmpty }
}
