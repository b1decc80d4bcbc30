import Foundation

/// A value behind a lock. `Sendable` is guarded by `mutex`.
@_spi(Siblings) public final class Locked<Value>: @unchecked Sendable {
  /// Every request makes several of these, and on Linux an `NSLock` takes four allocations.
  private let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
  /// The lock already rules out overlapping access, so the runtime need not check for it on every hit.
  @exclusivity(unchecked) private var value: Value

  /// Creates a lock around a value.
  public init(_ value: Value) {
    self.value = value
    pthread_mutex_init(mutex, nil)
  }

  deinit {
    pthread_mutex_destroy(mutex)
    mutex.deallocate()
  }

  /// Runs `body` under the lock, which it must not take again.
  @inline(__always)
  public func withLock<Output>(_ body: (inout Value) -> Output) -> Output {
    pthread_mutex_lock(mutex)
    defer { withExtendedLifetime(self) { _ = pthread_mutex_unlock(mutex) } }
    return body(&value)
  }

  /// Decides under the lock, and performs the resulting effects after unlocking.
  @inline(__always)
  func update<Output>(_ body: (inout Value, inout Effects) -> Output) -> Output {
    var effects = Effects()
    let output = withLock { body(&$0, &effects) }
    effects.perform()
    return output
  }

  /// Empties an optional, so that exactly one caller gets its value.
  func take<Wrapped>() -> Wrapped? where Value == Wrapped? {
    withLock { $0.take() }
  }
}
