/// Sends one paginator's events to its providers. It is nil when there are none, so events cost nothing.
final class EventEmitter: Sendable {
  private let name: String
  /// A closure, since a loop over existentials would copy each of them for every event.
  private let record: @Sendable (PaginatorEvent) -> Void

  init?(_ config: PaginatorConfig) {
    let providers = [config.analytics, config.logger].compactMap { provider in
      provider.map { $0.recordsInline ? $0 : PaginatorEventBuffer($0, clock: config.clock) }
    }
    guard let first = providers.first else { return nil }
    name = config.name
    if providers.count == 1 {
      record = { first.record($0) }
    } else {
      record = { event in for provider in providers { provider.record(event) } }
    }
  }

  func emit(
    _ kind: PaginatorEvent.Kind, _ page: PageID?, _ details: (inout PaginatorEvent) -> Void = { _ in }
  ) {
    var event = PaginatorEvent(kind)
    event.paginatorName = name
    event.page = page
    details(&event)
    record(event)
  }

  /// Emits once the caller's lock is released.
  func emit(
    _ kind: PaginatorEvent.Kind, _ page: PageID?, after effects: inout Effects,
    _ details: @escaping (inout PaginatorEvent) -> Void = { _ in }
  ) {
    effects.add { self.emit(kind, page, details) }
  }

  @inline(never)
  func emitHit(_ page: PageID, in tier: PageOrigin, isPrefetch: Bool) {
    var event = PaginatorEvent(.hit)
    (event.paginatorName, event.page, event.tier, event.isPrefetch) = (name, page, tier, isPrefetch)
    record(event)
  }

  func emitEviction(of page: PageID?, from tier: PageOrigin, reason: PaginatorEvent.EvictionReason) {
    emit(.eviction, page) {
      $0.tier = tier
      $0.evictionReason = reason
    }
  }
}
