import Foundation
import PaginatorAsync

/// Where a row belongs in a list that knows how its rows are ordered.
extension ListContent {
  /// The end at which rows are pushed.
  var pushedSide: PageDirection { machine.newestEdge ?? machine.source.firstPageSide }

  /// Whether one value lies farther from the newest end than another. False if the list has no order.
  func isOlder(_ item: Item, than other: Item) -> Bool {
    guard let order else { return false }
    return pushedSide == .forward ? order(item, other) : order(other, item)
  }

  /// Nil if the place lies among rows that are not loaded. It walks in from the newest end, so the usual push
  /// costs one comparison.
  ///
  ///     1 2 4 ·· 7 8 (10)     3 goes before 4, 9 before 10, 11 at the end, and 5 nowhere
  ///
  /// - Parameter amongReplies: Rows that the app has put in are passed over, so 9 goes at the end too.
  func orderedPlace(of item: Item, amongReplies: Bool = false) -> PagedListPlace<ID>? {
    let (side, id, timeline) = (pushedSide, identify(item), list.timeline)
    guard order != nil, hasLoaded else { return PagedListPlace(side: side) }
    var outer: (id: ID, isLocal: Bool)?
    var isPastGap = false
    func besideOuterRow() -> PagedListPlace<ID>? {
      guard let outer else { return PagedListPlace(side: side) }
      // A row that the app has put in never said that none is missing beside it.
      return outer.isLocal || !isPastGap ? PagedListPlace(side: side.opposite, anchor: outer.id) : nil
    }

    for index in timeline.indices(from: timeline.end(side), toward: side.opposite) {
      let part = timeline.parts[index]
      if part.gap != nil { isPastGap = true }
      guard part.piece != nil || !amongReplies else { continue }
      for handle in side.opposite.ordered(timeline.shownRows(ofPart: index)) {
        // A draft has no ID or date of the server's yet.
        guard let row = rows[handle], row.id != id, !pending.isInsert(row.id) else { continue }
        guard isOlder(item, than: row.item) else { return besideOuterRow() }
        outer = (row.id, isLocal: part.piece == nil)
        isPastGap = false
      }
    }
    return besideOuterRow()
  }

  /// Whether a row belongs at an end, and not among the rows of replies.
  func belongsAtEdge(_ item: Item) -> Bool {
    orderedPlace(of: item, amongReplies: true).map { $0.anchor == nil } ?? false
  }

  /// Puts in the rows that the app has received since some pieces were requested, and that belong among those.
  /// Gives them.
  ///
  ///     received  5, while 4 6 were not loaded     →     the cached 4 6 come as 4 (5) 6
  func placeWaitingRows(among pieces: [Piece]) -> [RowHandle] {
    guard order != nil, let feed, let oldest = pieces.map(\.reply.page.valueDate).min() else { return [] }
    var seen: Set<ID> = []
    // Only each row's last placement counts, which may be a dismissal.
    let waiting = feed.placements.after(oldest).reversed().filter {
      seen.insert($0.id).inserted && $0.target != nil
    }
    return waiting.compactMap { placement in
      let version =
        feed.table.values.edit(of: placement.id, after: placement.version.asOf)?.version ?? placement.version
      guard let item = version.item, !holds(placement.id), let place = orderedPlace(of: item),
        let anchor = place.anchor,
        hasOlderReply(beside: anchor, on: place.side, than: placement.date)
      else { return nil }
      let row = handle(for: placement.id)
      guard !list.isStaged(row), self.place(row, at: .beside(anchor, place.side)) else { return nil }
      setItem(item, of: row, id: placement.id, from: version.asOf, isFromTable: true)
      return row
    }
  }

  /// Whether a reply on either side of a place is older than a date. Newer ones show that no row is there.
  private func hasOlderReply(beside anchor: ID, on side: PageDirection, than date: Date) -> Bool {
    guard let part = heldHandle(anchor).flatMap(list.timeline.part) else { return false }
    let isAtPartsEnd = side.ordered(list.timeline.parts[part].rows).last == handles[anchor]
    let next = isAtPartsEnd ? list.timeline.piece(from: .beside(part, on: side), toward: side) : nil
    return [part, next].contains { index in
      index.flatMap { list.timeline.parts[$0].piece?.reply.page.valueDate } ?? .distantFuture < date
    }
  }

  /// Moves rows that the app has put in to where the order says, as when a pushed message has overtaken the reply
  /// to the user's own. One whose place is not loaded leaves, and comes back with its page.
  func putInOrder(_ handles: [RowHandle]) {
    guard order != nil else { return }
    var seen: Set<RowHandle> = []
    let local = handles.filter { seen.insert($0).inserted }.compactMap {
      handle -> (handle: RowHandle, row: Row<Item, ID>)? in
      guard list.timeline.holds(handle), !list.timeline.hasFromReply(handle), let row = rows[handle] else {
        return nil
      }
      return pending.isInsert(row.id) ? nil : (handle, row)
    }
    // All leave first, so that each is compared only with rows that are in order.
    for (handle, _) in local { list.timeline.removeLocalRow(handle) }
    for (handle, row) in local {
      guard let place = orderedPlace(of: row.item) else { continue }
      if let anchor = place.anchor {
        _ = self.place(handle, at: .beside(anchor, place.side))
      } else {
        list.timeline.put(handle, at: place.side, capacity: list.pageSize)
      }
    }
  }
}
