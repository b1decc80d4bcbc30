/// Gives the pages of one feed.
///
/// A key may have up to 8 KiB. Set ``keyTraits`` to allow placeholders, checks for slides and pages that load
/// in parallel.
public protocol PaginatorDataSource<Item>: Sendable {
  /// The type of the feed's items.
  associatedtype Item: Sendable

  /// The key of the first page.
  var firstKey: String { get }

  /// How the keys behave when the feed changes. By default nothing is promised.
  var keyTraits: PageKeyTraits { get }

  /// Loads one page and calls `completion` once, inline or later, from any thread.
  ///
  /// It is called on a background queue. To reject a key, fail with `PaginatorError(.invalidKey)`; to be
  /// retried, fail with a ``PaginatorTransientError``.
  func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution

  /// Up to `count` keys that probably lead on from `page`, nearest first, so that they can load in parallel.
  /// A wrong guess only wastes a call. By default there are none.
  func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  )
    -> [String]
}

extension PaginatorDataSource {
  /// No promises.
  public var keyTraits: PageKeyTraits { PageKeyTraits() }

  /// None.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] { [] }
}

/// How a source's keys behave when rows are added and removed.
public struct PageKeyTraits: Hashable, Sendable {
  /// A key always leads on from the same row, so pages meet without a hole whenever each was requested.
  public var isStable = false
  /// A key counts rows, as offsets and page numbers do, so rows slide from one page to another.
  public var isPositional = false
  /// Every page that has a row before it carries that row as its `precedingItem`.
  public var checksOverlap = false
  /// The direction whose keys give the newest rows beyond a page, and not the nearest, as `since_id` does.
  public var skipsToNewest: PageDirection?
  /// Which key holds an index, for placeholders, ranges of items and pages that load in parallel.
  public var numbering: PageNumbering?
  /// The feed whose pages the keys stand for. With nil, the store's scope alone says so.
  @_spi(Siblings) public var feed: FeedIdentity?
  /// A key may hold an offset or a page number, as a link can.
  @_spi(Siblings) public var mayHidePositions = false
  /// Keys are links, whose parameters may say how they lead on.
  @_spi(Siblings) public var followsLinks = false
  /// A page carries its `precedingItem` if its request wants that, as a list's does.
  @_spi(Siblings) public var offersOverlap = false
  /// The app has turned off the reads that only look for a slide.
  @_spi(Siblings) public var pagesPlainly = false
  /// Its pages are those of a local table, which a download may add to.
  @_spi(Siblings) public var isBackfilled = false

  /// Creates traits that promise nothing.
  public init() {}
}
