/// Sends one paginator's events to its providers. It is nil when there are none, so events cost nothing.
final class EventEmitter: Sendable {
  private let name: String
  private let providers: [any PaginatorEventProvider]

  init?(_ config: PaginatorConfig) {
    guard config.analytics != nil || config.logger != nil else { return nil }
    name = config.name
    providers = [config.analytics, config.logger].compactMap { provider in
      provider.map { $0.recordsInline ? $0 : PaginatorEventBuffer($0, clock: config.clock) }
    }
  }

  func emit(
    _ kind: PaginatorEvent.Kind, _ page: PageID?, _ details: (inout PaginatorEvent) -> Void = { _ in }
  ) {
    var event = PaginatorEvent(kind)
    event.paginatorName = name
    event.page = page
    details(&event)
    for provider in providers { provider.record(event) }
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
    emit(.hit, page) {
      $0.tier = tier
      $0.isPrefetch = isPrefetch
    }
  }

  func emitEviction(of page: PageID?, from tier: PageOrigin, reason: PaginatorEvent.EvictionReason) {
    emit(.eviction, page) {
      $0.tier = tier
      $0.evictionReason = reason
    }
  }
}
