/// Receives a paginator's events, for analytics or logging.
public protocol PaginatorEventProvider: Sendable {
  /// Receives one event, never under a lock of the library.
  func record(_ event: PaginatorEvent)

  /// False, the default, has each paginator deliver events in order on a background queue, so that a slow
  /// provider never slows paging. True has them delivered at once, on whatever thread they happen.
  var recordsInline: Bool { get }
}

extension PaginatorEventProvider {
  /// False.
  public var recordsInline: Bool { false }
}
