/// What one call toward a page leads to.
indirect enum Step<Progress: Sendable, Item: Sendable>: Sendable {
  case again(Progress)
  case done(PaginatorPage<Item>)
}

/// Makes calls until one gives a page or fails. Calls that complete inline run in a loop, not recursively.
func repeatedly<Progress: Sendable, Item>(
  from start: Progress, completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void,
  call:
    @escaping @Sendable (Progress, @escaping @Sendable (Result<Step<Progress, Item>, any Error>) -> Void) ->
    PaginatorExecution
) -> PaginatorExecution {
  let relay = ExecutionRelay()
  @Sendable func finish(_ result: Result<PaginatorPage<Item>, any Error>) {
    relay.finish()
    completion(result)
  }
  @Sendable func run(_ start: Progress, number: Int) {
    var next: Progress? = start
    var number = number
    while let progress = next {
      guard !relay.isCancelled else { return completion(.failure(PaginatorError(.cancelled))) }
      let turn = Locked<(hasReturned: Bool, hasAnswered: Bool, next: Progress?)>((false, false, nil))
      let execution = call(progress) { [number] result in
        let (hadReturned, hadAnswered) = turn.withLock { turn in
          defer { turn.hasAnswered = true }
          if !turn.hasAnswered, case .success(.again(let progress)) = result { turn.next = progress }
          return (turn.hasReturned, turn.hasAnswered)
        }
        switch result {
        case _ where hadAnswered: break
        case .success(.again(let progress)): if hadReturned { run(progress, number: number + 1) }
        case .success(.done(let page)): finish(.success(page))
        case .failure(let error): finish(.failure(error))
        }
      }
      relay.attach(execution, step: number)
      number += 1
      next = turn.withLock { turn in
        turn.hasReturned = true
        return turn.next
      }
    }
  }
  run(start, number: 0)
  return PaginatorExecution(onCancel: relay.cancel)
}

extension PageRequest {
  /// The request for one of the calls toward this page, counted from 0. Later calls ask for other rows.
  @_spi(Siblings) public func forCall(_ number: Int) -> Self {
    guard number > 0 else { return self }
    var request = self
    request.stalePage = nil
    request.idempotencyKey += "-\(number)"
    return request
  }
}
