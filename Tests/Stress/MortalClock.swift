import Foundation
import PaginatorTesting
import TestSupport

/// The clock of one launch. Once it has been killed, none of that launch's work runs any more.
final class MortalClock: PaginatorClock {
  private let base: ManualPaginatorClock
  private let stepsLeft = Box(Int.max)

  init(_ base: ManualPaginatorClock) { self.base = base }

  var now: Date { base.now }
  var uptime: Duration { base.uptime }
  var isDead: Bool { stepsLeft.value <= 0 }

  /// Each call of a store is a step, so a kill can come between any two.
  func kill(afterSteps count: Int) { stepsLeft.value = min(count, stepsLeft.value) }

  func timestamp() -> Date { base.timestamp() }

  func schedule(after delay: Duration, _ action: @escaping @Sendable () -> Void) -> PaginatorExecution {
    base.schedule(after: delay) { self.step(action) }
  }

  func enqueue(on queue: DispatchQueue, _ work: @escaping @Sendable () -> Void) {
    base.enqueue(on: queue) { self.step(work) }
  }

  private func step(_ work: () -> Void) {
    guard !isDead else { return }
    stepsLeft.value -= 1
    work()
  }
}
