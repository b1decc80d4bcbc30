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
  /// execution is cancelled or dropped. The list starts no load while it runs, so it should be quick.
  public func observe(_ observer: @escaping @Sendable (Snapshot) -> Void) -> PaginatorExecution {
    addObserver { $0.map(observer) }
  }

  /// Calls `observer` on the main actor, never inline, with the current snapshot and then the newest after each
  /// change, until the execution is cancelled or dropped.
  public func observeOnMainActor(_ observer: @escaping @MainActor (Snapshot) -> Void) -> PaginatorExecution {
    let mailbox = MainActorMailbox(on: clock, observer)
    let observation = observe(mailbox.post)
    return .observation {
      mailbox.close()
      observation.cancel()
    }
  }

  private func addObserver(_ observer: @escaping ListRuntime<Item, ID>.Observer) -> PaginatorExecution {
    let token = UUID()
    runtime.send { [runtime] state in
      state.observers[token] = observer
      state.jobs.append { [current = runtime.snapshot] in observer(current) }
    }
    return .observation { [weak runtime] in
      runtime?.send { state in
        // The observer is let go outside the lock.
        state.jobs.append { [observer = state.observers.removeValue(forKey: token)] in _ = observer }
      }
    }
  }
}
