#if canImport(Combine)
  import Combine
  import PaginatorCore

  /// A source made from a publisher. Its first value is the page, and cancelling a fetch cancels it.
  public struct PublisherDataSource<Item: Sendable>: PaginatorDataSource {
    /// Combine's subscriptions may be cancelled from any thread, which is all that `Sendable` covers here.
    private struct Handle: @unchecked Sendable {
      let subscription: Subscribers.Sink<Result<PaginatorPage<Item>, any Error>, Never>
    }

    /// The key of the first page.
    public let firstKey: String
    /// How the keys behave when the feed changes.
    public var keyTraits = PageKeyTraits()
    private let makePublisher: @Sendable (PageRequest<Item>) -> AnyPublisher<PaginatorPage<Item>, any Error>

    /// Creates a source that subscribes to a new publisher for each attempt.
    public init<Failure: Error>(
      firstKey: String,
      _ makePublisher: @escaping @Sendable (PageRequest<Item>) -> any Publisher<PaginatorPage<Item>, Failure>
    ) {
      self.firstKey = firstKey
      self.makePublisher = {
        makePublisher($0).eraseToAnyPublisher().mapError { $0 as any Error }.eraseToAnyPublisher()
      }
    }

    /// Subscribes, and completes with the first value or the failure. Finishing without a value is an error.
    public func fetch(
      _ request: PageRequest<Item>,
      completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
    ) -> PaginatorExecution {
      // Not `sink`, whose handle would cancel the subscription when the execution is dropped.
      let subscription = Subscribers.Sink<Result<PaginatorPage<Item>, any Error>, Never>(
        receiveCompletion: { _ in }, receiveValue: completion)
      makePublisher(request).first().map(Result.success).catch { Just(.failure($0)) }
        .replaceEmpty(
          with: .failure(PaginatorError(.invalidPage, reason: "its publisher finished without a value"))
        )
        .subscribe(subscription)
      return PaginatorExecution { [handle = Handle(subscription: subscription)] in
        handle.subscription.cancel()
      }
    }
  }
#endif
