/// Makes the calls to a merge's sources, for one request.
struct MergeCalls<Item: Sendable>: Sendable {
  typealias Read = Merge<Item>.Read
  typealias Reply = Result<PaginatorPage<Item>, PaginatorError>

  let inputs: MergeInputs<Item>
  let request: PageRequest<Item>
  let memory: MergeMemory<Item>

  /// Makes `reads` in parallel. Calls `completion` once, when all have replied or one has failed the page.
  func make(_ reads: [Read], completion: @escaping @Sendable ([(Read, Reply)]) -> Void) -> PaginatorExecution
  {
    guard !reads.isEmpty else {
      completion([])
      return .finished
    }
    let relays = reads.map { _ in ExecutionRelay() }
    let gathered = Locked<[Read: Reply]?>([:])
    let cancelAll: @Sendable () -> Void = { for relay in relays { relay.cancel() } }
    for (read, relay) in zip(reads, relays) {
      let execution = call(read) { reply in
        let endsPage = if case .failure = reply { !inputs.onFailure.mayLeaveOut } else { false }
        let replies = gathered.withLock { replies in
          if replies?[read] == nil { replies?[read] = reply }
          return endsPage || replies?.count == reads.count ? replies.take() : nil
        }
        guard let replies else { return }
        cancelAll()
        completion(reads.compactMap { read in replies[read].map { (read, $0) } })
      }
      relay.attach(execution)
    }
    return PaginatorExecution {
      let wasRunning = gathered.take() != nil
      cancelAll()
      // With no replies, the merge finds that it has been cancelled before it asks again.
      if wasRunning { completion([]) }
    }
  }

  /// `completion` may be called twice, and then the first counts.
  private func call(_ read: Read, completion: @escaping @Sendable (Reply) -> Void) -> PaginatorExecution {
    if let page = memory.reply(to: read, for: request) {
      completion(.success(page))
      return .finished
    }
    var inner = PageRequest<Item>(like: request)
    (inner.key, inner.pageSize) = (read.page.key, read.page.pageSize)
    inner.wantsOverlap = false
    inner.idempotencyKey += "-\(read.source)-\(read.number)"
    let timer = timeOut(completion)
    let hasReplied = Locked(false)
    let execution = inputs.sources[read.source].fetch(inner) { result in
      hasReplied.withLock { $0 = true }
      timer?.cancel()
      let reply = result.mapError(PaginatorError.init(sourceError:)).map {
        PaginatorPage(
          $0, origin: .source, freshFor: (read.page.key, request.requestedAt.timeIntervalSinceReferenceDate))
      }
      if case .success(let page) = reply { memory.note(page, for: read, of: request) }
      completion(reply)
    }
    return PaginatorExecution {
      timer?.cancel()
      if !hasReplied.withLock({ $0 }) { execution.cancel() }
    }
  }

  /// A source that hangs must be left out before the paginator gives up on the whole page.
  private func timeOut(_ completion: @escaping @Sendable (Reply) -> Void) -> PaginatorExecution? {
    guard inputs.onFailure.mayLeaveOut, let caller = request.caller,
      let limit = caller.attemptTimeout.map({ $0 / 3 })
    else { return nil }
    return caller.clock.schedule(after: limit) {
      let reason = "a merged source has \(limit.timeInterval) s, a third of attemptTimeout"
      completion(.failure(PaginatorError(.timedOut, reason: reason)))
    }
  }
}
