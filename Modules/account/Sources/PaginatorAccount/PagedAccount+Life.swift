import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// Leaving, returning and logging out. Each `completion` is called once, on any thread, perhaps inline.
extension PagedAccount {
  /// Saves every list's place, and waits until places, edits and pages are on disk. Call it when the app goes to
  /// the background. The lists go on working.
  ///
  /// - Throws: `storeFailed` if something could not be saved. The next call tries again.
  public func suspend(isolation: isolated (any Actor)? = #isolation) async throws {
    try await withCheckedThrowingContinuation { continuation in suspend { continuation.resume(with: $0) } }
  }

  /// The callback form of ``suspend(isolation:)``.
  public func suspend(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    guard !group.isPurged else { return completion(.success(())) }
    let open = lists.all
    // First, since that queues the rows around each reader for the store.
    for entry in open { entry.list?.savePlace() }
    concurrently(open.map(\.flush) + [flushEdits, housekeeping.finish]) { [outbox] error in
      // Last, since an action that the server has taken is deleted once its edits are saved.
      outbox.finish { completion(Result(failure: error ?? $0)) }
    }
  }

  /// Repeats the loads that have failed, and brings the lists that are on screen up to date. Call it when the app
  /// is in the foreground again, or back online. It returns once the outcomes are in the snapshots, or its task is
  /// cancelled. It also has the waiting actions sent, and does not wait for those.
  ///
  /// A list is on screen if it has started, unless `itemDisappeared` has said that all of its rows have left. Any
  /// other catches up at its next `start`.
  public func resume(isolation: isolated (any Actor)? = #isolation) async {
    let (done, continuation) = AsyncStream<Void>.makeStream()
    resume { continuation.finish() }
    for await _ in done {}
  }

  /// The callback form of ``resume(isolation:)``.
  public func resume(completion: @escaping @Sendable () -> Void) {
    guard !group.isPurged else { return completion() }
    // An extension may have stored other lists meanwhile.
    housekeeping.forgetStoredLists()
    outbox.resume()
    let steps = lists.all.compactMap(\.list).map { list in
      { @Sendable (done: @escaping Done) in list.resume { done(nil) } }
    }
    concurrently(steps) { _ in completion() }
  }

  /// Cancels every load, and deletes the account's pages, edits, places and unsent actions from memory and disk, for good. Its
  /// lists become empty and fail with `purged`. Other accounts are untouched.
  ///
  /// If the app is killed meanwhile, the next account to open in the same folder finishes it, and so does
  /// ``finishLogOuts(in:)``. To sign the same user in again, make a new account.
  ///
  /// - Throws: `storeFailed` if something could not be deleted. It can then be repeated.
  public func logOut(isolation: isolated (any Actor)? = #isolation) async throws {
    try await withCheckedThrowingContinuation { continuation in logOut { continuation.resume(with: $0) } }
  }

  /// The callback form of ``logOut(isolation:)``.
  public func logOut(completion: @escaping @Sendable (Result<Void, PaginatorError>) -> Void) {
    // A second call must not erase what the user has stored since signing in again.
    guard !hasLoggedOut.withLock({ $0 }) else { return completion(.success(())) }
    storage.noteLogOut()
    // Other openings of this account empty their memory at once. Their storage is this one's.
    let others = group.isPurged ? [] : LiveAccounts.groups(at: storage.location).filter { $0 !== group }
    for other in others { other.purge { _ in } }
    group.purge { [self] result in
      if case .success = result {
        storage.forgetLogOut()
        hasLoggedOut.withLock { $0 = true }
      }
      completion(result)
    }
  }

  /// Finishes the logouts that were cut off, for a launch that opens no account. It works on the calling thread, and
  /// with none to finish only lists one folder.
  ///
  /// - Parameter folder: The folder that the accounts were given, if any.
  /// - Throws: `storeFailed` if something could not be deleted.
  public static func finishLogOuts(in folder: URL? = nil) throws {
    if let error = try AccountFolders(in: folder).finishLogOuts().values.first { throw error }
  }
}
