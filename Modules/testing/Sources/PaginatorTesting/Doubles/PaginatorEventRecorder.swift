import Foundation
import PaginatorCore

/// Keeps every event that it is given. Use it as a config's `analytics` or `logger`.
/// `Sendable` is guarded by `lock`.
public final class PaginatorEventRecorder: PaginatorEventProvider, @unchecked Sendable {
  private let lock = NSLock()
  private var recorded: [PaginatorEvent] = []

  /// Creates an empty recorder.
  public init() {}

  /// True, so that a test need not wait for events.
  public var recordsInline: Bool { true }

  /// Every event so far, oldest first.
  public var events: [PaginatorEvent] { lock.withLock { recorded } }

  /// The events of one kind.
  public func events(_ kind: PaginatorEvent.Kind) -> [PaginatorEvent] { events.filter { $0.kind == kind } }

  /// Keeps the event.
  public func record(_ event: PaginatorEvent) {
    lock.withLock { recorded.append(event) }
  }
}
