import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Decides the value of each item: the newer of its last edit and its page, with the pending edits on top.
///
/// A ``SharedItems`` is one, and a paginator that has none gets its own. `Sendable` is guarded by `lock`, which covers
/// its feeds, logs and lists, and the other tables of its family. Everything happens in an event:
///
/// 1. An edit changes the table, or a reply or command changes one list.
/// 2. Each list that has news takes a turn. It tells the table of its new rows, which may be news for other lists.
/// 3. When nobody has news, the lists publish their snapshots. Observers run once the lock is released.
final class ItemTable<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  typealias Version = ItemVersion<Item>
  typealias Record = SharedItems<Item, ID>.Record
  typealias Member = TableMember<Item, ID>
  typealias Feed = FeedEdits<Item, ID>

  /// What only shared items have.
  struct Sharing {
    let account: PaginatorGroup?
    let store: SharedStore<Record>?
    let merge: (@Sendable (Item, Item) -> Item)?
  }

  private struct WeakFeed {
    weak var feed: Feed?
  }

  let family: ItemFamily
  let ownEmbedding = Embedding<Item, ID>()
  let identify: @Sendable (Item) -> ID
  let sharing: Sharing?

  var values: ItemValues<Item, ID>
  var pending = PendingEdits<Item, ID>()
  /// The items that last came from a feed whose pages may not be cached. No store gets their values either.
  var uncacheableItems: Set<ID> = []
  /// Says which items its lists show, if the app has.
  var filter: (@Sendable (Item) -> Bool)?
  /// The rows whose `update` closures are running.
  var rowsInUpdate: [ID] = []
  /// Whether shared items have taken over one of its feeds.
  var hasSuccessor = false
  /// In the order of their numbers.
  private(set) var members: [Member] = []
  /// Theirs, for a search that needs no generic code.
  private var memberNumbers: [Int] = []
  private(set) var purgeCount = 0

  private let jobs = JobQueue()
  private var observers: [ID: [ItemObserver<Item>]] = [:]
  /// Those that have changed in this event. Their observers get only its outcome.
  private var observedChanges: Set<ID> = []
  private var weakFeeds: [WeakFeed] = []
  private var feedCountAfterSweep = 0
  private var membersWithNews: [Member] = []
  private var lastNumber = 0
  private var createdAt: Date
  private var store: SharedStore<Record>?
  private var openedLog: EditLog<Record, Item, ID>?
  /// The groups whose purge empties the table, and has yet to.
  private var groups: [PaginatorGroup] = []

  /// If `family` is given, its lock is held.
  init(
    identify: @escaping @Sendable (Item) -> ID, maxEdits: Int = 1000, sharing: Sharing? = nil,
    family: ItemFamily? = nil
  ) {
    self.family = family ?? ItemFamily(knownClock: nil)
    self.identify = identify
    self.sharing = sharing
    // A paginator's own table needs to keep no value that its lists let go: the memory cache has it.
    values = ItemValues(maxEdits: maxEdits, recentCount: sharing == nil ? 0 : 250)
    createdAt = self.family.clock.tick()
    store = sharing?.store
    ownEmbedding.table = self
    self.family.add(self)
    for group in [sharing?.account, store?.base.configuredGroup] { group.map(belong) }
  }

  var lock: TableLock { family.lock }
  var isInEvent: Bool { family.isInEvent }
  var isChanging: Bool { family.isChanging }

  var clock: TableClock {
    get { family.clock }
    set { family.clock = newValue }
  }

  /// Whether its account has logged out.
  var isClosed: Bool { sharing?.account?.isPurged == true }

  /// The feeds whose paginators are alive, though their lists may have closed.
  var feeds: [Feed] { weakFeeds.compactMap { $0.feed } }

  /// The log in the shared items' own store. It is opened at the first need, when the lists' clock is likely known.
  var log: EditLog<Record, Item, ID>? {
    guard openedLog == nil, let store else { return openedLog }
    openedLog = EditLog(
      store.records(on: clock.source), format: .shared, of: self, feed: nil, openedAt: createdAt)
    return openedLog
  }

  func newNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  // MARK: - Events

  /// Runs `body` under the lock. If it is called during an event, or an update of the row `id`, it gives nil and
  /// runs afterwards.
  @discardableResult
  func whenFree<Output>(for id: ID? = nil, _ body: @escaping () -> Output) -> Output? {
    lock.run {
      let isRowBusy = id.map(rowsInUpdate.contains) ?? false
      guard isInEvent || isRowBusy else { return body() }
      Visit.afterwards { self.whenFree(for: id, body) }
      return nil
    }
  }

  /// Runs an event that begins by changing the table. The lock is held, and no other event is running.
  @discardableResult
  func edit<Output>(_ body: () -> Output) -> Output {
    beginEvent()
    defer { endEvent() }
    return changing(body)
  }

  /// Runs an event. The lock is held, and no other event is running.
  func event(_ body: () -> Void) {
    beginEvent()
    body()
    endEvent()
  }

  private func beginEvent() {
    family.beginEvent()
    if groups.contains(where: \.isPurged) { changing(purge) }
  }

  private func endEvent() {
    family.finishEvent()
    if hasSuccessor { moveListsToSuccessors() }
  }

  /// A paginator's own table gives way to shared items, once its handles have no more use for it.
  private func moveListsToSuccessors() {
    for member in pending.isEmpty ? members : [] where member.feed.successor != nil {
      Visit.afterwards { [list = member.list] in list?.followPaginator(from: member) }
    }
  }

  /// A table that changes has a part in the end of the event. An appearance changes none.
  func changing<Output>(_ body: () -> Output) -> Output {
    if family.isInEvent { family.involve(self) }
    let wasChanging = family.isChanging
    family.isChanging = true
    defer { family.isChanging = wasChanging }
    return body()
  }

  func post(_ change: ItemChange<Item, ID>, to member: Member) {
    family.involve(self)
    if member.news.isEmpty { membersWithNews.append(member) }
    member.news.append(change)
  }

  /// Gives the items inside every row their newest values.
  func showEveryRowAnew() {
    for member in members { post(.links, to: member) }
    ownEmbedding.touchedRows.formUnion(observers.keys)
    family.involve(self)
  }

  /// Tells an item's observers, and the rows that hold it, that it may show otherwise.
  func noteChange(of id: ID) {
    tellObservers(of: id)
    guard ownEmbedding.isEmbedded else { return }
    ownEmbedding.announceChange(
      of: id, isInDoubt: values.edit(of: id, after: .distantPast)?.version.isInDoubt == true)
  }

  private func tellObservers(of id: ID) {
    guard observers[id] != nil else { return }
    observedChanges.insert(id)
    family.involve(self)
  }

  func add(_ observer: ItemObserver<Item>, of id: ID) {
    guard !observer.hasEnded else { return }
    observers[id, default: []].append(observer)
    jobs.add([{ [item = shownValue(of: id)] in observer.tell(item) }])
  }

  func remove(_ observer: ItemObserver<Item>, of id: ID) {
    observers[id]?.removeAll { $0 === observer }
    if observers[id]?.isEmpty == true { observers[id] = nil }
  }

  /// The item with its pending edits. A list may still make edits after a logout, which the account must not see.
  func shownValue(of id: ID) -> Item? {
    guard !isClosed else { return nil }
    let item = pending[id] == nil ? values[id]?.version.item : pending[id]?.shown
    return item.map { ownEmbedding.shown($0, id: id) }
  }

  private func deliverNews(to member: Member) {
    let news = member.news
    member.news = []
    guard let list = member.list else { return }
    if list.table === self {
      list.takeTurn { $0.take(news, of: member) }
    } else {
      // It has switched to a feed of another table, and only still shows rows of this one.
      jobs.add([{ list.send { $0.take(news, of: member) } }])
    }
  }

  // MARK: - Feeds and lists

  /// Takes the clock of the first feed, unless an account has given its own.
  private func adopt(_ source: any PaginatorClock) {
    if !family.knowsClock, !(source is SystemPaginatorClock) {
      let earlier = clock.now
      clock = TableClock(source)
      createdAt = clock.now
      if values.hasEdits { clock.pass(earlier) }
    }
    family.knowsClock = true
  }

  func add(_ feed: Feed, of paginator: any Paginator<Item>) {
    adopt(paginator.clock)
    // Sweeping when they have doubled costs each of them a constant.
    if weakFeeds.count >= 2 * feedCountAfterSweep {
      weakFeeds.removeAll { $0.feed == nil }
      feedCountAfterSweep = weakFeeds.count
    }
    weakFeeds.append(WeakFeed(feed: feed))
    if sharing != nil, sharing?.account == nil { paginator.configuredGroup.map(belong) }
  }

  func add(_ member: Member) {
    member.numbers = [newNumber()]
    members.append(member)
    memberNumbers.append(member.number)
    for id in pending.rows { post(.pending(id, pending[id]?.row(in: member.feed)), to: member) }
    log?.open()
    member.feed.log?.open()
  }

  func remove(_ member: Member) {
    members.removeAll { $0 === member }
    memberNumbers.removeAll { $0 == member.number }
    if members.isEmpty { sweep() }
  }

  func members(of feed: Feed) -> [Member] { members.filter { $0.feed === feed } }

  func member(numbered number: Int) -> Member? {
    let index = memberNumbers.firstIndex(afterAll: { $0 < number })
    return index < memberNumbers.count && memberNumbers[index] == number ? members[index] : nil
  }

  private func sweep() {
    ownEmbedding.keepRows { isShown($0, by: values[$0]?.holders ?? []) }
    values.sweep { isShown($0, by: $1) || ownEmbedding.isHeldByAnyRow($0) }
    uncacheableItems = uncacheableItems.filter { values[$0] != nil }
  }

  private func isShown(_ id: ID, by holders: [Int]) -> Bool {
    holders.contains { member(numbered: $0)?.holds(id) == true } || pending[id] != nil || observers[id] != nil
  }

  // MARK: - Logging out

  /// Forgets every item and edit. Pages that are left elsewhere may then lack an edit.
  func purge() {
    groups.removeAll(where: \.isPurged)
    purgeCount += 1
    openedLog.take()?.close()
    if let store = store.take() {
      Visit.afterwards { [clock = clock.source] in store.records(on: clock).erase { _ in } }
    }
    values.removeAll(at: clock.tick())
    for id in pending.rows { endPendingEdits(of: id) }
    pending = PendingEdits()
    uncacheableItems = []
    ownEmbedding.keepRows { _ in false }
    for id in observers.keys { tellObservers(of: id) }
  }

  private func belong(to group: PaginatorGroup) {
    guard !groups.contains(where: { $0 === group }), !group.isPurged || group === sharing?.account else {
      return
    }
    groups.append(group)
    store?.base.join(group)
    group.eraseOnPurge(UUID().uuidString) { [weak self, store] completion in
      // Any event finds that the group has been purged.
      self?.whenFree { self?.event {} }
      guard let store else { return completion(.success(())) }
      store.records(on: .system).erase { completion(Result(failure: $0)) }
    }
  }
}

extension ItemTable: AnyItemTable {
  var embedding: any AnyEmbedding { ownEmbedding }
  var hasNews: Bool { !membersWithNews.isEmpty || !ownEmbedding.touchedRows.isEmpty }

  func deliverNews() {
    while !membersWithNews.isEmpty { deliverNews(to: membersWithNews.removeFirst()) }
    let (touched, doubted) = (ownEmbedding.touchedRows, ownEmbedding.doubtedRows)
    guard !touched.isEmpty else { return }
    ownEmbedding.touchedRows = []
    ownEmbedding.doubtedRows = []
    for member in members {
      post(.touched(touched), to: member)
      for id in doubted { post(.doubt(id), to: member) }
    }
    for id in touched { tellObservers(of: id) }
  }

  func publish() {
    if values.isDueForSweep { changing(sweep) }
    while let id = observedChanges.popFirst() {
      jobs.add([
        { [item = shownValue(of: id), listening = observers[id] ?? []] in
          for observer in listening { observer.tell(item) }
        }
      ])
    }
  }

  func noteClockWasSetBack() {
    log?.noteClockWasSetBack()
    for feed in feeds { feed.log?.noteClockWasSetBack() }
  }
}
