import Foundation
import PaginatorAsync

/// Carries the newest value to the main actor, skipping those that it outdates. `Sendable` is guarded by `lock`.
final class MainActorMailbox<Value: Sendable>: @unchecked Sendable {
  private let clock: any PaginatorClock
  private let lock = NSLock()
  private var receiver: (@MainActor (Value) -> Void)?
  private var newest: Value?

  init(on clock: any PaginatorClock, _ receiver: @escaping @MainActor (Value) -> Void) {
    (self.clock, self.receiver) = (clock, receiver)
  }

  @Sendable func post(_ value: Value) {
    let outdated = lock.withLock {
      defer { newest = value }
      return newest
    }
    guard outdated == nil else { return }
    clock.enqueue(on: .main) {
      let (receiver, value) = self.lock.withLock { (self.receiver, self.newest.take()) }
      if let value { MainActor.assumeIsolated { receiver?(value) } }
    }
  }

  /// Inline on the main thread, so that an edit inside `withAnimation` is animated.
  func postAtOnceIfPossible(_ value: Value) {
    guard Thread.isMainThread else { return post(value) }
    MainActor.assumeIsolated { lock.withLock { receiver }?(value) }
  }

  func close() { _ = lock.withLock { receiver.take() } }
}
