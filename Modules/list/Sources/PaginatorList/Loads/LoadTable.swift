import PaginatorAsync

/// What is loading, and who waits for it: the reload, and the gap at each edge.
///
/// It gives each fetch a ticket, and a reply under any other is ignored. So nothing superseded changes the list.
struct LoadTable<Item: Sendable, ID: Hashable & Sendable> {
  /// A reload that has failed, and the page that the reader was on then.
  struct ReloadFailure {
    let error: PaginatorError
    let plan: ReloadPlan<ID>
    var readerPage: Int?
  }

  /// The load that a reply is for.
  enum Claim {
    case reload(Reload<Item, ID>)
    case fill(Fill<Item, ID>)
  }

  private enum ReloadState {
    case idle
    case running(Reload<Item, ID>, Demand)
    case failed(ReloadFailure)
  }

  private enum GapState {
    case idle
    /// Wanted, and to begin as soon as no reload is running.
    case waiting(Demand)
    case running(Fill<Item, ID>, Demand)
    /// It gave up without an error, and starts again only when the reader or the app does something.
    case resting
    /// It starts again only when the app asks.
    case failed(PaginatorError, wasCatchUp: Bool)

    var demand: Demand? {
      get {
        switch self {
        case .waiting(let demand), .running(_, let demand): demand
        case .idle, .resting, .failed: nil
        }
      }
      set {
        guard let newValue else { return self = .idle }
        if case .running(let fill, _) = self {
          self = .running(fill, newValue)
        } else {
          self = .waiting(newValue)
        }
      }
    }
  }

  private var reloadState = ReloadState.idle
  private var gaps = Sides(GapState.idle)
  /// The callers who wait for nothing to be loading.
  private var settlingCallers: [Int] = []
  private var dispatch = LoadDispatch()

  // MARK: - Reading

  var reload: (load: Reload<Item, ID>, demand: Demand)? {
    if case .running(let load, let demand) = reloadState { (load, demand) } else { nil }
  }

  var isReloading: Bool { if case .running = reloadState { true } else { false } }

  var reloadFailure: ReloadFailure? { if case .failed(let failure) = reloadState { failure } else { nil } }

  var reloadError: PaginatorError? { reloadFailure?.error ?? reload?.demand.lastError }

  func demand(at side: PageDirection) -> Demand? { gaps[side].demand }

  func error(at side: PageDirection) -> PaginatorError? {
    if case .failed(let error, _) = gaps[side] { error } else { nil }
  }

  func isWaiting(at side: PageDirection) -> Bool { if case .waiting = gaps[side] { true } else { false } }

  /// The event at which the oldest running load began.
  var oldestTick: Int? { demands.map(\.firstTick).min() }

  /// Whether a running load still owes `caller` its outcome.
  func owes(_ caller: Int) -> Bool { demands.contains { $0.callers.contains(caller) } }

  func claim(_ ticket: Int) -> (load: Claim, sentAt: Duration)? {
    if let (load, demand) = reload, let flight = demand.flight, flight.ticket == ticket {
      return (.reload(load), flight.sentAt)
    }
    for side in PageDirection.both {
      guard case .running(let fill, let demand) = gaps[side], let flight = demand.flight else { continue }
      if flight.ticket == ticket { return (.fill(fill), flight.sentAt) }
    }
    return nil
  }

  private var demands: [Demand] {
    [reload?.demand, gaps.forward.demand, gaps.backward.demand].compactMap { $0 }
  }

  // MARK: - The reload

  /// Supersedes the running reload, whose callers then wait for this one, and ends the running fills.
  mutating func beginReload(_ load: Reload<Item, ID>, for new: Demand) {
    var demand = new
    if let superseded = reload?.demand {
      dispatch.cancel(superseded)
      demand.callers = superseded.callers + new.callers
      demand.isAutomatic = new.isAutomatic || superseded.isAutomatic
    }
    for side in PageDirection.both {
      if case .running = gaps[side] { stop(side) }
    }
    reloadState = .running(load, demand)
  }

  mutating func joinReload(_ caller: Int) { changeReloadDemand { $0.callers.append(caller) } }

  mutating func delayReload(by delay: Duration) {
    let flight = dispatch.wait(delay)
    changeReloadDemand { $0.flight = flight }
  }

  mutating func send(
    _ key: String, _ policy: PageCachePolicy, for load: Reload<Item, ID>, _ context: ListContext<Item, ID>
  ) {
    guard var demand = reload?.demand else { return }
    demand.flight = dispatch.fetch(key, policy, isUrgent: true, context)
    reloadState = .running(load, demand)
  }

  /// Ends the reload. Its callers return, unless another load takes them over in the same event.
  @discardableResult
  mutating func endReload(failure: ReloadFailure? = nil) -> Demand? {
    let demand = reload?.demand
    dispatch.end(demand)
    reloadState = failure.map(ReloadState.failed) ?? .idle
    return demand
  }

  private mutating func changeReloadDemand(_ change: (inout Demand) -> Void) {
    guard case .running(let load, var demand) = reloadState else { return }
    change(&demand)
    reloadState = .running(load, demand)
  }

  // MARK: - The gaps

  /// Has a gap filled for `new`'s callers, or has them join the fill that is under way.
  mutating func request(_ side: PageDirection, for new: Demand) {
    guard var demand = gaps[side].demand else { return gaps[side] = .waiting(new) }
    demand.callers += new.callers
    // A catch-up must see what has arrived until now, which one already under way may not.
    let restarts = new.isCatchUp && demand.isCatchUp
    demand.isCatchUp = new.isCatchUp || demand.isCatchUp
    demand.isExplicit = new.isExplicit || demand.isExplicit
    demand.isAutomatic = new.isAutomatic || demand.isAutomatic
    gaps[side].demand = demand
    if restarts { requeue(side) }
    hasten(side)
  }

  /// Asks for a fill on the reader's behalf, unless the gap has failed or is resting.
  mutating func want(_ side: PageDirection, isUrgent: Bool, tick: Int) {
    if case .idle = gaps[side] {
      gaps[side] = .waiting(Demand(isAutomatic: true, isUrgent: isUrgent, firstTick: tick))
    } else if isUrgent {
      hasten(side)
    }
  }

  /// Repeats what failed at an edge.
  mutating func retry(_ side: PageDirection, caller: Int, tick: Int) {
    guard case .failed(_, let wasCatchUp) = gaps[side] else { return }
    gaps[side] = .waiting(Demand(callers: [caller], isCatchUp: wasCatchUp, firstTick: tick))
  }

  mutating func send(
    _ key: String, _ policy: PageCachePolicy, for fill: Fill<Item, ID>, _ context: ListContext<Item, ID>
  ) {
    guard var demand = gaps[fill.direction].demand else { return }
    demand.flight = dispatch.fetch(key, policy, isUrgent: demand.isUrgent, context)
    gaps[fill.direction] = .running(fill, demand)
  }

  /// Drops a fill's progress but not its callers, so that it begins again from the timeline as it is now.
  mutating func requeue(_ side: PageDirection, addingEmptyPages count: Int = 0) {
    guard var demand = gaps[side].demand else { return }
    dispatch.cancel(demand)
    demand.flight = nil
    demand.emptyPages += count
    gaps[side] = .waiting(demand)
  }

  mutating func stop(_ side: PageDirection) { end(side, as: .idle) }

  mutating func rest(_ side: PageDirection) { end(side, as: .resting) }

  mutating func fail(_ side: PageDirection, with error: PaginatorError) {
    end(side, as: .failed(error, wasCatchUp: gaps[side].demand?.isCatchUp == true))
  }

  /// The edge is another page now, so whatever was under way or had failed there is void.
  mutating func edgeDidMove(_ side: PageDirection, rests: Bool) {
    // A catch-up that chased the edge would push the other one out in turn, for ever.
    guard let demand = gaps[side].demand, !demand.callers.isEmpty, !demand.isCatchUp else {
      return end(side, as: rests ? .resting : .idle)
    }
    requeue(side)
  }

  /// Lets the gaps that are resting, and with `clearingErrors` those that have failed, be filled again.
  mutating func wake(clearingErrors: Bool = false) {
    for side in PageDirection.both {
      if case .resting = gaps[side] { gaps[side] = .idle }
      if case .failed = gaps[side], clearingErrors { gaps[side] = .idle }
    }
  }

  private mutating func end(_ side: PageDirection, as state: GapState) {
    dispatch.end(gaps[side].demand)
    gaps[side] = state
  }

  private mutating func hasten(_ side: PageDirection) {
    guard var demand = gaps[side].demand, !demand.isUrgent else { return }
    demand.isUrgent = true
    dispatch.raise(demand)
    gaps[side].demand = demand
  }

  // MARK: - Both

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    if case .running(var load, let demand) = reloadState {
      load.apply(edit, context: context)
      reloadState = .running(load, demand)
    }
    for side in PageDirection.both {
      guard case .running(var fill, let demand) = gaps[side] else { continue }
      fill.apply(edit, context: context)
      gaps[side] = .running(fill, demand)
    }
  }

  /// A caller has been cancelled. Its load goes on only if someone else wants it, and the first load also while
  /// an edge waits for it.
  mutating func withdraw(_ caller: Int, hasLoaded: Bool) {
    resume(caller)
    settlingCallers.removeAll { $0 == caller }
    changeReloadDemand { $0.callers.removeAll { $0 == caller } }
    for side in PageDirection.both where gaps[side].demand?.callers.contains(caller) == true {
      gaps[side].demand?.callers.removeAll { $0 == caller }
      if gaps[side].demand?.isWanted == false { rest(side) }
    }
    let isAwaited = !hasLoaded && PageDirection.both.contains { gaps[$0].demand != nil }
    if reload?.demand.isWanted == false, !isAwaited { endReload() }
  }

  mutating func resume(_ caller: Int) { dispatch.resume([caller]) }

  mutating func resumeWhenSettled(_ caller: Int) { settlingCallers.append(caller) }

  mutating func noteUse(of page: PageID) { dispatch.noteUse(of: page) }

  /// What the shell is to do after this event.
  mutating func takeEffects() -> [ListEffect] {
    if !settlingCallers.isEmpty, demands.isEmpty {
      dispatch.resume(settlingCallers)
      settlingCallers = []
    }
    return dispatch.takeEffects()
  }
}
