import Foundation
import PaginatorCore

extension PaginatorError.Code {
  /// The server answered with an error status. See ``PaginatorCore/PaginatorError/httpStatus``.
  public static let httpStatus = Self(rawValue: "httpStatus")
  /// The reply is too large, is not what the style describes, or reports an error under a 2xx status.
  public static let badReply = Self(rawValue: "badReply")
  /// A link or redirect leads to an origin that is not allowed, or from https to http.
  public static let refusedOrigin = Self(rawValue: "refusedOrigin")
}

extension PaginatorError {
  /// The status of the HTTP reply that caused the failure, if one did.
  public var httpStatus: Int? { (underlyingError as? StatusError)?.status }

  /// Creates the failure that a reply with this status and no body causes, for an app's own requests and tests.
  public init(httpStatus: Int) { self.init(status: HTTPPageResponse(status: httpStatus), now: .distantPast) }

  static func badReply(_ reason: String) -> Self { Self(.badReply, reason: reason) }

  static func bodyTooLarge(limit: Int) -> Self {
    badReply("the body is over the limit of \(limit) bytes (maxBodyBytes)")
  }

  /// The failure that a reply is, by its verdict or else its status. Nil if it is a page or the end.
  init?(_ reply: Client.Reply, isFirstPage: Bool, now: Date) {
    let response = reply.response
    switch reply.verdict?.kind {
    case .page, .end, .notFound: return nil
    // With no range to say which part it is, it is whatever the server has so far, as while Mastodon rebuilds a feed.
    case nil where response.status == 206 && response.header("content-range") == nil:
      self.init(
        .badReply, reason: "the server answered 206 with no Content-Range, so its rows are not ready",
        underlyingError: StatusError(status: 206))
      isTransient = true
    case nil where response.isSuccess: return nil
    case nil: self.init(status: response, now: now)
    case .rejectedKey where !isFirstPage:
      self.init(.invalidKey, reason: "the server rejected it with \(response.status)")
      underlyingError = StatusError(status: response.status)
    case .rejectedKey, .expiredCredentials: self.init(quoting: response)
    case .permanent(let cause):
      self.init(quoting: response)
      reason = cause
    case .transient(let wait):
      self.init(quoting: response)
      isTransient = true
      retryAfter = [wait, RetryAfter.wait(in: response, now: now)].compactMap { $0 }.max()
    }
  }

  /// The failure for an error status: transient if it can pass, with the server's wait.
  private init(status response: HTTPPageResponse, now: Date) {
    self.init(quoting: response)
    let (status, wait) = (response.status, RetryAfter.wait(in: response, now: now))
    let isRateLimit = status == 403 && (wait != nil || RetryAfter.hasNoRequestsLeft(response))
    let lasting = [501, 505, 506, 508, 510, 511]
    isTransient =
      isRateLimit || [408, 425, 429].contains(status)
      || ((500..<600).contains(status) && !lasting.contains(status))
    retryAfter = isTransient ? wait : nil
    // Network Authentication Required, which only a captive portal says.
    isOffline = status == 511
  }

  private init(quoting response: HTTPPageResponse) {
    let said =
      response.looksLikeHTML ? " with an HTML page" : response.body.isEmpty ? "" : ": \(response.excerpt)"
    self.init(
      response.isSuccess ? .badReply : .httpStatus, reason: "the server answered \(response.status)\(said)",
      underlyingError: StatusError(status: response.status))
  }
}

struct StatusError: Error, Equatable { let status: Int }

extension HTTPPageResponse {
  var isSuccess: Bool { (200..<300).contains(status) }
  var looksLikeHTML: Bool { firstPrintableByte == UInt8(ascii: "<") }
  var looksLikeJSON: Bool { firstPrintableByte.map("[{".utf8.contains) ?? false }
  private var firstPrintableByte: UInt8? { body.first { $0 > 0x20 && $0 < 0x7f } }

  /// Longer than an error keeps, so that a secret at the cut is still found whole.
  var excerpt: String { String(decoding: body.prefix(8192), as: UTF8.self) }
}
