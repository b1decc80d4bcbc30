import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Decides what a list loads, and puts the replies in. It does no I/O, reads no clock and knows no item.
///
/// Events come in as method calls between ``beginEvent(now:uptime:)`` and ``endEvent()``. At the end of each:
///
/// 1. It works out what the reader wants, and starts that (`+Wants`).
/// 2. Each load that is new or has a reply runs its step: a ``Reading`` asks for pages, and gives a ``Move`` (`+Steps`).
/// 3. ``ShownList`` makes the move in the timeline, and has the screen show it.
///
/// This file takes the commands and other events.
final class ListMachine {
  let config: PagedListConfig
  let list: ShownList
  let loads: LoadTable
  private(set) var source: SourceFacts
  private(set) var now = Date.distantPast
  /// The ends at which the app has put a row before the first page came, perhaps from a cache.
  var endsWithEarlyRows: Set<PageDirection> = []
  /// Replies that were asked for before this event are stale.
  var invalidatedInEvent = 0
  /// Stale rows are to be renewed at once, and not only as the reader comes to them.
  var owesRenewal = false
  /// The last reply was a cached page that stood in for the source's, so a renewal would only fail.
  var isOffline = false
  var unasked = UnaskedLoads()
  /// The downloads into a backfilled table since a row last appeared, or the app asked for more.
  var unaskedBatches = 0
  /// The list has a home, which has yet to say where it was.
  var awaitsSavedPlace = false
  /// When it last checked its `newestEdge`.
  var checkedAt: Date?
  /// The best rows come first, as in a search, so a reader at the top is to stay there and not with their rows.
  var isRanked = false

  init(config: PagedListConfig, source: SourceFacts, list: ShownList) {
    self.config = config
    self.source = source
    self.list = list
    loads = LoadTable(pageSize: source.pageSize)
  }

  var event: Int { loads.moment.event }
  var newestEdge: PageDirection? { list.newestEdge }
  var timeline: Timeline { list.timeline }
  var hasStarted: Bool { list.hasLoaded || loads[.opening] != nil }

  /// The rows that something still refers to. The handles of all others can be forgotten.
  var rowsInUse: Set<RowHandle> {
    let destinations = (loads.loads.map(\.order) + loads.failures.map(\.order)).compactMap(\.destination)
    let replies = loads.loads.flatMap(\.inquiry.replies).flatMap { ($0.items as? SavedRows)?.replies ?? [$0] }
    return list.rowsInUse
      .union(destinations.flatMap { $0.rows.map(\.row) + ($0.newestRows ?? []) })
      .union(replies.flatMap(\.rowsRead))
  }

  func beginEvent(now: Date, uptime: Duration) {
    self.now = now
    loads.moment = (event + 1, uptime)
    list.beginEvent(at: uptime)
    source.noteTime(now)
  }

  func endEvent() -> [ListEffect] {
    list.show(isAppsChange: true)
    startWantedLoads()
    while let load = nextDueLoad {
      run(load)
      list.show()
      startWantedLoads()
    }
    for side in PageDirection.both { loadAhead(at: side) }
    list.forgetFormerRows()
    return loads.takeEffects()
  }

  private var nextDueLoad: Load? {
    if let opening = loads[.opening] { return opening.isDue ? opening : nil }
    // A renewal from the first page would show the rows that a check is about to stage.
    let isChecking = loads.loads.contains(where: \.order.isCheck)
    return loads.loads.first { $0.isDue && !(isChecking && $0.goal == .renewal) }
  }

  // MARK: - Commands

  func start(at destination: Destination?, caller: Int) {
    markExpiredRows()
    if let opening = loads[.opening] {
      opening.callers.append(caller)
    } else if list.hasLoaded {
      bringUpToDate(for: [caller])
    } else {
      open(destination, for: [caller])
    }
  }

  /// Begins a new timeline, which takes the place of whatever was loading. With nil it opens at the first
  /// page.
  @discardableResult
  func open(_ destination: Destination?, for callers: [Int]) -> Load {
    // Loads that have not begun wait for it, and then use its keys.
    loads.stopAll { $0.goal != .opening && $0.start != nil }
    loads.forgetFailures { $0 == .renewal }
    let order = Load.Order(
      destination: destination ?? Destination(key: source.firstKey), mayUseSavedPlace: destination == nil)
    let load = loads.request(.opening, order, for: callers, restarts: true)
    if awaitsSavedPlace { loads.delay(load, until: ListEffect.recallPlace) }
    return load
  }

  /// A row that the list shows needs only a scroll.
  func jump(to destination: Destination, caller: Int) {
    guard list.hasLoaded, let row = destination.rows.first?.row, list.index(of: row) != nil else {
      return _ = open(destination, for: [caller])
    }
    // An earlier jump or refresh would take the reader away again.
    loads.stopAll { $0.goal == .opening }
    loads.forgetFailures { $0 == .opening }
    list.moveReader(to: row)
    wake()
    loads.resume([caller])
  }

  func refresh(for callers: [Int]) {
    unaskedBatches = 0
    source.order = .unproven
    source.rejections = SourceFacts.Rejections()
    open(Destination(key: source.firstKey, isFresh: true, isRefresh: true), for: callers)
  }

  func refreshInPlace(for callers: [Int]) {
    // A list that is on its way somewhere is refreshed there, and not where it was.
    let way = loads[.opening]?.order ?? (list.hasLoaded ? nil : loads.failure(of: .opening)?.order)
    guard list.hasLoaded, way == nil else {
      var destination = way?.destination ?? Destination(key: source.firstKey)
      destination.isFresh = true
      open(destination, for: callers)
      return
    }
    renewEverything(for: callers)
  }

  func renewEverything(for callers: [Int]) {
    markEverythingStale()
    source.freshSince = now
    loads.forgetFailures()
    list.timeline.forgetFailedSearches()
    loads.request(.renewal, Load.Order(cause: .command), for: callers, restarts: true)
    owesRenewal = false
  }

  func load(at side: PageDirection, isCatchUp: Bool, caller: Int) {
    guard hasStarted else { return _ = open(loads.failure(of: .opening)?.order.destination, for: [caller]) }
    unasked.windows = 0
    unaskedBatches = 0
    guard !isCatchUp else { return _ = catchUp(at: side, for: [caller]) }
    loads.request(.edge(side), for: [caller]).mayDropReader = true
  }

  /// It must see what has arrived until now, which one that is under way may not.
  @discardableResult
  func catchUp(at side: PageDirection, for callers: [Int]) -> Load {
    source.caughtUpAt[side] = now
    return loads.request(.edge(side), Load.Order(isCatchUp: true), for: callers, restarts: true)
  }

  func loadLatest(at side: PageDirection, isStaged: Bool, caller: Int) {
    guard hasStarted else { return refresh(for: [caller]) }
    guard !config.showsPlaceholders else { return refreshInPlace(for: [caller]) }
    markExpiredRows(triesAgain: false)
    let order = Load.Order(isStaged: isStaged && loads[.latest(side)]?.order.isStaged != false)
    loads.request(.latest(side), order, for: [caller], restarts: true)
  }

  func fill(_ gap: PagedListGap.ID, toward side: PageDirection?, caller: Int) {
    guard list.hasLoaded, timeline.innerGap(gap) != nil else { return loads.resume([caller]) }
    unasked.windows = 0
    let turns = side != nil && side != loads[.gap(gap)]?.order.direction
    loads.request(.gap(gap), Load.Order(direction: side), for: [caller], restarts: turns)
  }

  /// Repeats what failed, and renews old rows in view. The caller waits for all of it.
  func retry(caller: Int) {
    markExpiredRows()
    repeatFailures(for: caller)
    if list.hasLoaded, loads[.opening] == nil { renewRowsInView(for: [caller]) }
  }

  func repeatFailures(for caller: Int) {
    let failures = loads.failures
    // This takes effect only if no load below comes to owe the caller.
    loads.resume([caller])
    isOffline = false
    unaskedBatches = 0
    source.rejections = SourceFacts.Rejections()
    if list.hasLoaded, timeline.incompleteCount > 0, loads.failure(of: .opening) == nil {
      return reopenFromFirstPage(for: [caller])
    }
    if let failure = loads.failure(of: .opening) {
      // A reader who has read on since must not be pulled away.
      let hasReadOn = list.hasLoaded && list.readersKey != failure.readersKey
      if hasReadOn { refreshInPlace(for: [caller]) } else { open(failure.order.destination, for: [caller]) }
    }
    for failure in failures where failure.goal != .opening {
      // A new timeline has new edges.
      if case .edge = failure.goal, loads[.opening] != nil { continue }
      loads.request(failure.goal, failure.order, for: [caller]).earlierError = failure.error
    }
  }

  /// The keys of a merge go on without a source that was left out, so the list is read down to the reader
  /// again.
  private func reopenFromFirstPage(for callers: [Int]) {
    var destination = Destination(
      key: source.firstKey, rows: list.readersRows(reach: 10), isRecorded: true, isFresh: true)
    // That source's rows push the reader's down by any number of pages.
    destination.depth = Reading.maxDepth + timeline.pieceCount
    open(destination, for: callers)
  }

  // MARK: - The reader

  func noteAppearance(of row: RowHandle, at index: Int) {
    if config.showsPlaceholders { return noteAppearance(ofSlot: list.slots.placeholders.slot(ofItem: index)) }
    switch list.noteAppearance(of: row, at: index) {
    case .move:
      unaskedBatches = 0
      wake()
      revealStaged(ifReaderReached: index)
      if let key = list.readersKey { loads.noteUse(of: key) }
    case .arrival:
      unaskedBatches = 0
      // An edge may have come into view all the same.
      let paged = list.rows.pagedIndices
      if index <= paged.lowerBound { loads.resting.remove(.edge(.backward)) }
      if index >= paged.upperBound - 1 { loads.resting.remove(.edge(.forward)) }
    case .shift: break
    }
  }

  func noteAppearance(ofSlot slot: Int) {
    guard config.showsPlaceholders else {
      return list.rows.anyRow(at: slot).map { noteAppearance(of: $0, at: slot) } ?? ()
    }
    // Otherwise a screen that follows its row through a busy table would never come to rest.
    let hasReaderMoved = !list.slots.reader.isFollowingRow(slot, at: list.uptime)
    if list.noteAppearance(ofSlot: slot, rowsPerPage: rowsPerPage), hasReaderMoved { wake() }
  }

  /// Lets scrolling start the loads that had given up.
  func wake() {
    if !loads.resting.isEmpty { loads.resting = [] }
    unasked = UnaskedLoads()
  }

  // MARK: - Replies and timers

  /// `makeReply` is not called for a ticket that is no longer out.
  func receive(ticket: Int, makeReply: (Reply.Timing) -> Result<Reply, PaginatorError>) {
    guard let (load, flight) = loads.claim(ticket) else { return }
    let timing = Reply.Timing(sent: flight.sentInEvent, received: event)
    let result = makeReply(timing)
    if case .success(let reply) = result, flight.ask.purpose != .cached {
      isOffline = reply.page.isStale && !reply.isFromSource
      if reply.isFromSource { list.noteLatency(loads.moment.uptime - flight.sentAt) }
    }
    load.inquiry.take(result, for: flight.ask)
    load.isDue = true
  }

  func receiveSavedPlace(_ destination: Destination?, ticket: Int) {
    guard let opening = loads[.opening], opening.timer == ticket else { return }
    awaitsSavedPlace = false
    if let destination, opening.order.mayUseSavedPlace { opening.order.destination = destination }
    timerFired(ticket: ticket)
  }

  func timerFired(ticket: Int) {
    guard let load = loads.loads.first(where: { $0.timer == ticket }) else { return }
    load.timer = nil
    load.isDue = true
  }

  // MARK: - The feed

  func switchFeed(to source: SourceFacts, keepingRows: Bool, debounce: Duration?, caller: Int) {
    stop()
    self.source = source
    endsWithEarlyRows = []
    awaitsSavedPlace = false
    checkedAt = nil
    unaskedBatches = 0
    list.switchFeed(keepingRows: keepingRows)
    let load = open(nil, for: [caller])
    if let debounce, debounce > .zero { loads.delay(load) { .wait(ticket: $0, debounce) } }
  }

  func feedWasPurged() {
    stop()
    list.clear()
    loads.fail(open(nil, for: []), with: PaginatorError(.purged))
  }

  /// Ends every load.
  func stop() {
    loads.stopAll()
    loads.forgetFailures()
    wake()
    owesRenewal = false
  }
}

/// Counts the loads since a row last appeared that may bring the reader no nearer, so that they come to rest.
struct UnaskedLoads {
  /// Rows may go in on the far side of a gap, and a gap may be endless.
  var fills = 0
  /// Pages of placeholders that the filter has emptied.
  var emptyPages = 0
  /// Windows that were read anew, since their indexes had changed.
  var windows = 0
}
