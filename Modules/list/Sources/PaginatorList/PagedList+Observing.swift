import Foundation
import PaginatorAsync

extension PagedList {
  /// The current snapshot and then each later one. A slow observer gets only the newest.
  /// Each use of this property is an independent stream.
  public var snapshots: AsyncStream<Snapshot> {
    AsyncStream(bufferingPolicy: .bufferingNewest(1)) { continuation in
      let observation = addObserver { snapshot in
        if let snapshot { continuation.yield(snapshot) } else { continuation.finish() }
      }
      continuation.onTermination = { _ in observation.cancel() }
    }
  }

  /// Calls `observer` with the current snapshot and then every later one, in order, on any thread, until the
  /// execution is cancelled. The list starts no load while it runs, so it should be quick.
  @discardableResult
  public func observe(_ observer: @escaping @Sendable (Snapshot) -> Void) -> PaginatorExecution {
    addObserver { $0.map(observer) }
  }

  /// Calls `observer` on the main actor, never inline, with the current snapshot and then the newest after each
  /// change, until the execution is cancelled.
  @discardableResult
  public func observeOnMainActor(_ observer: @escaping @MainActor (Snapshot) -> Void) -> PaginatorExecution {
    let mailbox = MainActorMailbox(on: clock, observer)
    let observation = observe(mailbox.post)
    return PaginatorExecution {
      mailbox.close()
      observation.cancel()
    }
  }

  private func addObserver(_ observer: @escaping ListRuntime<Item, ID>.Observer) -> PaginatorExecution {
    let number = runtime.send { [runtime] state in
      let number = state.newNumber()
      state.observers[number] = observer
      state.jobs.append { [current = runtime.snapshot] in observer(current) }
      return number
    }
    return PaginatorExecution { [weak runtime] in
      // The observer is returned so that it is let go outside the turn.
      _ = runtime?.send { state in number.map { state.observers.removeValue(forKey: $0) } }
    }
  }
}
