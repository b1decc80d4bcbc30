/// Called once with the outcome of work that has no value.
@_spi(Siblings) public typealias Done = @Sendable (PaginatorError?) -> Void

/// Runs `step` for each element in turn, and reports the first failure.
/// Steps must complete asynchronously, or a long array would exhaust the stack.
func sequentially<Element: Sendable>(
  _ elements: some Collection<Element>, stopsAtFailure: Bool = false,
  step: @escaping @Sendable (Element, @escaping Done) -> Void,
  done: @escaping Done
) {
  let elements = Array(elements)
  @Sendable func run(from index: Int, firstError: PaginatorError?) {
    let mustStop = stopsAtFailure && firstError != nil
    guard index < elements.count, !mustStop else { return done(firstError) }
    step(elements[index]) { run(from: index + 1, firstError: firstError ?? $0) }
  }
  run(from: 0, firstError: nil)
}

/// Starts all `steps` at once, and reports the first failure when the last has ended.
@_spi(Siblings) public func concurrently(_ steps: [@Sendable (@escaping Done) -> Void], done: @escaping Done)
{
  guard !steps.isEmpty else { return done(nil) }
  let progress = Locked<(remaining: Int, errors: [PaginatorError])>((steps.count, []))
  for step in steps {
    step { error in
      let (remaining, errors) = progress.withLock { progress in
        progress.remaining -= 1
        if let error { progress.errors.append(error) }
        return progress
      }
      if remaining == 0 { done(errors.first) }
    }
  }
}

@_spi(Siblings) extension Result {
  /// Nil for a success.
  public var failure: Failure? {
    if case .failure(let error) = self { error } else { nil }
  }
}

@_spi(Siblings) extension Result where Success == Void {
  /// A success if `failure` is nil.
  public init(failure: Failure?) {
    self = failure.map(Self.failure) ?? .success(())
  }
}
