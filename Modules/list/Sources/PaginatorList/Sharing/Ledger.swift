import Foundation
import PaginatorAsync

/// Decides what each edit and each value from a server does to an item. ``EditHub`` carries that to lists and caches.
struct Ledger<Item: Sendable, ID: Hashable & Sendable> {
  typealias Version = ItemVersion<Item>

  struct Commit {
    let edit: ListEdit<Item, ID>
    let date: Date
    var isInDoubt = false
    /// It inserts a row that was removed, which pages may still hold in its old place.
    var revives = false
    /// Where its feed's lists go on showing the row, although they have not loaded that edge.
    var sentTo: PendingRow<Item>.Insert?

    func edit(isInItsFeed: Bool) -> ListEdit<Item, ID>? { isInItsFeed ? edit : edit.outsideItsFeed }
  }

  /// Where a pending insert would go, if it were committed now.
  struct InsertSite {
    let edge: FeedEdge
    var isLoaded = false
    var holds: (ID) -> Bool = { _ in false }
  }

  var journal: EditJournal<Item, ID>
  var pending = PendingEdits<Item, ID>()
  var watches = Watches<Item, ID>()
  /// The time of the event being handled.
  private(set) var now = Date.distantPast
  private var recent = RecentValues<Item, ID>()
  private let identify: @Sendable (Item) -> ID
  private var commits: [Commit] = []
  private var changedItems: Set<ID> = []

  init(journal: EditJournal<Item, ID>, identify: @escaping @Sendable (Item) -> ID) {
    self.journal = journal
    self.identify = identify
  }

  /// The item as it is to be shown. `held` is its newest version in the lists.
  func shownValue(of id: ID, held: Version? = nil) -> Item? {
    switch pending.row(id)?.value {
    case .replaced(let item)?: item
    case .hidden?: nil
    case .unchanged?, nil: newest(of: id, held)?.item
    }
  }

  /// The newest of `other` and the versions that the ledger has. One from before the clock was set back comes last.
  func newest(of id: ID, _ other: Version?) -> Version? {
    let versions = [watches[id], journal[id]?.version, other, recent[id]].compactMap { $0 }
    return versions.filter { !isInFuture($0) }.max { $0.asOf < $1.asOf } ?? versions.first
  }

  mutating func beginEvent(at date: Date) {
    now = date
    journal.noteTime(date)
  }

  /// Gives what has happened since this was last called.
  mutating func endEvent() -> (commits: [Commit], pendingRows: Set<ID>, changedItems: Set<ID>) {
    let pendingRows = pending.takeChangedRows()
    defer { (commits, changedItems) = ([], []) }
    return (commits, pendingRows, changedItems.union(pendingRows))
  }

  /// Takes in a value that a reply has brought to a list that shares. Gives the ledger's own, if that is newer.
  mutating func share(_ version: Version, of id: ID) -> Version? {
    if let known = newest(of: id, nil), !isInFuture(known), known.asOf > version.asOf || isInFuture(version) {
      return known
    }
    pending.note(version, of: id)
    journal.note(version, of: id)
    if journal[id] == nil { recent.set(version, of: id) }
    noteWatched(journal[id]?.version ?? version, of: id)
    return nil
  }

  mutating func noteWatched(_ version: Version, of id: ID) {
    if watches.note(version, of: id, isInFuture: { [now] in $0.asOf > now + 1 }) { changedItems.insert(id) }
  }

  /// Gives the value that an update of a watched item starts from, and the mark for `endUpdate`.
  mutating func beginUpdate(of id: ID) -> (base: Version?, mark: Int) {
    (pending.base(of: id) ?? watches[id], watches.beginUpdate(of: id))
  }

  /// `result` has no item if the update was called off.
  mutating func endUpdate(of id: ID, from mark: Int, with result: Version?) {
    guard let item = watches.endUpdate(of: id, from: mark, with: result?.item) else { return }
    put(item, for: id, isInDoubt: result?.isInDoubt == true)
  }

  mutating func replace(_ id: ID, with item: Item) {
    watches.interrupt(id, with: .replacement)
    put(item, for: id, isInDoubt: false)
  }

  mutating func remove(_ id: ID) {
    watches.interrupt(id, with: .replacement)
    pending.rebase(id, on: nil)
    record(nil, for: id)
    commits.append(Commit(edit: .remove(id), date: now))
  }

  /// With no `target`, the feed holds the row already, and it stays where it is.
  mutating func insert(_ item: Item, at target: InsertionTarget<ID>?) {
    let id = identify(item)
    let revives = journal[id].map { $0.item == nil } ?? false
    watches.interrupt(id, with: .replacement)
    if !pending.isInsert(id) { pending.rebase(id, on: (Version(item: item, asOf: now), id)) }
    record(item, for: id)
    let edit = target.map { ListEdit.insert(item, itemID: id, $0) } ?? .put(item, itemID: id, for: id)
    commits.append(Commit(edit: edit, date: now, revives: revives))
  }

  /// Returns false if the item has been removed.
  mutating func move(_ id: ID, _ version: Version, to target: InsertionTarget<ID>) -> Bool {
    guard let item = newest(of: id, version)?.item else { return false }
    commits.append(Commit(edit: .move(item, itemID: id, target), date: now))
    return true
  }

  /// `final` is the server's form of the item. `site` is given for an insert.
  mutating func commit(_ token: Int, as final: Item?, site: InsertSite?) {
    // An insert takes its final form first, so that no temporary ID reaches the caches.
    if let final, let id = pending.row(of: token), pending.isInsert(id) { replace(id, with: final) }
    switch pending.commit(token, at: now) {
    case .update(let id, let change, let result)?:
      if let final { return replace(id, with: final) }
      watches.interrupt(id, with: .change(change))
      // A change to a row that is still being sent goes with that row.
      guard !pending.isInsert(id) else { return }
      if let item = result?.item { makeLasting(item, for: id, isInDoubt: result?.isInDoubt == true) }
    case .remove(let id)?: remove(id)
    case .insert(let item, let place)?:
      guard let site else { return }
      let id = identify(item)
      insert(item, at: site.holds(id) ? nil : .edge(site.edge))
      // Held back now, it would vanish just as it is sent.
      if place.isAlwaysVisible, !site.isLoaded, !site.holds(id) {
        commits[commits.count - 1].sentTo = .init(token: token, side: place.side, isAlwaysVisible: true)
      }
    case nil: break
    }
  }

  /// Forgets every item. Pages that are left elsewhere may then lack an edit.
  mutating func purge(leaving empty: EditJournal<Item, ID>) {
    (journal, recent) = (empty, RecentValues())
    pending.removeAll()
    changedItems.formUnion(watches.purge())
  }

  func isInFuture(_ version: Version) -> Bool { version.asOf > now + 1 }

  private mutating func put(_ item: Item, for id: ID, isInDoubt: Bool) {
    let (itemID, staysPending) = (identify(item), pending.isInsert(id))
    pending.rebase(id, on: (Version(item: item, asOf: now, isInDoubt: isInDoubt), itemID))
    if !staysPending { makeLasting(item, for: id, isInDoubt: isInDoubt) }
  }

  private mutating func makeLasting(_ item: Item, for id: ID, isInDoubt: Bool) {
    let itemID = identify(item)
    if itemID != id { record(nil, for: id, successor: itemID) }
    record(item, for: itemID, isInDoubt: isInDoubt)
    commits.append(Commit(edit: .put(item, itemID: itemID, for: id), date: now, isInDoubt: isInDoubt))
  }

  private mutating func record(_ item: Item?, for id: ID, isInDoubt: Bool = false, successor: ID? = nil) {
    let version = Version(item: item, asOf: now, isInDoubt: isInDoubt)
    journal.add(.init(id: id, version, editedAt: now, successor: successor))
    watches.set(version, of: id)
    recent.remove(id)
    changedItems.insert(id)
  }
}
