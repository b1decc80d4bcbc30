/// Passes a cancellation on to work that may not have been started yet.
final class ExecutionRelay: Sendable {
  private struct State {
    var isCancelled = false
    var step = Int.min
    var execution: PaginatorExecution?
  }

  private let state = Locked(State())

  var isCancelled: Bool { state.withLock { $0.isCancelled } }

  /// Makes `execution` the work to cancel. A step that completes inline starts its successor before it
  /// is attached itself, so an earlier step never displaces a later one.
  func attach(_ execution: PaginatorExecution, step: Int = 0) {
    state.update { state, effects in
      if state.isCancelled {
        effects.add(execution.cancel)
      } else if step >= state.step {
        effects.release(state.execution)
        state.step = step
        state.execution = execution
      }
    }
  }

  /// Lets go of the work for good. A source's execution often holds its completion, and so this relay.
  func finish() {
    _ = state.withLock { state in
      state.step = .max
      return state.execution.take()
    }
  }

  @Sendable func cancel() {
    let execution = state.withLock { state in
      state.isCancelled = true
      return state.execution.take()
    }
    execution?.cancel()
  }
}
