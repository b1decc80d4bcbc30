import Foundation
@_spi(Siblings) import PaginatorCore

/// Stands in for the disk, for tests and previews. It keeps any number of accounts apart, and has no limit.
public final class InMemoryAccountStore: Sendable {
  private let accounts = Locked<[String: MemoryStorage]>([:])

  /// Creates an empty store.
  public init() {}

  /// After a logout, the same ID begins anew.
  func storage(of id: String, group: PaginatorGroup) -> MemoryStorage {
    let storage = accounts.withLock { accounts in
      let storage = accounts[id].flatMap { $0.isErased ? nil : $0 } ?? MemoryStorage()
      accounts[id] = storage
      return storage
    }
    group.eraseOnPurge(storage.location) { completion in
      storage.noteLogOut()
      completion(.success(()))
    }
    return storage
  }
}
