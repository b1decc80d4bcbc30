import PaginatorAsync

/// Reports each retry on standard error.
struct RetryLogger: PaginatorEventProvider {
  /// Inline, so that a retry is shown before the page that it leads to.
  let recordsInline = true

  func record(_ event: PaginatorEvent) {
    guard event.kind == .retry, let error = event.error, let wait = event.duration else { return }
    let cause = error.underlyingError ?? error
    Console.note("attempt \(error.attempts) failed (\(cause)); retrying in \(wait.inMilliseconds)")
  }
}
