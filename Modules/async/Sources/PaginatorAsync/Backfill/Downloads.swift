import Foundation
@_spi(Siblings) import PaginatorCore

/// Where a table ends.
enum TableEnd: Equatable {
  case empty
  case row(RowPrint)

  init(_ last: (some Sendable)?) { self = last.map { .row(RowPrint(of: $0)) } ?? .empty }
}

/// Runs one table's downloads, one at a time, and knows whether the server has more.
final class Downloads<Item: Sendable>: Sendable {
  private enum ServersEnd {
    case unknown
    /// The last download has reached it, and the table's end has not been read since.
    case reached
    /// If the table ends anywhere else, the app has deleted rows, which the server may still have.
    case at(TableEnd)
  }

  private struct Running {
    let isOfNewest: Bool
    var execution: PaginatorExecution?
    var waiters: [UUID: PendingReply<Bool>] = [:]
    /// Nobody waits for it any more. It is still running until the app's closure returns.
    var isCancelled = false
  }

  private struct State {
    var count = 0
    var running: Running?
    var end = ServersEnd.unknown
  }

  private let download: @Sendable (Item?) async throws -> Bool
  private let state = Locked(State())

  init(_ download: @escaping @Sendable (Item?) async throws -> Bool) { self.download = download }

  /// How many have ended. What was read before one of them may be out of date.
  var count: Int { state.withLock { $0.count } }

  /// Whether the server has nothing beyond a table's end, which was read after `count` downloads.
  func hasEnded(at end: TableEnd, asOf count: Int) -> Bool {
    state.withLock { state in
      if case .reached = state.end, count == state.count { state.end = .at(end) }
      if case .at(end) = state.end { return true } else { return false }
    }
  }

  /// Downloads a batch, or joins the download of it. Returns false if another download has come between, after which the
  /// table has to be read again.
  func run(after last: Item?, ifNoneSince count: Int) async throws -> Bool {
    try Task.checkCancellation()
    let (id, reply) = (UUID(), PendingReply<Bool>())
    let isOwn: Bool? = state.withLock { state in
      guard state.count == count else { return nil }
      if state.running == nil {
        state.running = Running(isOfNewest: last == nil)
        state.running?.execution = PaginatorExecution(
          running: { [download] in try await download(last) }, completion: finish)
      }
      state.running?.waiters[id] = reply
      return state.running?.isOfNewest == (last == nil) && state.running?.isCancelled == false
    }
    guard let isOwn else { return false }
    do {
      _ = try await reply.value { leave(id) }
    } catch {
      if isOwn || Task.isCancelled { throw error }
    }
    return isOwn
  }

  private func leave(_ id: UUID) {
    let (reply, execution): (PendingReply<Bool>?, PaginatorExecution?) = state.withLock { state in
      guard let reply = state.running?.waiters.removeValue(forKey: id) else { return (nil, nil) }
      guard state.running?.waiters.isEmpty == true else { return (reply, nil) }
      state.running?.isCancelled = true
      return (reply, state.running?.execution)
    }
    execution?.cancel()
    reply?.resolve(.failure(PaginatorError(.cancelled)))
  }

  @Sendable private func finish(_ result: Result<Bool, any Error>) {
    let running = state.withLock { state in
      state.count += 1
      switch (result, state.end) {
      case (.success(false), _): state.end = .reached
      case (.success(true), .reached): state.end = .unknown
      default: break
      }
      return state.running.take()
    }
    for reply in (running?.waiters ?? [:]).values {
      reply.resolve(result.mapError(PaginatorError.init(sourceError:)))
    }
  }
}
