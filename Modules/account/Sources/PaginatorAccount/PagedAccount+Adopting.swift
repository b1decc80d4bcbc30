import Foundation
@_spi(Siblings) import PaginatorCore
import PaginatorList

/// Moving what an app has stored by hand into an account. Do so before it opens those lists. A move that is cut
/// off can be repeated, and one that is done finds nothing to move.
extension PagedAccount {
  /// Moves a feed's pages, with the edits beside them, into the list of a name.
  ///
  /// - Parameters:
  ///   - store: The store that the feed's paginator had. It is empty afterwards.
  ///   - name: The list's name.
  ///   - position: The position that the app had saved. The list opens there, unless it has a place of its own.
  /// - Throws: `invalidConfig` if the list is open, and `storeFailed` if the pages cannot be moved. The old store
  ///   then keeps them.
  public func adoptPages<Item: Codable & Identifiable>(
    from store: some PaginatorStore<Item>, as name: [String], position: PagedListPosition<Item.ID>? = nil
  ) async throws where Item.ID: Codable & Sendable {
    guard case .closed = lists.find(name, of: Item.self) else {
      throw PaginatorError(
        .invalidConfig, reason: "the list \(name) must adopt its pages before it is opened")
    }
    let scope = Scope.list(name, of: Item.self)
    if let position { try await housekeeping.adopt(position, for: scope) }
    try await move(from: store, to: storage.pages(of: scope))
    housekeeping.forgetStoredLists()
  }

  /// Moves the edits that a `SharedItems` has stored into the account's items of that type. Do this before the
  /// lists' pages, which would be stale without them.
  ///
  /// - Throws: `invalidConfig` if those items are in use already, and `storeFailed` if the edits cannot be moved.
  ///   The old store then keeps them.
  public func adoptEdits<Item: Codable & Identifiable>(
    from store: some PaginatorStore<SharedItems<Item, Item.ID>.Record>
  ) async throws where Item.ID: Codable & Sendable {
    guard tables.withLock({ $0[ObjectIdentifier(Item.self)] == nil }) else {
      let reason = "the edits of \(Item.self) must be adopted before a list or items(_:) is asked for"
      throw PaginatorError(.invalidConfig, reason: reason)
    }
    try await move(from: store, to: storage.pages(of: .edits(of: Item.self)))
  }

  private func move<Item>(from old: some PaginatorStore<Item>, to new: some PaginatorStore<Item>) async throws
  {
    let ids = try await result(of: old.entries).get().map(\.id)
    // The edits go first, and their root after its records, so that no page is ever there without them.
    let records = ids.filter { $0.isLocalRecord && $0 != .rootRecord } + ids.filter { $0 == .rootRecord }
    var firstFailure: PaginatorError?
    var movedCount = 0
    for id in records + ids.filter({ !$0.isLocalRecord }) {
      // A damaged page would be a miss anyway, and must not hold the others back for ever.
      let reading = await result { old.peek(id, completion: $0) }
      firstFailure = firstFailure ?? reading.failure
      guard case .success(let page?) = reading else { continue }
      _ = try await result { new.write(page, for: id, completion: $0) }.get()
      movedCount += 1
    }
    // A store in which nothing can be read is more likely of another type.
    if movedCount == 0, let firstFailure { throw firstFailure }
    try await result(of: old.removeAll).get()
  }

  private func result<Value: Sendable>(
    of call: (@escaping @Sendable (Result<Value, any Error>) -> Void) -> Void
  )
    async -> Result<Value, PaginatorError>
  {
    await withCheckedContinuation { continuation in
      call { continuation.resume(returning: $0.mapError(PaginatorError.init(ofStore:))) }
    }
  }
}
