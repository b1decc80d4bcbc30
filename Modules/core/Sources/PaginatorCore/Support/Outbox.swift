import Foundation

/// Runs work one piece at a time, in the order appended, on a queue that may be concurrent.
final class Outbox: Sendable {
  private struct State {
    var work: [@Sendable () -> Void] = []
    var isDraining = false
  }

  private let state = Locked(State())
  private let queue: DispatchQueue
  private let clock: any PaginatorClock

  init(queue: DispatchQueue, clock: any PaginatorClock) {
    self.queue = queue
    self.clock = clock
  }

  /// Takes a place in the order at once, so it may be called under another lock.
  func append(_ effects: inout Effects, _ work: @escaping @Sendable () -> Void) {
    let mustStart = state.withLock { state in
      state.work.append(work)
      defer { state.isDraining = true }
      return !state.isDraining
    }
    if mustStart { effects.add(scheduleDrain) }
  }

  func post(_ work: @escaping @Sendable () -> Void) {
    var effects = Effects()
    append(&effects, work)
    effects.perform()
  }

  private func scheduleDrain() {
    clock.enqueue(on: queue) { self.drain() }
  }

  /// Runs one batch a turn, so that listeners which keep fetching cannot hog the main queue.
  private func drain() {
    let batch = state.withLock { state in
      defer { state.work = [] }
      return state.work
    }
    for work in batch { work() }
    let hasMore = state.withLock { state in
      state.isDraining = !state.work.isEmpty
      return state.isDraining
    }
    if hasMore { scheduleDrain() }
  }
}
