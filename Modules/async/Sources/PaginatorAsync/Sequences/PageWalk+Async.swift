@_spi(Siblings) import PaginatorCore

extension PageWalk {
  /// The next page, or nil at the end. Cancelling the task cancels the walk.
  func nextPage() async throws -> PaginatorPage<Item>? {
    if Task.isCancelled { cancel() }
    let reply = PendingReply<PaginatorPage<Item>?>()
    next(reply.resolve)
    return try await reply.value(onCancel: cancel)
  }
}
