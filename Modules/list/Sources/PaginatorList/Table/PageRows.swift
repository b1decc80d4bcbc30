import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The rows of one page, while the edits since its request are made in them: new IDs, then places, then
/// values.
///
/// Removals come last, with the values, since a row may have been put beside one that was removed later.
struct PageRows<Item: Sendable, ID: Hashable & Sendable> {
  private struct Entry {
    var id: ID
    var version: ItemVersion<Item>
    /// Its item is still that of the ID that it had.
    var isRenamed = false
    /// Whether the app has put it here.
    var isLocal = false
    /// The end of the feed at which the app has put it, or a row beside which it stands.
    var edge: PageDirection?
  }

  private let page: PaginatorPage<Item>
  private let givenIDs: [ID]
  private var entries: [Entry]
  private var ids: Set<ID>
  private var outcome: RevisedPage<Item, ID>
  private var hasChanged = false
  private var hasPlacedRows = false

  init(_ page: PaginatorPage<Item>, identify: (Item) -> ID) {
    self.page = page
    givenIDs = page.content.map(identify)
    let date = page.valueDate
    entries = zip(givenIDs, page.content).map { Entry(id: $0, version: ItemVersion(item: $1, asOf: date)) }
    ids = Set(givenIDs)
    outcome = RevisedPage()
  }

  var items: [Item] { entries.compactMap { $0.version.item } }

  mutating func rename(_ currentID: (ID) -> ID) {
    for index in entries.indices.reversed() {
      let (old, new) = (entries[index].id, currentID(entries[index].id))
      guard new != old else { continue }
      hasChanged = true
      ids.remove(old)
      // The server's row may be in the page too, and then keeps its place.
      if ids.insert(new).inserted {
        entries[index].id = new
        entries[index].isRenamed = true
        entries[index].isLocal = true
      } else {
        entries.remove(at: index)
      }
    }
  }

  mutating func apply(_ placement: Placement<Item, ID>, leads: Sides<Bool>, currentID: (ID) -> ID) {
    // An unknown row cannot be put in, so the page that has its place is incomplete.
    if placement.version.lacksValue, let target = placement.target {
      let hasPlace = index(at: target, since: placement.date, leads: leads, currentID: currentID) != nil
      if hasPlace { outcome.isInDoubt = true }
      return
    }
    let id = currentID(placement.id)
    var entry = Entry(id: id, version: placement.version, isRenamed: id != placement.id)
    // The page may be from after the placement, with newer rows above this one, or this one pushed out of it.
    let mayHaveIt = placement.date <= page.latestValueDate ?? .distantPast
    let oldIndex = ids.contains(id) ? entries.firstIndex { $0.id == id } : nil
    if let oldIndex {
      hasChanged = true
      // Once an earlier row has been put in again, the later ones must follow it to keep their order.
      let followsOthers = mayHaveIt && hasPlacedRows
      // The row that had this ID all along keeps its own place, and the one that was given it goes.
      let leavesPlace = placement.isMove || followsOthers || entries[oldIndex].isRenamed && !entry.isRenamed
      // A reply that was on its way may have a newer value than the one that was moved.
      if entries[oldIndex].version.asOf > entry.version.asOf { entry = entries[oldIndex] }
      guard leavesPlace else {
        entries[oldIndex].version = entry.version
        entries[oldIndex].isRenamed = entry.isRenamed
        return
      }
      if mayHaveIt, placement.target != nil { outcome.isInDoubt = true }
      entries.removeAll { $0.id == id }
      ids.remove(id)
    }
    outcome.departures.removeAll { $0.id == id }

    guard let target = placement.target else {
      if oldIndex != nil { noteRemoval(of: id, at: placement.date) }
      return
    }
    if let index = index(at: target, since: placement.date, leads: leads, currentID: currentID) {
      entry.isLocal = true
      entry.edge =
        target.edge?.direction
        ?? placement.neighbour.flatMap { old in entries.first { $0.id == currentID(old) }?.edge }
      entries.insert(entry, at: index)
      hasPlacedRows = true
      ids.insert(id)
      hasChanged = true
      if mayHaveIt { outcome.isInDoubt = true }
      let isNew = !placement.isMove && oldIndex == nil
      if isNew { outcome.additions.append((id, placement.date)) }
    } else if placement.isMove, givenIDs.contains(id), case .edge(let edge) = target {
      outcome.departures.append((id, entry.version, edge.direction))
    }
  }

  /// `edit` gives an item's entry in the table, if a value from that date lacks its edit.
  mutating func applyValues(_ edit: (ID, Date) -> ItemValues<Item, ID>.Entry?) {
    let date = page.valueDate
    entries = entries.compactMap { entry in
      var entry = entry
      if let edited = edit(entry.id, entry.isRenamed ? .distantPast : entry.version.asOf) {
        hasChanged = true
        // After the clock was set back, the page may be the later of the two.
        let mayBeOlder = edited.version.asOf <= page.latestValueDate ?? .distantPast
        if edited.version.isInDoubt || mayBeOlder { outcome.isInDoubt = true }
        if edited.version.isRemoved { noteRemoval(of: entry.id, at: edited.editedAt ?? date) }
        guard !edited.version.lacksValue else { return entry.isRenamed ? nil : entry }
        entry.version = edited.version
      } else if entry.isRenamed {
        // Its new ID is known, but its value is lost.
        outcome.isInDoubt = true
        return nil
      }
      if entry.version.isInDoubt { outcome.isInDoubt = true }
      if entry.version.asOf != date { outcome.values[entry.id] = entry.version }
      return entry.version.item == nil ? nil : entry
    }
    outcome.departures = outcome.departures.map { id, version, side in
      (id, edit(id, version.asOf)?.version ?? version, side)
    }
  }

  /// Nil if the page is as it was.
  func revised(isInDoubt: Bool) -> RevisedPage<Item, ID>? {
    var outcome = outcome
    outcome.isInDoubt = outcome.isInDoubt || isInDoubt
    guard hasChanged || outcome.isInDoubt else { return nil }
    let own = Set(entries.filter { !$0.isLocal }.map { $0.id })
    outcome.vacated = givenIDs.filter { !own.contains($0) }
    outcome.localRows = localRows
    if !outcome.additions.isEmpty {
      let kept = Set(entries.map { $0.id })
      outcome.additions.removeAll { !kept.contains($0.id) }
    }
    return outcome
  }

  /// Each goes beside the row before it, or if the page's own rows all come later, beside the row after it.
  private var localRows: [(id: ID, version: ItemVersion<Item>, place: RowPlace<ID>)] {
    let firstOwn =
      entries.firstIndex { !$0.isLocal } ?? entries.firstIndex { $0.edge == .forward } ?? entries.count
    let outward =
      entries.indices[..<firstOwn].reversed().map { ($0, PageDirection.backward) }
      + entries.indices[firstOwn...].map { ($0, .forward) }
    return outward.filter { entries[$0.0].isLocal }.compactMap { index, side in
      let entry = entries[index]
      if entry.edge == side { return (entry.id, entry.version, .edge(side)) }
      guard entries.indices.contains(index - side.step) else {
        // Every row of the page's own has gone, so it takes the place of one.
        return givenIDs.first.map { (entry.id, entry.version, .instead(of: $0)) }
      }
      return (entry.id, entry.version, .beside(entries[index - side.step].id, side))
    }
  }

  /// The page's total never counted a row that the app inserted.
  private mutating func noteRemoval(of id: ID, at date: Date) {
    if givenIDs.contains(id), !page.hasGainedItems { outcome.removals.append((id, date)) }
  }

  /// Nil if that place is not in this page.
  private func index(
    at target: InsertionTarget<ID>, since date: Date, leads: Sides<Bool>, currentID: (ID) -> ID
  )
    -> Int?
  {
    switch target {
    case .beside(let neighbour, let side):
      let id = currentID(neighbour)
      guard ids.contains(id), let index = entries.firstIndex(where: { $0.id == id }) else { return nil }
      return side == .forward ? index + 1 : index
    case .edge(var edge):
      // A page's copy was at that end only until it was made, when a newer page was about to take its key.
      let isPastCopy = page.copiedKey != nil && page.date(named: "paginator.copiedAt") ?? .distantPast < date
      if leads[edge.direction] { edge.marks.sourceLeadsThisWay = true }
      guard !isPastCopy, edge.isReached(by: page) else { return nil }
      return edge.direction == .forward ? entries.count : 0
    }
  }
}
