import PaginatorCore

/// A store written with async/await, such as an actor. The rules are those of `PaginatorStore`.
public protocol AsyncPaginatorStore<Item>: PaginatorStore {
  /// The type of the feed's items. It is declared again so that it can be inferred from the methods below.
  associatedtype Item

  /// Gives the page with all of its `values`, or nil.
  func page(for id: PageID) async throws -> PaginatorPage<Item>?

  /// Saves the page in place of any other under `id`, and gives the bytes that it takes.
  func save(_ page: PaginatorPage<Item>, for id: PageID) async throws -> Int

  /// Deletes a page. Deleting an absent page succeeds.
  func deletePage(for id: PageID) async throws

  /// Deletes all of the feed's pages.
  func deleteAllPages() async throws

  /// Lists the feed's pages without decoding them.
  func listEntries() async throws -> [PageCacheEntry]
}

extension AsyncPaginatorStore {
  /// Runs ``page(for:)`` in a task.
  public func read(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    _ = PaginatorExecution(running: { try await page(for: id) }, completion: completion)
  }

  /// Runs ``save(_:for:)`` in a task.
  public func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    _ = PaginatorExecution(
      running: { PageWriteReceipt(byteCount: try await save(page, for: id)) }, completion: completion)
  }

  /// Runs ``deletePage(for:)`` in a task.
  public func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    _ = PaginatorExecution(running: { try await deletePage(for: id) }, completion: completion)
  }

  /// Runs ``deleteAllPages()`` in a task.
  public func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    _ = PaginatorExecution(running: { try await deleteAllPages() }, completion: completion)
  }

  /// Runs ``listEntries()`` in a task.
  public func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    _ = PaginatorExecution(running: { try await listEntries() }, completion: completion)
  }
}
