import Foundation
import PaginatorCore

/// Carries one listener call to one awaiting task, whichever comes first. `Sendable` is guarded by `lock`.
final class PendingReply<Value: Sendable>: @unchecked Sendable {
  private let lock = NSLock()
  private var result: Result<Value, PaginatorError>?
  private var continuation: CheckedContinuation<Result<Value, PaginatorError>, Never>?

  @Sendable func resolve(_ result: Result<Value, PaginatorError>) {
    let waiting = lock.withLock {
      self.result = self.result ?? result
      return continuation.take()
    }
    waiting?.resume(returning: result)
  }

  var failure: PaginatorError? {
    if case .failure(let error) = lock.withLock({ result }) { error } else { nil }
  }

  /// `onCancel` must lead to `resolve`, as cancelling an execution does.
  func value(
    isolation: isolated (any Actor)? = #isolation, onCancel: @Sendable () -> Void
  ) async throws -> Value {
    let result = await withTaskCancellationHandler {
      await withCheckedContinuation { continuation in
        let early = lock.withLock {
          if self.result == nil { self.continuation = continuation }
          return self.result
        }
        if let early { continuation.resume(returning: early) }
      }
    } onCancel: {
      onCancel()
    }
    return try result.mapError(\.surfaced).get()
  }
}

extension PaginatorError {
  /// The error as async code throws it.
  var surfaced: any Error { code == .cancelled ? CancellationError() : self }
}
