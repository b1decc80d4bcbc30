@_spi(Siblings) import PaginatorCore

/// A source written with async/await. Cancelling a fetch cancels the task.
public protocol AsyncPaginatorDataSource<Item>: PaginatorDataSource {
  /// The type of the feed's items. It is declared again so that it can be inferred from `page(for:)`.
  associatedtype Item

  /// Loads one page.
  func page(for request: PageRequest<Item>) async throws -> PaginatorPage<Item>
}

extension AsyncPaginatorDataSource {
  /// Runs ``page(for:)`` in a task.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    PaginatorExecution(running: { try await page(for: request) }, completion: completion)
  }
}
