/// A handle that cancels running work. Dropping it cancels nothing.
public final class PaginatorExecution: Sendable {
  private let onCancel: Locked<(@Sendable () -> Void)?>

  /// Creates a handle that calls `onCancel` at most once.
  public init(onCancel: @escaping @Sendable () -> Void) { self.onCancel = Locked(onCancel) }

  /// Runs `operation` in a task that the handle cancels, and gives its outcome to `completion`.
  public convenience init<Value: Sendable>(
    running operation: @escaping @Sendable () async throws -> Value,
    completion: @escaping @Sendable (Result<Value, any Error>) -> Void
  ) {
    let task = Task {
      do { completion(.success(try await operation())) } catch { completion(.failure(error)) }
    }
    self.init { task.cancel() }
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
