@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// A list, whatever its type of item.
protocol AnyList: AnyObject, Sendable {
  var report: [String] { get }
  func savePlace()
  func resume(completion: @escaping @Sendable () -> Void)
}

extension PagedList: AnyList {}

/// A list, from when it is made until a while after it has closed. Only the app holds the list itself.
final class OpenList: Sendable, Hashable {
  private struct State {
    weak var list: (any AnyList)?
    /// The last list of this name, while its pages may still be on their way to the store.
    var predecessor: OpenList?
    /// Those who wait for it to close. Nil once it has.
    var waiters: [@Sendable () -> Void]? = []
  }

  /// Nil for a search.
  let scope: Scope?
  let feed: (any AnyObject & Sendable)?
  let invalidate: @Sendable () -> Void
  let flush: @Sendable (@escaping Done) -> Void
  let trimMemory: @Sendable () -> Void
  private let state: Locked<State>

  init<Item>(_ list: some AnyList, scope: Scope, feed: NamedFeed<Item>) {
    let paginator = feed.paginator
    self.scope = scope
    self.feed = feed
    trimMemory = { paginator.trimMemory() }
    invalidate = { paginator.invalidate() }
    flush = { done in paginator.flush { done($0.failure) } }
    state = Locked(State(list: list))
  }

  init(search list: some AnyList, invalidate: @escaping @Sendable () -> Void) {
    scope = nil
    feed = nil
    trimMemory = {}
    self.invalidate = invalidate
    flush = { $0(nil) }
    state = Locked(State(list: list))
  }

  /// Nil once nobody holds it.
  var list: (any AnyList)? { state.withLock { $0.list } }

  var title: String { scope.map { "\($0.name) of \($0.type)" } ?? "a search" }

  func follow(_ predecessor: OpenList?) { state.withLock { $0.predecessor = predecessor } }

  /// Calls `body` once every earlier list of this name has stored all that it had.
  func afterPredecessors(_ body: @escaping @Sendable () -> Void) {
    guard let predecessor = state.withLock({ $0.predecessor }) else { return body() }
    let isWaiting = predecessor.state.withLock { $0.waiters?.append(body) != nil }
    if !isWaiting { body() }
  }

  func noteClosed() {
    let waiters = state.withLock { state in
      defer { state = State(waiters: nil) }
      return state.waiters
    }
    for waiter in waiters ?? [] { waiter() }
  }

  static func == (left: OpenList, right: OpenList) -> Bool { left === right }

  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
