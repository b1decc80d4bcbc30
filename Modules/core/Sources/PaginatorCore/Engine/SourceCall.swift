/// One attempt at the source. It has at most one outcome, whether the source answers twice, inline, late or
/// never, and it gives its slot back only after the source has been told of a cancellation.
final class SourceCall<Item: Sendable>: Sendable {
  typealias Outcome = @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void

  private let outcome = Locked<Outcome?>(nil)
  private let cancellation = ExecutionRelay()
  private let timer = ExecutionRelay()
  private let freeSlot: Locked<(@Sendable () -> Void)?>

  init(freeSlot: @escaping @Sendable () -> Void) { self.freeSlot = Locked(freeSlot) }

  func run(
    _ request: PageRequest<Item>, on source: any PaginatorDataSource<Item>, clock: any PaginatorClock,
    timeout: Duration?, outcome: @escaping Outcome
  ) {
    self.outcome.withLock { $0 = outcome }
    guard !cancellation.isCancelled else { return finish(nil) }
    if let timeout {
      timer.attach(clock.schedule(after: timeout) { self.timeOut(after: timeout) })
    }
    let execution = source.fetch(request) { self.finish($0.mapError(PaginatorError.init(sourceError:))) }
    cancellation.attach(
      PaginatorExecution { [weak self] in
        execution.cancel()
        self?.finish(nil)
      })
  }

  func cancel() {
    _ = outcome.take()
    cancellation.cancel()
  }

  private func timeOut(after timeout: Duration) {
    let outcome = outcome.take()
    cancellation.cancel()
    // A source that blocks in `fetch` has given nothing to cancel, and loses its slot all the same.
    finish(nil)
    outcome?(.failure(PaginatorError(.timedOut, reason: "the limit is \(timeout.timeInterval) s")))
  }

  private func finish(_ result: Result<PaginatorPage<Item>, PaginatorError>?) {
    let outcome = outcome.take()
    timer.cancel()
    cancellation.finish()
    if let result { outcome?(result) }
    freeSlot.take()?()
  }
}
