extension Sequence {
  /// Asks each element once. `lazy.compactMap` asks again, and traps if another thread has changed the answer.
  func firstResult<Result>(of transform: (Element) -> Result?) -> Result? {
    for element in self { if let result = transform(element) { return result } }
    return nil
  }
}
