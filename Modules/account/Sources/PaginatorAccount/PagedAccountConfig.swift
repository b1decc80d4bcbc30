import PaginatorFileStore
import PaginatorList

/// An account's settings. Few apps need any.
public struct PagedAccountConfig: Sendable {
  /// The limit on the disk that its pages take. The least recently read go first.
  public var maxBytes = 100_000_000
  /// Raise it when old pages would decode but mean something else. Pages and edits of another version are misses.
  public var schemaVersion = 1
  /// The most source calls that its lists together make at a time.
  public var maxParallelCalls = 4
  /// A limit on the rate of those calls.
  public var throttle: PaginatorThrottle?
  /// The settings of each list's paginator, such as `timeToLive`. The account sets the name, group and clock.
  public var paginator = PaginatorConfig()
  /// The settings of its folders, such as `fileProtection`. The account sets the clock.
  public var directory = PageDirectoryConfig()

  private var merges: [ObjectIdentifier: any Sendable] = [:]

  /// Creates the default settings.
  public init() {}

  /// Has one value made of an older and a newer one from the server, for when a list gives fewer fields than a
  /// detail screen. Without it, the newer is taken whole. `merge` should be quick and not block.
  public mutating func setMerge<Item>(
    for type: Item.Type, _ merge: @escaping @Sendable (_ old: Item, _ new: Item) -> Item
  ) {
    merges[ObjectIdentifier(type)] = Merge(run: merge)
  }

  func merge<Item>(for type: Item.Type) -> (@Sendable (Item, Item) -> Item)? {
    (merges[ObjectIdentifier(type)] as? Merge<Item>)?.run
  }
}

private struct Merge<Item>: Sendable {
  let run: @Sendable (Item, Item) -> Item
}
