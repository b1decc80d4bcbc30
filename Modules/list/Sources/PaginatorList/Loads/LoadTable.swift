import PaginatorAsync

/// What a list can load beside its reload. Each has a state of its own.
enum LoadSlot: Hashable {
  case edge(PageDirection)
  case gap(PagedListGap.ID)
  /// The first page, as the newest rows at that edge.
  case latest(PageDirection)

  /// Nil unless it is an edge.
  var side: PageDirection? { if case .edge(let side) = self { side } else { nil } }
}

/// What is loading, and who waits for it: the reload, and a fill for each slot.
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
    case fill(Fill<Item, ID>, LoadSlot)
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
    case failed(PaginatorError, Demand)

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
  /// The slots that are not idle, in the order in which they were wanted.
  private(set) var slots: [LoadSlot] = []
  private var states: [LoadSlot: GapState] = [:]
  /// The callers who wait for nothing to be loading.
  private var settlingCallers: [Int] = []
  private var dispatch = LoadDispatch<Item>()
  var lookahead = Lookahead<Item>()

  // MARK: - Reading

  var reload: (load: Reload<Item, ID>, demand: Demand)? {
    if case .running(let load, let demand) = reloadState { (load, demand) } else { nil }
  }

  var isReloading: Bool { if case .running = reloadState { true } else { false } }

  var reloadFailure: ReloadFailure? { if case .failed(let failure) = reloadState { failure } else { nil } }

  var reloadError: PaginatorError? { reloadFailure?.error ?? reload?.demand.lastError }

  func demand(at slot: LoadSlot) -> Demand? { self[slot].demand }

  func fill(at slot: LoadSlot) -> Fill<Item, ID>? {
    if case .running(let fill, _) = self[slot] { fill } else { nil }
  }

  func error(at slot: LoadSlot) -> PaginatorError? {
    if case .failed(let error, _) = self[slot] { error } else { nil }
  }

  func isWaiting(at slot: LoadSlot) -> Bool { if case .waiting = self[slot] { true } else { false } }

  /// The pages from which inner gaps are being filled.
  var frontierPages: [Int] { slots.compactMap { fill(at: $0)?.route?.page } }

  var hasUrgentFill: Bool { slots.contains { demand(at: $0)?.isUrgent == true } }

  /// Whether a running load still owes `caller` its outcome.
  func owes(_ caller: Int) -> Bool { demands.contains { $0.callers.contains(caller) } }

  func claim(_ ticket: Int) -> (load: Claim, sentAt: Duration)? {
    if let (load, demand) = reload, let flight = demand.flight, flight.ticket == ticket {
      return (.reload(load), flight.sentAt)
    }
    for slot in slots {
      guard case .running(let fill, let demand) = self[slot], let flight = demand.flight else { continue }
      if flight.ticket == ticket { return (.fill(fill, slot), flight.sentAt) }
    }
    return nil
  }

  private var demands: [Demand] { ([reload?.demand] + slots.map(demand)).compactMap { $0 } }

  private subscript(slot: LoadSlot) -> GapState {
    get { states[slot] ?? .idle }
    set {
      if case .idle = newValue {
        if states.removeValue(forKey: slot) != nil { slots.removeAll { $0 == slot } }
      } else if states.updateValue(newValue, forKey: slot) == nil {
        slots.append(slot)
      }
    }
  }

  // MARK: - The reload

  /// Supersedes the running reload, whose callers then wait for this one, and ends the running fills at the edges.
  /// The others begin again after it.
  mutating func beginReload(_ load: Reload<Item, ID>, for new: Demand) {
    var demand = new
    for side in PageDirection.both { lookahead.cancel(at: side, in: &dispatch) }
    if let superseded = reload?.demand {
      dispatch.cancel(superseded)
      demand.callers = superseded.callers + new.callers
      demand.isAutomatic = new.isAutomatic || superseded.isAutomatic
    }
    for slot in slots where fill(at: slot) != nil {
      if slot.side != nil { stop(slot) } else { requeue(slot) }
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

  mutating func forgetReloadFailure() { if reloadFailure != nil { reloadState = .idle } }

  private mutating func changeReloadDemand(_ change: (inout Demand) -> Void) {
    guard case .running(let load, var demand) = reloadState else { return }
    change(&demand)
    reloadState = .running(load, demand)
  }

  // MARK: - The fills

  /// Has a gap filled for `new`'s callers, or has them join the fill that is under way.
  mutating func request(_ slot: LoadSlot, for new: Demand) {
    guard var demand = self[slot].demand else { return self[slot] = .waiting(new) }
    demand.callers += new.callers
    // A catch-up must see what has arrived until now, which one already under way may not.
    let restarts =
      new.isCatchUp && demand.isCatchUp || new.direction != nil && new.direction != demand.direction
    demand.isCatchUp = new.isCatchUp || demand.isCatchUp
    demand.isExplicit = new.isExplicit || demand.isExplicit
    demand.isAutomatic = new.isAutomatic || demand.isAutomatic
    demand.isStaged = new.isStaged && demand.isStaged
    demand.direction = new.direction ?? demand.direction
    self[slot].demand = demand
    if restarts { requeue(slot) }
    hasten(slot)
  }

  /// Asks for a fill on the reader's behalf, unless the gap has failed or is resting.
  mutating func want(_ slot: LoadSlot, isUrgent: Bool) {
    if case .idle = self[slot] {
      self[slot] = .waiting(Demand(isAutomatic: true, isUrgent: isUrgent))
    } else if isUrgent {
      hasten(slot)
    }
  }

  /// Repeats what failed in a slot.
  mutating func retry(_ slot: LoadSlot, caller: Int) {
    guard case .failed(_, let failed) = self[slot] else { return }
    self[slot] = .waiting(
      Demand(
        callers: [caller], isCatchUp: failed.isCatchUp, isStaged: failed.isStaged,
        direction: failed.direction))
  }

  mutating func send(
    _ key: String, _ policy: PageCachePolicy, for fill: Fill<Item, ID>, at slot: LoadSlot,
    _ context: ListContext<Item, ID>
  ) {
    guard var demand = self[slot].demand else { return }
    var fill = fill
    if let side = slot.side,
      lookahead.handOver(fill.leadsOn ? key : nil, at: side, to: &demand, in: &dispatch)
    {
      fill.tookEarlyRequest = true
    } else {
      demand.flight = dispatch.fetch(key, policy, isUrgent: demand.isUrgent, context)
    }
    self[slot] = .running(fill, demand)
  }

  /// Has the pages of `keys` follow the one that an edge is loading. With nil, it is loading none.
  mutating func loadAhead(
    _ keys: [String]?, at side: PageDirection, _ policy: PageCachePolicy, _ context: ListContext<Item, ID>
  ) {
    guard let keys else { return lookahead.cancel(at: side, in: &dispatch) }
    lookahead.load(keys, at: side, policy, in: &dispatch, context)
  }

  /// Drops a fill's progress but not its callers, so that it begins again from the timeline as it is now.
  mutating func requeue(_ slot: LoadSlot, addingEmptyPages count: Int = 0) {
    guard var demand = self[slot].demand else { return }
    dispatch.cancel(demand)
    demand.flight = nil
    demand.emptyPages += count
    self[slot] = .waiting(demand)
  }

  mutating func stop(_ slot: LoadSlot) { end(slot, as: .idle) }

  mutating func stopFills() { for slot in slots { stop(slot) } }

  mutating func rest(_ slot: LoadSlot) { end(slot, as: .resting) }

  mutating func fail(_ slot: LoadSlot, with error: PaginatorError) {
    if let demand = self[slot].demand { end(slot, as: .failed(error, demand)) }
  }

  /// The edge is another page now, so whatever was under way or had failed there is void.
  mutating func edgeDidMove(_ side: PageDirection, rests: Bool) {
    // A catch-up that chased the edge would push the other one out in turn, for ever.
    guard let demand = self[.edge(side)].demand, !demand.callers.isEmpty, !demand.isCatchUp else {
      return end(.edge(side), as: rests ? .resting : .idle)
    }
    requeue(.edge(side))
  }

  /// Lets the gaps that are resting, and with `clearingErrors` those that have failed, be filled again.
  mutating func wake(clearingErrors: Bool = false) {
    for slot in slots {
      if case .resting = self[slot] { self[slot] = .idle }
      if case .failed = self[slot], clearingErrors { self[slot] = .idle }
    }
  }

  private mutating func end(_ slot: LoadSlot, as state: GapState) {
    dispatch.end(self[slot].demand)
    self[slot] = state
  }

  private mutating func hasten(_ slot: LoadSlot) {
    guard var demand = self[slot].demand, !demand.isUrgent else { return }
    demand.isUrgent = true
    dispatch.raise(demand)
    self[slot].demand = demand
  }

  // MARK: - Both

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    if case .running(var load, let demand) = reloadState {
      load.apply(edit, context: context)
      reloadState = .running(load, demand)
    }
    for slot in slots {
      guard case .running(var fill, let demand) = self[slot] else { continue }
      fill.apply(edit, context: context)
      self[slot] = .running(fill, demand)
    }
  }

  /// Returns whether a running reload has read that place already.
  mutating func doubtReloadedPage(at target: InsertionTarget<ID>) -> Bool {
    guard case .running(var load, let demand) = reloadState, load.doubtPage(at: target) else { return false }
    reloadState = .running(load, demand)
    return true
  }

  /// A caller has been cancelled. Its load goes on only if someone else wants it, and the first load also while
  /// a fill waits for it.
  mutating func withdraw(_ caller: Int, hasLoaded: Bool) {
    resume(caller)
    settlingCallers.removeAll { $0 == caller }
    changeReloadDemand { $0.callers.removeAll { $0 == caller } }
    for slot in slots where self[slot].demand?.callers.contains(caller) == true {
      self[slot].demand?.callers.removeAll { $0 == caller }
      if self[slot].demand?.isWanted == false { rest(slot) }
    }
    let isAwaited = !hasLoaded && slots.contains { self[$0].demand != nil }
    if reload?.demand.isWanted == false, !isAwaited { endReload() }
  }

  mutating func keepCopy(of page: PaginatorPage<Item>, pageSize: Int) {
    dispatch.keepCopy(of: page, pageSize: pageSize)
  }

  mutating func resume(_ caller: Int) { dispatch.resume([caller]) }

  mutating func resumeWhenSettled(_ caller: Int) { settlingCallers.append(caller) }

  mutating func noteUse(of page: PageID) { dispatch.noteUse(of: page) }

  /// What the shell is to do after this event.
  mutating func takeEffects() -> [ListEffect<Item>] {
    if !settlingCallers.isEmpty, demands.isEmpty {
      dispatch.resume(settlingCallers)
      settlingCallers = []
    }
    return dispatch.takeEffects()
  }
}
