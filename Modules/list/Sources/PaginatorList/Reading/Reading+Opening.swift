import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Where a new timeline is to begin: for a start, a refresh, a jump or a switch.
struct Destination {
  var key: String
  /// The reader's row and then its neighbours, nearest first, each with its distance from that row.
  var rows: [(row: RowHandle, distance: Int)] = []
  /// Where the reader's row stood, in a feed of `total` rows, if keys count.
  var offset: Int?
  var total: Int?
  /// For the first page of a cursor source, whose key moves: the key that led on from it.
  var onwardKey: String?
  var dropped = Sides<[DroppedPage]>([])
  var newestRows: [RowHandle]?
  /// The list itself recorded it. Its key may have expired, and its rows may have moved.
  var isRecorded = false
  var hasSavedRows = false
  var oldPages: SavedPages?
  /// No cached page will do.
  var isFresh = false
  /// The app has asked for the newest rows.
  var isRefresh = false
  /// How many pages may be read in search of the reader's rows, where cursors give no hint.
  var depth = 10

  /// The reader's row if the timeline holds it, or else its nearest neighbour that it does.
  func survivor(in timeline: Timeline) -> (row: RowHandle, distance: Int)? {
    rows.first { timeline.holds($0.row) }
  }
}

/// How a new timeline is built, out of sight.
extension Reading {
  /// How far down a feed a reader is followed from its first page, when their own key will not do.
  static var maxDepth: Int { 100 }

  func opening(at destination: Destination) throws -> Timeline {
    if !destination.isFresh, let cached = try openingFromCaches(at: destination) { return cached }
    do {
      let draft = draft(of: try openingPageWithinFeed(destination.key), destination)
      guard destination.isRecorded else { return draft }
      let sought = try seeking(destination, from: draft)
      return sought.hasRows ? sought : self.draft(of: try openingPage(source.firstKey))
    } catch let error as PaginatorError where error.code == .invalidKey && destination.isRecorded {
      var fromFirstPage = destination
      fromFirstPage.onwardKey = nil
      fromFirstPage.depth += min(
        destination.dropped.backward.count + destination.dropped.forward.count, Self.maxDepth)
      return try seeking(fromFirstPage, from: draft(of: try check(source.firstKey)))
    }
  }

  /// A timeline of one reply.
  func draft(of reply: Reply, _ destination: Destination? = nil) -> Timeline {
    var draft = Timeline()
    draft.shownSide = timeline.shownSide
    var run = Run([Piece(reply, direction: nil)], toward: .forward)
    let isFirstPage = reply.key == source.firstKey
    let dropped = isFirstPage ? Sides([]) : destination?.dropped ?? Sides([])
    // A source that leads one way gives no key the other way, though its feed goes on.
    for side in PageDirection.both where dropped[side].first?.key == source.firstKey && reply.offset == nil {
      source.recallFirstPageSide(side)
      if side == .forward { run.hasMore = true } else { run.hasMoreBehind = true }
    }
    draft.lay(run, after: draft.end(.backward))
    for side in PageDirection.both {
      if draft.edgeGap(side) != nil { draft.dropped[side] = dropped[side] }
      draft.holdsNewestRows[side] = isFirstPage && reply.offset == nil && source.isFirstPage(at: side)
    }
    return draft
  }

  /// Reads one more page into a draft. Returns false if none is known to follow.
  func grow(_ draft: inout Timeline, toward side: PageDirection) throws -> Bool {
    guard draft.edgeGap(side) != nil else { return false }
    var reading = self
    reading.timeline = draft
    do {
      guard case .lay(let run, let cut) = try reading.beyondEdge(side) else { return false }
      draft.lay(run, after: cut)
      return true
    } catch let error as PaginatorError where [.notCached, .keyCycle].contains(error.code) {
      return false
    }
  }

  /// Looks for the reader's rows, which the page of their key may have no more. Gives `first` if they are not
  /// found.
  func seeking(_ destination: Destination, from first: Timeline) throws -> Timeline {
    guard !destination.rows.isEmpty else { return first }
    guard var draft = try finding(destination, from: first) else { return first }
    // A neighbour has been found, and the row itself may be on the next page.
    for _ in 0..<Find.budget {
      guard let nearest = destination.survivor(in: draft), nearest.distance != 0 else { break }
      let isPassed = destination.rows.contains { $0.distance * nearest.distance < 0 && draft.holds($0.row) }
      guard !isPassed, try grow(&draft, toward: nearest.distance < 0 ? .forward : .backward) else { break }
    }
    return draft
  }

  private func finding(_ destination: Destination, from first: Timeline) throws -> Timeline? {
    func hasReader(_ draft: Timeline) -> Bool { destination.survivor(in: draft) != nil }
    guard !hasReader(first), let reply = first.pieces.first(where: { _ in true })?.reply else { return first }
    guard !reply.page.isStale else { return nil }

    if let positions = source.positions {
      // Where the change in the total puts them, and then outward from there and from their old offset.
      let old = destination.offset ?? reply.offset ?? 0
      let centres = [old + reply.growth(since: destination.total), old]
      let distances = (0..<Find.budget).flatMap { [$0, -$0] }.map { $0 * positions.rowsPerPage }
      let offsets = distances.flatMap { distance in centres.map { $0 + distance } }
      var tried: Set = [reply.key]
      let keys = offsets.filter { $0 < reply.total ?? .max }.map { positions.key(holding: $0) }
      for key in keys.filter({ tried.insert($0).inserted }).prefix(Find.budget) {
        let draft = draft(of: try openingPage(key))
        if hasReader(draft) { return draft }
      }
      return nil
    }

    // New rows have pushed them off the first page, but the page after theirs may lead back.
    let away = source.firstPageSide.opposite
    if let key = destination.onwardKey {
      var draft = draft(of: try openingPage(key))
      if try grow(&draft, toward: away.opposite), hasReader(draft) { return draft }
    }
    var draft = first
    for _ in 0..<destination.depth where !hasReader(draft) {
      guard try grow(&draft, toward: away) else { break }
    }
    return hasReader(draft) ? draft : nil
  }

  private func openingFromCaches(at destination: Destination) throws -> Timeline? {
    func hasReader(_ draft: Timeline) -> Bool {
      guard !destination.rows.isEmpty else {
        return draft.pieces.contains { $0.reply.key == destination.key }
      }
      return destination.survivor(in: draft) != nil
    }
    var reading = self
    reading.freshness = .cacheOnly
    if destination.hasSavedRows, let saved = try cached(PageID.savedList.key)?.items as? SavedRows {
      let draft = saved.timeline(for: source)
      if hasReader(draft) {
        saved.recall(into: source)
        return draft
      }
    }
    let oldDraft = {
      try destination.oldPages.flatMap(reading.reopening).flatMap { hasReader($0) ? $0 : nil }
    }
    if destination.oldPages?.isWhole == true, let draft = try oldDraft() { return draft }

    guard let reply = try cached(destination.key) else { return try oldDraft() }
    var draft = draft(of: reply, destination)
    guard destination.isRecorded else { return draft }
    for side in PageDirection.both { _ = try reading.grow(&draft, toward: side) }
    return hasReader(draft) ? draft : try oldDraft()
  }

  /// Lays the pages that a position of version 1.1 names, the newest last. Where a later reply has taken a
  /// page's key, it reads that page's copy.
  private func reopening(_ saved: SavedPages) throws -> Timeline? {
    if let isAtEnd = saved.hasLatestAtEnd { source.nameFirstPageSide(isAtEnd ? .forward : .backward) }
    var replies: [Reply] = []
    for page in saved.pages {
      let current = try cached(page.key)
      let keyMoves = source.positions != nil || page.key == source.firstKey
      let isSame = current.map { page.isStamp(of: $0.requestedAt) } ?? false
      let reply = isSame ? current : try cached(page.copyKey ?? page.stamp) ?? (keyMoves ? nil : current)
      if let reply { replies.append(reply) }
    }
    let side = source.firstPageSide
    guard let oldest = side.ordered(replies).first else { return nil }
    var destination = Destination(key: oldest.key)
    destination.dropped[side] = [DroppedPage(key: source.firstKey)]
    var draft = draft(of: oldest, destination)
    for reply in side.ordered(replies).dropFirst() {
      let edge = draft.edgePiece(side)
      var outward = Run([Piece(reply, direction: nil)], toward: side)
      outward.hasMore = outward.hasMore || reply.key != source.firstKey
      var inward = Run(outward.pieces, toward: side.opposite)
      inward.hasMoreBehind = outward.hasMore
      if let edge, adjoins(edge, reply, toward: side) {
        draft.lay(outward, after: draft.cutBeyondPieces(side))
      } else {
        draft.lay(inward, after: draft.end(side))
      }
      draft.holdsNewestRows[side] = reply.key == source.firstKey && reply.offset == nil
    }
    for edge in PageDirection.both where draft.edgeGap(edge) != nil {
      draft.dropped[edge] = saved.trails[edge]
    }
    return draft
  }
}
