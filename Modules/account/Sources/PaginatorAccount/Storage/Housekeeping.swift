import Foundation
@_spi(Siblings) import PaginatorCore
import PaginatorList

/// The account's own work on its storage: places, and the invalidation of closed lists.
///
/// It all runs in turn on one background queue, which guards `Sendable`. So a list that opens finds every place and
/// invalidation from before it. The outbox uses that queue too.
final class Housekeeping: @unchecked Sendable {
  private let clock: any PaginatorClock
  private let queue = DispatchQueue(label: "paginator.account", qos: .userInitiated)
  private var places: Places
  private var invalidations: Invalidations

  init(of storage: any AccountStorage, clock: any PaginatorClock) {
    self.clock = clock
    places = Places(storage: storage, clock: clock)
    invalidations = Invalidations(storage: storage)
  }

  /// Gives a list its saved place. If the storage has refused an invalidation of it, the list makes that itself.
  func open<ID: Codable>(
    _ scope: Scope, invalidate: @escaping @Sendable () -> Void,
    completion: @escaping @Sendable (PagedListPosition<ID>?) -> Void
  ) {
    later { [self] in
      if invalidations.isOwed(to: scope) { invalidate() }
      completion(places.place(of: scope))
    }
  }

  func keep<ID: Codable>(_ place: PagedListPosition<ID>?, for scope: Scope) {
    later { [self] in _ = places.keep(place, for: scope) }
  }

  /// Saves a place, unless the list has one.
  func adopt<ID: Codable>(_ place: PagedListPosition<ID>, for scope: Scope) async throws {
    let error = await withCheckedContinuation { continuation in
      later { [self] in
        let own: PagedListPosition<ID>? = places.place(of: scope)
        continuation.resume(returning: places.keep(own ?? place, for: scope))
      }
    }
    if let error { throw error }
  }

  /// A list whose store has failed may have been unable to mark its pages stale.
  func noteClosed(_ scope: Scope, hasFailed: Bool) {
    later { [self] in
      invalidations.noteStored(scope)
      if hasFailed { _ = invalidations.invalidate(scope.name) }
    }
  }

  func invalidate(_ prefix: [String], except open: Set<Scope>) {
    later { [self] in _ = invalidations.invalidate(prefix, except: open) }
  }

  func forgetStoredLists() { later { [self] in invalidations.forgetStoredLists() } }

  /// Waits for the work so far, and repeats what has failed.
  @Sendable func finish(done: @escaping Done) {
    later { [self] in
      let errors = [places.repeatFailures(), invalidations.repeatFailures()]
      done(errors.compactMap { $0 }.first)
    }
  }

  func later(_ work: @escaping @Sendable () -> Void) { clock.enqueue(on: queue, work) }
}
