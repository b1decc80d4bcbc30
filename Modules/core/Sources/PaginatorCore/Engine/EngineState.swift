import Foundation

/// What the engine's lock guards.
struct EngineState {
  /// A page has several loads only when a fetch could not share an earlier one.
  private(set) var loads: [PageID: [Load]] = [:]
  var lastErrors = OrderedMap<PageID, PaginatorError>()
  var observers = OrderedMap<Int, @Sendable (PaginatorChange) -> Void>()
  /// Numbers source calls and observers.
  var lastNumber = 0
  private(set) var pageSizes: Set<Int> = []
  /// Counts clears and invalidations.
  var cacheVersion = 0
  var clearedAt = -TimeInterval.infinity
  var invalidatedAt = -TimeInterval.infinity
  var isPurged = false

  var allLoads: [Load] { loads.values.flatMap { $0 } }

  mutating func add(_ load: Load) {
    loads[load.id, default: []].append(load)
    pageSizes.insert(load.id.pageSize)
  }

  /// Nil if the load no longer waits for a permit.
  mutating func begin(_ call: SourceCall, for load: Load, at time: TimeInterval) -> Load.Attempt? {
    guard case .queued = load.stage else { return nil }
    let idempotencyKey = load.idempotencyKey ?? IdempotencyKeys.next()
    lastNumber += 1
    load.stage = .calling(call, begunAt: time)
    load.callNumber = lastNumber
    load.attempts += 1
    load.isOvertaken = false
    load.idempotencyKey = idempotencyKey
    return Load.Attempt(
      number: load.attempts, idempotencyKey: idempotencyKey, urgency: load.urgency,
      fallback: load.wasCleared ? nil : load.fallback,
      identity: load.waiters.lazy.compactMap { $0.request.identity }.first { _ in true },
      wantsOverlap: load.waiters.contains { $0.request.wantsOverlap },
      asksForBatches: load.waiters.allSatisfy { $0.request.asksForBatches },
      cacheVersion: cacheVersion)
  }

  /// Returns the page's other loads.
  @discardableResult
  mutating func remove(_ load: Load) -> [Load] {
    let others = loads.removeValue(forKey: load.id)?.filter { $0 !== load } ?? []
    if !others.isEmpty { loads[load.id] = others }
    return others
  }
}
