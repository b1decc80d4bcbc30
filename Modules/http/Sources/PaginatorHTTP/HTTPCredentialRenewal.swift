import Foundation
@_spi(Siblings) import PaginatorCore

/// Renews an account's credentials once for all the requests that the server turned away together.
///
/// Give the same renewal to every source that uses those credentials, in ``HTTPSourceConfig/renewal``.
/// `Sendable` is guarded by `lock`.
public final class HTTPCredentialRenewal: @unchecked Sendable {
  private typealias Waiter = AsyncThrowingStream<Void, any Error>.Continuation

  private let renew: @Sendable () async throws -> Void
  private let lock = NSLock()
  private var finishedCount = 0
  private var lastFailure: (any Error)?
  /// Not empty while `renew` runs.
  private var waiters: [Waiter] = []

  /// Creates a renewal. When `renew` returns, each source's `headers` must give the new credentials. If it throws,
  /// the requests that waited for it fail with its error.
  ///
  /// A second 401 is an error. A renewal is never cancelled, since a refresh token that works once would be
  /// lost.
  public init(_ renew: @escaping @Sendable () async throws -> Void) { self.renew = renew }

  /// Names the credentials that the app would give now.
  var generation: Int { lock.withLock { finishedCount } }

  /// Returns when the credentials of `generation` have been replaced, which may have happened already.
  func replace(generation: Int) async throws {
    try Task.checkCancellation()
    let (outcome, waiter) = AsyncThrowingStream<Void, any Error>.makeStream()
    let isFirst = lock.withLock {
      guard generation == finishedCount || !waiters.isEmpty else {
        waiter.finish(throwing: lastFailure)
        return false
      }
      waiters.append(waiter)
      return waiters.count == 1
    }
    // Never cancelled: a refresh token that is good for one use would be lost with its reply.
    if isFirst { _ = PaginatorExecution(running: renew, completion: finish) }
    for try await _ in outcome {}
    try Task.checkCancellation()
  }

  @Sendable private func finish(_ result: Result<Void, any Error>) {
    let failure: (any Error)? = if case .failure(let error) = result { error } else { nil }
    let finished = lock.withLock {
      defer { waiters = [] }
      finishedCount += 1
      lastFailure = failure
      return waiters
    }
    for waiter in finished { waiter.finish(throwing: failure) }
  }
}
