import Foundation
import PaginatorAsync
import TestSupport

/// The cost of a hit and of a miss, beside what an app would write by hand.
struct CoreBenchmarks {
  private struct Key: Hashable {
    let key: String
    let pageSize: Int
  }

  private final class LockedDictionary {
    private let lock = NSLock()
    var pages: [Key: PaginatorPage<Int>] = [:]

    @inline(never) func page(_ key: Key) -> PaginatorPage<Int>? {
      lock.lock()
      defer { lock.unlock() }
      return pages[key]
    }
  }

  private actor DictionaryActor {
    let pages: [Key: PaginatorPage<Int>]

    init(_ pages: [Key: PaginatorPage<Int>]) { self.pages = pages }

    func page(_ key: Key) -> PaginatorPage<Int>? { pages[key] }
  }

  static let keys = (0..<50).map { "\($0 * 20)" }
  private static let laps = 1000

  static func warmPaginator(_ config: PaginatorConfig = PaginatorConfig()) async throws -> CallbackPaginator<
    Int
  > {
    let paginator = CallbackPaginator(dataSource: CollectionDataSource(0..<1000), config: config)
    for key in keys { _ = try await paginator.fetch(key: key, pageSize: 20) }
    return paginator
  }

  /// Nanoseconds for one look-up. A miss would be cheap, so it spoils the figure.
  @inline(__always) static func lookUps(_ find: (String) -> AnyObject?) async -> Double {
    var misses = 0
    let keys = keys
    let result = await time(each: laps * keys.count) {
      for _ in 0..<laps { for key in keys where find(key) == nil { misses += 1 } }
    }
    return misses == 0 ? result : .nan
  }

  func run() async throws -> [Comparison] {
    let paginator = try await Self.warmPaginator()
    let (dictionary, cache) = (LockedDictionary(), NSCache<NSString, PaginatorPage<Int>>())
    for key in Self.keys {
      let page = try await paginator.fetch(key: key, pageSize: 20)
      dictionary.pages[Key(key: key, pageSize: 20)] = page
      cache.setObject(page, forKey: NSString(string: key))
    }
    let hit = { await Self.lookUps { paginator.cachedPage(key: $0, pageSize: 20) } }
    let locked = await alternating(rounds: 51, hit) {
      await Self.lookUps { dictionary.page(Key(key: $0, pageSize: 20)) }
    }
    let cached = await alternating(rounds: 51, hit) {
      await Self.lookUps { cache.object(forKey: NSString(string: $0)) }
    }

    let (actor, keys) = (DictionaryActor(dictionary.pages), Self.keys)
    let awaited = try await alternating {
      try await time(each: 1000 * keys.count) {
        for _ in 0..<1000 { for key in keys { keep(try await paginator.fetch(key: key, pageSize: 20)) } }
      }
    } against: {
      await time(each: 1000 * keys.count) {
        for _ in 0..<1000 { for key in keys { keep(await actor.page(Key(key: key, pageSize: 20))) } }
      }
    }

    let miss = await alternating {
      await burst(of: 1000)
    } against: {
      await operations(1000)
    }
    let flat = await alternating(rounds: 3) {
      await burst(of: 100_000)
    } against: {
      await burst(of: 1000)
    }
    return [
      Comparison("memory hit, against a locked Dictionary", locked, atMost: 1.5),
      Comparison("memory hit, against NSCache", cached, atMost: 1.0 / 3),
      Comparison("awaited memory hit, against an actor", awaited, atMost: 2),
      Comparison("miss in a burst, against an Operation", miss, atMost: 4),
      Comparison("miss with 100,000 queued, against 1,000", flat, atMost: 1.5),
    ]
  }

  /// Pausing makes sure that the whole burst is queued before any of it runs.
  private func burst(of count: Int) async -> Double {
    let paginator = CallbackPaginator(dataSource: InlineSource { PaginatorPage(content: [1], key: $0.key) })
    return await timeBurst(of: count) { done in
      paginator.isPrefetchingPaused = true
      for number in 0..<count {
        var request = PaginatorFetchRequest(key: "\(number)", pageSize: 1)
        request.isPrefetch = true
        paginator.fetch(request) { _ in done() }
      }
      paginator.isPrefetchingPaused = false
    }
  }

  private func operations(_ count: Int) async -> Double {
    let queue = OperationQueue()
    queue.maxConcurrentOperationCount = 4
    return await timeBurst(of: count) { done in
      queue.isSuspended = true
      for _ in 0..<count { queue.addOperation(done) }
      queue.isSuspended = false
    }
  }

  private func timeBurst(of count: Int, _ start: (_ done: @escaping @Sendable () -> Void) -> Void) async
    -> Double
  {
    await time(each: count) {
      await withCheckedContinuation { continuation in
        let group = DispatchGroup()
        for _ in 0..<count { group.enter() }
        group.notify(queue: .global()) { continuation.resume() }
        start { group.leave() }
      }
    }
  }
}
