/// Where a page came from.
public struct PageOrigin: Hashable, Sendable, CustomStringConvertible {
  private enum Tier: String { case memory, store, source }
  private let tier: Tier

  /// The memory cache.
  public static var memory: Self { Self(tier: .memory) }
  /// The persistent store.
  public static var store: Self { Self(tier: .store) }
  /// The data source.
  public static var source: Self { Self(tier: .source) }

  /// "memory", "store" or "source".
  public var description: String { tier.rawValue }
}
