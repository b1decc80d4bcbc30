import PaginatorAsync

/// With placeholders: how the reader's window is read anew, and how its rows get their indexes.
extension Reading {
  /// The rows around the reader's, wherever that is now, with no hole among them.
  ///
  /// - Parameters:
  ///   - indexes: Those that were in view.
  ///   - reader: Their row and its neighbours, and its index as `offset`.
  func window(_ indexes: Range<Int>, around reader: Destination, _ positions: Positions) throws -> Timeline {
    let index = reader.offset ?? indexes.lowerBound
    let keys =
      stride(from: indexes.lowerBound, to: indexes.upperBound, by: positions.rowsPerPage).map { $0 } + [
        indexes.upperBound - 1
      ]
    for key in keys.prefix(16).map({ positions.key(holding: $0) }) where key != positions.key(holding: index)
    {
      let (ask, policy) = plainAsk(key, since: .distantPast)
      inquiry.expect(ask, policy: policy)
    }

    let reply = try openingPageWithinFeed(positions.key(holding: index))
    var draft = try seeking(reader, from: draft(of: reply))

    let survivor = reader.survivor(in: draft)
    // An app may follow the reader's row or stay at its slots. If the row has not moved far, both places
    // fill.
    func lacksRows(toward side: PageDirection, fillsOldSlots: Bool) -> Bool {
      let (placed, have) = Self.indexed(draft)
      let firstIndexes = placed.firstIndexes
      let moved = survivor.flatMap { placed.feedIndex(of: $0.row, firstIndexes: firstIndexes) }
      let shift = moved.map { $0 - (survivor?.distance ?? 0) - index } ?? 0
      let followed = indexes.shifted(by: shift)
      let near = fillsOldSlots && abs(shift) <= indexes.count ? followed.hull(with: indexes) : followed
      let wanted = near.moved(into: firstIndexes.last ?? 0)
      return side == .forward ? have.upperBound < wanted.upperBound : have.lowerBound > wanted.lowerBound
    }
    // After a slide, a reply brings about half a page.
    let mostSteps = 2 * indexes.count / positions.rowsPerPage + 4
    for fillsOldSlots in [false, true] {
      for side in [PageDirection.forward, .backward] {
        for _ in 0..<mostSteps {
          guard lacksRows(toward: side, fillsOldSlots: fillsOldSlots), try grow(&draft, toward: side) else {
            break
          }
        }
      }
    }
    return draft
  }

  /// Among placeholders, a key past the feed's end leads to its last row, since no screen can scroll further.
  func openingPageWithinFeed(_ key: String) throws -> Reply {
    let reply = try openingPage(key)
    guard source.grid != nil, let positions = source.positions, reply.rows.isEmpty, let total = reply.total,
      total > 0, total <= reply.offset ?? 0
    else { return reply }
    return try openingPage(positions.key(holding: total - 1, isAligned: !source.overlaps))
  }

  /// Gives a draft's rows their indexes, and its gaps their counts.
  ///
  /// The newest reply says where they are. If rows slid while the draft was read, the others move along with
  /// it, and are stale.
  static func indexed(_ draft: Timeline) -> (timeline: Timeline, span: Range<Int>) {
    var pieces = draft.segments.first ?? []
    guard let newest = pieces.indices.max(by: { pieces[$0].reply.recency < pieces[$1].reply.recency }) else {
      return (draft, 0..<0)
    }
    let (reference, total) = (
      pieces[newest].reply, pieces[newest].reply.total ?? pieces.lazy.compactMap(\.reply.total).first
    )
    let start = max((pieces[newest].offset ?? 0) - pieces[..<newest].map(\.rows.count).reduce(0, +), 0)
    var end = start
    for (index, piece) in pieces.enumerated() {
      let hasSlid = piece.offset != end || !piece.reply.hasSameTotal(as: reference)
      if hasSlid || piece.rows.contains(where: draft.isRepeated) { pieces[index].freshness = .stale }
      end += pieces[index].rows.count
    }
    // An empty page past the end says only that the feed is no longer than that.
    let isPastEnd = end == start && start > 0
    let count = min(max(total ?? 0, 0), Positions.limit)
    let before = isPastEnd ? min(start, count) : start
    // An older reply may have ended the feed where a newer one, which has taken its place, goes on.
    let last = pieces[pieces.count - 1]
    let endsFeed = draft.isAtEnd(.forward) && last.reachesEnd.forward && last.key(toward: .forward) == nil
    let after = endsFeed || isPastEnd ? 0 : max(count - end, draft.isAtEnd(.forward) ? 0 : 1)

    var timeline = Timeline()
    timeline.shownSide = draft.shownSide
    let gaps = [before, after].map { $0 > 0 ? [Part.gap(Gap(count: $0))] : [] }
    timeline.replace(
      between: Cut(part: 0), and: Cut(part: 0), with: gaps[0] + pieces.map(Part.piece) + gaps[1])
    return (timeline, before..<before + end - start)
  }
}
