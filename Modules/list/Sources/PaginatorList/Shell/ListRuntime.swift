import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Feeds events to a list one at a time, and performs its effects in order, outside the lock.
///
/// `Sendable` is guarded by the lock of the current feed's table, and for what is read without that by
/// `frontLock`. The list calls the app's `id`, filter and merge closures during a turn. Should one of them,
/// or an item's `deinit`, call back in, that call waits until the lock is released.
final class ListRuntime<Item: Sendable, ID: Hashable & Sendable>: PublishingList, @unchecked Sendable {
  typealias Member = TableMember<Item, ID>
  typealias Snapshot = PagedListSnapshot<Item, ID>
  /// Receives each snapshot, and nil when the list is gone.
  typealias Observer = @Sendable (Snapshot?) -> Void

  final class State {
    let content: ListContent<Item, ID>
    var member: Member
    /// For the feed before a switch, while its rows are still shown.
    var kept: Member?
    var home: ListHome<ID>?
    var callers: [Int: @Sendable () -> Void] = [:]
    var observers: [UUID: Observer] = [:]
    var lastCaller = 0
    /// The published snapshot is a preview's, and stays.
    var isFixed = false
    var jobs: [() -> Void] = []

    init(content: ListContent<Item, ID>, member: Member) {
      self.content = content
      self.member = member
    }

    var machine: ListMachine { content.machine }

    func take(_ news: [ItemChange<Item, ID>], of sender: Member) {
      if sender === member || sender === kept { content.take(news, areOfKeptRows: sender === kept) }
    }

    func addCaller(_ completion: @escaping @Sendable () -> Void) -> Int {
      lastCaller += 1
      callers[lastCaller] = completion
      return lastCaller
    }
  }

  let identity: ItemIdentity
  /// Touched only by the thread that is draining the jobs.
  var executions: [Int: PaginatorExecution] = [:]

  private let jobs = JobQueue()
  private let ungrouped = UngroupedFeeds<Item>()
  private let state: State
  /// Whether the list has had a turn in this event.
  private var hasHadTurn = false
  /// Those of this event's turns. Nil if there are none, as after most appearances.
  private var effects: [(effect: ListEffect, member: Member)]?
  /// That of the published snapshot.
  private var outline: ListOutline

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
    outline = content.outline
    published = content.snapshot(of: outline)
    whenFree { [self] table in
      table.event { join(state.member) }
    }
  }

  var snapshot: Snapshot { frontLock.withLock { published } }

  /// Of the current feed. It stays so for whoever holds that table's lock.
  var member: Member { frontLock.withLock { current } }

  var table: ItemTable<Item, ID> { frontLock.withLock { current.table } }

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

  /// Runs `body` under the lock of the list's table. During an event it runs afterwards.
  func whenFree(_ body: @escaping (ItemTable<Item, ID>) -> Void) {
    while true {
      let table = table
      let isCurrent = table.lock.run {
        // The list may have switched to another table while this thread waited.
        guard self.table === table else { return false }
        if table.isInEvent { Visit.afterwards { self.whenFree(body) } } else { body(table) }
        return true
      }
      if isCurrent { return }
    }
  }

  /// Runs an event that begins with a turn of this list.
  func send(_ event: @escaping (State) -> Void) {
    whenFree { [self] table in table.event { takeTurn(event) } }
  }

  /// Likewise, and gives what the turn does. That is nil if it has to wait for the end of another event.
  func ask<Value>(_ event: @escaping (State) -> Value?) -> Value? {
    var value: Value?
    send { value = event($0) }
    return value
  }

  /// Runs an event on behalf of a caller, who is called back once its outcome is in the snapshot.
  func call(
    completion: @escaping @Sendable () -> Void, _ event: @escaping (State, _ caller: Int) -> Void
  ) -> PaginatorExecution {
    execution(
      for: ask { state in
        let caller = state.addCaller(completion)
        event(state, caller)
        return caller
      })
  }

  /// Changes the machine during an event of the table, and tells the table of the rows that have come.
  func takeTurn(_ body: (State) -> Void) {
    let (member, content) = (state.member, state.content)
    let clock = member.clock
    content.machine.beginEvent(now: clock.timestamp(), uptime: clock.uptime)
    body(state)
    if !hasHadTurn { member.table.family.publishAfterEvent(self) }
    hasHadTurn = true
    let new = content.endEvent()
    if !new.isEmpty { effects = (effects ?? []) + new.map { ($0, member) } }
    if let unreported = content.unreported {
      content.unreported = nil
      let table = member.table
      for (rows, areStale) in unreported {
        table.changing { table.take(rows, areStale: areStale, from: member) }
      }
    }
    if let old = state.kept, !content.list.isOldFeed {
      state.kept = nil
      state.jobs.append(old.leave)
    }
  }

  /// Ends an event, when every list has had its turns.
  func publish() {
    hasHadTurn = false
    if !state.isFixed { publishSnapshot() }
    if let effects {
      self.effects = nil
      for (effect, member) in effects { queue(effect, of: member) }
    }
    state.scheduleSave(by: self)
    jobs.add(state.jobs)
    state.jobs = []
    // Only now, so that the first rows do not compete with edits that they do not need.
    guard state.content.hasLoaded else { return }
    state.member.table.log?.readRest()
    state.member.feed.log?.readRest()
  }

  private func queue(_ effect: ListEffect, of member: Member) {
    guard case .resume(let caller) = effect else {
      let moment = state.member.table.clock.moment
      return state.jobs.append { [home = state.home?.keeper] in
        self.perform(effect, for: member, at: moment, home: home)
      }
    }
    if !state.machine.loads.owes(caller), let resume = state.callers.removeValue(forKey: caller) {
      state.jobs.append(resume)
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
    let new = state.content.outline
    guard new != outline else { return }
    outline = new
    publish(state.content.snapshot(of: new))
  }

  private func publish(_ new: Snapshot) {
    let old = snapshot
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
    var caller: Int?
    func takeTurn(_ command: (ListContent<Item, ID>, _ caller: Int) -> Void) {
      self.takeTurn { state in
        let number = state.addCaller(completion)
        caller = number
        command(state.content, number)
      }
    }
    whenFree { [self] table in
      guard paginator !== state.member.paginator else {
        return table.event { takeTurn { $0.perform(.start, caller: $1) } }
      }
      let new = directory.member(for: paginator)
      // Both locks are held, since the list's state passes from one to the other.
      new.table.lock.run {
        guard !new.table.isInEvent else {
          Visit.afterwards {
            _ = self.switchFeed(
              to: paginator, debounce: debounce, keepingRows: keepingRows, completion: completion)
          }
          return
        }
        new.table.event {
          state.savePlace()
          state.home?.saving = .over
          // A feed that never got to show a row has nothing left to keep.
          if state.kept == nil { state.kept = state.member } else { state.jobs.append(state.member.leave) }
          enter(new)
          takeTurn { $0.switchFeed(to: feed, keepingRows: keepingRows, debounce: debounce, caller: $1) }
        }
      }
    }
    return execution(for: caller)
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
    state.content.list.share(member.table.family.habit)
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
        let shown = self?.ask { [$0.kept, $0.member].compactMap { $0 } } ?? []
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
