import Foundation
@_spi(Siblings) import PaginatorCore

/// The work that a ``ManualPaginatorClock`` has been given and that has yet to end: on queues, in tasks, and for the
/// main queue. `Sendable` is guarded by `condition`.
final class BackgroundWork: @unchecked Sendable {
  typealias Work = @Sendable () -> Void

  /// How long a task may run without suspending for good before it is taken to be waiting for the test.
  private static var patience: TimeInterval { 3 }
  private static let mainQueueMark = {
    let key = DispatchSpecificKey<Bool>()
    DispatchQueue.main.setSpecific(key: key, value: true)
    return key
  }()

  private let isStepped: Bool
  private let condition = NSCondition()
  private var steppedWork: [Work] = []
  private var mainWork: [Work] = []
  private var runningCount = 0
  private var runningJobCount = 0
  private var hasGivenUpOnJobs = false
  private var startedCount = 0

  init(isStepped: Bool) { self.isStepped = isStepped }

  /// Changes whenever work is added.
  var activity: Int { condition.withLock { startedCount } }

  func add(_ work: @escaping Work, on queue: DispatchQueue) {
    let watched: Work = { self.watchingTasks(work) }
    // On Linux, `DispatchQueue.main` is a new object each time, so `===` cannot tell.
    let isMain = queue.getSpecific(key: Self.mainQueueMark) == true
    condition.withLock {
      startedCount += 1
      if isMain {
        mainWork.append(watched)
      } else if isStepped {
        steppedWork.append(watched)
      } else {
        runningCount += 1
      }
    }
    // Waiting for the main queue from the main thread would never end, so whichever comes first runs it.
    if isMain { return queue.async { self.takeMainWork()?() } }
    guard !isStepped else { return }
    queue.async {
      watched()
      self.end { $0.runningCount -= 1 }
    }
  }

  /// Runs `body`, and counts the tasks that it starts for sources and stores.
  func watchingTasks(_ body: () -> Void) {
    guard #available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *) else { return body() }
    PaginatorExecution.withTaskExecutor(Executor(self), body)
  }

  func settle() {
    let isOnMain = DispatchQueue.getSpecific(key: Self.mainQueueMark) == true || Thread.isMainThread
    while true {
      let batch = condition.withLock {
        waitForRunningWork()
        defer { steppedWork = [] }
        return steppedWork
      }
      for work in batch { work() }
      guard batch.isEmpty else { continue }
      guard isOnMain, let work = takeMainWork() else { return }
      work()
    }
  }

  private func waitForRunningWork() {
    var patience = Self.patience
    while runningCount > 0 || runningJobCount > 0 && !hasGivenUpOnJobs {
      // Waiting for the library's own queues uses up none of a task's time.
      if runningCount > 0 {
        condition.wait()
        continue
      }
      let deadline = Date(timeIntervalSinceNow: patience)
      if !condition.wait(until: deadline) { hasGivenUpOnJobs = runningJobCount > 0 }
      patience = deadline.timeIntervalSinceNow
    }
  }

  private func takeMainWork() -> Work? {
    condition.withLock { mainWork.isEmpty ? nil : mainWork.removeFirst() }
  }

  /// A task runs at once in either mode, since a test may await it.
  private func addJob(_ job: @escaping Work) {
    condition.withLock { (startedCount, runningJobCount) = (startedCount + 1, runningJobCount + 1) }
    // A serial queue gets a thread at once. On a global one, other tests could hold the job up until patience ran out.
    DispatchQueue(label: "swift-paginator.test-task").async {
      job()
      self.end { $0.runningJobCount -= 1 }
    }
  }

  private func end(_ change: (BackgroundWork) -> Void) {
    condition.withLock {
      change(self)
      if runningJobCount == 0 { hasGivenUpOnJobs = false }
      if runningCount == 0 { condition.broadcast() }
    }
  }

  /// Sees each stretch of a task between two suspensions, so a task that waits for the test counts as idle.
  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  private final class Executor: TaskExecutor {
    private let work: BackgroundWork

    init(_ work: BackgroundWork) { self.work = work }

    func enqueue(_ job: consuming ExecutorJob) {
      let job = UnownedJob(job)
      work.addJob { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    }
  }
}
