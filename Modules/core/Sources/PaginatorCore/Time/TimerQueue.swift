import Foundation

/// Many timers on one Dispatch source. Nearly all are timeouts that never fire, and a source for each would
/// cost several system calls a request. `Sendable` is guarded by the lock of `state`.
final class TimerQueue: @unchecked Sendable {
  private typealias Deadline = (time: DispatchTime, number: Int)

  private struct State {
    var actions: [Int: @Sendable () -> Void] = [:]
    /// A binary heap, earliest first. Cancelled timers stay in it until it is next compacted.
    var heap: [Deadline] = []
    var lastNumber = 0
    var armedFor = DispatchTime.distantFuture
  }

  private let state = Locked(State())
  /// A queue of its own gets a thread even when blocking sources have used up the global pool.
  private let source = DispatchSource.makeTimerSource(
    queue: DispatchQueue(label: "swift-paginator.timers", qos: .userInitiated))

  /// It lasts as long as the process.
  init() {
    source.setEventHandler { self.fire() }
    source.schedule(deadline: .distantFuture)
    source.activate()
  }

  func schedule(at time: DispatchTime, _ action: @escaping @Sendable () -> Void) -> PaginatorExecution {
    let number = state.withLock { state in
      if state.heap.count > 2 * state.actions.count + 64 {
        // A sorted array is a heap.
        state.heap = state.heap.filter { [actions = state.actions] in actions[$0.number] != nil }.sorted(
          by: <)
      }
      state.lastNumber += 1
      state.actions[state.lastNumber] = action
      Self.push((time, state.lastNumber), onto: &state.heap)
      if time < state.armedFor { arm(for: time, &state) }
      return state.lastNumber
    }
    return PaginatorExecution { _ = self.state.withLock { $0.actions.removeValue(forKey: number) } }
  }

  private func fire() {
    while let action = state.withLock(takeDue) { action() }
  }

  private func takeDue(_ state: inout State) -> (@Sendable () -> Void)? {
    while let first = state.heap.first, first.time <= .now() || state.actions[first.number] == nil {
      Self.removeFirst(from: &state.heap)
      if let action = state.actions.removeValue(forKey: first.number) { return action }
    }
    arm(for: state.heap.first?.time ?? .distantFuture, &state)
    return nil
  }

  private func arm(for time: DispatchTime, _ state: inout State) {
    state.armedFor = time
    source.schedule(deadline: time)
  }

  private static func push(_ deadline: Deadline, onto heap: inout [Deadline]) {
    var index = heap.count
    heap.append(deadline)
    while index > 0, heap[index] < heap[(index - 1) / 2] {
      heap.swapAt(index, (index - 1) / 2)
      index = (index - 1) / 2
    }
  }

  private static func removeFirst(from heap: inout [Deadline]) {
    heap.swapAt(0, heap.count - 1)
    heap.removeLast()
    var index = 0
    while let child = (2 * index + 1...2 * index + 2).filter(heap.indices.contains).min(by: {
      heap[$0] < heap[$1]
    }), heap[child] < heap[index] {
      heap.swapAt(index, child)
      index = child
    }
  }
}
