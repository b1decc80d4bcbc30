/// Runs `body` for every element whatever fails, so that one bad file shields no others, and then throws
/// the first failure.
func attemptAll<Element>(_ elements: [Element], _ body: (Element) throws -> Void) throws {
  var firstError: (any Error)?
  for element in elements {
    do { try body(element) } catch { firstError = firstError ?? error }
  }
  if let firstError { throw firstError }
}

/// Runs `finish` even if `body` fails, and then throws the first failure.
func attempt(_ body: () throws -> Void, andThen finish: () throws -> Void) throws {
  let result = Result(catching: body)
  let finished = Result(catching: finish)
  try result.get()
  try finished.get()
}
