@_spi(Siblings) import PaginatorCore

/// Sends events to several providers. Each that does not record inline has its own buffer, so a slow one holds
/// up neither paging nor the others.
public struct PaginatorEventFanOut: PaginatorEventProvider {
  private let providers: [any PaginatorEventProvider]

  /// Creates a fan-out. In tests, give it the paginators' clock.
  public init(_ providers: [any PaginatorEventProvider], clock: any PaginatorClock = .system) {
    self.providers = providers.map { $0.recordsInline ? $0 : PaginatorEventBuffer($0, clock: clock) }
  }

  /// True.
  public var recordsInline: Bool { true }

  /// Passes the event to every provider.
  public func record(_ event: PaginatorEvent) {
    for provider in providers { provider.record(event) }
  }
}
