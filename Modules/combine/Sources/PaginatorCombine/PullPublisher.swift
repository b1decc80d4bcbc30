#if canImport(Combine)
  import Combine
  import PaginatorCore

  /// Connects each subscriber to an ``Outlet``, which holds the logic.
  struct PullPublisher<Item: Sendable>: Publisher {
    typealias Output = PaginatorPage<Item>
    typealias Failure = PaginatorError

    private let paginator: any Paginator<Item>
    private let makePump: (Outlet<Output>) -> Pump

    init(_ paginator: any Paginator<Item>, makePump: @escaping (Outlet<Output>) -> Pump) {
      self.paginator = paginator
      self.makePump = makePump
    }

    func receive<Downstream: Subscriber>(subscriber: Downstream)
    where Downstream.Input == Output, Downstream.Failure == Failure {
      let outlet = Outlet<Output>(
        receive: { subscriber.receive($0).max ?? .max },
        finish: { subscriber.receive(completion: $0.map { .failure($0) } ?? .finished) })
      outlet.connect(makePump(outlet), purgedWith: paginator)
      subscriber.receive(subscription: outlet)
    }
  }

  extension Outlet: Subscription {
    func request(_ demand: Subscribers.Demand) { request(count: demand.max ?? .max) }
  }
#endif
