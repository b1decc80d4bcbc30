import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// Three lists on two feeds, with every kind of edit, replies in any order, relaunches, failing stores, a clock that
/// is set back and a logout.
///
/// A list that is not stale must have every edit. So must a stale one, until something has been lost or forgotten.
final class EditModel {
  private typealias Items = SharedItems<EditedRow, Int>
  private typealias List = PagedListOf<EditedRow>

  private enum Sharing: CaseIterable { case none, withoutStore, withStore }

  private struct Pending {
    enum Kind {
      case mark(Int)
      case remove
      case draft(id: Int, willBeSent: Bool)
    }

    let handle: PagedPendingEdit<EditedRow>
    let kind: Kind
    let id: Int
    let feed: Int

    /// The ID that the server gives a draft.
    var sentID: Int? {
      if case .draft(let id, true) = kind { id } else { nil }
    }
  }

  /// The feed of each list.
  private static let feedOfList = [0, 0, 1]

  private var random: SeededRandom
  private let clock = ManualPaginatorClock(mode: .stepped)
  private let server = EditServer(account: 0)
  private let stores = [InMemoryPageStore<EditedRow>(), InMemoryPageStore()]
  private let archive = InMemoryPageStore<Items.Record>()
  private let sharing: Sharing
  private let maxEdits: Int
  private let storesCanMark: Bool
  private let hasFaults: Bool

  private var account = 0
  private var group = PaginatorGroup()
  private var isAlive = Box(true)
  private var items: Items?
  private var paginators: [CallbackPaginator<EditedRow>] = []
  private var lists: [List] = []
  private var pending: [Pending] = []
  private var expected = [EditExpectations(), EditExpectations()]
  /// Nothing has been lost or forgotten, and no edit has come too early to be made.
  private var isExact = true
  private var failing: InMemoryPageStore<EditedRow>.Operation?
  private var committedMarks: [Int: Int] = [:]
  private var latestTime = Date.distantPast
  private var lastNumber = 100
  private var trace: [String] = []

  static func run(seeds: Range<Int>) throws {
    for seed in seeds {
      let model = EditModel(seed: seed)
      do { try model.run() } catch let violation as Violation {
        throw Violation(description: model.trace.joined(separator: "\n") + "\nSeed \(seed): \(violation)")
      }
    }
  }

  private init(seed: Int) {
    random = SeededRandom(seed: seed)
    sharing = Sharing.allCases[random.int(below: 3)]
    let remembersFew = random.chance(0.25)
    maxEdits = sharing != .none && remembersFew ? 3 : 1000
    storesCanMark = random.chance(0.5)
    hasFaults = random.chance(0.5)
    isExact = maxEdits == 1000
    trace = ["sharing \(sharing), maxEdits \(maxEdits), stores can mark: \(storesCanMark)"]
  }

  private func run() throws {
    launch()
    for _ in 0..<120 {
      try step()
      if random.chance(0.7) { clock.settle() }
      try check()
    }
    // Once everything has been answered, a refresh gives the server's rows.
    while !pending.isEmpty {
      end(pending.count - 1)
      try check()
    }
    fail(nil)
    try answerEverything()
    note("every list is refreshed") { for list in lists { list.perform(.refresh) } }
    try answerEverything()
    for (list, feed) in zip(lists, Self.feedOfList) {
      let served = server.feeds[feed].prefix(4).compactMap { server.rows[$0.id] }
      try require(Array(list.snapshot.items) == served, "a refresh does not give the server's rows")
    }
  }

  private func step() throws {
    let index = random.int(below: lists.count)
    switch random.int(below: 100) {
    case 0..<25:
      guard !server.replies.isEmpty else { return }
      let (reply, succeeds) = (random.int(below: server.replies.count), random.chance(0.85))
      note("reply \(reply) succeeds: \(succeeds)") { server.answer(reply, succeeds: succeeds) }
    case 25..<40:
      let commands: [(String, PagedListCommand<Int>)] = [
        ("next", .loadNext), ("next", .loadNext), ("next", .loadNext), ("refresh", .refresh),
        ("in place", .refreshInPlace), ("retry", .retry),
      ]
      let (name, command) = commands[random.int(below: commands.count)]
      note("list \(index): \(name)") { lists[index].perform(command) }
    case 40..<58: edit(through: index)
    case 58..<70: begin(through: index)
    case 70..<82: if !pending.isEmpty { end(random.int(below: pending.count)) }
    case 82..<85:
      let id = anyID()
      note("the server changes \(id)") { server.rows[id]?.stamp = newNumber() }
    case 85..<88:
      let seconds = [1, 10, 4000][random.int(below: 3)]
      note("\(seconds) s pass") { clock.advance(by: .seconds(seconds)) }
    case 88..<90: setClockBack()
    case 90..<92: note("list \(index) is made anew") { lists[index] = open(feed: Self.feedOfList[index]) }
    case 92: note("memory is trimmed") { group.trimMemory() }
    case 93..<96: if hasFaults { fail([.read, .write, nil, nil][random.int(below: 4)]) }
    case 96..<99: relaunch()
    default: if random.chance(0.3) { try logOut() }
    }
  }

  // MARK: - Edits

  /// The server has each committed edit by the time the app makes it.
  private func edit(through index: Int) {
    let (list, feed, id) = (lists[index], Self.feedOfList[index], anyID())
    let isInFeed = server.feeds[feed].contains { $0.id == id }
    // A draft is in no feed until it is sent, and has no other ID that an app could know.
    guard server.rows[id] != nil, !pending.contains(where: { $0.sentID == id }) else { return }
    switch random.int(below: 10) {
    case 0..<4:
      let stamp = newNumber()
      server.rows[id]?.stamp = stamp
      let result =
        (random.chance(0.3) ? items : nil)?.update(id) { $0.stamp = stamp }
        ?? list.update(id) { $0.stamp = stamp }
      note("list \(index) stamps \(id) with \(stamp): \(result)") { expect(feed) { $0.stamps[id] = stamp } }
      if result == .notFound { isExact = false }
    case 4:
      server.delete(id)
      note("list \(index) removes \(id)") { list.remove(id) }
      noteRemoval(of: id, feed: feed)
    case 5 where isInFeed:
      server.take(id, outOf: feed)
      note("list \(index) dismisses \(id)") { list.dismiss(id) }
      expect(feed) { $0.dismissed[feed].insert(id) }
    case 6 where isInFeed && list.snapshot.items.contains { $0.id == id }:
      server.putOnTop(id, of: feed)
      note("list \(index) raises \(id)") { list.move(id, to: .start) }
      expect(feed) {
        $0.raised[feed].insert(id)
        $0.drafts[feed].removeAll { $0 == id }
      }
    case 7..<9:
      let row = EditedRow(id: newNumber(), account: account)
      server.rows[row.id] = row
      server.putOnTop(row.id, of: feed)
      note("list \(index) inserts \(row.id)") { list.insert(row, at: .start) }
      expect(feed) { $0.raised[feed].insert(row.id) }
    default: break
    }
  }

  private func begin(through index: Int) {
    let (list, feed, id, number) = (lists[index], Self.feedOfList[index], anyID(), newNumber())
    guard !pending.contains(where: { $0.sentID == id }) else { return }
    // Lists that share nothing cannot order their edits of one row.
    guard
      sharing != .none || id % 2 == feed || id >= 12 && server.feeds[feed].contains(where: { $0.id == id })
    else { return }
    switch random.int(below: 6) {
    case 0..<3 where server.rows[id] != nil:
      let handle = list.beginUpdate(id) { $0.mark = number }
      pending.append(Pending(handle: handle, kind: .mark(number), id: id, feed: feed))
      if handle.result == .notFound { isExact = false }
    case 3: pending.append(Pending(handle: list.beginRemove(id), kind: .remove, id: id, feed: feed))
    default:
      let handle = list.beginInsert(EditedRow(id: -number, account: account), at: .start)
      let kind = Pending.Kind.draft(id: number, willBeSent: random.chance(0.75))
      pending.append(Pending(handle: handle, kind: kind, id: -number, feed: feed))
    }
    trace.append("list \(index) begins \(pending.last.map { "\($0.kind) of \($0.id)" } ?? "")")
  }

  private func end(_ index: Int) {
    let edit = pending[index]
    let succeeds = if case .draft(_, let willBeSent) = edit.kind { willBeSent } else { random.chance(0.7) }
    trace.append("\(edit.kind) of \(edit.id) succeeds: \(succeeds)")
    // The server stores drafts in the order in which they were sent, though it may answer in another.
    for earlier in pending[...index] where succeeds && edit.sentID != nil && earlier.feed == edit.feed {
      guard let id = earlier.sentID, server.rows[id] == nil else { continue }
      server.rows[id] = EditedRow(id: id, account: account)
      server.putOnTop(id, of: edit.feed)
    }
    pending.remove(at: index)
    // Otherwise its handle is only dropped.
    guard succeeds else { return random.chance(0.5) ? edit.handle.rollBack() : () }
    switch edit.kind {
    case .mark(let number):
      guard var row = server.rows[edit.id] else { return edit.handle.rollBack() }
      server.rows[edit.id]?.mark = max(row.mark, number)
      committedMarks[edit.id] = max(row.mark, number)
      // The server's reply is from before any later edit.
      let isLatest = row.mark < number
      row.mark = number
      let givesRow = random.chance(0.5) && (isLatest || isExact)
      note("  as the server's row: \(givesRow)") { edit.handle.commit(as: givesRow ? row : nil) }
      expect(edit.feed) { $0.marks[edit.id] = max($0.marks[edit.id] ?? 0, number) }
    case .remove:
      server.delete(edit.id)
      edit.handle.commit()
      noteRemoval(of: edit.id, feed: edit.feed)
    case .draft(let id, _):
      edit.handle.commit(as: server.rows[id])
      expect(edit.feed) {
        $0.raised[edit.feed].insert(id)
        $0.drafts[edit.feed] = ($0.drafts[edit.feed] + [id]).sorted()
      }
    }
  }

  /// A removal ends the row's pending edits.
  private func noteRemoval(of id: Int, feed: Int) {
    expect(feed) { $0.removed.insert(id) }
    pending.removeAll { $0.id == id && table(of: $0.feed) == table(of: feed) }
  }

  private func table(of feed: Int) -> Int { sharing == .none ? feed : 0 }

  private func expect(_ feed: Int, _ change: (inout EditExpectations) -> Void) {
    change(&expected[table(of: feed)])
  }

  private func anyID() -> Int {
    let ids = server.rows.keys.sorted()
    return ids.isEmpty ? 0 : ids[random.int(below: ids.count)]
  }

  private func newNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  // MARK: - The app's life

  private func launch() {
    group = PaginatorGroup(maxParallelCalls: 8)
    isAlive = Box(true)
    var config = PaginatorConfig()
    (config.clock, config.group, config.retryPolicy) = (clock, group, .never)
    (config.timeToLive, config.attemptTimeout, config.maxParallelCalls) = (.seconds(86_400), nil, 8)
    let store = sharing == .withStore ? MortalStore(base: archive, isAlive: isAlive) : nil
    items = sharing == .none ? nil : Items(group: group, store: store, maxEdits: maxEdits)
    paginators = stores.indices.map { feed in
      let mortal = MortalStore(base: stores[feed], isAlive: isAlive)
      let store: any PaginatorStore<EditedRow> =
        storesCanMark ? MortalMarkingStore(mortal: mortal, marking: MarkingStore(base: stores[feed])) : mortal
      return CallbackPaginator(dataSource: server.source(of: feed), store: store, config: config)
    }
    lists = Self.feedOfList.map(open)
  }

  private func open(feed: Int) -> List {
    let list =
      items.map { PagedList(paginators[feed], pageSize: 4, sharing: $0) }
      ?? PagedList(paginators[feed], pageSize: 4)
    list.perform(.start)
    return list
  }

  private func relaunch() {
    trace.append("the app is killed")
    // A store that can be neither read nor marked cannot be told anything, so the app would wait for it.
    if failing == .read, !storesCanMark { fail(nil) }
    items?.flush { _ in }
    for paginator in paginators { paginator.flush { _ in } }
    clock.settle()
    isAlive.value = false
    (lists, pending) = ([], [])
    // A launch that finds nothing written of the clock's being set back cannot know of it.
    if failing != nil, clock.now <= latestTime { clock.now = latestTime + 2 }
    while !server.replies.isEmpty { server.answer(0, succeeds: false) }
    clock.advance(by: .seconds(2))
    if hasFaults, random.chance(0.3) { loseARecord() }
    launch()
  }

  /// As a directory's limit would. A feed's root record goes only after its pages.
  private func loseARecord() {
    isExact = false
    let store = stores[random.int(below: 2)]
    // Shelves have random names, so they are chosen by what they hold.
    if let shelf = store.pages.filter({ $0.key.isLocalRecord && $0.key != .rootRecord })
      .min(by: { $0.value.metadata["edits"] ?? "" < $1.value.metadata["edits"] ?? "" })
    {
      note("a feed's store loses a shelf") { store.pages[shelf.key] = nil }
    }
    let losesIndex = random.chance(0.5)
    note("the shared store loses its \(losesIndex ? "index" : "shelves")") {
      archive.pages = archive.pages.filter { ($0.key == .rootRecord) != losesIndex }
    }
  }

  private func fail(_ operation: InMemoryPageStore<EditedRow>.Operation?) {
    trace.append("stores fail: \(operation?.description ?? "no more")")
    failing = operation
    if operation != nil { isExact = false }
    for store in stores {
      store.fail(.read, with: operation == .read ? Broken() : nil)
      store.fail(.write, with: operation == .write ? Broken() : nil)
    }
    archive.fail(.read, with: operation == .read ? Broken() : nil)
    archive.fail(.write, with: operation == .write ? Broken() : nil)
  }

  private func setClockBack() {
    // A real clock never comes back to the very instant of an earlier request.
    let seconds = [3.0, 60, 3600][random.int(below: 3)] + Double(trace.count) / 9973
    latestTime = max(latestTime, clock.now)
    note("the clock is set back \(seconds) s") { clock.now -= seconds }
    // The app is running, and so its lists are in use.
    for list in lists { list.itemDisappeared(-1) }
  }

  private func logOut() throws {
    let (outcome, late) = (Box<Result<Void, PaginatorError>?>(nil), pending)
    note("logout") { group.purge { outcome.value = $0 } }
    for edit in late { edit.handle.commit(as: EditedRow(id: 0, account: account)) }
    items?.replace(1, with: EditedRow(id: 1, account: account))
    while !server.replies.isEmpty { server.answer(0, succeeds: true) }
    clock.advance(by: .seconds(5))
    try require(outcome.value != nil && outcome.value?.error == nil, "the purge did not succeed")
    try require(stores.allSatisfy(\.pages.isEmpty) && archive.pages.isEmpty, "a store outlived the logout")
    try require(lists.allSatisfy(\.snapshot.items.isEmpty), "a row outlived the logout")
    try require((0...lastNumber).allSatisfy { items?[$0] == nil }, "a shared item outlived the logout")
    account += 1
    committedMarks = [:]
    server.reset(account: account)
    (pending, expected) = ([], [EditExpectations(), EditExpectations()])
    // What was known of the clock's being set back is gone, and so are the pages to which it mattered.
    launch()
  }

  private func answerEverything() throws {
    for _ in 0..<200 {
      clock.settle()
      try check()
      guard !server.replies.isEmpty else { return }
      note("a reply") { server.answer(0, succeeds: true) }
    }
    throw Violation(description: "it loads for ever")
  }

  // MARK: - Checks

  private func check() throws {
    var agreed: [[Int: EditedRow]] = [[:], [:]]
    let state = lists.map(\.snapshot).map { snapshot in
      snapshot.items.map { "\($0.id)/\($0.stamp)/\($0.mark)" }.joined(separator: " ")
        + (snapshot.isStale ? " stale" : "")
    }
    let line = "      " + state.joined(separator: " | ")
    if trace.last(where: { $0.hasPrefix("      ") }) != line { trace.append(line) }

    for (list, feed) in zip(lists, Self.feedOfList) {
      let (snapshot, table) = (list.snapshot, table(of: feed))
      let (rows, ids) = (Array(snapshot.items), snapshot.items.map(\.id))
      let open = pending.filter { self.table(of: $0.feed) == table }
      let hidden = Set(open.filter { if case .remove = $0.kind { true } else { false } }.map(\.id))
      try require(Set(ids).count == ids.count, "an ID shows twice")
      try require(rows.allSatisfy { $0.account == account }, "another account's row shows")
      try require(hidden.isDisjoint(with: ids), "a row shows while its removal is pending")
      for row in rows {
        try require(agreed[table][row.id] ?? row == row, "two lists disagree on \(row.id)")
        try require(items.map { $0[row.id] == row } ?? true, "the shared items disagree on \(row.id)")
        agreed[table][row.id] = row
        let begun = open.compactMap {
          if case .mark(let mark) = $0.kind, $0.id == row.id { mark } else { nil }
        }
        // A later edit may have been committed, and then forgotten or lost.
        let highest = max(begun.max() ?? 0, committedMarks[row.id] ?? 0)
        try require(
          ((begun.max() ?? 0)...highest).contains(row.mark), "row \(row.id) has the wrong pending edits")
      }
      let drafts = open.filter { $0.id < 0 && $0.feed == feed }.map(\.id)
      try require(
        ids.filter { $0 < 0 } == (snapshot.hasLoaded ? drafts.reversed() : []), "the wrong drafts show")

      guard isExact || !snapshot.isStale else { continue }
      if let problem = expected[table].problem(in: rows, feed: feed) { throw Violation(description: problem) }
      let order = server.feeds[feed].map(\.id)
      let missing = expected[table].missingRow(from: ids, order: order, feed: feed, hidden: hidden)
      try require(missing == nil || !snapshot.gaps.isEmpty, "row \(missing ?? 0) is missing from the top")
    }
  }

  private func note<Output>(_ text: String, _ action: () -> Output) {
    trace.append(text)
    _ = action()
  }

  private func require(_ condition: Bool, _ problem: @autoclosure () -> String) throws {
    guard condition else { throw Violation(description: problem()) }
  }
}
