import Foundation
import PaginatorCore

/// Wraps a source so that a test can see its calls, and hold, release and fail its replies.
/// `Sendable` is guarded by `lock`.
public final class ControlledDataSource<Item: Sendable>: PaginatorDataSource, @unchecked Sendable {
  private typealias Reply = Result<PaginatorPage<Item>, any Error>

  private struct Call {
    let request: PageRequest<Item>
    var completion: (@Sendable (Reply) -> Void)?
    var reply: Reply?
    var isHeld: Bool
    var isCancelled = false
  }

  /// The requests.
  public let log = PaginatorCallLog<PageRequest<Item>>(of: "source")
  private let base: any PaginatorDataSource<Item>
  private let lock = NSLock()
  private var calls: [Call] = []
  private var heldKeyRule: Set<String> = []
  private var holdsEveryKey = false
  private var failures: [(key: String?, error: any Error, remaining: Int)] = []
  private var watchers: [(count: Int, continuation: CheckedContinuation<Void, Never>)] = []

  /// Creates a source that passes every call on to `base` until told otherwise.
  public init(_ base: some PaginatorDataSource<Item>) { self.base = base }

  /// The wrapped source's first key.
  public var firstKey: String { base.firstKey }
  /// The wrapped source's traits.
  public var keyTraits: PageKeyTraits { base.keyTraits }

  /// Every call so far, oldest first.
  public var requests: [PageRequest<Item>] { requests { _ in true } }
  /// The key of every call so far.
  public var requestedKeys: [String] { requests.map(\.key) }
  /// The keys of the calls that were cancelled before they were answered.
  public var cancelledKeys: [String] { requests { $0.isCancelled }.map(\.key) }
  /// The keys of the calls that are being held and have not been cancelled.
  public var heldKeys: [String] { requests { $0.isHeld && !$0.isCancelled }.map(\.key) }

  /// Holds back later replies for `key`, or with nil for every key. Each is computed when it is asked for.
  public func hold(_ key: String? = nil) {
    lock.withLock {
      if let key { heldKeyRule.insert(key) } else { holdsEveryKey = true }
    }
  }

  /// Stops holding `key`, or with nil every key, and delivers the replies held for it. Cancelled calls are
  /// answered too, as a careless source would.
  ///
  /// - Parameters:
  ///   - key: Whose replies to deliver.
  ///   - error: A failure to deliver instead of the replies.
  public func release(_ key: String? = nil, failingWith error: (any Error)? = nil) {
    let indices = lock.withLock {
      if let key { heldKeyRule.remove(key) } else { (heldKeyRule, holdsEveryKey) = ([], false) }
      return calls.indices.filter { calls[$0].isHeld && (key == nil || calls[$0].request.key == key) }
    }
    for index in indices { release(call: index, failingWith: error) }
  }

  /// Delivers the reply to one held call, by its index in ``requests``, and goes on holding the others.
  public func release(call index: Int, failingWith error: (any Error)? = nil) {
    update(index) { call in
      call.isHeld = false
      if let error { call.reply = .failure(error) }
    }
  }

  /// Fails the next `times` calls for `key`, or with nil for any key.
  public func fail(_ key: String? = nil, with error: any Error, times: Int = .max) {
    lock.withLock { failures.append((key, error, times)) }
  }

  /// Takes back every ``fail(_:with:times:)``.
  public func stopFailing() {
    lock.withLock { failures = [] }
  }

  /// Returns once the source has been called `count` times in all.
  public func waitForRequests(_ count: Int) async {
    await withCheckedContinuation { continuation in
      let isReached = lock.withLock {
        if calls.count < count { watchers.append((count, continuation)) }
        return calls.count >= count
      }
      if isReached { continuation.resume() }
    }
  }

  /// Records the call, and answers it unless its key is held.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    log.record(request)
    let (index, error) = lock.withLock {
      let isHeld = holdsEveryKey || heldKeyRule.contains(request.key)
      calls.append(Call(request: request, completion: completion, isHeld: isHeld))
      return (calls.count - 1, takeFailure(for: request.key))
    }
    let answer: @Sendable (Reply) -> Void = { reply in self.update(index) { $0.reply = $0.reply ?? reply } }
    if let error { answer(.failure(error)) }
    let execution = error == nil ? base.fetch(request, completion: answer) : .finished
    wakeWatchers(callCount: index + 1)
    return PaginatorExecution {
      self.update(index) { $0.isCancelled = $0.completion != nil }
      execution.cancel()
    }
  }

  /// The wrapped source's predictions.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    base.predictedKeys(from: page, toward: direction, pageSize: pageSize, count: count)
  }

  private func requests(where include: (Call) -> Bool) -> [PageRequest<Item>] {
    lock.withLock { calls.filter(include).map(\.request) }
  }

  private func takeFailure(for key: String) -> (any Error)? {
    guard let index = failures.firstIndex(where: { $0.remaining > 0 && ($0.key ?? key) == key }) else {
      return nil
    }
    failures[index].remaining -= 1
    return failures[index].error
  }

  /// Changes a call, and completes it if it now has a reply that is not held.
  private func update(_ index: Int, _ change: (inout Call) -> Void) {
    let due: (completion: @Sendable (Reply) -> Void, reply: Reply)? = lock.withLock {
      guard calls.indices.contains(index) else { return nil }
      change(&calls[index])
      guard !calls[index].isHeld, let reply = calls[index].reply.take() else { return nil }
      return calls[index].completion.take().map { ($0, reply) }
    }
    if let due { due.completion(due.reply) }
  }

  private func wakeWatchers(callCount: Int) {
    let due = lock.withLock {
      defer { watchers.removeAll { $0.count <= callCount } }
      return watchers.filter { $0.count <= callCount }
    }
    for watcher in due { watcher.continuation.resume() }
  }
}
