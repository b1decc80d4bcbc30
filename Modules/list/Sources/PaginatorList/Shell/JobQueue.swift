import Foundation

/// Work that was decided under a lock, and runs in order once the thread holds none. `Sendable` is guarded by `lock`.
final class JobQueue: @unchecked Sendable {
  private let lock = NSLock()
  private var jobs: [() -> Void] = []
  private var isDraining = false

  func add(_ new: [() -> Void]) {
    guard !new.isEmpty else { return }
    lock.withLock { jobs += new }
    Visit.afterwards(drain)
  }

  /// One thread at a time runs the jobs, so they keep their order. Any other leaves its jobs to that one.
  private func drain() {
    var isMine = false
    while true {
      let due: [() -> Void] = lock.withLock {
        guard isMine || !isDraining else { return [] }
        defer { jobs = [] }
        isDraining = !jobs.isEmpty
        return jobs
      }
      guard !due.isEmpty else { return }
      isMine = true
      for job in due { job() }
    }
  }
}
