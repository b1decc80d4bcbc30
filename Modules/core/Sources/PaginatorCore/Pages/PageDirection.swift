/// One way along the chain of pages.
public enum PageDirection: Hashable, Sendable {
  /// Along `nextKey`.
  case forward
  /// Along `prevKey`.
  case backward

  /// The name in a page's metadata of the key that leads this way beyond the feed's end.
  var lastKeyName: String { self == .forward ? "paginator.lastNextKey" : "paginator.lastPrevKey" }
}

/// The ways that a walk goes from its first page.
public struct PageDirections: OptionSet, Hashable, Sendable {
  /// The bits of the set.
  public let rawValue: UInt8

  /// Creates a set from its bits.
  public init(rawValue: UInt8) { self.rawValue = rawValue }

  /// Along `nextKey`.
  public static let forward = Self(rawValue: 1)
  /// Along `prevKey`.
  public static let backward = Self(rawValue: 2)
  /// Both ways.
  public static let all: Self = [.forward, .backward]
}
