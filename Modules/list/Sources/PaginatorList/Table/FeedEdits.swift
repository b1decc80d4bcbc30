import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// One feed's part of a table: where the app has put its rows, and the log that keeps that beside its pages.
/// It lives as long as the paginator. `Sendable` is guarded by the table's lock.
final class FeedEdits<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  typealias Version = ItemVersion<Item>

  let table: ItemTable<Item, ID>
  let caches: FeedCaches<Item>
  var placements = Placements<Item, ID>()
  /// The tokens of the drafts at each end, in the order in which they began.
  var drafts = Sides<[Int]>([])
  /// Whether its last page could be cached. If not, its store gets none of its rows by way of an edit.
  var isCacheable = true
  private(set) var log: EditLog<Item, Item, ID>?
  private var observation: PaginatorExecution?
  /// The paginator's own edits, from before a list shared its items.
  private var predecessor: FeedEdits?
  /// The shared items' feed, to which this one's lists are to move.
  private(set) weak var successor: FeedEdits?
  private var isAttached = false

  private init(in table: ItemTable<Item, ID>, caches: FeedCaches<Item>, after predecessor: FeedEdits?) {
    self.table = table
    self.caches = caches
    self.predecessor = predecessor
  }

  deinit { observation?.cancel() }

  /// The edits of a paginator's feed in the `shared` table. With nil they are in whichever it has, or else
  /// its own.
  static func of(
    _ paginator: any Paginator<Item>, in shared: ItemTable<Item, ID>?,
    identify: @escaping @Sendable (Item) -> ID
  ) -> FeedEdits {
    paginator.localRecords.companion { (known: FeedEdits?) in
      if let known, shared.map({ $0 === known.table }) ?? !known.table.isClosed { return known }
      return FeedEdits(
        in: shared ?? ItemTable(identify: identify), caches: paginator.localRecords.caches,
        after: known?.table.sharing == nil ? known : nil)
    }
  }

  /// Pages from before this date may lack an edit.
  var doubtedUntil: Date {
    max(table.doubtedUntil, placements.forgottenUntil, log?.doubtedUntil ?? .distantPast)
  }

  /// Joins the table, when the first list comes.
  func attach(to paginator: any Paginator<Item>) {
    guard !isAttached else { return }
    isAttached = true
    table.add(self, of: paginator)
    log = caches.store.map {
      EditLog($0, format: .feed(identify: table.identify), of: table, feed: self, openedAt: table.clock.now)
    }
    if let own = predecessor.take() {
      inherit(from: own)
      // The end of any event has its lists move.
      Visit.afterwards { own.table.whenFree { own.table.event { own.giveWay(to: self) } } }
    }
    Visit.afterwards {
      let observation = paginator.observe { [weak self] change in self?.take(change) }
      self.table.lock.run { self.observation = observation }
    }
  }

  private func giveWay(to shared: FeedEdits) {
    successor = shared
    table.hasSuccessor = true
  }

  func take(_ change: PaginatorChange) {
    guard change.kind == .purged || change.kind == .cleared && change.key == nil else { return }
    table.whenFree { [self] in
      table.edit {
        placements.removeAll(at: table.clock.now)
        log?.noteClear()
        if table.sharing == nil { table.forgetExcessEdits(all: true) }
        guard change.kind == .purged else { return }
        // An account's items outlive the purge of one feed.
        guard table.sharing?.account != nil else { return table.purge() }
        for token in drafts.backward.reversed() + drafts.forward.reversed() { table.rollBack(token) }
      }
    }
  }

  // MARK: - Placing rows

  func place(_ placement: Placement<Item, ID>) {
    placements.add(placement)
    // Without its value or its neighbour's, a store could not name a row whose ID is not `Codable`.
    let named = ID.self is any Codable.Type ? [] : [placement.id, placement.neighbour]
    if isCacheable {
      log?.save(SavedEdit(.place(placement), witnesses: named.compactMap { $0.flatMap(table.find)?.item }))
    }
    tidyIfDue()
  }

  /// Places a row that the feed's lists do not hold. `isBack` says that it had been removed.
  @discardableResult
  func placeNew(_ version: Version, of id: ID, at target: InsertionTarget<ID>, isBack: Bool) -> Placement<
    Item, ID
  > {
    let isMove = isBack || placements.ids.contains(id)
    let placement = Placement(id: id, version: version, date: table.clock.now, target: target, isMove: isMove)
    place(placement)
    return placement
  }

  /// Takes a row out of the pages that were requested until now.
  func placeNowhere(_ id: ID) {
    let nothing = Version(item: nil, asOf: table.clock.now)
    place(Placement(id: id, version: nothing, date: table.clock.now, target: nil, isMove: true))
  }

  func tidyIfDue() {
    // The unread part of the log may hold rows that were put beside these.
    guard placements.isDueForTidying, log?.lacks([]) != true else { return }
    for dropped in placements.tidy() {
      log?.forget(.place(dropped.id, dropped.date), until: placements.forgottenUntil)
    }
  }

  func inherit(from own: FeedEdits) {
    let edits: [SavedEdit<Item, ID>] = own.table.lock.run {
      guard !own.table.isChanging else { return [] }
      return own.table.values.records.map { SavedEdit(.value($0)) }
        + own.placements.all.map { SavedEdit(.place($0)) }
    }
    table.restore(edits, from: self)
  }

  // MARK: - Finding items

  /// The item as a list, a placement or the memory cache has it, for when the table does not.
  func find(_ id: ID) -> Version? {
    let held = table.members(of: self).compactMap { $0.content?.row(id)?.value }.first
    guard held == nil else { return held }
    // An edit that is still on disk may have changed it.
    guard !lacksSavedEdits(of: [id]) else { return nil }
    let candidates = [placements.last(of: id)?.version, cachedVersion(of: id)].compactMap { $0 }
    var newest = candidates.filter { $0.item != nil }.max { $0.asOf < $1.asOf }
    if newest?.asOf ?? .distantFuture < doubtedUntil { newest?.isInDoubt = true }
    return newest
  }

  func cachedVersion(of id: ID) -> Version? {
    for page in caches.pagesInMemory.sorted(by: { $0.requestedAt > $1.requestedAt }) {
      guard let item = page.content.first(where: { table.identify($0) == id }) else { continue }
      return Version(item: item, asOf: table.clock.date(ofRequestAt: page.itemsRequestedAt))
    }
    return nil
  }

  private func lacksSavedEdits(of ids: [ID]) -> Bool {
    table.log?.lacks(ids) == true || log?.lacks(ids) == true
  }
}
