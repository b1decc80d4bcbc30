import Foundation
@_spi(Siblings) import PaginatorCore
import PaginatorList
import PaginatorTesting
import TestSupport

/// Launches, store failures, the clock and logout.
extension EditModel {
  func launch() {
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

  func open(feed: Int) -> List {
    let list =
      items.map { PagedList(paginators[feed], pageSize: 4, sharing: $0) }
      ?? PagedList(paginators[feed], pageSize: 4)
    list.perform(.start)
    return list
  }

  func relaunch() {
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

  func fail(_ operation: InMemoryPageStore<EditedRow>.Operation?) {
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

  func setClockBack() {
    // A real clock never comes back to the very instant of an earlier request.
    let seconds = [3.0, 60, 3600][random.int(below: 3)] + Double(trace.count) / 9973
    latestTime = max(latestTime, clock.now)
    note("the clock is set back \(seconds) s") { clock.now -= seconds }
    // The app is running, and so its lists are in use.
    for list in lists { list.itemDisappeared(-1) }
  }

  func logOut() throws {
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

  func answerEverything() throws {
    for _ in 0..<200 {
      clock.settle()
      try check()
      guard !server.replies.isEmpty else { return }
      note("a reply") { server.answer(0, succeeds: true) }
    }
    throw Violation(description: "it loads for ever")
  }
}
