import PaginatorAsync

/// Makes any source slow and unreliable, as if it were across a network.
struct SimulatedNetwork<Base: PaginatorDataSource>: PaginatorDataSource {
  /// Being transient is what has the paginator try again.
  struct Outage: PaginatorTransientError, CustomStringConvertible {
    var description: String { "simulated outage" }
  }

  let base: Base
  let latency: Duration
  let failRate: Double

  var firstKey: String { base.firstKey }
  var keyTraits: PageKeyTraits { base.keyTraits }

  func fetch(
    _ request: PageRequest<Base.Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Base.Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    base.fetch(request) { result in
      // A reply that arrives after a cancellation is harmless, so the delay need not be cancelled.
      Task {
        try? await Task.sleep(for: latency)
        completion(Double.random(in: 0..<1) < failRate ? .failure(Outage()) : result)
      }
    }
  }
}
