@_spi(Siblings) import PaginatorCore

extension Paginator {
  /// Loads pages into the caches as low-priority prefetches, and waits until the store has them.
  ///
  /// Running out of time is no error: the result says so, and where to go on.
  ///
  /// It waits while prefetching is paused, and throws `invalidConfig` if there is no store or a page may not
  /// be cached.
  ///
  /// - Parameters:
  ///   - download: Which pages to load.
  ///   - onProgress: Called after each page.
  /// - Throws: The first failure of the walk or the store, and an error if the store has not kept every page. Pages
  ///   loaded until then stay cached.
  @discardableResult
  public func download(
    _ download: PageDownload, onProgress: @Sendable (PageDownloadProgress) -> Void = { _ in }
  ) async throws -> PageDownloadProgress {
    guard download.maxPages >= 0 else {
      throw PaginatorError(
        .invalidConfig, reason: "maxPages is \(download.maxPages), and must not be negative")
    }
    var first = PaginatorFetchRequest(key: download.key ?? firstKey, pageSize: download.pageSize)
    first.priority = .low
    first.isPrefetch = true
    first.cachePolicy = download.cachePolicy
    // So that a paginator with no store fails before it loads anything.
    try await ensureStored([], pageSize: download.pageSize)
    let walk = PageWalk(self, from: first, direction: download.direction, readAhead: 0)
    let timer = download.timeLimit.map { clock.schedule(after: $0, walk.cancel) }
    defer { timer?.cancel() }

    var progress = PageDownloadProgress()
    progress.resumeKey = first.key
    var keys: [String] = []
    do {
      while progress.pageCount < download.maxPages, let page = try await walk.nextPage() {
        guard page.values.isCacheable else { throw uncacheablePage }
        keys.append(page.key)
        progress.pageCount += 1
        progress.itemCount += page.content.count
        progress.resumeKey = page.key(toward: download.direction)
        onProgress(progress)
        // A download that outruns its store would have its writes dropped.
        try await flush()
      }
    } catch is CancellationError where walk.isCancelled && !Task.isCancelled {
      progress.ranOutOfTime = true
    }
    try await ensureStored(keys, pageSize: download.pageSize)
    return progress
  }

  private var uncacheablePage: PaginatorError {
    PaginatorError(
      .invalidConfig,
      reason:
        "the source does not let its pages be stored; for a server that says no-store, set ignoresCacheHeaders"
    )
  }

  /// Any other paginator has no store that can be asked.
  private func ensureStored(_ keys: [String], pageSize: Int) async throws {
    guard let paginator = self as? CallbackPaginator<Item> else { return }
    try await completing { paginator.ensureStored(keys: keys, pageSize: pageSize, completion: $0) }
  }
}
