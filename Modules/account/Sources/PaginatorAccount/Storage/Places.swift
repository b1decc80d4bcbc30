import Foundation
@_spi(Siblings) import PaginatorCore
import PaginatorList

/// Each list's saved position. To the store, it is a page of one item under a key made of the list's scope.
struct Places {
  private typealias Unsaved = (place: (any Sendable)?, save: () throws -> Void)

  private static var mostUnsaved: Int { 256 }

  private let storage: any AccountStorage
  private let clock: any PaginatorClock
  /// The places that the storage has refused, as a full disk does.
  private var unsaved: [Scope: Unsaved] = [:]

  init(storage: any AccountStorage, clock: any PaginatorClock) {
    self.storage = storage
    self.clock = clock
  }

  /// A place that cannot be read is as good as none: the list opens at its first page.
  func place<ID: Codable>(of scope: Scope) -> PagedListPosition<ID>? {
    if let known = unsaved[scope] { return known.place as? PagedListPosition<ID> }
    let store: AccountStore<PagedListPosition<ID>> = storage.places()
    return try? replyAtOnce { store.read(Self.id(of: scope), completion: $0) }?.content.first
  }

  mutating func keep<ID: Codable>(_ place: PagedListPosition<ID>?, for scope: Scope) -> PaginatorError? {
    let store: AccountStore<PagedListPosition<ID>> = storage.places()
    let id = Self.id(of: scope)
    let page = place.map {
      PaginatorPage(content: [$0], key: id.key).with { $0.requestedAt = clock.timestamp() }
    }
    let save = {
      guard let page else { return try replyAtOnce { store.remove(id, completion: $0) } }
      _ = try replyAtOnce { store.write(page, for: id, completion: $0) }
    }
    return attempt((place, save), for: scope)
  }

  mutating func repeatFailures() -> PaginatorError? {
    unsaved.compactMap { attempt($0.value, for: $0.key) }.first
  }

  private mutating func attempt(_ change: Unsaved, for scope: Scope) -> PaginatorError? {
    unsaved[scope] = nil
    let error = Result(catching: change.save).failure.map(PaginatorError.init(ofStore:))
    // After a logout, nothing is to be kept.
    if let error, error.code != .purged, unsaved.count < Self.mostUnsaved { unsaved[scope] = change }
    return error
  }

  /// Each string has its length before it, so no two scopes share a key.
  private static func id(of scope: Scope) -> PageID {
    PageID(key: scope.path.map { "\($0.utf8.count):\($0)" }.joined(), pageSize: 1)
  }
}
