import PaginatorCore

extension Paginator {
  /// Loads pages into the caches as low-priority prefetches, and waits until the store has them.
  ///
  /// Running out of time is no error: the result says so, and where to go on.
  ///
  /// - Parameters:
  ///   - download: Which pages to load.
  ///   - onProgress: Called after each page.
  /// - Throws: The first failure of the source or the store. Pages loaded until then stay cached.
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
    first.cachePolicy.servesStaleOnFailure = false
    let walk = PageWalk(self, from: first, direction: download.direction, readAhead: 0)
    let timer = download.timeLimit.map { clock.schedule(after: $0, walk.cancel) }
    defer { timer?.cancel() }

    var progress = PageDownloadProgress()
    progress.resumeKey = first.key
    do {
      while progress.pageCount < download.maxPages, let page = try await walk.nextPage() {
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
    return progress
  }
}
