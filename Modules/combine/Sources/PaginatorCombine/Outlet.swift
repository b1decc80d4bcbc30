import Foundation
import PaginatorCore

/// The work behind an outlet.
struct Pump {
  /// Whether `pull` is called for each value, or only for the first.
  let repeats: Bool
  let pull: () -> PaginatorExecution

  static func once(_ start: @escaping () -> PaginatorExecution) -> Self { Self(repeats: false, pull: start) }
}

/// Hands values to one subscriber as it demands them, one call at a time and never under the lock. It needs
/// nothing of Combine, so every platform tests it. `Sendable` is guarded by `lock`.
final class Outlet<Value: Sendable>: @unchecked Sendable {
  private struct Connection {
    /// Gives the further demand.
    let receive: (Value) -> Int
    let finish: (PaginatorError?) -> Void
    var pump: Pump?
    var work = PaginatorExecution.finished
    var observation = PaginatorExecution.finished
  }

  private let lock = NSLock()
  /// Nil once finished or cancelled.
  private var connection: Connection?
  private var buffer: [Value] = []
  private var demand = 0
  private var error: PaginatorError?
  private var hasEnded = false
  private var isPulling = false
  private var isDraining = false

  init(receive: @escaping (Value) -> Int, finish: @escaping (PaginatorError?) -> Void) {
    connection = Connection(receive: receive, finish: finish)
  }

  func connect(_ pump: Pump, purgedWith paginator: some Paginator) {
    // Values that wait for demand must not outlast a logout.
    let observation = paginator.observe { [weak self] change in
      guard change.kind == .purged, let self else { return }
      _ = lock.withLock {
        defer { (buffer, error, hasEnded) = ([], PaginatorError(.purged), true) }
        return buffer
      }
    }
    lock.withLock {
      connection?.pump = pump
      connection?.observation = observation
    }
  }

  func request(count: Int) {
    addDemand(count)
    drain()
  }

  /// Takes a value, nil for the end, or a failure.
  @Sendable func send(_ result: Result<Value?, PaginatorError>) {
    lock.withLock {
      guard !hasEnded else { return }
      if connection?.pump?.repeats == true { isPulling = false }
      switch result {
      case .success(let value?): buffer.append(value)
      case .success(nil): hasEnded = true
      case .failure(let failure): (error, hasEnded) = (failure, true)
      }
    }
    drain()
  }

  func failAtEnd(with failure: PaginatorError) {
    lock.withLock { error = error ?? failure }
  }

  func cancel() {
    let ended = lock.withLock { connection.take() }
    ended?.work.cancel()
    ended?.observation.cancel()
  }

  private func addDemand(_ count: Int) {
    lock.withLock { demand += min(max(count, 0), .max - demand) }
  }

  private func drain() {
    var isMine = false
    while let step = lock.withLock({ nextStep(isMine: isMine) }) {
      isMine = true
      step()
    }
  }

  private func nextStep(isMine: Bool) -> (() -> Void)? {
    guard isMine || !isDraining, let connection else { return nil }
    isDraining = true
    if demand > 0, !buffer.isEmpty {
      demand -= 1
      return { [value = buffer.removeFirst()] in self.addDemand(connection.receive(value)) }
    }
    if buffer.isEmpty, hasEnded {
      return { [error] in
        self.cancel()
        connection.finish(error)
      }
    }
    if demand > 0, !isPulling, let pump = connection.pump {
      isPulling = true
      return { self.keep(pump.pull()) }
    }
    isDraining = false
    return nil
  }

  private func keep(_ work: PaginatorExecution) {
    let isCancelled = lock.withLock {
      connection?.work = work
      return connection == nil
    }
    if isCancelled { work.cancel() }
  }
}
