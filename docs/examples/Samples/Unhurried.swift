import PaginatorCore

/// A paginator that wraps another, and sends every fetch at low priority, as for a screen in the background.
nonisolated final class Unhurried<Item: Sendable>: Paginator {
  typealias Done = @Sendable (Result<Void, PaginatorError>) -> Void

  let base: any Paginator<Item>

  init(_ base: some Paginator<Item>) { self.base = base }

  func fetch(
    _ request: PaginatorFetchRequest,
    listener: @escaping @Sendable (Result<PaginatorPage<Item>, PaginatorError>) -> Void
  ) -> PaginatorExecution {
    var request = request
    request.priority = .low
    return base.fetch(request, listener: listener)
  }

  var firstKey: String { base.firstKey }
  var keyTraits: PageKeyTraits { base.keyTraits }
  var clock: any PaginatorClock { base.clock }
  var configuredGroup: PaginatorGroup? { base.configuredGroup }
  var localRecords: LocalRecords<Item> { base.localRecords }

  func fetchAround(
    _ request: PaginatorAroundRequest, listener: @escaping @Sendable (PaginatorAroundEvent<Item>) -> Void
  ) -> PaginatorExecution { base.fetchAround(request, listener: listener) }
  func cachedPage(for request: PaginatorFetchRequest) -> PaginatorPage<Item>? {
    base.cachedPage(for: request)
  }
  func state(for request: PaginatorFetchRequest) -> PaginatorPageResult<Item> { base.state(for: request) }
  func clear(key: String, completion: @escaping Done) { base.clear(key: key, completion: completion) }
  func clear(completion: @escaping Done) { base.clear(completion: completion) }
  func invalidate() { base.invalidate() }
  func noteUse(of request: PaginatorFetchRequest) { base.noteUse(of: request) }
  func flush(completion: @escaping Done) { base.flush(completion: completion) }
  func observe(_ observer: @escaping @Sendable (PaginatorChange) -> Void) -> PaginatorExecution {
    base.observe(observer)
  }
}
