import PaginatorTesting

/// Answers each request inline from a closure.
package struct InlineSource<Item: Sendable>: PaginatorDataSource {
  package let firstKey: String
  package let keyTraits: PageKeyTraits
  let page: @Sendable (PageRequest<Item>) throws -> PaginatorPage<Item>

  package init(
    firstKey: String = "0", keyTraits: PageKeyTraits = PageKeyTraits(),
    _ page: @escaping @Sendable (PageRequest<Item>) throws -> PaginatorPage<Item>
  ) {
    self.firstKey = firstKey
    self.keyTraits = keyTraits
    self.page = page
  }

  package func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    completion(Result { try page(request) })
    return .finished
  }
}

/// Any key gives one item: the number of that call, so that a test can tell replies apart.
package func countingSource() -> InlineSource<Int> {
  let calls = Box(0)
  return InlineSource { request in
    let number = calls.update { calls in
      calls += 1
      return calls
    }
    return PaginatorPage(content: [number], key: request.key)
  }
}

/// A chain of pages, written as key: (items, next key). It begins at "first".
package func chainSource(_ pages: [String: ([String], String?)]) -> InlineSource<String> {
  InlineSource(firstKey: "first") { request in
    guard let (items, next) = pages[request.key] else { throw PaginatorError(.invalidKey) }
    return PaginatorPage(content: items, key: request.key, nextKey: next)
  }
}

/// The numbers below `count` by offset, from a server that gives at most `cap(offset)` at a time.
package func offsetSource(
  count: Int, givesTotal: Bool = true, checksOverlap: Bool = false,
  cap: @escaping @Sendable (Int) -> Int = { _ in .max }
) -> OffsetDataSource<Int> {
  OffsetDataSource(checksOverlap: checksOverlap) { offset, limit, _, completion in
    let rows = (0..<count).dropFirst(offset).prefix(min(limit, cap(offset)))
    completion(.success(PageSlice(Array(rows), totalCount: givesTotal ? count : nil)))
    return .finished
  }
}

extension PaginatorConfig {
  /// A clock that stands still, so that no timeout can fire on a busy machine.
  package static var timeless: Self {
    var config = Self()
    config.clock = ManualPaginatorClock()
    return config
  }
}
