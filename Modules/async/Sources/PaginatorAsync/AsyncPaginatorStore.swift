@_spi(Siblings) import PaginatorCore

/// A store written with async/await, such as an actor. The rules are those of `PaginatorStore`.
public protocol AsyncPaginatorStore<Item>: PaginatorStore {
  /// The type of the feed's items. It is declared again so that it can be inferred from the methods below.
  associatedtype Item

  /// Gives the page with all of its `values`, or nil.
  func readPage(for id: PageID) async throws -> PaginatorPage<Item>?

  /// Saves the page in place of any other under `id`, and reports the bytes that it takes.
  func writePage(_ page: PaginatorPage<Item>, for id: PageID) async throws -> PageWriteReceipt

  /// Deletes a page. Deleting an absent page succeeds.
  func removePage(for id: PageID) async throws

  /// Deletes all of the feed's pages.
  func removeAllPages() async throws

  /// Lists the feed's pages without decoding them.
  func listEntries() async throws -> [PageCacheEntry]
}

extension AsyncPaginatorStore {
  /// Runs ``readPage(for:)`` in a task.
  public func read(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    _ = PaginatorExecution(running: { try await readPage(for: id) }, completion: completion)
  }

  /// Runs ``writePage(_:for:)`` in a task.
  public func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    _ = PaginatorExecution(
      running: { try await writePage(page, for: id) }, completion: completion)
  }

  /// Runs ``removePage(for:)`` in a task.
  public func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    _ = PaginatorExecution(running: { try await removePage(for: id) }, completion: completion)
  }

  /// Runs ``removeAllPages()`` in a task.
  public func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    _ = PaginatorExecution(running: { try await removeAllPages() }, completion: completion)
  }

  /// Runs ``listEntries()`` in a task.
  public func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    _ = PaginatorExecution(running: { try await listEntries() }, completion: completion)
  }
}
