import PaginatorCore

/// A page and then its neighbours. Loading begins with iteration, and stops when the iterator is dropped.
///
/// A neighbour that fails ends only its own direction; its error is thrown after the other pages.
public struct PaginatorAroundSequence<Item: Sendable>: AsyncSequence, Sendable {
  let paginator: any Paginator<Item>
  let request: PaginatorAroundRequest

  /// Gives the pages of a ``PaginatorAroundSequence``.
  public struct AsyncIterator: AsyncIteratorProtocol {
    let paginator: any Paginator<Item>
    /// Nil after a purge, which drops the pages not yet read.
    var events: AsyncStream<PaginatorAroundEvent<Item>>.Iterator?
    var firstError: PaginatorError?

    /// The next page, or nil at the end.
    public mutating func next() async throws -> PaginatorPage<Item>? {
      while !Task.isCancelled, let event = await events?.next() {
        firstError = firstError ?? event.error
        guard let page = event.page else { continue }
        do {
          try paginator.checkNotPurged(key: page.key)
          return page
        } catch {
          (events, firstError) = (nil, nil)
          throw error
        }
      }
      try Task.checkCancellation()
      if let error = firstError.take() { throw error.surfaced }
      return nil
    }
  }

  /// Starts loading.
  public func makeAsyncIterator() -> AsyncIterator {
    let events = AsyncStream<PaginatorAroundEvent<Item>> { continuation in
      let execution = paginator.fetchAround(request) { event in
        if event.isFinished { continuation.finish() } else { continuation.yield(event) }
      }
      continuation.onTermination = { _ in execution.cancel() }
    }
    return AsyncIterator(paginator: paginator, events: events.makeAsyncIterator())
  }
}

extension Paginator {
  /// A page and then its neighbours, as a sequence.
  public func fetchAround(_ request: PaginatorAroundRequest) -> PaginatorAroundSequence<Item> {
    PaginatorAroundSequence(paginator: self, request: request)
  }

  /// A page, and then up to `depthLevel` neighbours in each `direction`, as a sequence.
  public func fetchAround(
    key: String, pageSize: Int, depthLevel: Int = 1, direction: PageDirections = .all,
    keyPriority: PaginatorPriority = .high, aroundPriority: PaginatorPriority = .low
  ) -> PaginatorAroundSequence<Item> {
    var request = PaginatorAroundRequest(key: key, pageSize: pageSize)
    request.depthLevel = depthLevel
    request.direction = direction
    request.keyPriority = keyPriority
    request.aroundPriority = aroundPriority
    return fetchAround(request)
  }
}
