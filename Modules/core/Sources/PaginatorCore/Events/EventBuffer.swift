import Foundation

/// Hands events to a provider in the background, holding a bounded number while it is behind.
final class EventBuffer: PaginatorEventProvider {
  static let capacity = 10_000

  private let provider: any PaginatorEventProvider
  private let outbox: Outbox
  private let backlog = Locked((waiting: 0, dropped: 0))

  init(_ provider: any PaginatorEventProvider, clock: any PaginatorClock) {
    self.provider = provider
    // A queue of its own, so that a provider which blocks takes no thread from the global pool.
    outbox = Outbox(queue: DispatchQueue(label: "swift-paginator.events", qos: .utility), clock: clock)
  }

  func record(_ event: PaginatorEvent) {
    let hasRoom = backlog.withLock { backlog in
      let hasRoom = backlog.waiting < Self.capacity
      if hasRoom { backlog.waiting += 1 } else { backlog.dropped += 1 }
      return hasRoom
    }
    if hasRoom { outbox.post { self.deliver(event) } }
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
