extension PaginatorError {
  /// A kind of failure. The set is open: other modules and apps may add their own.
  public struct Code: RawRepresentable, Hashable, Sendable, CustomStringConvertible {
    /// The code's name.
    public let rawValue: String

    /// Creates a code from its name.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// The code's name.
    public var description: String { rawValue }

    /// The key is malformed or too long, or the source rejected it. Never retried.
    public static let invalidKey = Self(rawValue: "invalidKey")
    /// The page size is outside 1...10,000.
    public static let invalidPageSize = Self(rawValue: "invalidPageSize")
    /// The depth of a walk is out of range.
    public static let invalidDepth = Self(rawValue: "invalidDepth")
    /// A range of indexes is negative or too large.
    public static let invalidRange = Self(rawValue: "invalidRange")
    /// A setting makes no sense, such as no parallel calls at all.
    public static let invalidConfig = Self(rawValue: "invalidConfig")
    /// An account's action does not encode or decode, or names a draft or a list wrongly.
    public static let invalidAction = Self(rawValue: "invalidAction")
    /// The source gave a page that cannot be used.
    public static let invalidPage = Self(rawValue: "invalidPage")
    /// A walk met a key that it had already followed.
    public static let keyCycle = Self(rawValue: "keyCycle")
    /// Rows slid from one page to another during a walk, so that some would be missed.
    public static let feedChanged = Self(rawValue: "feedChanged")
    /// The source failed. See `underlyingError`.
    public static let sourceFailed = Self(rawValue: "sourceFailed")
    /// The source did not answer in time.
    public static let timedOut = Self(rawValue: "timedOut")
    /// A cache-only fetch found nothing.
    public static let notCached = Self(rawValue: "notCached")
    /// The store failed or did not answer in time.
    public static let storeFailed = Self(rawValue: "storeFailed")
    /// The call was cancelled.
    public static let cancelled = Self(rawValue: "cancelled")
    /// The paginator's group was purged.
    public static let purged = Self(rawValue: "purged")

    /// Matches an error by its code, as in `catch PaginatorError.Code.purged`.
    public static func ~= (code: Self, error: any Error) -> Bool {
      (error as? PaginatorError)?.code == code
    }
  }
}
