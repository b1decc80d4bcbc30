/// Starts the calls that a ``CallQueue`` chooses.
///
/// The methods that take `effects` run none of the app's code, so a paginator calls them under its own
/// lock, and changes to one call reach the queue in the order decided.
final class Scheduler: Sendable {
  private struct State {
    var queue: CallQueue
    /// The uptime for which a throttle's timer is already set.
    var wake: Duration?
  }

  private let state: Locked<State>
  /// The clock of the group's first paginator: a group has one rate limit, so it needs one time.
  private let clock = Locked<(any PaginatorClock)?>(nil)

  init(gate: CallGate) { state = Locked(State(queue: CallQueue(gate: gate))) }

  func adopt(_ candidate: any PaginatorClock) {
    clock.withLock { $0 = $0 ?? candidate }
  }

  func add(_ call: CallQueue.Call, _ effects: inout Effects) {
    state.withLock { $0.queue.add(call) }
    effects.add(pump)
  }

  func change(_ call: CallQueue.Call, to urgency: Urgency, _ effects: inout Effects) {
    state.withLock { $0.queue.change(call, to: urgency) }
    effects.add(pump)
  }

  func end(_ call: CallQueue.Call, _ effects: inout Effects) {
    state.withLock { $0.queue.end(call) }
    effects.release(call)
    effects.add(pump)
  }

  func end(_ call: CallQueue.Call) {
    state.withLock { $0.queue.end(call) }
    pump()
  }

  /// Whether prefetching is paused in `lane`, or with nil in the whole group.
  func isPrefetchingPaused(in lane: CallQueue.Lane?) -> Bool {
    state.withLock { (lane?.gate ?? $0.queue.gate).isPrefetchingPaused }
  }

  func setPrefetchingPaused(_ isPaused: Bool, in lane: CallQueue.Lane?) {
    state.withLock { state in
      if let lane {
        lane.gate.isPrefetchingPaused = isPaused
      } else {
        state.queue.gate.isPrefetchingPaused = isPaused
      }
    }
    pump()
  }

  private func pump() {
    guard let clock = clock.withLock({ $0 }) else { return }
    let now = clock.uptime
    state.update { state, effects in
      while true {
        switch state.queue.next(now: now) {
        case .start(let call):
          let queue = call.urgency.priority.queue
          effects.add { clock.enqueue(on: queue) { call.start(call) } }
        case .wait(let time) where state.wake.map({ time < $0 }) ?? true:
          state.wake = time
          return effects.add { _ = clock.schedule(after: time - now) { [weak self] in self?.wake(at: time) } }
        case .wait, .idle:
          return
        }
      }
    }
  }

  private func wake(at time: Duration) {
    state.withLock { if $0.wake == time { $0.wake = nil } }
    pump()
  }
}
