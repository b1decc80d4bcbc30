import Foundation
import PaginatorAsync

/// How a list takes what its table has posted.
extension ListContent {
  /// - Parameter areOfKeptRows: They are from the table of the feed before a switch, whose rows are still shown.
  func take(_ changes: [ItemChange<Item, ID>], areOfKeptRows: Bool) {
    guard !areOfKeptRows || list.isOldFeed else { return }
    // Whether they concern the timeline that shows.
    let areForRows = areOfKeptRows == list.isOldFeed
    for change in changes {
      switch change {
      case .committed(let edit, let date, let isOfCachedRow, let origin):
        if areOfKeptRows {
          if let edit = edit.outsideItsFeed { apply(edit, valueDate: date) }
        } else {
          commit(edit, valueDate: date, isOfCachedRow: isOfCachedRow, origin: origin)
        }
      case .value(let id, let version):
        if areForRows { adopt(version, for: id) }
      case .pending(let id, let row):
        if case .hidden? = row?.value { machine.source.shiftedAt = machine.now }
        pending.set(row, for: id, isOfKeptRows: areOfKeptRows, version: newVersion())
      case .sent(let item, let id, let place, let date):
        if !areOfKeptRows { showBeyondRows(item, id: id, at: place, from: date) }
      case .draft(let edit):
        if !areOfKeptRows { applyToDraft(edit) }
      case .touched(let ids): touch(ids)
      case .filter: filterAnew()
      case .links:
        reportEveryRow()
        touch(Array(handles.keys) + pending.rows)
      case .doubtPlace(let target):
        if !areOfKeptRows, hasLoaded, let part = piece(at: RowPlace(target)) { machine.doubt(partAt: part) }
      }
    }
  }

  /// Shows a row at an end that is not loaded, until the list gets to that end or to the row.
  func showBeyondRows(_ item: Item, id: ID, at place: PendingRow<Item>.Insert, from date: Date) {
    guard !hasLoaded || !holds(id) && !list.timeline.isAtEnd(place.side) else { return }
    // Among placeholders, every end has an index.
    guard !machine.config.showsPlaceholders else {
      guard hasLoaded, self.place(handle(for: id), at: .edge(place.side)) else { return }
      return setItem(item, of: handle(for: id), id: id, from: date, isFromTable: true)
    }
    let row = Row(id: id, item: item, version: newVersion(), valueDate: date)
    pending.showSent(row, at: place, now: machine.now)
  }

  /// Returns false if the timeline lacks that place.
  func place(_ row: RowHandle, at place: RowPlace<ID>) -> Bool {
    let capacity = min(max(list.pageSize, 8), 64)
    switch place {
    case .edge(let side):
      guard list.timeline.holdsEnd(side) || machine.config.showsPlaceholders && list.timeline.isLoaded else {
        return false
      }
      list.timeline.put(row, at: side, capacity: capacity)
    case .beside(let id, let side):
      guard let neighbour = heldHandle(id) else { return false }
      list.timeline.put(row, beside: neighbour, on: side, capacity: capacity)
    case .instead(let id):
      guard let hidden = handles[id], list.timeline.has(hidden) else { return false }
      list.timeline.put(row, beside: hidden, on: .forward, capacity: capacity)
    }
    return true
  }

  /// Whether a row that belongs before another stands after it, or the other way round.
  func shows(_ id: ID, onWrongSideOf target: InsertionTarget<ID>) -> Bool {
    guard hasLoaded, case .beside(let neighbour, let side) = target,
      let own = heldHandle(id).flatMap(list.index),
      let other = heldHandle(neighbour).flatMap(list.index)
    else { return false }
    return (other - own) * side.step > 0
  }

  private func commit(
    _ edit: ListEdit<Item, ID>, valueDate: Date, isOfCachedRow: Bool, origin: RowOrigin = .app
  ) {
    if edit.placesRow || edit.vacatedID != nil {
      machine.source.shiftedAt = machine.now
      list.slots.changedInEvent = machine.event
    }
    pending.applyToSentRows(edit, valueDate: valueDate, version: newVersion(), now: machine.now)
    if !list.isOldFeed { apply(edit, valueDate: valueDate, origin: origin) }
    guard isOfCachedRow, hasLoaded, let id = edit.vacatedID else { return }
    // Among placeholders, only the source knows which rows have moved up.
    if machine.config.showsPlaceholders { return machine.refreshInPlace(for: []) }
    feedTotal.remove(id, at: machine.now)
  }

  private func apply(_ edit: ListEdit<Item, ID>, valueDate: Date, origin: RowOrigin = .app) {
    switch edit {
    case .put(let item, let itemID, let id):
      if itemID != id { rename(id, to: itemID) }
      give(item, to: itemID, from: valueDate)
    case .remove(let id):
      if withdraw(id) { feedTotal.remove(id, at: machine.now) }
    case .insert(let item, let id, let target):
      insert(item, id: id, at: target, valueDate: valueDate, origin: origin)
    case .move(let item, let id, let target):
      let isHeld = withdraw(id)
      if place(handle(for: id), at: RowPlace(target)), !isHeld { give(item, to: id, from: valueDate) }
    }
  }

  /// Does nothing if the list lacks that row.
  private func give(_ item: Item, to id: ID, from valueDate: Date) {
    guard let handle = handles[id], list.timeline.has(handle) || rows[handle] != nil else { return }
    setItem(item, of: handle, id: id, from: valueDate, isFromTable: true)
  }

  private func insert(
    _ item: Item, id: ID, at target: InsertionTarget<ID>, valueDate: Date, origin: RowOrigin
  ) {
    let row = handle(for: id)
    // A staged reply that has it is older, so its place there will not count when that is laid.
    if origin == .push(leavesOldPlace: true) { list.staged?.timeline.withdraw(row) }
    // In a chat, the user's own message must not show ahead of those that came before it.
    if origin == .draft, order != nil { list.revealStaged() }

    let isAtEdge = belongsAtEdge(item)
    // A pushed row waits with the staged ones. The user's own does not.
    if origin != .draft, isAtEdge, !holds(id), let side = target.edge?.direction {
      let isStaged = list.stage(
        pushed: row, at: side, mayBeFirst: origin.isPush && machine.stagesPush(at: side))
      if isStaged { return setItem(item, of: row, id: id, from: valueDate, isFromTable: true) }
    }
    let ordered = origin.isPush && !isAtEdge ? orderedPlace(of: item) : nil
    let wanted =
      ordered.flatMap { place in place.anchor.map { RowPlace.beside($0, place.side) } } ?? RowPlace(target)
    let isPlaced = !holds(id) && place(row, at: wanted)
    give(item, to: id, from: valueDate)
    putInOrder([row])
    if !hasLoaded, let edge = target.edge { machine.endsWithEarlyRows.insert(edge.direction) }
    guard isPlaced, holds(id) else { return }
    feedTotal.add(id, at: machine.now)
    guard let side = target.edge?.direction, isAtEdge else { return }
    machine.doubtEnd(side)
    list.evict(afterInsertAt: side)
  }

  /// The server's row may have arrived before the temporary one could be replaced, and then keeps its own
  /// place.
  private func rename(_ id: ID, to new: ID) {
    if let old = handles[id], list.isStaged(old), !holds(new), let side = list.staged?.side {
      _ = list.stage(pushed: handle(for: new), at: side)
      rows[handle(for: new)] = rows[old]
    }
    guard holds(id) else { return _ = withdraw(id) }
    if holds(new) {
      feedTotal.remove(id, at: machine.now)
    } else {
      _ = place(handle(for: new), at: .beside(id, .forward))
    }
    withdraw(id)
  }

  /// Returns whether the timeline held the row.
  @discardableResult
  private func withdraw(_ id: ID) -> Bool {
    guard let handle = handles[id] else { return false }
    let isHeld = list.timeline.holds(handle)
    list.timeline.withdraw(handle)
    list.staged?.timeline.withdraw(handle)
    return isHeld
  }

  /// Puts a pending insert among the rows, renames it there, or takes it out. When the rows are replaced, it
  /// shows beyond them again. Among placeholders it always does, since it has no index.
  private func applyToDraft(_ edit: ListEdit<Item, ID>) {
    guard hasLoaded, !machine.config.showsPlaceholders else { return }
    switch edit {
    case .insert(_, let id, _): guard !holds(id) else { return }
    case .put(_, _, let id), .remove(let id), .move(_, let id, _):
      // A reply may have brought a row with the draft's own ID, which is then the server's.
      guard holds(id), !hasFromReply(id) else { return }
    }
    apply(edit, valueDate: .distantPast, origin: .draft)
  }

  private func adopt(_ version: ItemVersion<Item>, for id: ID) {
    guard row(id) != nil else { return }
    guard let item = version.item else {
      return list.isOldFeed
        ? apply(.remove(id), valueDate: version.asOf)
        : commit(.remove(id), valueDate: version.asOf, isOfCachedRow: false)
    }
    if let handle = heldHandle(id) {
      setItem(item, of: handle, id: id, from: version.asOf, isFromTable: true)
    } else if let place = pending.insert(of: id) {
      showBeyondRows(item, id: id, at: place, from: version.asOf)
    }
  }

  /// The index of the piece that has a place, or lies nearest to it.
  private func piece(at place: RowPlace<ID>) -> Int? {
    switch place {
    case .edge(let side): return list.timeline.holdsEnd(side) ? list.timeline.outermostPiece(side) : nil
    case .beside(let id, _), .instead(let id):
      return heldHandle(id).flatMap(list.timeline.part).flatMap(list.timeline.nearestPiece)
    }
  }
}

/// A place for a row in one list.
indirect enum RowPlace<ID> {
  case edge(PageDirection)
  case beside(ID, PageDirection)
  /// Where a reply has a row that has since gone.
  case instead(of: ID)

  init(_ target: InsertionTarget<ID>) where ID: Sendable {
    switch target {
    case .edge(let edge): self = .edge(edge.direction)
    case .beside(let id, let side): self = .beside(id, side)
    }
  }
}
