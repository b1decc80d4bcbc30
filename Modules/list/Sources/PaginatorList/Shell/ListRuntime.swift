import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Feeds events to a list one at a time, and performs its effects in order, outside the lock.
///
/// `Sendable` is guarded by the lock of the current feed's table, and for what is read without that by
/// `frontLock`. The list calls the app's `id`, filter and merge closures during a turn. Should one of them,
/// or an item's `deinit`, call back in, that call waits until the lock is released.
final class ListRuntime<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  typealias Member = TableMember<Item, ID>
  typealias Snapshot = PagedListSnapshot<Item, ID>
  /// Receives each snapshot, and nil when the list is gone.
  typealias Observer = @Sendable (Snapshot?) -> Void

  struct State {
    let content: ListContent<Item, ID>
    var member: Member
    /// For the feed before a switch, while its rows are still shown.
    var kept: Member?
    var home: ListHome<ID>?
    var callers: [Int: @Sendable () -> Void] = [:]
    var observers: [UUID: Observer] = [:]
    var lastNumber = 0
    /// The published snapshot is a preview's, and stays.
    var isFixed = false
    var jobs: [() -> Void] = []

    var machine: ListMachine { content.machine }

    func take(_ news: [ItemChange<Item, ID>], of sender: Member) {
      if sender === member || sender === kept { content.take(news, areOfKeptRows: sender === kept) }
    }

    mutating func newNumber() -> Int {
      lastNumber += 1
      return lastNumber
    }
  }

  let identity: ItemIdentity
  /// Touched only by the thread that is draining the jobs.
  var executions: [Int: PaginatorExecution] = [:]

  private let jobs = JobQueue()
  private let ungrouped = UngroupedFeeds<Item>()
  private var state: State
  /// The effects of this event's turns, or nil if the list has had none.
  private var effects: [(effect: ListEffect, member: Member)]?

  private let frontLock = NSLock()
  private var published: Snapshot
  private var current: Member
  private var directory: FeedDirectory<Item, ID>

  init(content: ListContent<Item, ID>, paginator: any Paginator<Item>, sharing table: ItemTable<Item, ID>?) {
    let identify = content.identify
    identity = ItemIdentity { ($0 as? Item).map { AnyHashable(identify($0)) } }
    directory = FeedDirectory(sharing: table, identify: identify)
    current = directory.member(for: paginator)
    state = State(content: content, member: current)
    published = content.snapshot
    whenFree { [self] table in
      table.event { join(state.member) }
    }
  }

  var snapshot: Snapshot { frontLock.withLock { published } }

  /// Of the current feed. It stays so for whoever holds that table's lock.
  var member: Member { frontLock.withLock { current } }

  var table: ItemTable<Item, ID> { member.table }

  func close() {
    send { state in
      state.jobs.append { [observers = state.observers] in
        for observer in observers.values { observer(nil) }
      }
      state.observers = [:]
      state.savePlace()
      if let keeper = state.home.take()?.keeper { Visit.afterwards(keeper.listDidClose) }
      state.content.close()
      state.jobs.append(state.member.leave)
    }
  }

  func fix(_ snapshot: Snapshot) {
    send { [self] state in
      state.isFixed = true
      frontLock.withLock { published = snapshot }
    }
  }

  // MARK: - Events

  /// Runs `body` under the lock of the list's table. During an event it gives nil, and runs afterwards.
  @discardableResult
  func whenFree<Value>(_ body: @escaping (ItemTable<Item, ID>) -> Value) -> Value? {
    while true {
      let table = table
      let outcome: Value?? = table.lock.run {
        // The list may have switched to another table while this thread waited.
        guard self.table === table else { return nil }
        guard table.isInEvent else { return .some(body(table)) }
        Visit.afterwards { self.whenFree(body) }
        return .some(nil)
      }
      if let outcome { return outcome }
    }
  }

  /// Runs an event that begins with a turn of this list.
  @discardableResult
  func send<Value>(_ event: @escaping (inout State) -> Value) -> Value? {
    whenFree { [self] table in table.event { takeTurn(event) } }
  }

  /// Runs an event on behalf of a caller, who is called back once its outcome is in the snapshot.
  func call(
    completion: @escaping @Sendable () -> Void, _ event: @escaping (inout State, _ caller: Int) -> Void
  ) -> PaginatorExecution {
    execution(for: whenFree { [self] table in table.event { takeTurn(completion: completion, event) } })
  }

  /// Changes the machine during an event of the table, and tells the table of the rows that have come.
  @discardableResult
  func takeTurn<Value>(_ body: (inout State) -> Value) -> Value {
    let (member, table) = (state.member, state.member.table)
    state.machine.beginEvent(now: member.paginator.clock.timestamp(), uptime: member.paginator.clock.uptime)
    let value = body(&state)
    if effects == nil { table.publishAfterEvent(self) }
    effects = (effects ?? []) + state.content.endEvent().map { ($0, member) }
    let unreported = state.content.unreported
    state.content.unreported = []
    for (rows, areStale) in unreported {
      table.changing { table.take(rows, areStale: areStale, from: member) }
    }
    if !state.content.list.isOldFeed, let old = state.kept.take() { state.jobs.append(old.leave) }
    return value
  }

  /// Ends an event, when every list has had its turns.
  func publish() {
    if !state.isFixed { publishSnapshot() }
    for (effect, member) in effects.take() ?? [] {
      guard case .resume(let caller) = effect else {
        let moment = state.member.table.clock.moment
        state.jobs.append { [home = state.home?.keeper] in
          self.perform(effect, for: member, at: moment, home: home)
        }
        continue
      }
      if !state.machine.loads.owes(caller), let resume = state.callers.removeValue(forKey: caller) {
        state.jobs.append(resume)
      }
    }
    state.scheduleSave(by: self)
    jobs.add(state.jobs)
    state.jobs = []
    // Only now, so that the first rows do not compete with edits that they do not need.
    guard state.content.hasLoaded else { return }
    state.member.table.log?.readRest()
    state.member.feed.log?.readRest()
  }

  private func takeTurn(completion: @escaping @Sendable () -> Void, _ event: (inout State, Int) -> Void)
    -> Int
  {
    takeTurn { state in
      let caller = state.newNumber()
      state.callers[caller] = completion
      event(&state, caller)
      return caller
    }
  }

  /// Cancelling it ends the caller's wait. The machine is not told, so the load goes on.
  private func execution(for caller: Int?) -> PaginatorExecution {
    guard let caller else { return .finished }
    return PaginatorExecution { [weak self] in
      self?.send { state in
        if let resume = state.callers.removeValue(forKey: caller) { state.jobs.append(resume) }
      }
    }
  }

  private func publishSnapshot() {
    let (old, new) = (snapshot, state.content.snapshot)
    guard !new.isUnchanged(since: old) else { return }
    frontLock.withLock { published = new }
    // The old snapshot rides along, so that its items are let go outside the lock.
    state.jobs.append { [observers = state.observers] in
      for observer in observers.values { observer(new) }
      withExtendedLifetime(old) {}
    }
  }

  // MARK: - What the table asks, between turns

  func content(showing member: Member) -> ListContent<Item, ID>? {
    member === state.member ? state.content : nil
  }

  func holds(_ id: ID, of member: Member) -> Bool {
    let isShown = member === (state.kept ?? state.member) && state.content.holds(id)
    return isShown || member === state.member && state.content.pending.isInsert(id)
  }

  /// The feed that a row belongs to. After a switch that keeps rows, the other feed follows, if it is of the
  /// same account and has a table of its own.
  func members(editing id: ID) -> [Member] {
    let table = table
    return table.lock.run {
      guard self.table === table, !table.isInEvent, let kept = state.kept else { return [member] }
      let both = holds(id, of: kept) ? [kept, state.member] : [state.member, kept]
      let isOneAccount = kept.paginator.configuredGroup === state.member.paginator.configuredGroup
      return isOneAccount && kept.table !== table ? both : [both[0]]
    }
  }

  // MARK: - Feeds

  func switchFeed(
    to paginator: any Paginator<Item>, debounce: Duration?, keepingRows: Bool,
    completion: @escaping @Sendable () -> Void
  ) -> PaginatorExecution {
    let feed = SourceFacts.Declared(by: paginator)
    let caller: Int?? = whenFree { [self] table in
      guard paginator !== state.member.paginator else {
        return table.event { takeTurn(completion: completion) { $0.content.perform(.start, caller: $1) } }
      }
      let new = directory.member(for: paginator)
      // Both locks are held, since the list's state passes from one to the other.
      return new.table.lock.run {
        guard !new.table.isInEvent else {
          Visit.afterwards {
            _ = self.switchFeed(
              to: paginator, debounce: debounce, keepingRows: keepingRows, completion: completion)
          }
          return nil
        }
        return new.table.event {
          state.savePlace()
          state.home?.saving = .over
          // A feed that never got to show a row has nothing left to keep.
          if state.kept == nil { state.kept = state.member } else { state.jobs.append(state.member.leave) }
          enter(new)
          return takeTurn(completion: completion) { state, caller in
            state.content.switchFeed(
              to: feed, keepingRows: keepingRows, debounce: debounce, caller: caller
            )
          }
        }
      }
    }
    return execution(for: caller ?? nil)
  }

  /// Takes the list, with its rows, from its paginator's own table to the shared items that another list has
  /// brought.
  func followPaginator(from old: Member) {
    whenFree { [self] _ in
      guard state.member === old, old.table.pending.isEmpty, let feed = old.feed.successor else { return }
      feed.table.lock.run {
        guard !feed.table.isInEvent else { return }
        feed.table.event {
          feed.table.changing { feed.inherit(from: old.feed) }
          state.jobs.append(old.leave)
          enter(Member(of: feed, paginator: old.paginator))
          takeTurn { $0.content.reportEveryRow() }
        }
      }
    }
  }

  private func enter(_ new: Member) {
    state.member = new
    frontLock.withLock { current = new }
    join(new)
  }

  private func join(_ member: Member) {
    member.list = self
    state.content.feed = member.feed
    member.table.changing {
      member.feed.attach(to: member.paginator)
      member.table.add(member)
    }
    if member.paginator.configuredGroup == nil, let account = directory.account {
      adopt(member.paginator, into: account)
    }
    Visit.afterwards {
      let observation = member.paginator.observe { [weak self, weak member] change in
        if let member { self?.take(change, of: member) }
      }
      member.table.lock.run { member.observation = observation }
    }
  }

  private func adopt(_ paginator: any Paginator<Item>, into account: PaginatorGroup) {
    // The eraser keeps `ungrouped` alive, so its address stays its own.
    let isLive = account.eraseOnPurge("\(ObjectIdentifier(ungrouped))") { [weak self, ungrouped] completion in
      ungrouped.clear { [weak self] error in
        let shown = self?.send { [$0.kept, $0.member].compactMap { $0 } } ?? []
        for member in shown where ungrouped.contains(member.paginator) {
          member.feed.take(PaginatorChange(.purged))
          self?.take(PaginatorChange(.purged), of: member)
        }
        completion(Result(failure: error))
      }
    }
    if isLive { ungrouped.add(paginator, to: account) }
  }

  private func take(_ change: PaginatorChange, of member: Member) {
    guard change.kind == .purged || change.kind == .invalidated else { return }
    send { state in
      guard member === state.member || member === state.kept else { return }
      if change.kind == .purged {
        state.content.feedWasPurged(isCurrent: member === state.member)
      } else if member === state.member {
        state.machine.feedWasInvalidated()
      }
    }
  }
}
