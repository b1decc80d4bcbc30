import Foundation
import PaginatorCore

extension PaginatorError.Code {
  /// The server answered with an error status. See ``PaginatorCore/PaginatorError/httpStatus``.
  public static let httpStatus = Self(rawValue: "httpStatus")
  /// The reply is too large, is not what the style describes, or reports GraphQL errors.
  public static let badReply = Self(rawValue: "badReply")
  /// A link or redirect leads to an origin that is not allowed, or from https to http.
  public static let refusedOrigin = Self(rawValue: "refusedOrigin")
}

extension PaginatorError {
  /// The status of the HTTP reply that caused the failure, if one did.
  public var httpStatus: Int? { (underlyingError as? StatusError)?.status }

  /// Creates the failure that a reply with this status and no body causes, for an app's tests.
  public init(httpStatus: Int) { self.init(status: HTTPPageResponse(status: httpStatus), now: .distantPast) }

  static func badReply(_ reason: String) -> Self { Self(.badReply, reason: reason) }

  static func bodyTooLarge(limit: Int) -> Self {
    badReply("the body is over the limit of \(limit) bytes (maxBodyBytes)")
  }

  /// The failure for an error status: transient if it can pass, with the server's wait.
  init(status response: HTTPPageResponse, now: Date) {
    let status = response.status
    let said =
      response.looksLikeHTML ? " with an HTML page" : response.body.isEmpty ? "" : ": \(response.excerpt)"
    self.init(
      .httpStatus, reason: "the server answered \(status)\(said)",
      underlyingError: StatusError(status: status))
    let wait = RetryAfter.wait(in: response, now: now)
    let isRateLimit = status == 403 && (wait != nil || response.header("x-ratelimit-remaining") == "0")
    let lasting = [501, 505, 506, 508, 510, 511]
    isTransient =
      isRateLimit || [408, 425, 429].contains(status)
      || ((500..<600).contains(status) && !lasting.contains(status))
    retryAfter = isTransient ? wait : nil
  }
}

struct StatusError: Error, Equatable { let status: Int }

extension HTTPPageResponse {
  var looksLikeHTML: Bool { body.prefix(64).first { $0 > 0x20 && $0 < 0x7f } == UInt8(ascii: "<") }

  /// Longer than an error keeps, so that a secret at the cut is still found whole.
  var excerpt: String { String(decoding: body.prefix(8192), as: UTF8.self) }
}
