import PaginatorAsync

/// Adding pages.
extension Window {
  mutating func grow(by growth: Growth<Item, ID>, context: ListContext<Item, ID>) {
    let direction = growth.direction
    let laterInserts = growth.replacesEdge ? makeWay(for: growth) : []
    if !growth.replacesEdge, let first = growth.run.first(where: { !$0.isReread }) ?? growth.run.first {
      advanceTrail(direction, to: first.outline.key)
    }
    if !growth.isConfirmed, isLoaded { unconfirmedPages.insert(joinNumber(at: direction)) }

    for page in growth.run.map({ $0.page }) {
      if let count = page.totalCount, context.isNewer(page.requestedAt, than: total?.asOf ?? .distantPast) {
        total = (count, page.requestedAt)
      }
    }

    // Nearly every page is wholly new, and then nothing needs placing.
    if growth.run.count == 1, let arrival = growth.run.first, !arrival.isReread, !growth.replacesEdge {
      let rows = context.rows(of: arrival)
      if areAllNew(rows) { return addPage(arrival.outline, rows: rows, at: direction) }
    }

    let placement = Placement(growth, in: self, context: context)
    for number in Set(placement.beforeKnownRows.keys.compactMap { pageOfRow[$0] }) {
      changeRows(ofPage: number) { rows in
        rows = direction.ordered(
          direction.ordered(rows).flatMap { (placement.beforeKnownRows[$0.id] ?? []).map(\.row) + [$0] })
      }
    }
    for (index, arrival) in growth.run.enumerated() {
      let rows = placement.atEdge.filter { $0.page == index }.map(\.row)
      addPage(arrival.outline, rows: direction.ordered(rows), at: direction)
    }
    merge(direction.ordered(placement.repeats), context: context)
    if context.duplicates.movesToEnd, direction == .forward, !placement.repeats.isEmpty {
      moveToEnd(growth.run)
    }

    let missing = laterInserts.filter { pageOfRow[$0.id] == nil }
    guard !missing.isEmpty, isAtEnd(direction) else { return }
    changeRows(ofPage: edgeNumber(direction)) {
      $0.insert(contentsOf: missing, at: direction == .forward ? $0.count : 0)
    }
  }

  private func areAllNew(_ rows: [Row<Item, ID>]) -> Bool {
    var ids = Set<ID>(minimumCapacity: rows.count)
    for index in 0..<rows.count {
      let id = rows[index].id
      guard pageOfRow[id] == nil, ids.insert(id).inserted else { return false }
    }
    return true
  }

  /// Gives repeated rows their newer values.
  private mutating func merge(_ repeats: [Row<Item, ID>], context: ListContext<Item, ID>) {
    let repeatsByID = Dictionary(grouping: repeats, by: \.id)
    for number in Set(repeats.compactMap { pageOfRow[$0.id] }) {
      changeRows(ofPage: number) { rows in
        for index in rows.indices {
          for new in repeatsByID[rows[index].id] ?? [] where context.isNewer(new.asOf, than: rows[index].asOf)
          {
            rows[index].isLocal = false
            guard let merge = context.duplicates.merge else { continue }
            rows[index] = Row(
              id: new.id, item: merge(rows[index].item, new.item), version: new.version, asOf: new.asOf)
          }
        }
      }
    }
  }

  /// Moves each row of the pages just added to the last place that they give it.
  private mutating func moveToEnd(_ run: [Arrival<Item, ID>]) {
    for (number, arrival) in zip(numbers.suffix(run.count), run) {
      let ids = Set(arrival.outline.ids)
      var moved: [ID: Row<Item, ID>] = [:]
      for source in Set(ids.compactMap { pageOfRow[$0] }) {
        changeRows(ofPage: source) { rows in
          for row in rows where ids.contains(row.id) { moved[row.id] = row }
          rows.removeAll { ids.contains($0.id) }
        }
      }
      let rows = arrival.outline.ids.reversed().compactMap { moved.removeValue(forKey: $0) }
      changeRows(ofPage: number) { $0 += rows.reversed() }
    }
  }

  /// Takes out the part of the edge page that a catch-up has read anew, with whatever the app had inserted
  /// there, so that missed rows land before pushed ones. Returns the inserts that are newer than the run.
  private mutating func makeWay(for growth: Growth<Item, ID>) -> [Row<Item, ID>] {
    let direction = growth.direction
    let number = edgeNumber(direction)
    guard let page = pages[number], let newest = growth.run.last?.outline.requestedAt else { return [] }
    let rows = direction.ordered(page.rows)
    let meeting = growth.run.lazy.flatMap { direction.ordered($0.outline.ids) }.first(where: knows)
    let start = growth.isConfirmed ? rows.firstIndex { $0.id == meeting } ?? 0 : rows.count
    let kept = rows[..<start].filter { growth.isConfirmed || !$0.isLocal }
    setRows(direction.ordered(kept), ofPage: number)
    if kept.isEmpty { removePage(at: direction) }
    return page.rows.filter { $0.isLocal && $0.asOf > newest }
  }
}
