import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What a list saves of its timeline: the segments near the reader and the latest rows, with their keys.
/// Local rows are left out, since the feed's log of edits puts them back.
final class SavedRows {
  /// All but the items. Apps have this form on disk, so its names stay. A new field must be optional.
  struct Layout: Codable {
    /// A piece, or with no page a gap.
    struct Line: Codable {
      /// Its reply, without the items.
      var page: PageValues<Int>?
      var count = 0
      var offset: Int?
      var reachesEnd = Sides(true)
      var isForward: Bool?
    }

    private static var name: String { "paginator.layout" }

    var lines: [Line]
    var dropped: Sides<[DroppedPage]>
    var holdsNewestRows: Sides<Bool>
    var pageSize: Int
    var hasFirstPageAtEnd: Bool
    var hasLoadedLatest: Bool
    var shiftedAt: TimeInterval

    var rowCount: Int { lines.map(\.count).reduce(0, +) }

    /// It counts as edited, since no checksum or ETag describes it.
    var metadata: [String: String] {
      let json = (try? JSONEncoder().encode(self)) ?? Data()
      return [Self.name: String(decoding: json, as: UTF8.self), "paginator.edited": "true"]
    }
  }

  /// How many pages are saved on each side of the reader's. A page that keeps its key comes back from the
  /// caches by itself, but each load of the latest rows takes the key of the one before.
  private static var reach: (usual: Int, afterLatest: Int) { (1, 20) }

  let parts: [Part]
  let layout: Layout

  init(around centre: Int, of timeline: Timeline, source: SourceFacts) {
    let hasInnerGaps = timeline.gaps.contains { timeline.innerGap($0.id) != nil }
    let isPolled = source.hasNamedSide || hasInnerGaps
    let rowCount = (isPolled ? Self.reach.afterLatest : Self.reach.usual) * source.pageSize
    let bounds = Sides(each: {
      timeline.lastPiece(within: rowCount, from: .beside(centre, on: $0), toward: $0) ?? centre
    })
    var saved = IndexSet(bounds.backward...bounds.forward)
    var outermost = bounds
    let newest = source.firstPageSide
    if isPolled, timeline.holdsEnd(newest), let outer = timeline.outermostPiece(newest),
      let inner = timeline.lastPiece(
        within: source.pageSize, from: timeline.end(newest), toward: newest.opposite)
    {
      saved.insert(integersIn: min(outer, inner)...max(outer, inner))
      outermost[newest] = outer
    }

    parts = Self.parts(saved, of: timeline)
    layout = Layout(
      lines: parts.map(Layout.Line.init),
      dropped: Sides(each: { timeline.pages(beyond: outermost[$0], toward: $0, of: source) }),
      holdsNewestRows: Sides(each: {
        timeline.holdsNewestRows[$0] && timeline.outermostPiece($0) == outermost[$0]
      }),
      pageSize: source.pageSize, hasFirstPageAtEnd: newest == .forward, hasLoadedLatest: source.hasNamedSide,
      shiftedAt: source.shiftedAt.timeIntervalSinceReferenceDate)
  }

  /// `reply` gives the next piece's reply, from its outline, its number of rows and its offset.
  init(_ layout: Layout, source: SourceFacts, reply: (PageValues<Int>, Int, Int?) -> Reply) {
    self.layout = layout
    parts = layout.lines.map { line in
      guard let page = line.page else { return .gap(Gap()) }
      let direction = line.isForward.map(PageDirection.init)
      var piece = Piece(reply(page, line.count, line.offset), direction: direction)
      // At another page size, keys that count name other rows.
      piece.reachesEnd =
        line.offset != nil && layout.pageSize != source.pageSize ? Sides(false) : line.reachesEnd
      return .piece(piece)
    }
  }

  var replies: [Reply] { parts.compactMap(\.piece?.reply) }

  func timeline(for source: SourceFacts) -> Timeline {
    var timeline = Timeline()
    timeline.replace(between: Cut(part: 0), and: Cut(part: 0), with: parts)
    timeline.holdsNewestRows = layout.holdsNewestRows
    let hasSameKeys = layout.pageSize == source.pageSize || replies.allSatisfy { $0.offset == nil }
    for side in PageDirection.both where hasSameKeys && timeline.edgeGap(side) != nil {
      timeline.dropped[side] = layout.dropped[side]
    }
    return timeline
  }

  /// Tells a new list what the old one knew of the source.
  func recall(into source: SourceFacts) {
    for piece in parts.compactMap(\.piece) { source.learn(from: piece.reply.page, isWhole: piece.isWhole) }
    let side: PageDirection = layout.hasFirstPageAtEnd ? .forward : .backward
    if layout.hasLoadedLatest { source.nameFirstPageSide(side) } else { source.recallFirstPageSide(side) }
    source.shiftedAt = max(source.shiftedAt, Date(timeIntervalSinceReferenceDate: layout.shiftedAt))
  }

  /// The pieces at some indices, with a gap wherever any is left out. A page that may not be cached is left
  /// out too.
  private static func parts(_ saved: IndexSet, of timeline: Timeline) -> [Part] {
    var parts: [Part] = []
    func addGap() { if parts.last?.gap == nil { parts.append(.gap(Gap())) } }
    func lacksRows(_ indices: Range<Int>) -> Bool {
      timeline.parts[indices].contains { $0.piece != nil || $0.gap != nil }
    }
    var next = 0
    for index in saved {
      guard let piece = timeline.parts[index].piece, piece.reply.page.values.isCacheable else { continue }
      if lacksRows(next..<index) { addGap() }
      parts.append(.piece(piece))
      next = index + 1
    }
    if lacksRows(next..<timeline.parts.count) { addGap() }
    return parts
  }
}

extension SavedRows.Layout {
  /// Nil if it is damaged.
  init?(_ metadata: [String: String]) {
    guard let layout = try? JSONDecoder().decode(Self.self, from: Data((metadata[Self.name] ?? "").utf8))
    else {
      return nil
    }
    let hasSoundNumbers = layout.lines.allSatisfy {
      (0...100_000).contains($0.count) && abs($0.offset.map(Double.init) ?? 0) <= Double(Positions.limit)
        && ($0.page != nil || $0.count == 0)
    }
    let hasGapsThatTouch = zip(layout.lines, layout.lines.dropFirst()).contains {
      $0.page == nil && $1.page == nil
    }
    guard hasSoundNumbers, !hasGapsThatTouch else { return nil }
    self = layout
  }
}

extension SavedRows.Layout.Line {
  fileprivate init(_ part: Part) {
    guard let piece = part.piece else {
      self.init()
      return
    }
    var outline = piece.reply.page.values.replacingContent([Int]())
    outline.isStale = piece.freshness != .fresh
    // Only the library's own notes are needed, and its dates are worked out anew.
    outline.metadata = outline.metadata.filter {
      $0.key.hasPrefix("paginator.") && !$0.key.hasSuffix("alueDate")
    }
    self.init(
      page: outline, count: piece.rows.count, offset: piece.offset, reachesEnd: piece.reachesEnd,
      isForward: piece.direction?.isForward)
  }
}

extension Timeline {
  /// How many of the pages beyond the saved ones keep their keys. The rest are reached from the first page.
  private static var mostSavedKeys: Int { 100 }

  /// The index of the piece at or nearest to a part.
  func nearestPiece(to index: Int) -> Int? {
    let cut = Cut(part: index)
    return piece(from: cut, toward: .forward)
      ?? PageDirection.both.reversed().lazy.compactMap {
        indices(from: cut, toward: $0).first { parts[$0].piece != nil }
      }.first
  }

  /// The pages beyond a part, held or dropped, nearest last.
  func pages(beyond index: Int, toward side: PageDirection, of source: SourceFacts) -> [DroppedPage] {
    let held = indices(from: .beside(index, on: side), toward: side).lazy.filter { parts[$0].piece != nil }
    let near = Array(held.prefix(Self.mostSavedKeys))
    var pages = Array(dropped[side].suffix(Self.mostSavedKeys - near.count))
    for index in near.reversed() { pages.add(partAt: index, of: self, beyond: side) }
    // Nothing else would say that a feed which leads one way goes on there.
    let hasMore = !pages.isEmpty || gap(from: .beside(index, on: side), toward: side) != nil
    if hasMore, side == source.firstPageSide, !source.leads[side], pages.first?.key != source.firstKey {
      pages.insert(DroppedPage(key: source.firstKey), at: 0)
    }
    return pages
  }

  /// The index of the piece that has the last of so many rows beyond a cut, or of the last piece if there are
  /// fewer.
  fileprivate func lastPiece(within rowCount: Int, from cut: Cut, toward side: PageDirection) -> Int? {
    var count = 0
    var last: Int?
    for index in indices(from: cut, toward: side) {
      guard let piece = parts[index].piece else { continue }
      guard count < rowCount || piece.rows.isEmpty else { break }
      count += piece.rows.count
      last = index
    }
    return last
  }
}
