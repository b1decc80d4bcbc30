import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What a list asks its shell to do.
indirect enum ListEffect {
  case fetch(ticket: Int, PaginatorFetchRequest)
  /// Someone now waits for a fetch that was a prefetch.
  case raise(ticket: Int, PaginatorFetchRequest)
  case noteUse(PageID)
  case wait(ticket: Int, Duration)
  case recallPlace(ticket: Int)
  /// It does nothing to a fetch that has been answered.
  case cancel(ticket: Int)
  /// A command's outcome is in the snapshot.
  case resume(caller: Int)
}

/// What is loading, has failed or is resting, and who waits for it. Each request has a ticket, and a reply
/// under a ticket that is no longer out is ignored.
final class LoadTable {
  struct Failure {
    let goal: Load.Goal
    let order: Load.Order
    let error: PaginatorError
    /// The key of the reader's page at the time.
    var readersKey: String?
  }

  let pageSize: Int
  private(set) var loads: [Load] = []
  private(set) var failures: [Failure] = []
  /// The goals that scrolling is not to start until another row appears.
  var resting: Set<Load.Goal> = []
  /// The event, and its time.
  var moment = (event: 0, uptime: Duration.zero)
  /// Those of the edge loads that have ended in this event. The next load there takes over what was loading
  /// ahead.
  private var spareInquiries: [Load.Goal: Inquiry] = [:]
  private var settlingCallers: [Int] = []
  private var effects: [ListEffect] = []
  private var lastTicket = 0
  private var lastUsedKey: String?

  init(pageSize: Int) { self.pageSize = pageSize }

  subscript(goal: Load.Goal) -> Load? { loads.first { $0.goal == goal } }

  func failure(of goal: Load.Goal) -> Failure? { failures.first { $0.goal == goal } }

  func owes(_ caller: Int) -> Bool { loads.contains { $0.callers.contains(caller) } }

  // MARK: - Beginning and ending

  /// Starts a load, or joins the one that has the same goal. That begins anew if it is to `restart`.
  @discardableResult
  func request(
    _ goal: Load.Goal, _ order: Load.Order = Load.Order(), for callers: [Int], restarts: Bool = false
  ) -> Load {
    let running = self[goal]
    if let running, !restarts {
      running.callers += callers
      hasten(running)
      return running
    }
    let load = Load(goal, order: order)
    load.callers = (running?.callers ?? []) + callers
    if let running { stop(running) }
    add(load)
    return load
  }

  /// Asks for a load on the reader's behalf, unless it has failed or is resting. Gives it if it is new.
  @discardableResult
  func want(_ goal: Load.Goal, isUrgent: Bool) -> Load? {
    if let running = self[goal] {
      if isUrgent { hasten(running) }
      return nil
    }
    guard !resting.contains(goal), failure(of: goal) == nil else { return nil }
    let load = Load(goal)
    load.isUrgent = isUrgent
    load.inquiry = spareInquiries.removeValue(forKey: goal) ?? load.inquiry
    add(load)
    return load
  }

  func finish(_ load: Load) {
    if case .edge = load.goal {
      spareInquiries[load.goal].map(cancelFlights)
      load.inquiry.endStep()
      spareInquiries[load.goal] = load.inquiry
      load.inquiry = Inquiry()
    }
    stop(load)
  }

  func stop(_ load: Load) {
    loads.removeAll { $0 === load }
    cancelFlights(of: load.inquiry)
    if let timer = load.timer { effects.append(.cancel(ticket: timer)) }
    resume(load.callers)
  }

  func rest(_ load: Load) {
    stop(load)
    resting.insert(load.goal)
  }

  func fail(_ load: Load, with error: PaginatorError, readersKey: String? = nil) {
    stop(load)
    failures.append(Failure(goal: load.goal, order: load.order, error: error, readersKey: readersKey))
  }

  func stopAll(where matches: (Load) -> Bool = { _ in true }) {
    for load in loads where matches(load) { stop(load) }
  }

  func forgetFailures(where matches: (Load.Goal) -> Bool = { _ in true }) {
    if !failures.isEmpty { failures.removeAll { matches($0.goal) } }
  }

  // MARK: - Callers

  func resume(_ callers: [Int]) { effects += callers.map(ListEffect.resume) }

  func resumeWhenSettled(_ caller: Int) { settlingCallers.append(caller) }

  // MARK: - Requests

  /// Sends what a load's step has asked for, and cancels what it no longer needs.
  func sendNeeded(of load: Load) {
    let inquiry = load.inquiry
    let needed = Set(inquiry.needed.map(\.ask))
    for flight in inquiry.flights where !needed.contains(flight.ask) && !inquiry.ahead.contains(flight.ask) {
      effects.append(.cancel(ticket: flight.ticket))
      inquiry.flights.removeAll { $0.ticket == flight.ticket }
    }
    for (ask, policy) in inquiry.needed where !inquiry.knows(ask) {
      send(ask, policy, isUrgent: load.isUrgent, in: inquiry)
    }
    if load.isUrgent { hasten(load) }
  }

  func sendAhead(_ ask: Ask, _ policy: PageCachePolicy, of load: Load) {
    guard !load.inquiry.knows(ask), load.inquiry.ahead.insert(ask).inserted else { return }
    send(ask, policy, isUrgent: false, in: load.inquiry)
  }

  /// Has a load wait for the effect that `effect` makes of a ticket.
  func delay(_ load: Load, until effect: (Int) -> ListEffect) {
    lastTicket += 1
    load.timer = lastTicket
    load.isDue = false
    effects.append(effect(lastTicket))
  }

  /// Takes back a ticket. Nil if it is no longer out.
  func claim(_ ticket: Int) -> (load: Load, flight: Inquiry.Flight)? {
    for load in loads {
      guard let index = load.inquiry.flights.firstIndex(where: { $0.ticket == ticket }) else { continue }
      return (load, load.inquiry.flights.remove(at: index))
    }
    return nil
  }

  /// Tells the caches when the reader has come to another page.
  func noteUse(of key: String) {
    guard key != lastUsedKey else { return }
    lastUsedKey = key
    effects.append(.noteUse(PageID(key: key, pageSize: pageSize)))
  }

  /// What the shell is to do after this event.
  func takeEffects() -> [ListEffect] {
    if !spareInquiries.isEmpty {
      for side in PageDirection.both { spareInquiries.removeValue(forKey: .edge(side)).map(cancelFlights) }
    }
    if loads.isEmpty, !settlingCallers.isEmpty {
      resume(settlingCallers)
      settlingCallers = []
    }
    defer { effects = [] }
    return effects
  }

  private func add(_ load: Load) {
    forgetFailures { $0 == load.goal }
    resting.remove(load.goal)
    loads.append(load)
  }

  private func hasten(_ load: Load) {
    load.isUrgent = true
    let inquiry = load.inquiry
    for (index, flight) in inquiry.flights.enumerated() where flight.request.isPrefetch {
      guard inquiry.needed.contains(where: { $0.ask == flight.ask }) else { continue }
      inquiry.flights[index].request.priority = .high
      inquiry.flights[index].request.isPrefetch = false
      effects.append(.raise(ticket: flight.ticket, inquiry.flights[index].request))
    }
  }

  private func send(_ ask: Ask, _ policy: PageCachePolicy, isUrgent: Bool, in inquiry: Inquiry) {
    let isSavedList = ask.key == PageID.savedList.key
    var request = PaginatorFetchRequest(
      key: ask.key, pageSize: isSavedList ? PageID.savedList.pageSize : pageSize)
    request.cachePolicy = policy
    request.wantsOverlap = ask.wantsOverlap
    request.priority = isUrgent ? .high : .medium
    request.isPrefetch = !isUrgent
    lastTicket += 1
    inquiry.flights.append(
      Inquiry.Flight(
        ask: ask, ticket: lastTicket, request: request, sentInEvent: moment.event, sentAt: moment.uptime))
    effects.append(.fetch(ticket: lastTicket, request))
  }

  private func cancelFlights(of inquiry: Inquiry) {
    effects += inquiry.flights.map { .cancel(ticket: $0.ticket) }
    inquiry.flights = []
  }
}
