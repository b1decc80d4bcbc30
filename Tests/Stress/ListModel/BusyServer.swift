import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// A row that knows which call gave it.
struct ModelRow: Identifiable, Sendable {
  let id: Int
  var call: Int
  var isLiked = false
}

/// A feed that changes between any two calls, and remembers enough to say what a list should have seen.
/// `Sendable` is guarded by the stepped clock, which runs everything on one thread.
final class BusyServer: @unchecked Sendable {
  struct Record {
    /// Its place in the feed's order, which a cursor names.
    var rank: Double
    /// How many calls came before it.
    let bornAfter: Int
    var hasMoved = false
    /// The rows that stood beside it before it moved.
    var formerNeighbours: Set<Int> = []
    var isDeleted = false
  }

  let setup: Scenario.Setup
  /// By ID.
  private(set) var records: [Record] = []
  private(set) var feed: [Int] = []
  private(set) var calls = 0
  /// The whole feed as it was at each call.
  private(set) var feeds: [Int: [Int]] = [:]
  /// When each call came.
  private(set) var callTimes: [Duration] = []
  private(set) var hasChanged = false
  private(set) var hasFailed = false
  /// The last call that a change has come just before, in the middle of a load.
  private(set) var lastDisturbedCall = 0
  /// The feed has shrunk by just as many rows as had been read, though not by those. It passes for a feed of
  /// unread rows.
  private(set) var seemsAllRead = false
  /// Two neighbours have been re-ranked together, and so pass for a tie.
  private(set) var hasMovedPair = false
  /// A re-ranked row has been read at the very offset where it was expected, and so passes for unmoved.
  private(set) var seemsUnmoved = false
  /// For each ID, the first call that gave it.
  private(set) var firstCalls: [Int: Int] = [:]
  /// How often the cursors have expired.
  private(set) var cursorEpoch = 0
  var isOffline = false
  var readRows: Set<Int> = []
  let loopBreaker = LoopBreaker()
  var log: ((String) -> Void)?
  private let clock: ManualPaginatorClock
  private var pins: [Int] = []
  /// The rank of each row when it last came first in a reply.
  private var leadingRanks: [Int: Double] = [:]
  /// For each ID, where it has been read by offset.
  private var sightings: [Int: [(rank: Double, offset: Int, total: Int)]] = [:]
  private var armed: [(call: Int, burst: Scenario.Burst, salt: Int)] = []
  /// For each reply by offset, how many rows lay beyond it, and the first of those.
  private var replyEnds: [(rowsBeyond: Int, next: Int)] = []

  init(_ setup: Scenario.Setup, clock: ManualPaginatorClock) {
    self.setup = setup
    self.clock = clock
    records = (0..<setup.rowCount).map { Record(rank: Double($0), bornAfter: 0) }
    feed = Array(records.indices)
    guard setup.source != .collection else { return }
    for index in 0..<setup.pinnedRows {
      // One that every reply repeats has no single place, just as one that has moved.
      records.append(Record(rank: Double(index) - 1e9, bornAfter: 0, hasMoved: setup.pinsEveryReply))
      pins.append(records.count - 1)
    }
    if !setup.pinsEveryReply { feed = pins + feed }
  }

  /// Whether the replies have shown each slide, so that a hole or a wrong order is the list's fault.
  var showsSlides: Bool { setup.showsSlides && !seemsAllRead && !hasMovedPair && !seemsUnmoved }

  var source: any PaginatorDataSource<ModelRow> {
    switch setup.source {
    case .offsets: offsets(checksOverlap: nil, givesTotal: true)
    case .offsetsWithoutTotal: offsets(checksOverlap: nil, givesTotal: false)
    case .checkedOffsets: offsets(checksOverlap: true, givesTotal: true)
    case .plainOffsets: offsets(checksOverlap: false, givesTotal: true)
    case .pageNumbers: pageNumbers(givesTotal: true)
    case .pageNumbersWithoutTotal: pageNumbers(givesTotal: false)
    case .cursors, .linkedCursors: cursors(.all)
    case .skippingCursors: cursors(.all).skippingToNewest(.backward)
    case .forwardCursors: cursors(.forward)
    case .backwardCursors: cursors(.backward)
    case .collection: CollectionDataSource(feed.map { ModelRow(id: $0, call: 0) })
    }
  }

  /// A new launch of an app that shows this feed.
  func launchList(store: InMemoryPageStore<ModelRow>, showsPlaceholders: Bool = false) -> (
    CallbackPaginator<ModelRow>, PagedListOf<ModelRow>
  ) {
    var (config, listConfig) = (PaginatorConfig(), PagedListConfig())
    (config.clock, config.retryPolicy, config.attemptTimeout) = (clock, .never, nil)
    config.inMemoryEvictionStrategy = .lru(maxPages: 8)
    config.analytics = loopBreaker
    listConfig.showsPlaceholders = showsPlaceholders
    listConfig.maxPages = setup.maxPages
    listConfig.prefetch = setup.prefetches ? .adaptive() : .off
    listConfig.fillsGapsOnScroll = setup.fillsGapsOnScroll
    // Giving up on a run of hidden rows is a promise of its own, and would excuse an unfilled screen.
    listConfig.maxEmptyPages = 1000
    let paginator = CallbackPaginator(dataSource: source, store: store, config: config)
    loopBreaker.group.value = paginator.group
    return (paginator, PagedList(paginator, pageSize: setup.pageSize, config: listConfig))
  }

  // MARK: - Changes

  func arm(_ burst: Scenario.Burst, afterCalls count: Int, salt: Int) {
    guard setup.source != .collection else { return }
    if count == 0 { apply(burst, salt: salt) } else { armed.append((calls + count, burst, salt)) }
  }

  func disarm() { armed = [] }

  /// Adds rows before the one at `index`, though never before a pinned one.
  @discardableResult
  func add(_ count: Int, at index: Int) -> [Int] {
    let ids = Array(records.count..<records.count + count)
    records += ids.map { _ in Record(rank: 0, bornAfter: calls) }
    place(ids, at: index)
    return ids
  }

  func delete(_ ids: some Sequence<Int>) {
    for id in ids where !pins.contains(id) { records[id].isDeleted = true }
    feed.removeAll { records[$0].isDeleted }
    hasChanged = true
  }

  func move(_ id: Int, to index: Int) {
    records[id].formerNeighbours.formUnion(neighbours(of: id))
    feed.removeAll { $0 == id }
    records[id].hasMoved = true
    place([id], at: index)
    let isReunited = neighbours(of: id).contains {
      records[$0].hasMoved
        && (records[id].formerNeighbours.contains($0) || records[$0].formerNeighbours.contains(id))
    }
    if isReunited { hasMovedPair = true }
  }

  /// Whether a row still has one of the neighbours that it had at a call.
  func hasKeptNeighbour(_ id: Int, since call: Int?) -> Bool {
    func pairs(in rows: [Int]) -> Set<[Int]> {
      Set(zip(rows, rows.dropFirst()).map { [$0, $1] }.filter { $0.contains(id) })
    }
    guard let old = call.flatMap({ feeds[$0] }), old.count > 1 else { return true }
    return !pairs(in: old).isDisjoint(with: pairs(in: feed))
  }

  /// Whether a whole page of rows that are not `held` lies among some rows.
  func hasPage(among ids: [Int], besides held: [Int]) -> Bool {
    let ranks = ids.filter { $0 >= 0 && !records[$0].hasMoved }.map { records[$0].rank }
    guard let low = ranks.min(), let high = ranks.max() else { return false }
    let between = feed.count { (low...high).contains(records[$0].rank) && !held.contains($0) }
    return between >= setup.cap ?? setup.pageSize
  }

  func isPinned(_ id: Int) -> Bool { pins.contains(id) }

  private func neighbours(of id: Int) -> [Int] {
    guard let index = feed.firstIndex(of: id) else { return [] }
    return [index - 1, index + 1].filter(feed.indices.contains).map { feed[$0] }
  }

  private func place(_ ids: [Int], at wanted: Int) {
    let index = min(max(wanted, setup.pinsEveryReply ? 0 : pins.count), feed.count)
    let above = index > 0 && !isPinned(feed[index - 1]) ? records[feed[index - 1]].rank : nil
    // Beside the ranks of deleted rows too, so that no two rows ever share one.
    let ranks = records.indices.filter { !isPinned($0) && !ids.contains($0) }.map { records[$0].rank }
    let low = index == feed.count ? ranks.max() ?? 0 : above ?? (ranks.min() ?? 0) - 100
    let high = ranks.filter { $0 > low }.min() ?? low + 100
    for (offset, id) in ids.enumerated() {
      records[id].rank = low + (high - low) * Double(offset + 1) / Double(ids.count + 1)
    }
    feed.insert(contentsOf: ids, at: index)
    hasChanged = true
  }

  private func apply(_ burst: Scenario.Burst, salt: Int) {
    var random = SeededRandom(seed: salt)
    let index = { (place: Double) in Int(place * Double(self.feed.count)) }
    switch burst {
    case .addAtTop(let count): add(count, at: 0)
    case .addAtBottom(let count): add(count, at: .max)
    case .addTogether(let count, let place): add(count, at: index(place))
    case .addScattered(let count): for _ in 0..<count { add(1, at: random.int(below: feed.count + 1)) }
    case .deleteAtTop(let count): delete(feed.prefix(count))
    case .deleteTogether(let count, let place): delete(feed.dropFirst(index(place)).prefix(count))
    case .deleteScattered(let count): delete(feed.shuffled(using: &random).prefix(min(count, feed.count / 2)))
    case .dropRead: delete(readRows)
    case .rerank(let count):
      for id in feed.shuffled(using: &random).prefix(count) where !isPinned(id) {
        move(id, to: random.chance(0.5) ? 0 : random.int(below: feed.count))
      }
    case .expireCursors: if !setup.hasStableKeys { cursorEpoch += 1 }
    }
    log?("  the server does \(burst): \(feed.runs)")
  }

  // MARK: - Sources

  private func offsets(checksOverlap: Bool?, givesTotal: Bool) -> OffsetDataSource<ModelRow> {
    OffsetDataSource(checksOverlap: checksOverlap) { offset, limit, _, completion in
      self.answer("\(limit) at \(offset)", completion) {
        self.slice(at: offset, limit: limit, givesTotal: givesTotal)
      }
    }
  }

  private func pageNumbers(givesTotal: Bool) -> PageNumberDataSource<ModelRow> {
    PageNumberDataSource { page, size, _, completion in
      self.answer("page \(page)", completion) {
        self.slice(at: (page - 1) * min(size, self.setup.cap ?? size), limit: size, givesTotal: givesTotal)
      }
    }
  }

  private func cursors(_ directions: PageDirections) -> CursorDataSource<ModelRow> {
    CursorDataSource(hasStableKeys: setup.hasStableKeys, isDirectional: true) {
      cursor, way, limit, _, completion in
      self.answer("\(way) from \(cursor ?? "the first key")", completion) {
        var slice = try self.slice(
          from: cursor, toward: cursor == nil && directions == .backward ? .backward : way, limit: limit)
        if !directions.contains(.forward) { slice.next = nil }
        if !directions.contains(.backward) { slice.previous = nil }
        return slice
      }
    }
  }

  private func answer<Slice: Sendable>(
    _ request: String, _ completion: @escaping @Sendable (Result<Slice, any Error>) -> Void,
    _ make: () throws -> Slice
  ) -> PaginatorExecution {
    for (_, burst, salt) in armed.filter({ $0.call <= calls }) { apply(burst, salt: salt) }
    if armed.contains(where: { $0.call <= calls }) { lastDisturbedCall = calls + 1 }
    armed.removeAll { $0.call <= calls }
    calls += 1
    callTimes.append(clock.uptime)
    log?("  call \(calls): \(request)")
    let result = isOffline ? .failure(offline) : Result { try make() }
    if case .failure = result { hasFailed = true }
    return clock.schedule(after: .milliseconds(setup.latencyMilliseconds)) { completion(result) }
  }

  private func rows(_ ids: ArraySlice<Int>) -> [ModelRow] {
    if setup.pinsEveryReply, let first = ids.first {
      // It has followed the pinned row both before and after it moved.
      let (rank, earlier) = (records[first].rank, leadingRanks[first])
      if earlier ?? rank != rank { hasMovedPair = true }
      leadingRanks[first] = rank
    }
    let ids = (setup.pinsEveryReply ? pins : []) + ids
    feeds[calls] = feed
    for id in ids where firstCalls[id] == nil { firstCalls[id] = calls }
    log?("    gives \(ids.runs) of \(feed.count)")
    return ids.map { ModelRow(id: $0, call: calls) }
  }

  private func slice(at offset: Int, limit: Int, givesTotal: Bool) -> PageSlice<ModelRow> {
    // Extra rows that fit under the limit of a capped reply cannot be told from the feed's own.
    let cap =
      setup.pinsEveryReply && setup.source != .pageNumbers && setup.source != .pageNumbersWithoutTotal
      ? nil : setup.cap
    let ids = feed.dropFirst(offset).prefix(min(limit, cap ?? limit))
    if offset == 0, replyEnds.contains(where: { $0.rowsBeyond == feed.count && feed.first != $0.next }) {
      seemsAllRead = true
    }
    if let next = feed.dropFirst(offset + ids.count).first {
      replyEnds.append((feed.count - offset - ids.count, next))
    }
    for (index, id) in zip(offset..., ids) { noteSighting(of: id, at: index) }
    var slice = PageSlice(rows(ids), totalCount: givesTotal ? feed.count : nil)
    if setup.pinsEveryReply { slice.hasMore = offset + ids.count < feed.count }
    return slice
  }

  private func noteSighting(of id: Int, at offset: Int) {
    let earlier = sightings[id, default: []].filter { $0.rank != records[id].rank }
    let isExpectedHere = earlier.contains {
      $0.offset == offset || $0.offset + feed.count - $0.total == offset
    }
    // At the top, no row is taken to precede it.
    if isExpectedHere, offset > 0 { seemsUnmoved = true }
    sightings[id, default: []].append((records[id].rank, offset, feed.count))
  }

  private func slice(from cursor: String?, toward direction: PageDirection, limit: Int) throws -> CursorSlice<
    ModelRow
  > {
    let parts = cursor?.split(separator: "/").compactMap { Double($0) }
    if let parts, parts.first != Double(cursorEpoch) { throw PaginatorError(.invalidKey) }
    let bound = parts?.last ?? (direction == .forward ? -.infinity : .infinity)
    let (limit, rank) = (min(limit, setup.cap ?? limit), { (id: Int) in self.records[id].rank })
    let beyond = feed.filter { direction == .forward ? rank($0) > bound : rank($0) < bound }
    let ids =
      direction == .forward || setup.source == .skippingCursors ? beyond.prefix(limit) : beyond.suffix(limit)
    let linksBack = !ids.isEmpty && [.linkedCursors, .skippingCursors].contains(setup.source)
    let low = ids.first.map(rank) ?? (direction == .forward ? bound.nextUp : bound)
    let high = ids.last.map(rank) ?? low.nextDown
    return CursorSlice(
      rows(ids), previous: linksBack || feed.contains { rank($0) < low } ? "\(cursorEpoch)/\(low)" : nil,
      next: feed.contains { rank($0) > high } ? "\(cursorEpoch)/\(high)" : nil)
  }
}

extension [Int] {
  /// As in "1-5 9 12-14".
  var runs: String {
    var runs: [ClosedRange<Int>] = []
    for id in self {
      if let last = runs.last, last.upperBound + 1 == id {
        runs[runs.count - 1] = last.lowerBound...id
      } else {
        runs.append(id...id)
      }
    }
    return "["
      + runs.map { $0.count == 1 ? "\($0.lowerBound)" : "\($0.lowerBound)-\($0.upperBound)" }.joined(
        separator: " ") + "]"
  }
}
