import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How a list saves its place and the rows around it, and how it reads those again.
extension ListContent {
  private static var savedNeighbours: Int { 10 }

  /// The reader's position, or the timeline's start if no row has appeared. With it comes the page of rows to
  /// save, if those have changed.
  func savePosition() -> (position: PagedListPosition<ID>, rows: PaginatorPage<Item>?)? {
    list.reader.endPass()
    let (timeline, source) = (list.timeline, machine.source)
    let reader = list.readersRows(reach: Self.savedNeighbours)
    guard hasLoaded,
      let index = timeline.nearestPiece(to: reader.first.flatMap { timeline.part(showing: $0.row) } ?? 0),
      let piece = timeline.parts[index].piece
    else { return nil }

    var position = PagedListPosition(key: piece.reply.key, anchor: reader.first.flatMap { rows[$0.row]?.id })
    for side in PageDirection.both {
      position.neighbours[side] = reader.filter { $0.distance * side.step > 0 }.compactMap {
        rows[$0.row]?.id
      }
    }
    // A reader among pushed rows is found again by a reply's row, since those come back only with their page.
    if !reader.contains(where: { timeline.hasFromReply($0.row) }),
      let part = reader.first.flatMap({ timeline.part(showing: $0.row) })
    {
      let side: PageDirection = index < part ? .backward : .forward
      let nearest = timeline.rows(from: Cut(part: part), toward: side).first { timeline.holds($0.row) }
      position.neighbours[side] += ids(of: nearest.map { [$0.row] } ?? [])
    }
    position.pageSize = source.pageSize
    guard !machine.config.showsPlaceholders else {
      position.offset = list.readersFeedIndex
      position.totalCount = total
      let ownKey = reader.isEmpty ? source.grid?.page(holding: position.offset ?? 0).key : nil
      position.key = ownKey ?? position.key
      return (position, nil)
    }

    position.trails = Sides(each: { timeline.pages(beyond: index, toward: $0, of: source) })
    position.newestRows = list.newestRows.map(ids)
    if let offset = piece.offset {
      position.offset = offset + (reader.first.flatMap { piece.rows.firstIndex(of: $0.row) } ?? 0)
      position.totalCount = piece.reply.total
      if !piece.isWhole, let key = source.positions?.key(holding: position.offset ?? 0) { position.key = key }
    } else if piece.reply.key == source.firstKey {
      position.onwardKey = piece.reply.key(toward: source.firstPageSide.opposite)
    }
    position.hasSavedRows = true
    let label = timeline.labels[index]
    guard lastSaved?.rows != list.rows || lastSaved?.label != label else { return (position, nil) }
    lastSaved = (list.rows, label)
    return (position, page(of: SavedRows(around: index, of: timeline, source: source), like: piece.reply))
  }

  func destination(of position: PagedListPosition<ID>) -> Destination {
    var destination = Destination(key: position.key, offset: position.offset, total: position.totalCount)
    if let anchor = position.anchor {
      let neighbours = PageDirection.both.flatMap { side in
        position.neighbours[side].map(handle).enumerated().map { (row: $1, distance: ($0 + 1) * side.step) }
      }
      destination.rows =
        [(handle(for: anchor), 0)] + neighbours.sorted { abs($0.distance) < abs($1.distance) }
    }
    destination.onwardKey = position.onwardKey
    destination.dropped = position.trails
    destination.newestRows = position.newestRows?.map(handle)
    destination.hasSavedRows = position.hasSavedRows == true && !machine.config.showsPlaceholders
    destination.oldPages = machine.config.showsPlaceholders ? nil : position.pages
    destination.isRecorded =
      position.pageSize != nil || position.neighbours != Sides([]) || position.trails != Sides([])
      || position.pages?.isWhole == true
    // At another page size, a page's number names other rows.
    if position.pageSize ?? machine.source.pageSize != machine.source.pageSize, let offset = position.offset {
      destination.key = machine.source.positions?.key(holding: offset) ?? position.key
      destination.dropped = Sides([])
    }
    destination.offset = destination.offset.map { min(max($0, 0), Positions.limit) }
    return destination
  }

  /// A reply that has no rows of its own, and carries the saved ones.
  func savedRows(in page: PaginatorPage<Item>, timing: Reply.Timing) throws(PaginatorError) -> Reply {
    guard let layout = SavedRows.Layout(page.metadata), layout.rowCount == page.content.count else {
      throw PaginatorError(.notCached, key: page.key)
    }
    var items = page.content[...]
    let saved = SavedRows(layout, source: machine.source) { outline, count, offset in
      var values = outline.replacingContent(Array(items.prefix(count)))
      items = items.dropFirst(count)
      values.origin = page.origin
      values.isStale = values.isStale || page.isStale
      let own = feed?.dated(PaginatorPage(values), sent: nil) ?? PaginatorPage(values)
      let reply = Reply(withHandles(own), offset: offset, timing: timing)
      reply.items = own
      return reply
    }
    let carrier = Reply(PaginatorPage(content: [], key: page.key), timing: timing)
    carrier.items = saved
    return carrier
  }

  /// The page has the metadata of the reader's, for validators that look at that.
  private func page(of saved: SavedRows, like reply: Reply) -> PaginatorPage<Item>? {
    let layout = saved.layout
    let items = saved.parts.flatMap(\.rows).compactMap { rows[$0]?.item }
    guard items.count == layout.rowCount, let oldest = saved.replies.map(\.requestedAt).min() else {
      return nil
    }
    var values = PageValues(content: items, key: PageID.savedList.key)
    values.metadata = reply.page.metadata.filter { !$0.key.hasPrefix("paginator.") }.merging(layout.metadata)
    { $1 }
    values.requestedAt = oldest
    values.expirationTime = saved.replies.compactMap(\.page.expirationTime).min()
    return PaginatorPage(values)
  }

  private func ids(of wanted: [RowHandle]) -> [ID] {
    let held = wanted.compactMap { rows[$0]?.id }
    guard held.count < wanted.count else { return held }
    let wanted = Set(wanted)
    return handles.filter { wanted.contains($0.value) }.sorted { $0.value < $1.value }.map(\.key)
  }
}
