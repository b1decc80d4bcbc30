/// A handle that cancels running work. Dropping it ends an observation, and cancels nothing else.
public final class PaginatorExecution: Sendable {
  /// A struct, since Swift 6.3's optimizer miscompiles a task-local value of function type.
  private struct TaskStarter {
    let start: @Sendable (@escaping @Sendable () async -> Void) -> Task<Void, Never>
  }

  @TaskLocal private static var taskStarter = TaskStarter { Task(operation: $0) }

  private let onCancel: Locked<(@Sendable () -> Void)?>
  private let endsWhenDropped: Bool

  /// Creates a handle that calls `onCancel` at most once.
  public convenience init(onCancel: @escaping @Sendable () -> Void) {
    self.init(endsWhenDropped: false, onCancel: onCancel)
  }

  private init(endsWhenDropped: Bool, onCancel: @escaping @Sendable () -> Void) {
    self.endsWhenDropped = endsWhenDropped
    self.onCancel = Locked(onCancel)
  }

  deinit { if endsWhenDropped { cancel() } }

  /// The handle of an observation. It calls `onEnd` once, when it is cancelled or dropped.
  public static func observation(onEnd: @escaping @Sendable () -> Void) -> PaginatorExecution {
    PaginatorExecution(endsWhenDropped: true, onCancel: onEnd)
  }

  /// Runs `operation` in a task that the handle cancels, and gives its outcome to `completion`.
  @_spi(Siblings) public convenience init<Value: Sendable>(
    running operation: @escaping @Sendable () async throws -> Value,
    completion: @escaping @Sendable (Result<Value, any Error>) -> Void
  ) {
    let task = Self.taskStarter.start {
      do { completion(.success(try await operation())) } catch { completion(.failure(error)) }
    }
    self.init { task.cancel() }
  }

  /// Runs `body`. The tasks that ``init(running:completion:)`` starts from it, or from those tasks, prefer `executor`.
  /// That is how a test clock knows when an async source has nothing left to do.
  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @_spi(Siblings) public static func withTaskExecutor(_ executor: any TaskExecutor, _ body: () -> Void) {
    $taskStarter.withValue(TaskStarter { Task(executorPreference: executor, operation: $0) }, operation: body)
  }

  /// A handle for work that has finished, or cannot be cancelled.
  public static let finished = PaginatorExecution {}

  static func failing<Value>(_ completion: (Result<Value, any Error>) -> Void, with error: PaginatorError)
    -> PaginatorExecution
  {
    completion(.failure(error))
    return .finished
  }

  /// Cancels the work. Cancelling twice, or after the end, does nothing.
  public func cancel() { onCancel.take()?() }
}
