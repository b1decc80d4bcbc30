/// One call of `fetch`. `Sendable` is guarded by the engine's lock.
final class Fetch: @unchecked Sendable {
  typealias Listener = @Sendable (Result<AnyPage, PaginatorError>) -> Void

  let request: PaginatorFetchRequest
  /// Taken out to be called, so that an execution which the app keeps holds nothing of the app's.
  var listener: Listener?
  var isCancelled = false
  /// The load that it waits for, and its place among that load's waiters.
  var place: (load: Load, index: Int)?
  var hasJoined = false

  init(_ request: PaginatorFetchRequest, listener: @escaping Listener) {
    self.request = request
    self.listener = listener
  }
}
