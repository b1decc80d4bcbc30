import PaginatorCore

/// Keeps every event that it is given. Use it as a config's `analytics` or `logger`.
public final class PaginatorEventRecorder: PaginatorEventProvider {
  /// The events.
  public let log = PaginatorCallLog<PaginatorEvent>(of: "event provider")

  /// Creates an empty recorder.
  public init() {}

  /// True, so that a test need not wait for events.
  public var recordsInline: Bool { true }

  /// Every event so far, oldest first.
  public var events: [PaginatorEvent] { log.calls }

  /// The events of one kind.
  public func events(_ kind: PaginatorEvent.Kind) -> [PaginatorEvent] { events.filter { $0.kind == kind } }

  /// Keeps the event.
  public func record(_ event: PaginatorEvent) { log.record(event) }
}
