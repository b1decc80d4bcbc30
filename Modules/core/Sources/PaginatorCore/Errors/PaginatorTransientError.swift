import Foundation

/// An error that says whether trying again may help, and when.
///
/// A timeout is transient too, and so is a failed connection, as a `URLError` or a `POSIXError`, also under
/// `NSUnderlyingErrorKey`.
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
  @_spi(Siblings) public init(sourceError error: any Error) {
    if let error = error as? PaginatorError {
      self = error
    } else if let declared = error as? any PaginatorTransientError {
      self.init(.sourceFailed, underlyingError: error)
      isTransient = declared.isTransient
      retryAfter = declared.retryAfter
    } else {
      let isCancellation = error is CancellationError || (error as? URLError)?.code == .cancelled
      self.init(isCancellation ? .cancelled : .sourceFailed, underlyingError: error)
      classifyConnectionFailure(error)
    }
  }

  /// The outermost network error decides, however deep an app's own stack has wrapped it.
  private mutating func classifyConnectionFailure(_ error: any Error) {
    let causes = sequence(first: error as NSError) {
      ($0.userInfo[NSUnderlyingErrorKey] as? any Error) as NSError?
    }
    // By domain and code, since on Linux an `NSError` does not cast to `URLError` or `POSIXError`.
    for cause in causes.prefix(16) {
      if cause.domain == URLError.errorDomain, cause.code != URLError.unknown.rawValue {
        let isCode = { (code: URLError.Code) in code.rawValue == cause.code }
        let isUnreachable = Self.unreachable.contains(where: isCode)
        isTransient = isUnreachable || Self.interruptions.contains(where: isCode)
        isOffline = isUnreachable || Self.impostors.contains(where: isCode)
        return
      }
      if cause.domain == NSPOSIXErrorDomain {
        let isCode = { (code: POSIXErrorCode) in code.rawValue == cause.code }
        isOffline = Self.unreachableSockets.contains(where: isCode)
        isTransient = isOffline || Self.interruptedSockets.contains(where: isCode)
        return
      }
    }
  }

  private static let unreachable: [URLError.Code] = [
    .cannotFindHost, .cannotConnectToHost, .dnsLookupFailed, .notConnectedToInternet,
    .internationalRoamingOff,
    .callIsActive, .dataNotAllowed, .secureConnectionFailed,
  ]
  private static let interruptions: [URLError.Code] = [.timedOut, .networkConnectionLost]
  /// A captive portal answers in the server's place, with a certificate of its own.
  private static let impostors: [URLError.Code] = [
    .serverCertificateUntrusted, .serverCertificateHasUnknownRoot, .serverCertificateHasBadDate,
    .serverCertificateNotYetValid,
  ]

  private static let unreachableSockets: [POSIXErrorCode] = [
    .ECONNREFUSED, .ENETDOWN, .ENETUNREACH, .EHOSTDOWN, .EHOSTUNREACH,
  ]
  /// iOS gives the first of these for a connection that it closed while the app was in the background.
  private static let interruptedSockets: [POSIXErrorCode] = [
    .ECONNABORTED, .ECONNRESET, .ENOTCONN, .ENETRESET, .ETIMEDOUT, .EPIPE,
  ]
}
