import PaginatorAsync

/// What the state machine asks its shell to do.
enum ListEffect<Item: Sendable> {
  case fetch(ticket: Int, PaginatorFetchRequest)
  /// Someone now waits for a fetch that was a prefetch.
  case raise(ticket: Int, PaginatorFetchRequest)
  case noteUse(PageID)
  case keepCopy(PaginatorPage<Item>, pageSize: Int)
  case wait(ticket: Int, Duration)
  /// It does nothing to a fetch that has been answered.
  case cancel(ticket: Int)
  /// A command's outcome is in the snapshot.
  case resume(caller: Int)
}

/// Hands out tickets, and collects the effects of one event.
struct LoadDispatch<Item: Sendable> {
  private var effects: [ListEffect<Item>] = []
  private var lastTicket = 0

  mutating func fetch<ID>(
    _ key: String, _ policy: PageCachePolicy, isUrgent: Bool, _ context: ListContext<Item, ID>
  ) -> Demand.Flight {
    var request = PaginatorFetchRequest(key: key, pageSize: context.pageSize)
    request.cachePolicy = policy
    (request.priority, request.isPrefetch) = isUrgent ? (.high, false) : (.medium, true)
    lastTicket += 1
    effects.append(.fetch(ticket: lastTicket, request))
    return Demand.Flight(ticket: lastTicket, request: request, sentAt: context.uptime)
  }

  mutating func wait(_ delay: Duration) -> Demand.Flight {
    lastTicket += 1
    effects.append(.wait(ticket: lastTicket, delay))
    return Demand.Flight(ticket: lastTicket)
  }

  mutating func raise(_ demand: Demand) {
    guard let flight = demand.flight, var request = flight.request else { return }
    (request.priority, request.isPrefetch) = (.high, false)
    effects.append(.raise(ticket: flight.ticket, request))
  }

  mutating func cancel(_ demand: Demand) {
    if let flight = demand.flight { effects.append(.cancel(ticket: flight.ticket)) }
  }

  mutating func end(_ demand: Demand?) {
    guard let demand else { return }
    cancel(demand)
    resume(demand.callers)
  }

  mutating func resume(_ callers: [Int]) { effects += callers.map(ListEffect.resume) }

  mutating func noteUse(of page: PageID) { effects.append(.noteUse(page)) }

  mutating func keepCopy(of page: PaginatorPage<Item>, pageSize: Int) {
    effects.append(.keepCopy(page, pageSize: pageSize))
  }

  mutating func takeEffects() -> [ListEffect<Item>] {
    defer { effects = [] }
    return effects
  }
}
