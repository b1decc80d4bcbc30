import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What a list knows of its feed's source: what that declares, and what its replies have shown.
final class SourceFacts {
  /// How far keys that count can be checked. A refresh begins anew.
  enum Order {
    /// No reply has shown yet that the server gives the very rows that were asked for.
    case unproven
    case steady
    /// It refuses or ignores an offset that is not a whole page's.
    case wholePages
    /// It shuffles its rows, so there is nothing to check.
    case none
  }

  /// The cursors that the source has rejected. Several loads may be finding that out at once.
  struct Rejections {
    /// For each, the event in which it was.
    var events: [String: Int] = [:]
    /// All cursors from before this event have expired.
    var expiredInEvent = 0
  }

  /// What a paginator says of its feed. It is read outside the lock, since a paginator may be the app's own.
  struct Declared {
    let firstKey: String
    let traits: PageKeyTraits
    let secondsToLive: TimeInterval

    init(by paginator: some Paginator) {
      firstKey = paginator.firstKey
      traits = paginator.keyTraits
      secondsToLive = paginator.localRecords.caches.secondsToLive
    }
  }

  let firstKey: String
  let traits: PageKeyTraits
  let secondsToLive: TimeInterval
  let pageSize: Int
  /// Nil for cursors.
  private(set) var positions: Positions?
  /// Nil without placeholders, or if the source cannot have them.
  private(set) var grid: PageGrid?
  private(set) var gridProblem: PaginatorError?
  var order = Order.unproven
  /// Whether it has ever given a key in each direction.
  private(set) var leads = Sides(false)
  /// The end of the feed at which its first page lies.
  private(set) var firstPageSide = PageDirection.backward
  /// Whether the app has named that end.
  private(set) var hasNamedSide = false
  private var isFirstPageShort = false
  /// Whether any first page has shown that it begins the feed, as a chat's does not.
  private var isFirstPageAtStart = false

  /// When rows last slid, as far as is known: the app added, moved or removed one, or replies showed it.
  var shiftedAt = Date.distantPast
  /// The total that came with the newest rows, and when those were asked for.
  private var newestTotal: (count: Int, event: Int)?
  /// Cached pages from before this date are out of date.
  var freshSince = Date.distantPast
  /// When the app last asked for a catch-up. An end that was read before then is not believed.
  var caughtUpAt = Sides(Date.distantPast)
  private(set) var trail = Trail()
  /// The reply beside a gap whose rows a search did not find. The gap is read from its other side meanwhile.
  weak var soughtInVain: Reply?
  /// The last event in which a segment turned out to be gone or misplaced.
  var lastLetGoInEvent = 0
  var rejections = Rejections()

  init(of feed: Declared, pageSize: Int, showsPlaceholders: Bool) {
    firstKey = feed.firstKey
    traits = feed.traits
    secondsToLive = feed.secondsToLive
    self.pageSize = pageSize
    if traits.isPositional || showsPlaceholders {
      positions = Positions(traits, firstKey: firstKey, pageSize: pageSize)
    }
    guard showsPlaceholders else { return }
    guard !traits.isBackfilled else {
      gridProblem = PaginatorError(
        .invalidConfig, reason: "showsPlaceholders needs a total, and a backfilled feed has none")
      return
    }
    do { grid = try PageGrid(traits, pageSize: pageSize) } catch { gridProblem = error }
  }

  /// A fresh piece that has expired is due.
  func freshness(of piece: Piece, at now: Date) -> Piece.Freshness {
    let hasExpired =
      piece.freshness == .fresh && piece.reply.page.hasExpired(at: now, secondsToLive: secondsToLive)
    return hasExpired ? .due : piece.freshness
  }

  /// Whether an end that a reply shows may have moved since, with no word of that to this list.
  func isGuess(end side: PageDirection, of reply: Reply) -> Bool {
    let isCaughtUp = caughtUpAt[side] != .distantPast && reply.requestedAt >= caughtUpAt[side]
    return !reply.isFromSource && !isCaughtUp
  }

  /// Whether each page is read with the row before it.
  var overlaps: Bool {
    (traits.offersOverlap || traits.checksOverlap) && (order == .unproven || order == .steady)
  }

  /// Whether the first page lies at that end. A feed too short to fill it has both ends there.
  func isFirstPage(at side: PageDirection) -> Bool { side == firstPageSide || isFirstPageShort }

  /// Whether the feed begins with its oldest rows, so that only reading on comes to the newest.
  func readsTowardNewest(at side: PageDirection) -> Bool {
    side == .forward && (positions != nil || leads.forward && !leads.backward)
  }

  func nameFirstPageSide(_ side: PageDirection) {
    firstPageSide = side
    hasNamedSide = true
  }

  /// For a list that reopens far from the first page.
  func recallFirstPageSide(_ side: PageDirection) { if !hasNamedSide { firstPageSide = side } }

  /// Whether a key gives the newest rows beyond a page, and not the nearest.
  func skips(_ key: String, toward side: PageDirection) -> Bool {
    if let declared = traits.skipsToNewest { return declared == side }
    let isSince = ["?since_id=", "&since_id="].contains(where: key.contains)
    return side == .backward && traits.followsLinks && isSince
  }

  /// Whether rows have been let go since a piece was asked for, so that a guess at what follows it has failed.
  func hasLedNowhere(from piece: Piece) -> Bool { piece.reply.timing.sent < lastLetGoInEvent }

  func isRejected(_ key: String, of reply: Reply) -> Bool {
    reply.timing.sent < max(rejections.events[key] ?? 0, rejections.expiredInEvent)
  }

  /// New rows may have made others slide until just before the newest were asked for.
  func noteNewestRows(_ run: Run) {
    let reply = run.pieces[0].reply
    shiftedAt = max(shiftedAt, reply.requestedAt - 0.001)
    newestTotal = reply.total.map { ($0, reply.timing.sent) }
  }

  /// How many rows have come since a reply, as far as the newest rows have shown.
  func growth(since reply: Reply) -> Int {
    guard let newestTotal, newestTotal.event > reply.timing.sent else { return 0 }
    return max(-reply.growth(since: newestTotal.count), 0)
  }

  /// Left in the future by a clock that was set back, these dates would cast doubt on every page until then.
  func noteTime(_ now: Date) {
    shiftedAt = min(shiftedAt, now)
    freshSince = min(freshSince, now)
    caughtUpAt = Sides(backward: min(caughtUpAt.backward, now), forward: min(caughtUpAt.forward, now))
  }

  /// A saved page may lack some of its rows, and then says nothing of a page's length.
  func learn(from page: PaginatorPage<RowHandle>, isWhole: Bool) {
    positions = positions ?? Positions(shownBy: page, traits, firstKey: firstKey, pageSize: pageSize)
    for side in PageDirection.both where page.key(toward: side) != nil { leads[side] = true }
    guard isWhole else { return }
    positions?.learn(from: page)
    if page.key == firstKey, positions == nil { learnSide(fromFirst: page) }
  }

  /// Learns from a page, and works out where its rows stood.
  func reply(from given: PaginatorPage<RowHandle>, timing: Reply.Timing) throws(PaginatorError) -> Reply {
    var page = given
    try checkOverlap(of: page)
    learn(from: page, isWhole: true)
    let offset = positions?.offset(of: page)
    // Links that count may lead only forward, but the way back can be worked out.
    if let offset, offset > 0, page.prevKey == nil, page.key != firstKey, !traits.isPositional {
      page = page.with { $0.prevKey = positions?.key(holding: offset - 1) }
    }
    guard grid != nil else {
      let reply = Reply(page, offset: offset, timing: timing)
      trail.note(reply)
      return reply
    }

    // A capped server gives one row fewer beside an overlap, which says nothing of its pages.
    var learning = grid
    let place = try learning?.place(page)
    if page.values.precedingItem == nil || traits.checksOverlap { grid = learning }
    let start = place?.span.lowerBound ?? offset ?? 0
    var rows = [RowHandle](repeating: .missing, count: max(place?.span.count ?? 0, page.content.count))
    for (index, row) in zip(place?.indexes ?? Array(start..<start + rows.count), page.content) {
      rows[index - start] = row
    }
    return Reply(page, rows: rows, offset: start, timing: timing)
  }

  /// A chat's first page is its latest: it links to older rows, and has none after it.
  private func learnSide(fromFirst page: PaginatorPage<RowHandle>) {
    isFirstPageShort = page.content.count < pageSize && page.nextKey == nil
    guard page.nextKey != nil || page.prevKey != nil else { return }
    // A feed that has shrunk to one page has not turned into a chat.
    let linksToNewest = page.prevKey.map { skips($0, toward: .backward) } ?? false
    isFirstPageAtStart = isFirstPageAtStart || page.nextKey != nil || linksToNewest
    recallFirstPageSide(isFirstPageAtStart ? .backward : .forward)
  }

  private func checkOverlap(of page: PaginatorPage<RowHandle>) throws(PaginatorError) {
    let isOwed =
      traits.isPositional && traits.checksOverlap && page.origin == .source && !page.content.isEmpty
    let hasRowsBefore = page.offset.map { $0 > 0 } ?? (page.key != firstKey && page.prevKey != nil)
    guard isOwed, hasRowsBefore, page.values.precedingItem == nil, !page.droppedItems.includesPrecedingItem
    else {
      return
    }
    throw PaginatorError(
      .invalidPage, key: page.key,
      reason: "the source's traits say checksOverlap, but the page has no precedingItem")
  }
}
