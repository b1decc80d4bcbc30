import Foundation
import PaginatorAnalytics
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport

/// Real threads on the real clock, for the thread sanitizer to watch.
struct ThreadStress {
  private struct Row: Identifiable, Codable {
    let id: Int
    var likes = 0
  }

  private struct Feed {
    let paginator: CallbackPaginator<Row>
    let list: PagedListOf<Row>
  }

  private static let threadCount = 16
  private static let operationCount = 100_000
  private static let patience: TimeInterval = 600

  /// One count for each listener; leaving too often traps, and too seldom never ends.
  private let listeners = DispatchGroup()
  private let repeats = Box(0)

  func run() throws -> String {
    let folder = try ScratchFolder()
    let lifetimes = try hammer(in: folder.url)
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
    guard folder.files.isEmpty else {
      throw Violation(description: "The purge left \(folder.files.count) files.")
    }
    return
      "\(Self.operationCount) operations on \(Self.threadCount) threads: every listener was called once, and nothing stays alive."
  }

  /// Gives a way to ask, for each source, whether it is still alive.
  private func hammer(in folder: URL) throws -> [() -> Bool] {
    let group = PaginatorGroup()
    let disk = try PageDirectory(at: folder, maxBytes: 4000, group: group)
    var (config, window) = (PaginatorConfig(), PagedListConfig())
    (config.group, config.analytics, config.logger) = (
      group, PaginatorMetrics(), PaginatorLogger(level: .warning) { _, _ in }
    )
    config.retryPolicy = .exponential(baseDelay: .microseconds(50))
    config.inMemoryEvictionStrategy = .lru(maxPages: 6)
    window.maxPages = 4
    let sources = (0..<3).map {
      SimulatedDataSource(
        FakePageServer((0..<60).map { Row(id: $0) }).offsetSource(checksOverlap: true), clock: .system,
        seed: $0)
    }
    let feeds = sources.enumerated().map { index, source in
      (source.network.latency, source.network.failureRate) = (.microseconds(index * 100), 0.1)
      let paginator = CallbackPaginator(
        dataSource: source, store: index == 0 ? nil : disk.store(for: Row.self, scope: ["\(index)"]),
        config: config)
      let list = PagedList(paginator, pageSize: 5, config: window)
      list.observe { [weak list] in if $0.items.count % 7 == 3 { _ = list?.position } }
      return Feed(paginator: paginator, list: list)
    }

    let threads = DispatchGroup()
    for thread in 0..<Self.threadCount {
      threads.enter()
      Thread.detachNewThread {
        var random = SeededRandom(seed: thread)
        let count = Self.operationCount / Self.threadCount
        for step in 0..<count {
          operate(on: feeds[random.int(below: feeds.count)], &random)
          // The last operations race with a logout.
          if thread == 0, step == count - 50 { group.purge { [done = listener()] _ in done() } }
          // Waiting for an answer now and then lets loads finish, instead of all being superseded.
          if step.isMultiple(of: 25) { waitForAFetch(feeds[thread % feeds.count].paginator) }
        }
        threads.leave()
      }
    }
    guard threads.wait(timeout: .now() + Self.patience) == .success else {
      throw Violation(description: "The threads are deadlocked.")
    }
    guard listeners.wait(timeout: .now() + 60) == .success else {
      throw Violation(description: "A listener was never called.")
    }
    return sources.map { source in { [weak source] in source != nil } }
  }

  private func operate(on feed: Feed, _ random: inout SeededRandom) {
    let (key, id) = ("\(random.int(below: 12) * 5)", random.int(below: 30))
    let (paginator, list) = (feed.paginator, feed.list)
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
    case 133: list.setFilter { $0.id != id }
    case 134 where id < 5: paginator.clear { [done = listener()] _ in done() }
    case 134: paginator.clear(key: key) { [done = listener()] _ in done() }
    case 135: if id < 10 { paginator.invalidate() } else { paginator.trimMemory(toPages: 2) }
    case 136: paginator.flush { [done = listener()] _ in done() }
    case 137: list.observe { _ in }.cancel()
    case 138..<150: _ = list.snapshot.changes(since: list.snapshot)
    case 150..<170: _ = paginator.state(key: key, pageSize: 5)
    default: _ = paginator.cachedPage(key: key, pageSize: 5)
    }
    if random.chance(0.25) { execution.cancel() }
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
