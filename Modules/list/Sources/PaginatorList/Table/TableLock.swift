import Foundation

/// The one lock of a table and its lists. A thread that holds it may take it again.
///
/// The app's closures run under it, and may use the lists of another table. Two threads could then wait for each
/// other. The second to come goes ahead instead, as if it were a call from inside the first one's closure.
final class TableLock: Sendable {
  private struct Wait {
    let visit: Visit
    let wanted: TableLock
  }

  private static let waitsLock = NSLock()
  /// The threads that hold one lock and wait for another. It is guarded by `waitsLock`.
  nonisolated(unsafe) private static var waits: [Wait] = []

  private let mutex = NSLock()

  func run<Output>(_ body: () throws -> Output) rethrows -> Output {
    try Visit.run { visit in
      guard !visit.holds(self) else { return try body() }
      let didLock = lock(for: visit)
      visit.locks.append(self)
      defer {
        visit.locks.removeLast()
        if didLock { mutex.unlock() }
      }
      return try body()
    }
  }

  /// Returns false if the holder is waiting for this very thread, and so will not move until this one is done.
  private func lock(for visit: Visit) -> Bool {
    guard !visit.locks.isEmpty else {
      mutex.lock()
      return true
    }
    let mayWait = Self.waitsLock.withLock {
      guard !isWaiting(for: visit) else { return false }
      Self.waits.append(Wait(visit: visit, wanted: self))
      return true
    }
    guard mayWait else { return false }
    mutex.lock()
    Self.waitsLock.withLock { Self.waits.removeAll { $0.visit === visit } }
    return true
  }

  /// Follows the chain from this lock's holder to the lock that it wants, to that one's holder, and so on.
  private func isWaiting(for visit: Visit) -> Bool {
    let chain = sequence(first: self) { lock in Self.waits.first { $0.visit.holds(lock) }?.wanted }
    return chain.prefix(Self.waits.count + 1).contains(where: visit.holds)
  }
}

/// One thread's stay under the locks of tables. Observers, and whatever else must not run there, follow it.
final class Visit {
  private static let key = {
    var key = pthread_key_t()
    pthread_key_create(&key, nil)
    return key
  }()

  private static var current: Visit? {
    pthread_getspecific(key).map { Unmanaged<Visit>.fromOpaque($0).takeUnretainedValue() }
  }

  fileprivate var locks: [TableLock] = []
  private var jobs: [() -> Void] = []

  /// Runs `job` once this thread holds no table's lock, which may be now.
  static func afterwards(_ job: @escaping () -> Void) {
    if let current { current.jobs.append(job) } else { job() }
  }

  fileprivate func holds(_ lock: TableLock) -> Bool { locks.contains { $0 === lock } }

  /// Runs `body` as part of this thread's visit, or as the whole of a new one.
  fileprivate static func run<Output>(_ body: (Visit) throws -> Output) rethrows -> Output {
    if let current { return try body(current) }
    let visit = Visit()
    pthread_setspecific(key, Unmanaged.passUnretained(visit).toOpaque())
    defer {
      pthread_setspecific(key, nil)
      for job in visit.jobs { job() }
    }
    return try body(visit)
  }
}
