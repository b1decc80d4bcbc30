import Foundation

/// The pages in memory.
///
/// It is not generic, so that a hit runs fully specialized code whatever module the item type comes from.
/// Invalidations are numbered and applied lazily, which makes them O(1) for the caller.
final class MemoryCache: Sendable {
  /// A page with what a hit needs to know of it.
  struct Page {
    var object: AnyPage
    var cost: Int
    var requestedAt: TimeInterval
    /// When it goes stale, if no validator says so sooner.
    var expiry: TimeInterval
  }

  /// Tells whether a page, or its absence, has changed since it was read.
  struct Version: Equatable {
    fileprivate var serial = 0
    fileprivate var invalidations = 0
  }

  struct Reading {
    var page: Page?
    var version = Version()
    var isInvalidated = false
  }

  private struct Resident {
    var page: Page
    var version: Version
  }

  private struct State {
    var evictor: Evictor<Resident>
    var current = Version()
  }

  private let state: Locked<State>
  private let strategy: PageEvictionStrategy
  private let events: EventEmitter?

  init(_ strategy: PageEvictionStrategy, events: EventEmitter?) {
    state = Locked(State(evictor: Evictor(strategy)))
    self.strategy = strategy
    self.events = events
  }

  var ids: [PageID] { state.withLock { $0.evictor.all.map(\.id) } }

  var pages: [AnyPage] { state.withLock { $0.evictor.all.map(\.payload.page.object) } }

  /// The page, counted as used, if no invalidation is outstanding for it.
  @inline(__always)
  func currentPage(_ id: PageID, now: TimeInterval) -> Page? {
    state.withLock { state in
      guard let resident = state.evictor.use(id, at: now),
        resident.version.invalidations == state.current.invalidations
      else { return nil }
      return resident.page
    }
  }

  /// The page, and whether it has been invalidated. It counts as used only if `usedAt` is given.
  func read(_ id: PageID, usedAt: Date? = nil) -> Reading {
    state.withLock { state in
      if let usedAt { state.evictor.use(id, at: usedAt.timeIntervalSinceReferenceDate) }
      guard let resident = state.evictor[id]?.payload else { return Reading() }
      var version = state.current
      version.serial = resident.version.serial
      return Reading(
        page: resident.page, version: version,
        isInvalidated: resident.version.invalidations < version.invalidations)
    }
  }

  func isUnchanged(_ id: PageID, since version: Version) -> Bool {
    state.withLock { state in
      guard let resident = state.evictor[id]?.payload else { return version == Version() }
      var current = state.current
      current.serial = resident.version.serial
      return current == version
    }
  }

  func insert(_ page: Page, for id: PageID, now: Date, _ effects: inout Effects) {
    var entry = PageCacheEntry(
      id: id, byteCount: page.cost, requestedAt: Date(timeIntervalSinceReferenceDate: page.requestedAt))
    entry.lastUsedAt = now
    state.withLock { state in
      state.current.serial += 1
      effects.release(state.evictor.insert(entry, Resident(page: page, version: state.current)))
      enforceLimits(&state, now: now, &effects)
    }
  }

  /// Keeps a page that has been marked stale at `version`, unless memory has a later form of the page.
  func saveUpdated(_ page: Page, for id: PageID, at version: Version, now: Date) {
    state.update { state, effects in
      guard let old = state.evictor[id]?.payload.version, old.serial == version.serial,
        old.invalidations <= version.invalidations
      else { return }
      effects.release(state.evictor.replace(id, byteCount: page.cost, Resident(page: page, version: version)))
      enforceLimits(&state, now: now, &effects)
    }
  }

  func remove(_ id: PageID, _ effects: inout Effects) {
    state.withLock { effects.release($0.evictor.remove(id)) }
  }

  func removeAll(_ effects: inout Effects) {
    state.withLock { state in
      effects.release(state.evictor)
      state.evictor = Evictor(strategy)
    }
  }

  func invalidate() {
    state.withLock { $0.current.invalidations += 1 }
  }

  func trim(to pageCount: Int) {
    let ranking = strategy.rank(state.withLock { $0.evictor.all.map(\.entry) })
    report(state.withLock { $0.evictor.trim(to: pageCount, ranking: ranking) })
  }

  private func enforceLimits(_ state: inout State, now: Date, _ effects: inout Effects) {
    let victims = state.evictor.evict(now: now)
    // Even with nobody to tell, this keeps the victims alive past the lock.
    if !victims.isEmpty { effects.add { self.report(victims) } }
    let entries = state.evictor.entriesToRank
    guard !entries.isEmpty else { return }
    effects.add {
      let ranking = self.strategy.rank(entries)
      self.report(self.state.withLock { $0.evictor.evict(now: now, ranking: ranking) })
    }
  }

  private func report(_ victims: [Evictor<Resident>.Victim]) {
    for victim in victims {
      events?.emitEviction(of: victim.record.id, from: .memory, reason: victim.reason)
    }
  }
}
