import Foundation
import PaginatorAsync

/// Feeds events to a ``ListMachine`` one at a time, and performs its effects in order, outside the lock.
/// `Sendable` is guarded by `turn`, and for the snapshot by `snapshotLock`.
///
/// The machine calls the app's `id`, filter and merge closures during a turn. Should one of them, or an item's
/// `deinit`, call back in, that event waits until the turn is over.
final class ListRuntime<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  typealias Snapshot = PagedListSnapshot<Item, ID>
  /// Receives each snapshot, and nil when the list is gone.
  typealias Observer = @Sendable (Snapshot?) -> Void

  struct Feed {
    let paginator: any Paginator<Item>
    let observation: PaginatorExecution
  }

  struct State {
    var machine: ListMachine<Item, ID>
    var paginator: any Paginator<Item>
    /// The current paginator, and those whose rows are still shown.
    var feeds: [Feed] = []
    var callers: [Int: @Sendable () -> Void] = [:]
    var observers: [Int: Observer] = [:]
    var lastNumber = 0
    var editCount = 0
    var jobs: [() -> Void] = []

    mutating func newNumber() -> Int {
      lastNumber += 1
      return lastNumber
    }
  }

  private let turn = NSRecursiveLock()
  private var state: State
  private var isInTurn = false
  private var lateJobs: [() -> Void] = []
  private var isDraining = false
  /// Touched only by the thread that is draining.
  private var executions: [Int: PaginatorExecution] = [:]

  private let snapshotLock = NSLock()
  private var published: Snapshot

  init(machine: ListMachine<Item, ID>, paginator: any Paginator<Item>) {
    state = State(machine: machine, paginator: paginator)
    published = machine.snapshot
    watch(paginator)
  }

  deinit {
    for feed in state.feeds { feed.observation.cancel() }
  }

  func close() {
    send { state in
      state.jobs.append { [observers = state.observers] in for observer in observers.values { observer(nil) }
      }
      state.observers = [:]
      state.machine.close()
    }
  }

  var snapshot: Snapshot { snapshotLock.withLock { published } }

  /// Reads the state. Gives nil when called from inside a turn.
  func read<Value>(_ body: (borrowing State) -> Value?) -> Value? {
    let value: Value? = turn.withLock {
      guard !isInTurn else { return nil }
      isInTurn = true
      defer { isInTurn = false }
      return body(state)
    }
    drain()
    return value
  }

  /// Runs one event. Gives nil when called from inside a turn, and the event then runs after that turn.
  @discardableResult
  func send<Value>(_ event: @escaping (inout State) -> Value) -> Value? {
    let value: Value? = turn.withLock {
      guard !isInTurn else {
        lateJobs.append { self.send(event) }
        return nil
      }
      isInTurn = true
      defer { isInTurn = false }
      state.machine.beginEvent(now: state.paginator.clock.timestamp(), uptime: state.paginator.clock.uptime)
      let value = event(&state)
      queue(state.machine.endEvent())
      return value
    }
    drain()
    return value
  }

  /// Runs an event on behalf of a caller, who is called back once its outcome is in the snapshot.
  func call(
    completion: @escaping @Sendable () -> Void, _ event: @escaping (inout State, _ caller: Int) -> Void
  ) -> PaginatorExecution {
    let caller = send { state in
      let caller = state.newNumber()
      state.callers[caller] = completion
      event(&state, caller)
      return caller
    }
    guard let caller else { return .finished }
    return PaginatorExecution { [weak self] in self?.send { $0.machine.withdraw(caller: caller) } }
  }

  func watch(_ paginator: any Paginator<Item>) {
    let identity = ObjectIdentifier(paginator)
    let observation = paginator.observe { [weak self] change in
      self?.send { state in
        let isCurrent = ObjectIdentifier(state.paginator) == identity
        if change.kind == .purged { state.machine.feedWasPurged(isCurrent: isCurrent) }
        if change.kind == .invalidated, isCurrent { state.machine.feedWasInvalidated() }
      }
    }
    send { state in
      let isKnown = state.feeds.contains { $0.paginator === paginator }
      if isKnown {
        state.jobs.append(observation.cancel)
      } else {
        state.feeds.append(Feed(paginator: paginator, observation: observation))
      }
    }
  }

  private func queue(_ effects: [ListEffect<Item>]) {
    publish()
    if !state.machine.content.isOldFeed, state.feeds.contains(where: { $0.paginator !== state.paginator }) {
      let retired = state.feeds.filter { $0.paginator !== state.paginator }
      state.feeds = state.feeds.filter { $0.paginator === state.paginator }
      state.jobs.append { for feed in retired { feed.observation.cancel() } }
    }
    for effect in effects {
      if case .resume(let caller) = effect {
        if !state.machine.owes(caller), let resume = state.callers.removeValue(forKey: caller) {
          state.jobs.append(resume)
        }
      } else {
        state.jobs.append { [paginator = state.paginator] in self.perform(effect, on: paginator) }
      }
    }
  }

  private func publish() {
    let (old, new) = (snapshot, state.machine.snapshot)
    guard new.items.tree !== old.items.tree || !new.hasSameState(as: old) else { return }
    snapshotLock.withLock { published = new }
    // The old snapshot rides along, so that its items are let go outside the lock.
    state.jobs.append { [observers = state.observers] in
      for observer in observers.values { observer(new) }
      withExtendedLifetime(old) {}
    }
  }

  private func perform(_ effect: ListEffect<Item>, on paginator: any Paginator<Item>) {
    switch effect {
    case .fetch(let ticket, let request):
      executions[ticket] = paginator.fetch(request) { [weak self] result in
        self?.finish(ticket) { $0.receive(result, ticket: ticket) }
      }
    case .raise(let ticket, let request):
      switch paginator.state(key: request.key, pageSize: request.pageSize) {
      case .success, .error: break  // The reply has landed.
      case .loading, .absent:
        // A second fetch joins the first and lifts its request. The earlier reply uses the ticket up.
        let first = executions[ticket]
        perform(.fetch(ticket: ticket, request), on: paginator)
        let both = [first, executions[ticket]]
        executions[ticket] = PaginatorExecution { for execution in both { execution?.cancel() } }
      }
    case .noteUse(let page):
      paginator.noteUse(of: PaginatorFetchRequest(key: page.key, pageSize: page.pageSize))
    case .keepCopy(let page, let pageSize): paginator.keepCopy(of: page, pageSize: pageSize)
    case .wait(let ticket, let delay):
      executions[ticket] = paginator.clock.schedule(after: delay) { [weak self] in
        self?.finish(ticket) { $0.timerFired(ticket: ticket) }
      }
    case .cancel(let ticket): executions.removeValue(forKey: ticket)?.cancel()
    case .resume: break
    }
  }

  private func finish(_ ticket: Int, _ event: @escaping (inout ListMachine<Item, ID>) -> Void) {
    send { state in
      state.jobs.append { self.executions[ticket] = nil }
      event(&state.machine)
    }
  }

  /// One thread at a time runs the jobs, so they keep their order. Any other leaves its jobs to that one.
  private func drain() {
    var isMine = false
    while true {
      let jobs: [() -> Void] = turn.withLock {
        guard !isInTurn, isMine || !isDraining else { return [] }
        let jobs = state.jobs + lateJobs
        (state.jobs, lateJobs) = ([], [])
        isDraining = !jobs.isEmpty
        return jobs
      }
      guard !jobs.isEmpty else { return }
      isMine = true
      for job in jobs { job() }
    }
  }
}
