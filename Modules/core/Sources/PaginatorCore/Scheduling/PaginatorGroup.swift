import Foundation

/// Paginators that share call permits, a rate limit and servers' waits, and are emptied together at logout.
///
/// A paginator's own `maxParallelCalls` and `throttle` hold as well as the group's. The group holds its
/// paginators weakly, but remembers their stores, so that a purge also reaches feeds that are closed.
public final class PaginatorGroup: Sendable {
  /// Empties something, and then calls its argument once.
  public typealias Eraser = @Sendable (@escaping @Sendable (Result<Void, any Error>) -> Void) -> Void

  private struct WeakMember {
    weak var member: (any GroupMember)?
  }

  private struct State {
    var members: [ObjectIdentifier: WeakMember] = [:]
    var erasers: [String: Eraser] = [:]
    var isPurged = false
  }

  let scheduler: Scheduler
  let configProblem: String?
  let serverWaits = ServerWaits.Table([:])
  private let state = Locked(State())

  /// Creates a group whose paginators together make at most `maxParallelCalls` source calls at a time.
  public init(maxParallelCalls: Int = 4, throttle: PaginatorThrottle? = nil) {
    scheduler = Scheduler(gate: CallGate(maxParallelCalls: maxParallelCalls, throttle: throttle))
    configProblem = CallGate.problem(maxParallelCalls: maxParallelCalls, throttle: throttle)
      .map { "in the group, " + $0 }
  }

  /// Whether ``purge(completion:)`` has been called. A purged group stays purged.
  public var isPurged: Bool { state.withLock { $0.isPurged } }

  /// Holds back every prefetch in the group that has not started, for low power or a metered network.
  public var isPrefetchingPaused: Bool {
    get { scheduler.isPrefetchingPaused(in: nil) }
    set { scheduler.setPrefetchingPaused(newValue, in: nil) }
  }

  /// Empties the memory caches of all the group's paginators. Call it on a memory warning.
  public func trimMemory() {
    for member in members { member.trimMemory(toPages: 0) }
  }

  /// Has `erase` called by every purge, once no write is under way. The group keeps it for life.
  ///
  /// - Parameters:
  ///   - location: Names what is erased. Only the first eraser for a location is kept.
  ///   - erase: Empties the location.
  /// - Returns: False, keeping nothing, if the group is already purged.
  @discardableResult
  public func eraseOnPurge(_ location: String, using erase: @escaping Eraser) -> Bool {
    state.withLock { state in
      if !state.isPurged, state.erasers[location] == nil { state.erasers[location] = erase }
      return !state.isPurged
    }
  }

  /// Logs out: cancels every request, and empties memory, lists, stores and directories for good.
  ///
  /// Fetches fail with `purged` from the moment of the call. `completion` runs on an arbitrary queue once
  /// storage is empty, or with the first failure; a purge that failed can be repeated.
  ///
  /// It also clears the paginators in no group that one of its lists was switched to. A store that wraps
  /// another must pass on `configuredGroup` and `join`, or the purge takes only its own feed.
  public func purge(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    let erasers = state.withLock { state in
      state.isPurged = true
      return Array(state.erasers.values)
    }
    concurrently(members.map { member in { member.close(done: $0) } }) { _ in
      concurrently(
        erasers.map { erase in { done in erase { done($0.failure.map(PaginatorError.init(ofStore:))) } } }
      ) {
        // An eraser can refer to its group only weakly, and may need it.
        withExtendedLifetime(self) {}
        completion(Result(failure: $0))
      }
    }
  }

  /// Returns false if the group is already purged.
  fileprivate func add(_ member: any GroupMember) -> Bool {
    state.withLock { state in
      state.members[ObjectIdentifier(member)] = WeakMember(member: member)
      return !state.isPurged
    }
  }

  fileprivate func remove(_ member: ObjectIdentifier) {
    state.withLock { $0.members[member] = nil }
  }

  private var members: [any GroupMember] {
    state.withLock { $0.members.values.compactMap(\.member) }
  }
}

/// A part of a paginator that holds pages or may still write them.
protocol GroupMember: AnyObject, Sendable {
  /// Stops for good, and calls `done` once no write is under way.
  func close(done: @escaping Done)
  func trimMemory(toPages pageCount: Int)
}

extension GroupMember {
  /// Closes at once if one of the groups is already purged.
  func join(_ groups: [PaginatorGroup]) {
    for group in groups where !group.add(self) { close { _ in } }
  }

  func leave(_ groups: [PaginatorGroup]) {
    for group in groups { group.remove(ObjectIdentifier(self)) }
  }
}
