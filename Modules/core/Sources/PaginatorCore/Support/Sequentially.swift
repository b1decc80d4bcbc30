/// Called once with the outcome of work that has no value.
typealias Done = @Sendable (PaginatorError?) -> Void

/// Runs `step` for each element in turn, whatever fails, and reports the first failure.
/// Steps must complete asynchronously, or a long array would exhaust the stack.
func sequentially<Element: Sendable>(
  _ elements: some Collection<Element>, until isDone: @escaping @Sendable () -> Bool = { false },
  step: @escaping @Sendable (Element, @escaping Done) -> Void,
  done: @escaping Done
) {
  let elements = Array(elements)
  @Sendable func run(from index: Int, firstError: PaginatorError?) {
    guard index < elements.count, !isDone() else { return done(firstError) }
    step(elements[index]) { run(from: index + 1, firstError: firstError ?? $0) }
  }
  run(from: 0, firstError: nil)
}

/// Starts all `steps` at once, and reports the first failure when the last has ended.
func concurrently(_ steps: [@Sendable (@escaping Done) -> Void], done: @escaping Done) {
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

extension Result {
  var failure: Failure? {
    if case .failure(let error) = self { error } else { nil }
  }
}

extension Result where Success == Void {
  init(failure: Failure?) {
    self = failure.map(Self.failure) ?? .success(())
  }
}
