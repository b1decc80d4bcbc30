/// Something that happened to all or part of a paginator's caches.
public struct PaginatorChange: Hashable, Sendable {
  /// A kind of change. More may be added.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    /// The kind's name.
    public let description: String

    /// Every page was marked stale.
    public static let invalidated = Self(description: "invalidated")
    /// Pages were removed.
    public static let cleared = Self(description: "cleared")
    /// The group was purged. An observer added after that is told at once.
    public static let purged = Self(description: "purged")
  }

  /// What happened.
  public var kind: Kind
  /// The key that was cleared, or nil if the change is to all pages.
  public var key: String?

  /// Creates a change.
  public init(_ kind: Kind, key: String? = nil) {
    self.kind = kind
    self.key = key
  }
}
