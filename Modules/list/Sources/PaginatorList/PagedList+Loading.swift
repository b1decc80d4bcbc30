import PaginatorAsync

/// Commands take effect in the order called, before they first suspend, and return once their outcome is in
/// the snapshot. They never throw: a failure is a state. A cancelled caller returns at once, and its load goes
/// on until a later command supersedes it or the list is dropped.
extension PagedList {
  /// Shows cached rows at once, stale ones too, and revalidates those. Once the list has started, it renews
  /// the rows in view that have expired, so call it whenever the screen appears.
  ///
  /// A key past the end of the feed shows its last rows, or the first page if those are more than
  /// `maxEmptyPages` away.
  ///
  /// - Parameters:
  ///   - key: The page to open at. Nil means the first.
  ///   - anchor: The row to report as the snapshot's `anchor`.
  ///   - isolation: The caller's actor.
  public func start(at key: String? = nil, anchor: ID? = nil, isolation: isolated (any Actor)? = #isolation)
    async
  {
    await run(key.map { .start(at: PagedListPosition(key: $0, anchor: anchor)) } ?? .start)
  }

  /// Starts at a saved position, with the cached pages on each side of it.
  public func start(at position: PagedListPosition<ID>, isolation: isolated (any Actor)? = #isolation) async {
    await run(.start(at: position))
  }

  /// Opens the page of `key` in place of what is shown, which stays until that page arrives. If the list shows
  /// `anchor` already, it only has the app scroll there.
  ///
  /// It does nothing in a task that is cancelled already, since it could undo a later command.
  public func jump(to key: String, anchor: ID? = nil, isolation: isolated (any Actor)? = #isolation) async {
    // A task that is already cancelled is out of date, and must not undo the jump of a later one.
    guard !Task.isCancelled else { return }
    await run(.jump(to: PagedListPosition(key: key, anchor: anchor)))
  }

  /// Loads the page after the last. Repeated calls join, and a call during a refresh waits for it.
  public func loadNext(isolation: isolated (any Actor)? = #isolation) async { await run(.loadNext) }

  /// Loads the page before the first. Repeated calls join, and a call during a refresh waits for it.
  public func loadPrevious(isolation: isolated (any Actor)? = #isolation) async { await run(.loadPrevious) }

  /// Asks an ended edge for what has arrived since, as after a lost connection. At an edge that has not ended,
  /// it loads the next page.
  ///
  /// It reads up to 20 pages. An end that came from a cache is only a guess, so an insert or draft there
  /// starts a catch-up by itself, and a gap lies before it meanwhile.
  public func catchUp(_ direction: PageDirection = .forward, isolation: isolated (any Actor)? = #isolation)
    async
  {
    await run(.catchUp(direction))
  }

  /// Loads the first page anew, and keeps every row. If the two do not meet, a gap lies between. Its spinner
  /// and error are those of that edge. Rows in view that have expired are then renewed.
  ///
  /// - The first page's order counts: a row that the server has moved there moves, and rows that the page
  ///   passes and lacks go. One shared row closes no gap, since it may have been re-ranked.
  /// - While the filter hides all of the new rows, it reads on, for up to `maxEmptyPages`.
  /// - It clears the error of an earlier refresh, and fails with `invalidConfig` if the first page plainly
  ///   lies at the other edge.
  /// - Under `maxPages`, the newest page and the reader's stay. Those between may go into the gap.
  ///
  /// - Parameters:
  ///   - edge: Where the newest items are: `.start` in a newest-first feed, and `.end` in a chat.
  ///   - staged: Whether new items are only counted, in the snapshot's `stagedCount`, until ``revealStaged()``.
  ///   - isolation: The caller's actor.
  public func loadLatest(
    at edge: PagedListEdge, staged: Bool = false, isolation: isolated (any Actor)? = #isolation
  ) async {
    await run(.loadLatest(at: edge, staged: staged))
  }

  /// Loads one page into an inner gap. Repeated calls join, and an unknown or filled gap is ignored.
  ///
  /// Forward-only cursors always fill from the start. Offsets and page numbers fill from the newer side if
  /// one page crosses the gap, or if there is no total to say how far rows have slid. If the cursors on both
  /// sides have expired, the list reads down from the first page.
  ///
  /// A fill replaces the rows that it passes, so deleted rows beside the gap go. A failure keeps every row.
  ///
  /// - Parameters:
  ///   - gap: The ID of one of the snapshot's `gaps`.
  ///   - edge: The end of the gap at which the items go in, or nil for the reader's. If the source cannot go that
  ///     way, it is the other.
  ///   - isolation: The caller's actor.
  public func fill(
    _ gap: PagedListGap.ID, from edge: PagedListEdge? = nil, isolation: isolated (any Actor)? = #isolation
  ) async {
    await run(.fill(gap, from: edge))
  }

  /// Loads the first page anew, in one request. The rows stay until it succeeds.
  public func refresh(isolation: isolated (any Actor)? = #isolation) async { await run(.refresh) }

  /// Loads the pages around the reader anew, and keeps the reader's row or its nearest surviving neighbour.
  ///
  /// Every row stays, and is marked stale. Those within a page of the screen are renewed at once, or with no
  /// reader the first three pages. The others are renewed as the reader nears them, with no spinner. A
  /// failure is in the snapshot's `refresh`.
  ///
  /// | The reply | Then |
  /// |---|---|
  /// | Meets the rows | It replaces those that it covers |
  /// | Is the first page, and does not meet them | It shows beyond a gap |
  /// | Shows that they are gone | They leave, and the row that takes the reader's place is the `anchor` |
  /// | Shows neither | They stay, stale, so a ranked feed is not torn up under its reader |
  ///
  /// During a start, jump or refresh, it reloads where that is going. An invalidation has the same effect,
  /// but lets a running renewal finish, so that a busy feed still shows.
  public func refreshInPlace(isolation: isolated (any Actor)? = #isolation) async {
    await run(.refreshInPlace)
  }

  /// Repeats what failed, and renews the rows in view that have expired.
  ///
  /// A failed refresh or jump comes first, and is repeated in place if the reader has since moved to another
  /// page. Failed fills and a failed `loadLatest` follow. If a search for rows that have slid fails again,
  /// the rows that cannot be placed go.
  public func retry(isolation: isolated (any Actor)? = #isolation) async { await run(.retry) }

  /// Returns when nothing is loading, prefetches included.
  public func settled(isolation: isolated (any Actor)? = #isolation) async { await run(.settled) }

  /// Shows another feed, such as the results of a new query, and cancels all work on the old one. For the
  /// paginator that it has already, this is `start`.
  ///
  /// It does nothing in a task that is cancelled already, since it could undo a later command.
  ///
  /// - Parameters:
  ///   - paginator: The new feed.
  ///   - debounce: How long to wait before loading, so that a switch superseded meanwhile costs nothing.
  ///   - keepingRows: Whether the old rows stay, marked stale, until the new ones arrive.
  ///   - isolation: The caller's actor.
  public func switchTo(
    _ paginator: some Paginator<Item>, debounce: Duration? = nil, keepingRows: Bool = false,
    isolation: isolated (any Actor)? = #isolation
  ) async {
    // A task that is already cancelled is out of date, and must not undo the switch of a later one.
    guard !Task.isCancelled else { return }
    await wait { switchTo(paginator, debounce: debounce, keepingRows: keepingRows, completion: $0) }
  }

  private func run(_ command: PagedListCommand<ID>, isolation: isolated (any Actor)? = #isolation) async {
    await wait { perform(command, completion: $0) }
  }

  /// Returns when `start` calls back, or when the task is cancelled.
  private func wait(
    isolation: isolated (any Actor)? = #isolation,
    for start: (@escaping @Sendable () -> Void) -> PaginatorExecution
  ) async {
    let (done, continuation) = AsyncStream<Void>.makeStream()
    _ = start { continuation.finish() }
    if isolation === MainActor.shared, #available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *) {
      await withTaskExecutorPreference(MainQueueExecutor.shared) { for await _ in done {} }
    } else {
      for await _ in done {}
    }
  }
}
