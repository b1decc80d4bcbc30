import PaginatorAsync

/// Where a row belongs in a list that knows how its rows are ordered.
extension ListContent {
  /// The end at which rows are pushed.
  var pushedSide: PageDirection { machine.newestEdge ?? machine.source.firstPageSide }

  /// Whether a new value belongs in another place than the one that is held.
  func changesPlace(_ item: Item) -> Bool {
    guard let order, let old = row(identify(item))?.item else { return false }
    return order(old, item) || order(item, old)
  }

  /// Nil if the place lies among rows that are not loaded. It walks in from the newest end, so the usual push
  /// costs one comparison.
  ///
  ///     1 2 4 ·· 7 8 (10)     3 goes after 2, 9 before 10, 11 at the end, and 5 nowhere
  func orderedPlace(of item: Item) -> PagedListPlace<ID>? {
    let (side, id, timeline) = (pushedSide, identify(item), list.timeline)
    guard let order, hasLoaded else { return PagedListPlace(side: side) }
    var outer: (id: ID, isLocal: Bool)?
    var isPastGap = false
    func besideOuterRow() -> PagedListPlace<ID>? {
      guard let outer else { return PagedListPlace(side: side) }
      // A row that the app has put in never said that none is missing beside it.
      return outer.isLocal || !isPastGap ? PagedListPlace(side: side.opposite, anchor: outer.id) : nil
    }

    for index in timeline.indices(from: timeline.end(side), toward: side.opposite) {
      if timeline.parts[index].gap != nil { isPastGap = true }
      for handle in side.opposite.ordered(timeline.shownRows(ofPart: index)) {
        // A draft has no ID or date of the server's yet.
        guard let row = rows[handle], row.id != id, !pending.isInsert(row.id) else { continue }
        let isOlder = side == .forward ? order(item, row.item) : order(row.item, item)
        guard isOlder else { return besideOuterRow() }
        outer = (row.id, isLocal: timeline.parts[index].piece == nil)
        isPastGap = false
      }
    }
    return besideOuterRow()
  }

  /// Moves a row that the app has put in to where the order says, as when a pushed message has overtaken the
  /// reply to the user's own.
  func keepInOrder(_ row: RowHandle, _ item: Item) {
    let isLocal = list.timeline.holds(row) && !list.timeline.hasFromReply(row)
    guard order != nil, isLocal, !pending.isInsert(identify(item)), let place = orderedPlace(of: item) else {
      return
    }
    guard place.anchor != nil || list.timeline.holdsEnd(place.side) else { return }
    list.timeline.removeLocalRow(row)
    guard let anchor = place.anchor else {
      return list.timeline.put(row, at: place.side, capacity: list.pageSize)
    }
    _ = self.place(row, at: .beside(anchor, place.side))
  }

  func keepInOrder(_ row: RowHandle) {
    if let item = rows[row]?.item { keepInOrder(row, item) }
  }
}
