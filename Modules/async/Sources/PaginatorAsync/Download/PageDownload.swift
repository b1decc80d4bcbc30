import PaginatorCore

/// Which pages to load ahead of time, for offline reading or in a background task.
public struct PageDownload: Hashable, Sendable {
  /// How many items to ask for in each page. Use the size that the reader will ask for.
  public var pageSize: Int
  /// The most pages to load.
  public var maxPages: Int
  /// Where to begin. Nil means the first page.
  public var key: String?
  /// Which way to go.
  public var direction = PageDirection.forward
  /// How long loading may take. Saving what has loaded comes on top of it.
  public var timeLimit: Duration?
  /// Which cached pages count as loaded. A stale page never does.
  public var cachePolicy = PageCachePolicy.standard

  /// Creates a download from the first page, with no time limit.
  public init(pageSize: Int, maxPages: Int) {
    self.pageSize = pageSize
    self.maxPages = maxPages
  }
}

/// How far a download has got.
public struct PageDownloadProgress: Hashable, Sendable {
  /// The pages loaded so far.
  public var pageCount = 0
  /// The items in those pages.
  public var itemCount = 0
  /// The key at which a later download can go on, or nil at the end of the feed.
  public var resumeKey: String?
  /// Whether the time limit stopped it.
  public var ranOutOfTime = false

  /// Creates the progress of a download that has loaded nothing.
  public init() {}
}
