import Foundation
import PaginatorCore

/// One feed's pages in a ``PageDirectory``.
///
/// Its methods do their work on the calling thread, which for a paginator is always a background one.
public struct FilePageStore<Item: Sendable>: StaleMarkingPaginatorStore {
  let storage: PageStorage
  let scope: [String]
  let schemaVersion: Int
  let codec: any PageCodec<Item>

  /// The path of the scope's folder.
  public var location: String? { storage.root + "/" + FileNames.folder(for: scope) }

  /// The directory's group.
  public var configuredGroup: PaginatorGroup? { storage.opening.owner }

  /// Has the group's purge empty the whole directory, but for the scopes that another live group holds.
  public func join(_ group: PaginatorGroup) {
    storage.opening.hold(FileNames.folder(for: scope), for: group)
    storage.erase(with: group)
  }

  /// Gives the page, nil if it is absent or in a newer format, or an error that says what is wrong with it.
  public func read(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    completion(Result { try page(id, countingAsUse: true) })
  }

  /// Like `read`, but leaves the page's place in the order of eviction alone.
  public func peek(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    completion(Result { try page(id, countingAsUse: false) })
  }

  /// Saves the page, unless the folder holds one that was requested later, and keeps the directory in bounds.
  public func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    completion(
      Result {
        let items = (page.values.precedingItem.map { [$0] } ?? []) + page.content
        return try storage.write(PageHeader(page.values, identity: identity(id)), body: codec.encode(items))
      })
  }

  /// Deletes a page.
  public func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    completion(Result { try storage.delete(in: scope) { try $0.remove(id) } })
  }

  /// Deletes the scope's pages, of every version, but not those of longer scopes.
  public func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    completion(Result { try storage.delete(in: scope) { try $0.removeAll() } })
  }

  /// Lists the scope's pages from their headers. It fails if the system will not let one be read, and leaves
  /// out files that are damaged, foreign or in a newer format.
  public func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    completion(Result { try storage.existingScope(scope)?.entries(in: scope) ?? [] })
  }

  /// Marks the scope's pages stale, by writing one small file. It needs neither an unlocked device nor a free block.
  public func markAllStale(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    completion(Result { try storage.markAllStale(in: scope) })
  }

  private func identity(_ id: PageID) -> PageIdentity {
    PageIdentity(scope: scope, id: id, codec: codec.identifier, schemaVersion: schemaVersion)
  }

  private func page(_ id: PageID, countingAsUse: Bool) throws -> PaginatorPage<Item>? {
    guard let (header, body) = try storage.read(identity(id), countingAsUse: countingAsUse) else {
      return nil
    }
    return PaginatorPage(try header.values(items: codec.decode(body)))
  }
}
