#if canImport(Combine)
  import Combine
  @_spi(Siblings) import PaginatorCore

  /// The publishers are cold: each subscriber starts its own work with its first demand, and cancelling
  /// reaches the source. Add `receive(on:)` to choose where values arrive.
  extension Paginator {
    /// Publishes one page, and finishes.
    public func fetchPublisher(_ request: PaginatorFetchRequest) -> AnyPublisher<
      PaginatorPage<Item>, PaginatorError
    > {
      PullPublisher(self) { outlet in
        .once {
          self.fetch(request) { result in
            outlet.send(result.map { $0 })
            outlet.send(.success(nil))
          }
        }
      }.eraseToAnyPublisher()
    }

    /// Publishes one page at high priority, and finishes.
    public func fetchPublisher(key: String, pageSize: Int) -> AnyPublisher<
      PaginatorPage<Item>, PaginatorError
    > {
      fetchPublisher(PaginatorFetchRequest(key: key, pageSize: pageSize))
    }

    /// Publishes a page and then its neighbours. A neighbour that fails ends only its own direction, and its
    /// error comes after the other pages.
    public func fetchAroundPublisher(_ request: PaginatorAroundRequest) -> AnyPublisher<
      PaginatorPage<Item>, PaginatorError
    > {
      PullPublisher(self) { outlet in
        .once {
          self.fetchAround(request) { event in
            if let error = event.error {
              outlet.failAtEnd(with: error)
            } else {
              outlet.send(.success(event.page))
            }
          }
        }
      }.eraseToAnyPublisher()
    }

    /// Publishes the feed's pages, loading only as many as are demanded, plus `readAhead`.
    public func pagesPublisher(
      from key: String? = nil, pageSize: Int, direction: PageDirection = .forward, readAhead: Int = 0
    )
      -> AnyPublisher<PaginatorPage<Item>, PaginatorError>
    {
      let first = PaginatorFetchRequest(key: key ?? firstKey, pageSize: pageSize)
      return PullPublisher(self) { outlet in
        let walk = PageWalk(self, from: first, direction: direction, readAhead: readAhead)
        return Pump(repeats: true) {
          walk.next(outlet.send)
          return PaginatorExecution(onCancel: walk.cancel)
        }
      }.eraseToAnyPublisher()
    }
  }
#endif
