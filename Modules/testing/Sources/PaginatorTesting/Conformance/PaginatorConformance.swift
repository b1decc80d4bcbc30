import PaginatorCore

/// Checks that an app runs on its own source or store. Each gives what is wrong in plain words, or nothing.
public struct PaginatorConformance: Sendable {
  /// How many pages of a source to walk.
  public var maxPages = 50
  /// How long to wait for one call.
  public var timeout = Duration.seconds(10)
  /// The clock on which that time passes.
  public var clock: any PaginatorClock = .system

  /// Creates checks with the default limits.
  public init() {}

  /// Walks a source at two page sizes, and back along each `prevKey`. The feed must not change meanwhile, and
  /// should span at least three pages.
  ///
  /// It finds a chain that cycles, skips or repeats, keys that disagree, a wrong total or `precedingItem`,
  /// and a completion that is called twice or never. A skip that is the same at both sizes shows only against
  /// a total or `expected`.
  ///
  /// - Parameters:
  ///   - source: The source to check.
  ///   - id: Identifies an item.
  ///   - pageSize: The first size; the second is one more.
  ///   - expected: The IDs of the whole feed, if the test knows them.
  public func problems<Item, ID: Hashable & Sendable>(
    in source: some PaginatorDataSource<Item>, id: @escaping @Sendable (Item) -> ID, pageSize: Int = 3,
    expected: [ID]? = nil
  ) async -> [String] {
    guard (1..<10_000).contains(pageSize) else { return ["The check needs a pageSize from 1 to 9,999."] }
    let examiner = Examiner(clock: clock, timeout: timeout)
    await SourceCheck(source: source, identify: id, maxPages: maxPages, examiner: examiner).run(
      pageSize: pageSize, expected: expected)
    return examiner.problems
  }

  /// Writes, reads, lists and deletes pages. It empties the store, so give it one of its own.
  ///
  /// - Parameters:
  ///   - store: The store to check.
  ///   - items: At least two different items to store.
  public func problems<Item: Equatable>(in store: some PaginatorStore<Item>, items: [Item]) async -> [String]
  {
    guard items.contains(where: { $0 != items.first }) else {
      return ["The check needs at least two different items."]
    }
    let examiner = Examiner(clock: clock, timeout: timeout)
    await StoreCheck(store: store, items: items, examiner: examiner).run()
    return examiner.problems
  }
}
