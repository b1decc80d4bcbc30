import Foundation
import PaginatorCore

/// What the user does, saved until the server has it. Each `completion` and observer is called on a background queue.
extension PagedAccount {
  /// Says how to send the actions of one type. Call it at each launch, which also shows those that are saved.
  ///
  /// Handlers run one at a time, in the order of the actions. Each attempt at one action gets the same idempotency key, for the server
  /// to tell a repeat. A network error or a `PaginatorTransientError` is retried for as long as it takes.
  /// Any other error is a refusal.
  ///
  /// An action whose type has no handler holds up all later ones until a second after the last `handle`,
  /// and from then on only those on its items. An app takes in an extension's actions at `resume`. If the two run together, or a backup is restored, an action may be sent twice, under its one key.
  @_disfavoredOverload
  public func handle<Action: PagedAction>(
    _ type: Action.Type,
    using handler: @escaping @Sendable (_ action: Action, _ idempotencyKey: UUID) async throws -> Void
  ) {
    outbox.add(
      ActionKind(type) { action, key in
        try await handler(action, key)
        return nil
      })
  }

  /// Like the other form, but the handler returns the server's item. That takes the place of the action's draft, or of
  /// the item that it has updated.
  public func handle<Action: PagedAction, Item: Codable & Identifiable & Sendable>(
    _ type: Action.Type,
    using handler: @escaping @Sendable (_ action: Action, _ idempotencyKey: UUID) async throws -> Item
  ) where Item.ID: Codable & Sendable {
    outbox.add(ActionKind(type) { action, key in ServersItem(try await handler(action, key)) })
  }

  /// Saves an action and shows it, and then returns its ID, which is also its idempotency key. It is sent in the background, in this launch or a later one.
  ///
  /// - Throws: `storeFailed` if it cannot be saved, `purged` after a logout, and `invalidAction` if it does not encode and
  ///   decode or names a draft or list wrongly. Nothing is then shown or sent.
  @discardableResult
  public func send(_ action: some PagedAction, isolation: isolated (any Actor)? = #isolation) async throws
    -> UUID
  {
    try await withCheckedThrowingContinuation { continuation in send(action) { continuation.resume(with: $0) }
    }
  }

  /// The callback form of ``send(_:isolation:)``.
  public func send(
    _ action: some PagedAction, completion: @escaping @Sendable (Result<UUID, PaginatorError>) -> Void
  ) {
    outbox.accept(action, for: self, completion: completion)
  }

  /// The actions that the server has not taken, oldest first. A logout deletes them, so warn the user if there are any.
  ///
  /// - Throws: `storeFailed` if their folder cannot be listed.
  public func savedActions(isolation: isolated (any Actor)? = #isolation) async throws -> [PagedSavedAction] {
    try await withCheckedThrowingContinuation { continuation in outbox.list { continuation.resume(with: $0) }
    }
  }

  /// The saved actions as they are now, and after each change. A slow observer gets only the newest. The stream ends only
  /// when its task is cancelled.
  public var savedActionUpdates: AsyncStream<[PagedSavedAction]> {
    AsyncStream(bufferingPolicy: .bufferingNewest(1)) { continuation in
      let observation = observeSavedActions { continuation.yield($0) }
      continuation.onTermination = { _ in observation.cancel() }
    }
  }

  /// The callback form of ``savedActionUpdates``, until the execution is cancelled or dropped. `observer` should be quick
  /// and not block.
  public func observeSavedActions(_ observer: @escaping @Sendable ([PagedSavedAction]) -> Void)
    -> PaginatorExecution
  {
    outbox.observe(observer)
  }

  /// Shows a refused action again and sends it after the others, under the same key. One that refers to a discarded draft stays refused.
  ///
  /// Since it goes last, it overrules what the user has done since.
  public func retryAction(_ id: PagedSavedAction.ID) { outbox.retry(id) }

  /// Deletes an action and takes its edits back. Those that refer to its draft are refused.
  ///
  /// One that is being sent goes only if that attempt fails. After any attempt whose answer was lost, the server may have it.
  public func discardAction(_ id: PagedSavedAction.ID) { outbox.discard(id) }
}
