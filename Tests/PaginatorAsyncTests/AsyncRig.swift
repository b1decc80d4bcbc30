import PaginatorAsync
import PaginatorTesting

struct AsyncRig<Item: Sendable> {
  let clock = ManualPaginatorClock()
  let store = InMemoryPageStore<Item>()
  let source: ControlledDataSource<Item>
  let paginator: CallbackPaginator<Item>

  init(_ base: some PaginatorDataSource<Item>) {
    var config = PaginatorConfig()
    config.clock = clock
    config.retryPolicy = .never
    source = ControlledDataSource(base)
    paginator = CallbackPaginator(dataSource: source, store: store, config: config)
  }
}

extension AsyncSequence {
  /// The elements up to the end or the first error.
  func collect() async -> (elements: [Element], error: (any Error)?) {
    var elements: [Element] = []
    do {
      for try await element in self { elements.append(element) }
      return (elements, nil)
    } catch {
      return (elements, error)
    }
  }
}
