import PaginatorAsync

/// Reports each retry and each store failure on standard error.
struct TroubleLogger: PaginatorEventProvider {
  /// Inline, so that a retry is shown before the page that it leads to.
  let recordsInline = true

  func record(_ event: PaginatorEvent) {
    if event.kind == .storeFailure, let error = event.error { Console.note("\(error)") }
    guard event.kind == .retry, let error = event.error, let wait = event.duration else { return }
    let cause = error.reason ?? "\(error.underlyingError ?? error)"
    Console.note("attempt \(error.attempts) failed (\(cause)); retrying in \(wait.inMilliseconds)")
  }
}
