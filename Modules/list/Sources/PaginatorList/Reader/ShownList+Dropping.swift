import PaginatorAsync

/// How a list keeps within `maxPages`.
extension ShownList {
  /// What must stay for the sake of new pages, as the reader's do.
  enum Sparing {
    case nothing
    /// The new pages, though dropping those between them and the reader leaves a gap.
    case ownRows
    /// The new pages, and all between them and the reader.
    case rowsUpToReader
  }

  /// Sums of shares are not exact.
  private static var slack: Double { 0.001 }

  private static var rememberedArrivals: Int { 16 }

  var exceedsMaxPages: Bool {
    guard let maxPages = config.maxPages else { return false }
    return pageCount(of: timeline.parts.indices) > Double(maxPages) + Self.slack
  }

  /// Notes a run that has come in at an edge, and says whether that is the third time of late.
  ///
  /// A short shift looks like scrolling, so a page that has been dropped may be wanted back at once. Such a
  /// page drops none, or two edges would take each other's room for ever.
  func keepsComingBack(_ run: Run) -> Bool {
    guard config.maxPages != nil, let key = run.pieces.last?.reply.key else { return false }
    defer { lastArrivals = lastArrivals.suffix(Self.rememberedArrivals - 1) + [key] }
    return lastArrivals.count { $0 == key } >= 2
  }

  /// Whether one more page fits beside the rows that must stay.
  func hasRoom(toward side: PageDirection) -> Bool {
    guard let maxPages = config.maxPages, let kept = readersParts else { return true }
    let staying = side == .forward ? kept.lowerBound..<timeline.parts.count : 0..<kept.upperBound + 1
    return pageCount(of: staying) + 1 <= Double(maxPages) + Self.slack
  }

  /// Drops pages from the `far` side as far as the reader's, and then from the other. Gives the edges that
  /// lost some.
  ///
  /// The reader's pages stay even if the list is then too long. With no reader, the `new` ones take their
  /// place.
  func evict(from far: PageDirection, new: [Reply], sparesReader: Bool, sparing: Sparing) -> [PageDirection] {
    guard config.maxPages != nil, !config.showsPlaceholders else { return [] }
    var edges: [PageDirection] = []
    while exceedsMaxPages {
      let newParts = timeline.parts.indices.filter { index in
        new.contains { $0 === timeline.parts[index].piece?.reply }
      }
      let newRange = newParts.first.map { $0...(newParts.last ?? $0) }
      guard var kept = (sparesReader ? readersParts : nil) ?? newRange else { break }
      if sparing == .rowsUpToReader, let newRange {
        kept = min(kept.lowerBound, newRange.lowerBound)...max(kept.upperBound, newRange.upperBound)
      }
      let spared = sparing == .nothing ? [] : newParts
      guard let (side, parts) = nextToDrop(from: far, keeping: kept, sparing: spared) else { break }
      formerNewestRows = newestRows
      if drop(parts, at: side), !edges.contains(side) { edges.append(side) }
    }
    return edges
  }

  /// Comes after the app has put a row at one end. The rows that it put there longest ago may turn into a
  /// gap.
  func evict(afterInsertAt side: PageDirection) {
    guard config.maxPages != nil, !config.showsPlaceholders else { return }
    show(isAppsChange: true)
    while exceedsMaxPages {
      guard
        let newest = side.ordered(Array(timeline.parts.indices)).last(where: { timeline.parts[$0].gap == nil }
        )
      else { return }
      // A gap can be filled only from a reply's key, so the nearest piece stays.
      let spared = [newest, timeline.outermostPiece(side) ?? newest]
      guard
        let (edge, parts) = nextToDrop(
          from: side.opposite, keeping: readersParts ?? newest...newest, sparing: spared)
      else { return }
      _ = drop(parts, at: edge)
    }
  }

  /// How many pages' worth of rows some parts hold. Those that show nothing do not count.
  private func pageCount(of indices: Range<Int>) -> Double {
    indices.reduce(0) { sum, index in
      let part = timeline.parts[index]
      guard part.gap == nil, !rows.indices(ofLabel: timeline.labels[index]).isEmpty else { return sum }
      return sum + (part.piece?.isWhole == true ? 1 : min(Double(part.rows.count) / Double(pageSize), 1))
    }
  }

  /// The parts that must stay: those in view, and with prefetching one row more, or that would load again at
  /// once.
  private var readersParts: ClosedRange<Int>? {
    let margin = config.prefetch != .off && reader.hasScreen ? 1 : 0
    return parts(around: reader.view(of: rows), margins: Sides(margin))
  }

  /// The outermost part that shows rows, with those beyond it that show none. Those go only with one that
  /// does, or a load that is passing them would never end.
  private func nextToDrop(from far: PageDirection, keeping kept: ClosedRange<Int>, sparing spared: [Int])
    -> (PageDirection, [Int])?
  {
    for side in [far, far.opposite] {
      var parts: [Int] = []
      for index in timeline.indices(from: timeline.end(side), toward: side.opposite).prefix(while: {
        !kept.contains($0)
      }) {
        guard !spared.contains(index) else {
          parts = []
          continue
        }
        guard timeline.parts[index].gap == nil else { continue }
        parts.append(index)
        guard !rows.indices(ofLabel: timeline.labels[index]).isEmpty else { continue }
        if parts.count(where: { timeline.parts[$0].piece != nil }) < timeline.pieceCount {
          return (side, parts)
        }
        parts = []
      }
    }
    return nil
  }

  /// `parts` begin with the outermost. Returns whether they were at the edge.
  private func drop(_ parts: [Int], at side: PageDirection) -> Bool {
    guard let outer = parts.first, let inner = parts.last else { return false }
    let isAtEdge = timeline.indices(from: .beside(outer, on: side), toward: side).allSatisfy {
      timeline.parts[$0].gap != nil
    }
    if isAtEdge {
      var pages = timeline.dropped[side]
      timeline.dropped[side] = []
      for index in parts { pages.add(partAt: index, of: timeline, beyond: side) }
      timeline.dropped[side] = pages
    }
    timeline.letGo(between: .beside(outer, on: side), and: .beside(inner, on: side.opposite))
    show()
    return isAtEdge
  }
}
