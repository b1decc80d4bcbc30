/// Why a call failed.
public struct PaginatorError: Error, Sendable {
  private struct Fields {
    var code: Code
    var reason: String?
    var underlyingError: (any Error)?
    var key: String?
    var attempts = 0
    var isTransient: Bool
    var isOffline = false
    var retryAfter: Duration?
  }

  @Boxed private var fields: Fields

  /// The kind of failure.
  public var code: Code {
    get { fields.code }
    set { fields.code = newValue }
  }
  /// The particular cause, in words.
  public var reason: String? {
    get { fields.reason }
    set { fields.reason = newValue }
  }
  /// The error that the app's source or store gave.
  public var underlyingError: (any Error)? {
    get { fields.underlyingError }
    set { fields.underlyingError = newValue }
  }
  /// The key of the page concerned.
  public var key: String? {
    get { fields.key }
    set { fields.key = newValue }
  }
  /// How many times the source was called.
  public var attempts: Int {
    get { fields.attempts }
    set { fields.attempts = newValue }
  }
  /// Whether trying again may succeed.
  public var isTransient: Bool {
    get { fields.isTransient }
    set { fields.isTransient = newValue }
  }
  /// Whether the server could not be reached at all, as with no network or behind a captive portal.
  ///
  /// A dropped connection and a timeout are not, so they are retried before a stale page is served.
  public var isOffline: Bool {
    get { fields.isOffline }
    set { fields.isOffline = newValue }
  }
  /// How long the server asked to be left alone.
  public var retryAfter: Duration? {
    get { fields.retryAfter }
    set { fields.retryAfter = newValue }
  }

  /// Creates an error. A source throws `PaginatorError(.invalidKey)` to reject a key.
  public init(_ code: Code, reason: String? = nil, underlyingError: (any Error)? = nil) {
    fields = Fields(
      code: code, reason: reason, underlyingError: underlyingError, isTransient: code == .timedOut)
  }

  /// Creates an error that concerns one page.
  @_spi(Siblings) public init(_ code: Code, key: String?, reason: String? = nil) {
    self.init(code, reason: reason)
    self.key = key
  }
}

extension PaginatorError: Equatable {
  /// Compares everything but the underlying errors, which need not be `Equatable`.
  public static func == (left: Self, right: Self) -> Bool {
    left.code == right.code && left.reason == right.reason && left.key == right.key
      && left.attempts == right.attempts && left.isTransient == right.isTransient
      && left.isOffline == right.isOffline && left.retryAfter == right.retryAfter
  }
}

extension PaginatorError {
  /// The error itself if it is one of these, and otherwise `storeFailed`.
  @_spi(Siblings) public init(ofStore error: any Error) {
    self = error as? PaginatorError ?? PaginatorError(.storeFailed, underlyingError: error)
  }
}
