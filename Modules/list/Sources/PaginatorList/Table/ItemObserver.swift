import Foundation

/// One observer of one shared item. `Sendable` is guarded by `lock`.
final class ItemObserver<Item: Sendable>: @unchecked Sendable {
  private let lock = NSLock()
  private var observer: (@Sendable (Item?) -> Void)?

  init(_ observer: @escaping @Sendable (Item?) -> Void) { self.observer = observer }

  var hasEnded: Bool { lock.withLock { observer == nil } }

  func tell(_ item: Item?) { lock.withLock { observer }?(item) }

  /// Stops the calls that are queued too, and lets go of the closure.
  func end() { _ = lock.withLock { observer.take() } }
}
