import Foundation
@_spi(Siblings) import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How a page becomes a reply of handles, and how its items are taken once that has been laid.
extension ListContent {
  func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) {
    machine.receive(ticket: ticket) { timing in
      do throws(PaginatorError) {
        return .success(try reply(from: result.get().original, timing: timing))
      } catch {
        return .failure(error)
      }
    }
  }

  private func reply(from page: PaginatorPage<Item>, timing: Reply.Timing) throws(PaginatorError) -> Reply {
    guard page.key != PageID.savedList.key else { return try savedRows(in: page, timing: timing) }
    guard Batch(key: page.key) == nil else { return Reply(withHandles(page), timing: timing) }
    let reply = try machine.source.reply(from: withHandles(page), timing: timing)
    reply.items = page
    return reply
  }

  func withHandles(_ page: PaginatorPage<Item>) -> PaginatorPage<RowHandle> {
    let given = page.values
    var values = given.replacingContent(given.content.map { handle(for: identify($0)) })
    values.precedingItem = given.precedingItem.map { handle(for: identify($0)) }
    return PaginatorPage(values)
  }

  /// What the edits that were made after a page was requested make of it. Nil if they leave it alone.
  func revised(_ page: PaginatorPage<Item>) -> RevisedPage<Item, ID>? {
    feed?.revise(page, leads: machine.source.leads)
  }

  func take(_ pieces: [Piece], kept: Set<RowHandle>) -> [Reply] {
    var doubted: [Reply] = []
    var placed: [RowHandle] = []
    for piece in pieces {
      var reported = piece.rows
      var isStale = piece.reply.page.isStale
      if let page = piece.reply.items.take() as? PaginatorPage<Item> {
        let revised = revised(page)
        // The rest of the reply may be staged, and its items are given only once.
        takeItems(of: page, as: piece.reply, revised, kept: kept, where: list.hasInEitherTimeline)
        for row in hiddenRows(of: revised) { list.timeline.hide(row) { $0.reply === piece.reply } }
        retireLocalRows(among: piece.rows)
        let localRows = revised.map { makeEdits(of: $0, in: piece) } ?? []
        reported = piece.reply.page.content + localRows
        placed += localRows
        feedTotal.note(piece.reply, revised: revised, now: machine.now)
        if let value = PageExtra(in: page.metadata), page.requestedAt >= extra?.requestedAt ?? .distantPast {
          extra = (value, page.requestedAt)
        }
        if revised?.isInDoubt == true {
          doubted.append(piece.reply)
          isStale = true
        }
      } else {
        retireLocalRows(among: piece.rows)
      }
      report(reported, areStale: isStale)
    }
    putInOrder(placed)
    if order != nil { report(placeWaitingRows(among: pieces), areStale: false) }
    liftDraftsOverGaps()
    return doubted
  }

  /// The items of rows that the list has wait until the staged ones are revealed.
  func takeStaged(_ pieces: [Piece]) {
    for piece in pieces {
      guard let page = piece.reply.items as? PaginatorPage<Item> else { continue }
      let revised = revised(page)
      takeItems(of: page, as: piece.reply, revised, kept: []) { !list.timeline.holds($0) }
      for row in hiddenRows(of: revised) { list.staged?.timeline.hide(row) { $0.reply === piece.reply } }
    }
  }

  func reportEveryRow() {
    guard hasLoaded else { return }
    for part in list.timeline.parts { report(part.rows, areStale: part.piece?.reply.page.isStale == true) }
  }

  func report(_ handles: [RowHandle], areStale: Bool) {
    let held = handles.compactMap { list.timeline.holds($0) ? rows[$0] : nil }
    unreported = (unreported ?? []) + [(held, areStale)]
  }

  private func takeItems(
    of page: PaginatorPage<Item>, as reply: Reply, _ revised: RevisedPage<Item, ID>?, kept: Set<RowHandle>,
    where isWanted: (RowHandle) -> Bool
  ) {
    let date = page.valueDate
    var taken: Set<RowHandle> = []
    for (handle, given) in zip(reply.page.content, page.content) where isWanted(handle) {
      let id = identify(given)
      let edited = revised?.values[id]
      let (item, valueDate) = (edited?.item ?? given, edited?.asOf ?? date)
      let isRepeat = !taken.insert(handle).inserted || kept.contains(handle)
      guard let held = rows[handle] else {
        setItem(item, of: handle, id: id, from: valueDate, isFromTable: edited != nil)
        continue
      }
      // An older value never replaces a newer one.
      guard valueDate >= held.valueDate, let merged = isRepeat ? duplicates.merge?(held.item, item) : item
      else { continue }
      setItem(merged, of: handle, id: id, from: valueDate, isFromTable: edited != nil)
    }
  }

  private func hiddenRows(of revised: RevisedPage<Item, ID>?) -> [RowHandle] {
    guard let revised, !revised.vacated.isEmpty || !revised.localRows.isEmpty else { return [] }
    machine.source.shiftedAt = machine.now
    return revised.vacated.compactMap { handles[$0] }
  }

  /// A draft that new rows have left beyond a gap leaves the timeline, and so shows at its end of the list
  /// again.
  private func liftDraftsOverGaps() {
    guard !list.isUnedited else { return }
    for id in pending.rows {
      guard let side = pending.insert(of: id)?.side, let row = heldHandle(id), !hasFromReply(id),
        let part = list.timeline.part(showing: row),
        list.timeline.gap(from: .beside(part, on: side), toward: side) != list.timeline.edgeGap(side)
      else { continue }
      list.timeline.removeLocalRow(row)
    }
  }

  /// A local row stays until a reply holds it.
  private func retireLocalRows(among handles: [RowHandle]) {
    guard !list.isUnedited else { return }
    for row in handles where list.timeline.hasFromReply(row) { list.timeline.removeLocalRow(row) }
  }

  /// Puts in again the rows that the app has put in a page since it was requested. Gives those.
  private func makeEdits(of revised: RevisedPage<Item, ID>, in piece: Piece) -> [RowHandle] {
    var placed: [RowHandle] = []
    for local in revised.localRows {
      guard let item = local.version.item, !hasFromReply(local.id), canPlace(local.place, from: piece) else {
        continue
      }
      let handle = handle(for: local.id)
      guard !list.isStaged(handle) else { continue }
      list.timeline.removeLocalRow(handle)
      guard place(handle, at: local.place) else { continue }
      if rows[handle]?.valueDate ?? .distantPast < local.version.asOf {
        setItem(item, of: handle, id: local.id, from: local.version.asOf, isFromTable: true)
      }
      placed.append(handle)
    }
    // A list that has dropped that end has had the row there, and gets it back with those pages.
    for (id, version, side) in revised.departures where !holds(id) && list.timeline.dropped[side].isEmpty {
      guard let item = version.item, let token = feed?.table.newNumber() else { continue }
      showBeyondRows(item, id: id, at: .moved(to: side, token: token), from: version.asOf)
    }
    return placed
  }

  /// An old first page has the key of the newest, but lies at that end no more.
  private func canPlace(_ place: RowPlace<ID>, from piece: Piece) -> Bool {
    guard case .edge(let side) = place else { return true }
    let own = list.timeline.parts(of: piece.reply, near: piece.rows).outermost(side)
    let hasGapBeyond =
      own.flatMap { list.timeline.gap(from: .beside($0, on: side), toward: side) }
      != list.timeline.edgeGap(side)
    return !hasGapBeyond
  }
}
