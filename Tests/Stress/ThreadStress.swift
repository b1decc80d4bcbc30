import Foundation
import PaginatorAnalytics
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport

/// Real threads on the real clock, for the thread sanitizer to watch.
struct ThreadStress {
  private struct Row: Identifiable, Codable, Equatable {
    let id: Int
    var likes = 0
  }

  private struct Feed {
    let paginator: CallbackPaginator<Row>
    let list: PagedListOf<Row>
    let items: SharedItems<Row, Int>
    let observation: PaginatorExecution
  }

  private static let threadCount = 16
  private static let patience: TimeInterval = 1200

  private let operationCount: Int
  /// One count for each listener; leaving too often traps, and too seldom never ends.
  private let listeners = DispatchGroup()
  private let repeats = Box(0)

  /// Each thread needs enough operations for its last to race with the logout.
  init(operationCount: Int) { self.operationCount = max(operationCount, 2000) }

  func run() throws -> String {
    let folder = try ScratchFolder()
    // The first launch leaves its pages and edits to the second, which ends in a logout.
    let lifetimes = try hammer(in: folder.url, logsOut: false) + hammer(in: folder.url, logsOut: true)
    try countLikes()
    guard repeats.value == 0 else {
      throw Violation(description: "\(repeats.value) listeners were called twice.")
    }
    let deadline = Date() + 60
    while lifetimes.contains(where: { $0() }) {
      guard Date() < deadline else {
        throw Violation(description: "A source stays alive after its paginator and list are gone.")
      }
      Thread.sleep(forTimeInterval: 0.01)
    }
    let left = folder.files.map(\.lastPathComponent)
    guard left == [".paginator-purge"] else { throw Violation(description: "The purge left \(left).") }
    return
      "\(operationCount) operations on \(Self.threadCount) threads: every listener was called once, and nothing stays alive."
  }

  /// Gives a way to ask, for each source, whether it is still alive.
  private func hammer(in folder: URL, logsOut: Bool) throws -> [() -> Bool] {
    let group = PaginatorGroup()
    let disk = try PageDirectory(at: folder, maxBytes: 60_000, group: group)
    var (config, window) = (PaginatorConfig(), PagedListConfig())
    (config.group, config.analytics, config.logger) = (
      group, PaginatorMetrics(), PaginatorLogger(level: .warning) { _, _ in }
    )
    config.retryPolicy = .exponential(baseDelay: .microseconds(50))
    config.inMemoryEvictionStrategy = .lru(maxPages: 6)
    window.maxPages = 4
    let items = SharedItems<Row, Int>(
      id: { $0.id }, group: group,
      store: disk.store(for: SharedItems<Row, Int>.Record.self, scope: ["edits"]), maxEdits: 20)
    let sources = (0..<4).map {
      SimulatedDataSource(
        FakePageServer((0..<60).map { Row(id: $0) }).offsetSource(checksOverlap: true), clock: .system,
        seed: $0)
    }
    let feeds = sources.enumerated().map { index, source in
      (source.network.latency, source.network.failureRate) = (.microseconds(index * 100), 0.1)
      let paginator = CallbackPaginator(
        dataSource: source, store: index == 0 ? nil : disk.store(for: Row.self, scope: ["\(index)"]),
        config: config)
      let list =
        index == 1
        ? PagedList(paginator, pageSize: 5, config: window)
        : PagedList(paginator, pageSize: 5, sharing: items, config: window)
      let observation = list.observe { [weak list] in
        if $0.items.count % 7 == 3 { _ = (list?.position, items[3]) }
      }
      return Feed(paginator: paginator, list: list, items: items, observation: observation)
    }

    let threads = DispatchGroup()
    for thread in 0..<Self.threadCount {
      threads.enter()
      Thread.detachNewThread {
        var random = SeededRandom(seed: thread)
        let count = operationCount / Self.threadCount / 2
        for step in 0..<count {
          operate(on: feeds[random.int(below: feeds.count)], &random)
          // The last operations race with a logout.
          if logsOut, thread == 0, step == count - 50 { group.purge { [done = listener()] _ in done() } }
          // Waiting for an answer now and then lets loads finish, instead of all being superseded.
          if step.isMultiple(of: 25) { waitForAFetch(feeds[thread % feeds.count].paginator) }
        }
        threads.leave()
      }
    }
    guard threads.wait(timeout: .now() + Self.patience) == .success else {
      throw Violation(description: "The threads are deadlocked.")
    }
    items.flush { [done = listener()] _ in done() }
    for feed in feeds { feed.paginator.flush { [done = listener()] _ in done() } }
    guard listeners.wait(timeout: .now() + 60) == .success else {
      throw Violation(description: "A listener was never called.")
    }
    return sources.map { source in { [weak source] in source != nil } }
  }

  private func operate(on feed: Feed, _ random: inout SeededRandom) {
    let (key, id) = ("\(random.int(below: 12) * 5)", random.int(below: 30))
    let (paginator, list, items) = (feed.paginator, feed.list, feed.items)
    var execution = PaginatorExecution.finished
    switch random.int(below: 200) {
    case 0..<70:
      let policy = [PageCachePolicy.standard, .standard, .reload, .cacheOnly][id % 4]
      execution = paginator.fetch(key: key, pageSize: 5, cachePolicy: policy) { [done = listener()] _ in
        if id < 4 { paginator.fetch(key: "0", pageSize: 5) { [done = listener()] _ in done() } }
        if id == 4 { list.itemAppeared(9) }
        done()
      }
    case 70..<76:
      execution = paginator.fetchAround(key: key, pageSize: 5) { [done = listener()] in
        if $0.isFinished { done() }
      }
    case 76..<106:
      let commands: [PagedListCommand<Int>] = [
        .start, .loadNext, .loadNext, .loadNext, .loadPrevious, .retry, .catchUp(), .settled,
      ]
      execution = list.perform(id == 0 ? .refresh : commands[id % commands.count]) { [done = listener()] in
        if id == 1 { list.perform(.loadNext, completion: listener()) }
        done()
      }
    case 106..<126: list.itemAppeared(id)
    case 126..<130: list.update(id) { $0.likes += 1 }
    case 130..<132: list.beginRemove(id).rollBack()
    case 132: list.beginUpdate(id) { $0.likes += 1 }.commit()
    case 133: list.setFilter { $0.id != id || items[id + 1] == nil }
    case 134 where id < 5: paginator.clear { [done = listener()] _ in done() }
    case 134: paginator.clear(key: key) { [done = listener()] _ in done() }
    case 135: if id < 10 { paginator.invalidate() } else { paginator.trimMemory(toPages: 2) }
    case 136: paginator.flush { [done = listener()] _ in done() }
    case 137: list.observe { _ in }.cancel()
    case 138..<150: _ = list.snapshot.changes(since: list.snapshot)
    case 150..<170: _ = paginator.state(key: key, pageSize: 5)
    case 170..<174: items.update(id) { $0.likes += items[id + 1]?.likes ?? 0 > 0 ? 1 : 2 }
    case 174: items.update(id) { _ in list.update(29 - id) { $0.likes += 1 } }
    case 175: items.beginUpdate(id) { $0.likes += items[0] == nil ? 1 : 2 }.commit()
    case 176: if id < 10 { items.remove(id) } else { items.replace(id, with: Row(id: id)) }
    case 177: items.observe(id) { if $0?.likes == 1 { list.update(id) { $0.likes += 1 } } }.cancel()
    case 178: items.flush { [done = listener()] _ in done() }
    case 179: list.beginInsert(Row(id: -id), at: .start, alwaysVisible: true).commit(as: Row(id: 100 + id))
    case 180: list.dismiss(id)
    case 181: list.move(id, to: id.isMultiple(of: 2) ? .start : .end)
    case 182: _ = list.beginInsert(Row(id: -id), at: .start)
    default: _ = paginator.cachedPage(key: key, pageSize: 5)
    }
    if random.chance(0.25) { execution.cancel() }
  }

  /// Every way to like a row races with every other, and none may be lost or show late.
  private func countLikes() throws {
    let items = SharedItems<Row, Int>(id: { $0.id })
    let lists = (0..<3).map { _ in
      PagedList(
        CallbackPaginator(dataSource: CollectionDataSource([Row(id: 0)])), pageSize: 5, sharing: items)
    }
    // It has a table of its own, so that the closures below take two locks in both orders.
    let other = PagedList(
      CallbackPaginator(dataSource: CollectionDataSource([Row(id: 0), Row(id: 1)])), pageSize: 5)
    for list in lists + [other] { list.perform(.start, completion: listener()) }
    listeners.wait()
    let (likesEach, lateCount, threads) = (operationCount / Self.threadCount / 10, Box(0), DispatchGroup())
    for thread in 0..<Self.threadCount {
      threads.enter()
      Thread.detachNewThread {
        for step in 1...likesEach {
          switch (thread + step) % 5 {
          case 0: lists[thread % 3].update(0) { $0.likes += 1 }
          case 1: items.update(0) { $0.likes += 1 }
          case 2:
            items.update(0) { row in
              other.itemAppeared(1)
              row.likes += 1
            }
          case 3:
            other.update(0) { row in
              _ = items[0]
              row.likes += 1
            }
            items.update(0) { $0.likes += 1 }
          default: items.beginUpdate(0) { $0.likes += 1 }.commit()
          }
          if lists.contains(where: { $0.snapshot.items[0].likes < step }) { lateCount.update { $0 += 1 } }
        }
        threads.leave()
      }
    }
    guard threads.wait(timeout: .now() + Self.patience) == .success else {
      throw Violation(description: "The threads are deadlocked over one row.")
    }
    let counts = lists.map { $0.snapshot.items[0].likes }
    let ofOther = (0..<Self.threadCount).map { thread in (1...likesEach).count { (thread + $0) % 5 == 3 } }
    guard other.snapshot.items[0].likes == ofOther.reduce(0, +) else {
      throw Violation(description: "A like was lost between two tables.")
    }
    guard lateCount.value == 0, counts.allSatisfy({ $0 == likesEach * Self.threadCount }) else {
      throw Violation(
        description:
          "Of \(likesEach * Self.threadCount) likes, the lists show \(counts); \(lateCount.value) showed late."
      )
    }
  }

  private func waitForAFetch(_ paginator: CallbackPaginator<Row>) {
    let answered = DispatchSemaphore(value: 0)
    paginator.fetch(key: "55", pageSize: 5, cachePolicy: .reload) { _ in answered.signal() }
    answered.wait()
  }

  /// A closure that must be called exactly once.
  private func listener() -> @Sendable () -> Void {
    let wasCalled = Box(false)
    listeners.enter()
    return {
      let isRepeat = wasCalled.update { wasCalled in
        defer { wasCalled = true }
        return wasCalled
      }
      if isRepeat { repeats.update { $0 += 1 } } else { listeners.leave() }
    }
  }
}
