import Foundation

/// An error that says whether trying again may help, and when.
public protocol PaginatorTransientError: Error {
  /// Whether trying again may succeed. True by default.
  var isTransient: Bool { get }
  /// How long to wait first, if the server said. Nil by default.
  var retryAfter: Duration? { get }
}

extension PaginatorTransientError {
  /// True.
  public var isTransient: Bool { true }
  /// Nil.
  public var retryAfter: Duration? { nil }
}

extension PaginatorError {
  /// Wraps what a source threw, as a paginator does, finding out whether it is transient or a cancellation.
  public init(sourceError error: any Error) {
    if let error = error as? PaginatorError {
      self = error
    } else if let declared = error as? any PaginatorTransientError {
      self.init(.sourceFailed, underlyingError: error)
      isTransient = declared.isTransient
      retryAfter = declared.retryAfter
    } else {
      let urlCode = (error as? URLError)?.code
      let isCancellation = error is CancellationError || urlCode == .cancelled
      self.init(isCancellation ? .cancelled : .sourceFailed, underlyingError: error)
      isTransient = urlCode.map(Self.connectionFailures.contains) ?? false
    }
  }

  private static let connectionFailures: Set<URLError.Code> = [
    .timedOut, .cannotFindHost, .cannotConnectToHost, .networkConnectionLost, .dnsLookupFailed,
    .notConnectedToInternet, .internationalRoamingOff, .callIsActive, .dataNotAllowed,
    .secureConnectionFailed,
  ]
}
