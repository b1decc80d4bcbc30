import Foundation
@_spi(Siblings) import PaginatorCore

/// Runs one table's downloads, one at a time, and knows whether the server has more.
final class Downloads<Item: Sendable>: Sendable {
  /// Where a table ends.
  private struct End: Equatable {
    let lastRow: RowPrint?

    init(_ last: Item?) { lastRow = last.map { RowPrint(of: $0) } }
  }

  private struct Running {
    let batch: Batch
    var execution: PaginatorExecution?
    var waiters: [UUID: PendingReply<Void>] = [:]
    /// Nobody waits for it any more. It is still running until the app's closure returns.
    var isCancelled = false
  }

  private struct State {
    var count = 0
    var running: Running?
    /// Where the table ended when the server had no more. If it ends elsewhere now, the app has deleted rows, which the
    /// server may still have.
    var serversEnd: End?
  }

  private let table: Table<Item>
  private let download: @Sendable (Item?) async throws -> Bool
  private let state = Locked(State())

  init(of table: Table<Item>, _ download: @escaping @Sendable (Item?) async throws -> Bool) {
    self.table = table
    self.download = download
  }

  /// How many have ended.
  var count: Int { state.withLock { $0.count } }

  /// Whether the server has nothing beyond a table's last page.
  func hasReachedEnd(at page: PaginatorPage<Item>, for request: PageRequest<Item>) async throws -> Bool {
    guard let serversEnd = state.withLock({ $0.serversEnd }) else { return false }
    return serversEnd
      == End(page.content.isEmpty ? try await table.lastRow(like: request) : page.content.last)
  }

  /// Downloads a batch, or joins the download of it. If another is running, it waits for that first.
  func run(_ batch: Batch, for request: PageRequest<Item>) async throws {
    while true {
      try Task.checkCancellation()
      let (id, reply) = (UUID(), PendingReply<Void>())
      guard let isOwn = join(batch, for: request, as: id, reply) else { return }
      do {
        try await reply.value { leave(id) }
        if isOwn { return }
      } catch {
        if isOwn { throw error }
      }
    }
  }

  /// Says whether the download that it has joined is that of `batch`. Nil if the table may have that batch by now.
  private func join(_ batch: Batch, for request: PageRequest<Item>, as id: UUID, _ reply: PendingReply<Void>)
    -> Bool?
  {
    state.withLock { state in
      guard batch == .newest || batch == .next(afterDownloads: state.count) else { return nil }
      if state.running == nil {
        let execution = PaginatorExecution(
          running: { try await self.download(batch, for: request) }, completion: finish)
        state.running = Running(batch: batch, execution: execution)
      }
      state.running?.waiters[id] = reply
      return state.running?.batch == batch && state.running?.isCancelled == false
    }
  }

  private func download(_ batch: Batch, for request: PageRequest<Item>) async throws {
    let last = batch == .newest ? nil : try await table.lastRow(like: request)
    let hasMore = try await download(last)
    guard batch != .newest || !hasMore else { return }
    let end = End(try await table.lastRow(like: request))
    guard hasMore else { return state.withLock { $0.serversEnd = end } }
    guard end != End(last) else {
      throw PaginatorError(
        .sourceFailed, reason: "the download said that there is more, but the table has no new last row")
    }
  }

  private func leave(_ id: UUID) {
    let (reply, execution): (PendingReply<Void>?, PaginatorExecution?) = state.withLock { state in
      guard let reply = state.running?.waiters.removeValue(forKey: id) else { return (nil, nil) }
      guard state.running?.waiters.isEmpty == true else { return (reply, nil) }
      state.running?.isCancelled = true
      return (reply, state.running?.execution)
    }
    execution?.cancel()
    reply?.resolve(.failure(PaginatorError(.cancelled)))
  }

  @Sendable private func finish(_ result: Result<Void, any Error>) {
    let running = state.withLock { state in
      // A retry asks for the same batch. One that was cancelled may have been saved all the same.
      if result.failure == nil || state.running?.isCancelled == true { state.count += 1 }
      return state.running.take()
    }
    for reply in (running?.waiters ?? [:]).values {
      reply.resolve(result.mapError(PaginatorError.init(sourceError:)))
    }
  }
}
