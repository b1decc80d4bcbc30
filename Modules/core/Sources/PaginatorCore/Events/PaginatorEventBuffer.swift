import Foundation

/// Hands events to a provider in order, in the background. While 10,000 are waiting, further ones are dropped,
/// and a notice later says how many.
@_spi(Siblings) public final class PaginatorEventBuffer: PaginatorEventProvider {
  private static let capacity = 10_000

  private let provider: any PaginatorEventProvider
  private let clock: any PaginatorClock
  private let outbox: Outbox
  private let backlog = Locked((waiting: 0, dropped: 0))

  /// Creates a buffer. A paginator makes one itself for each provider that does not record inline.
  public init(_ provider: any PaginatorEventProvider, clock: any PaginatorClock = .system) {
    self.clock = clock
    self.provider = provider
    // A queue of its own, so that a provider which blocks takes no thread from the global pool.
    outbox = Outbox(queue: DispatchQueue(label: "swift-paginator.events", qos: .utility), clock: clock)
  }

  /// True.
  public var recordsInline: Bool { true }

  /// Calls `completion` once the provider has had every event so far.
  public func flush(completion: @escaping @Sendable () -> Void) { outbox.post(completion) }

  /// Dates the event, and queues it.
  public func record(_ event: PaginatorEvent) {
    let hasRoom = backlog.withLock { backlog in
      let hasRoom = backlog.waiting < Self.capacity
      if hasRoom { backlog.waiting += 1 } else { backlog.dropped += 1 }
      return hasRoom
    }
    guard hasRoom else { return }
    var dated = event
    dated.date = event.date ?? clock.now
    outbox.post { [dated] in self.deliver(dated) }
  }

  private func deliver(_ event: PaginatorEvent) {
    provider.record(event)
    let dropped = backlog.withLock { backlog in
      backlog.waiting -= 1
      guard backlog.waiting == 0 else { return 0 }
      defer { backlog.dropped = 0 }
      return backlog.dropped
    }
    guard dropped > 0 else { return }
    var notice = PaginatorEvent(.notice)
    notice.paginatorName = event.paginatorName
    notice.message = "\(dropped) events were dropped because this provider fell behind"
    provider.record(notice)
  }
}
