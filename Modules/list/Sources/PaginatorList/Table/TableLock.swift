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

  private enum Entry {
    case heldAlready
    case held(by: Visit, didLock: Bool)
  }

  private static let waitsLock = NSLock()
  /// The threads that hold one lock and wait for another. It is guarded by `waitsLock`.
  nonisolated(unsafe) private static var waits: [Wait] = []

  private let mutex = NSLock()

  @inline(__always)
  func run<Output>(_ body: () throws -> Output) rethrows -> Output {
    let entry = enter()
    defer { leave(entry) }
    return try body()
  }

  private func enter() -> Entry {
    let visit = Visit.ofThisThread
    guard !visit.holds(self) else { return .heldAlready }
    let didLock = lock(for: visit)
    visit.locks.append(self)
    return .held(by: visit, didLock: didLock)
  }

  private func leave(_ entry: Entry) {
    guard case .held(let visit, let didLock) = entry else { return }
    visit.locks.removeLast()
    if didLock { mutex.unlock() }
    if visit.locks.isEmpty { visit.runJobs() }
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
/// Each thread has one, which serves for all of its stays.
final class Visit {
  private static let key = {
    var key = pthread_key_t()
    pthread_key_create(&key) { value in
      // It is an optional on Linux alone.
      if let visit = value as UnsafeMutableRawPointer? { Unmanaged<Visit>.fromOpaque(visit).release() }
    }
    return key
  }()

  fileprivate static var ofThisThread: Visit {
    if let known = pthread_getspecific(key) { return Unmanaged.fromOpaque(known).takeUnretainedValue() }
    let visit = Visit()
    pthread_setspecific(key, Unmanaged.passRetained(visit).toOpaque())
    return visit
  }

  fileprivate var locks: [TableLock] = []
  private var jobs: [() -> Void] = []

  /// Runs `job` once this thread holds no table's lock, which may be now.
  static func afterwards(_ job: @escaping () -> Void) {
    let visit = ofThisThread
    if visit.locks.isEmpty { job() } else { visit.jobs.append(job) }
  }

  fileprivate func holds(_ lock: TableLock) -> Bool { locks.contains { $0 === lock } }

  /// A job may begin the next stay.
  fileprivate func runJobs() {
    guard !jobs.isEmpty else { return }
    let due = jobs
    jobs = []
    for job in due { job() }
  }
}
