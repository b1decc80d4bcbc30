import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What a step of a load has found is to be done to the timeline.
indirect enum Move {
  /// The run follows the cut.
  case lay(Run, after: Cut)
  /// Nothing shows that it does, so a gap comes between.
  case layApart(Run, after: Cut, Gap)
  /// It lies beyond all rows that are held, on the side from which it was read. The newest rows do.
  case layOutermost(Run, isNewest: Bool)
  /// The rows between the cuts are gone.
  case letGo(Cut, Cut)
  /// The feed does not show where the rows before the cut are, or whether it still has them.
  case lost(Cut, toward: PageDirection)
}

/// Works out one step of a load: which pages to ask for, and what their replies say. It changes no timeline.
///
/// This file asks for pages. The others read on by cursors and by positions, into edges and gaps, and so on.
struct Reading {
  /// Which pages a load accepts.
  enum Freshness: Equatable {
    case usual
    case cacheOnly
    case since(Date)
  }

  var timeline: Timeline
  let source: SourceFacts
  let inquiry: Inquiry
  var freshness: Freshness
  let now: Date
  let maxEmptyPages: Int
  /// The load repeats one that has failed.
  let isRetry: Bool
  /// Not while new rows are staged, which the first page would show.
  var renewsFromFirstPage = true

  /// The page that a key leads to. A cached one will do if it is no older than `date`. If the source fails,
  /// an older one `mayStandIn`, and is then stale.
  func page(_ key: String, since date: Date = .distantPast, mayStandIn: Bool = false) throws -> Reply {
    let reply = try ask(key, .plain, policy(since: date, mayStandIn: mayStandIn))
    let predatesCatchUp = PageDirection.both.contains {
      reply.key(toward: $0) == nil && source.leads[$0] && reply.requestedAt < source.caughtUpAt[$0]
    }
    let isBelieved = reply.isFromSource || isAllThereIs(reply) || !predatesCatchUp
    return isBelieved ? reply : try check(key)
  }

  /// A page as the source has it now.
  func check(_ key: String, attempt: Int = 0) throws -> Reply {
    guard freshness != .cacheOnly else { throw PaginatorError(.notCached, key: key) }
    var policy = PageCachePolicy.requested(noEarlierThan: now)
    policy.servesStaleOnFailure = false
    return try ask(key, .check(attempt: attempt), policy)
  }

  /// Likewise, but read after another reply has come.
  func check(_ key: String, after earlier: Reply) throws -> Reply {
    let reply = try check(key)
    return reply.isAskedAfter(earlier) ? reply : try check(key, attempt: earlier.timing.received)
  }

  func cached(_ key: String) throws -> Reply? {
    do {
      return try inquiry.reply(to: Ask(key: key, purpose: .cached), policy: .cacheOnly)
    } catch let error as PaginatorError where error.code == .notCached {
      return nil
    }
  }

  /// The page at which a list opens. No held row could show that the server has ignored an overlap, so it
  /// asks for none until that is proven.
  func openingPage(_ key: String, since date: Date = .distantPast) throws -> Reply {
    try ask(key, .plain, policy(since: date, mayStandIn: true), mayOverlap: mayOverlapBlindly(key))
  }

  /// The request with which a later step will ask for a key.
  func plainAsk(_ key: String, since date: Date) -> (ask: Ask, policy: PageCachePolicy) {
    (Ask(key: key, purpose: .plain, wantsOverlap: wantsOverlap), policy(since: date, mayStandIn: false))
  }

  /// The first page, as the newest rows.
  func latest() throws -> Move { .layOutermost(try newestRun(), isNewest: true) }

  func newestRun() throws -> Run {
    let reply = try check(source.firstKey)
    let run = Run([Piece(reply, direction: nil)], toward: source.firstPageSide.opposite)
    return try extending(run, from: timeline.end(source.firstPageSide))
  }

  /// Only two rows can tie a run to the rows ahead of it, so short and empty pages are followed until it has
  /// them.
  func extending(_ run: Run, from cut: Cut, to rowCount: Int = 2) throws -> Run {
    var pieces = run.pieces
    let side = run.side
    guard run.hasMore, run.rows.count < rowCount, timeline.hasAnyRow(beyond: cut, toward: side) else {
      return run
    }
    while pieces.map(\.rows.count).reduce(0, +) < rowCount, pieces.count < maxEmptyPages,
      let last = pieces.last,
      let key = last.key(toward: side), !source.skips(key, toward: side)
    {
      let next = try page(key, since: last.reply.requestedAt)
      guard adjoins(last, next, toward: side) else { break }
      pieces.append(Piece(next, direction: side))
    }
    var extended = Run(pieces, toward: side)
    extended.hasMoreBehind = run.hasMoreBehind
    return extended
  }

  /// A run of the newest rows, as far as one row more. Nil if no page is known to follow it.
  func readingOn(fromNewest run: Run) throws -> Run? {
    let longer = try extending(run, from: timeline.end(run.side.opposite), to: run.rows.count + 1)
    return longer.pieces.count > run.pieces.count ? longer : nil
  }

  private var wantsOverlap: Bool { source.traits.offersOverlap && source.overlaps }

  private func mayOverlapBlindly(_ key: String) -> Bool { source.order == .steady || key == source.firstKey }

  private func policy(since date: Date, mayStandIn: Bool) -> PageCachePolicy {
    var earliest = max(date, source.freshSince)
    if case .since(let start) = freshness { earliest = max(earliest, start) }
    var policy = earliest == .distantPast ? PageCachePolicy.standard : .requested(noEarlierThan: earliest)
    policy.servesStaleOnFailure = mayStandIn && freshness == .usual
    return policy
  }

  private func ask(_ key: String, _ purpose: Ask.Purpose, _ policy: PageCachePolicy, mayOverlap: Bool = true)
    throws -> Reply
  {
    guard freshness != .cacheOnly else {
      return try inquiry.reply(to: Ask(key: key, purpose: .cached), policy: .cacheOnly)
    }
    let plain = Ask(key: key, purpose: purpose)
    guard wantsOverlap, mayOverlap else {
      let reply = try inquiry.reply(to: plain, policy: policy)
      // A server that ignores an overlap has left the wrong rows in the caches.
      let isSpoilt = source.order == .wholePages && source.traits.offersOverlap && reply.rowBefore != nil
      return isSpoilt && purpose == .plain ? try check(key) : reply
    }
    do {
      return try inquiry.reply(to: Ask(key: key, purpose: purpose, wantsOverlap: true), policy: policy)
    } catch let error as PaginatorError where mayRefuseOverlap(error, key: key) {
      let reply = try inquiry.reply(to: plain, policy: policy)
      if reply.isFromSource { source.order = .wholePages }
      return reply
    }
  }

  /// A server may take no more than a page, or only a whole page's offset. Some answer that with a 500.
  private func mayRefuseOverlap(_ error: PaginatorError, key: String) -> Bool {
    let isServersAnswer = ![.cancelled, .purged].contains(error.code) && !error.isOffline
    return source.order == .unproven && key != source.firstKey && isServersAnswer
      && (!error.isTransient || isRetry)
  }
}
