import Foundation
import PaginatorAsync

/// The committed edits. `home` is the list that was called, if one was.
extension ItemTable {
  func update(_ id: ID, from home: Member?, _ change: (inout Item) throws -> Void) rethrows -> PagedEditResult
  {
    try lock.run { () -> PagedEditResult in
      // The closure can be neither run now nor kept for later.
      guard !isInEvent else {
        whenFree { self.edit { self.doubt(id) } }
        return .notFound
      }
      let base = edit { baseForUpdate(of: id) }
      guard let base, let baseItem = base.item else {
        edit { doubt(id) }
        return .notFound
      }
      let result = result(ofEditing: id, from: home)
      let (purgeCountBefore, editedAt) = (purgeCount, values[id]?.editedAt)
      rowsInUpdate.append(id)
      defer { rowsInUpdate.removeLast() }
      let former = ownEmbedding.committed(baseItem, id: id)
      var item = former
      try change(&item)
      edit {
        guard purgeCount == purgeCountBefore else { return }
        // The closure has updated this very row, and `item` lacks that.
        let isOvertaken = values[id]?.editedAt ?? .distantPast > editedAt ?? .distantPast
        ownEmbedding.editCopies(in: item, formerly: former)
        let kept = ownEmbedding.keepingCopies(of: baseItem, in: item, formerly: former)
        put(kept, for: id, isInDoubt: base.isInDoubt || isOvertaken)
      }
      return result
    }
  }

  /// Runs an edit of one row as an event, and says whether the row was there.
  func edit(_ id: ID, from home: Member?, _ body: @escaping () -> Void) -> PagedEditResult {
    whenFree(for: id) { [self] in
      edit {
        defer { body() }
        return result(ofEditing: id, from: home)
      }
    } ?? .notFound
  }

  /// Pending edits that began before their row was known may have committed ones among them, which it must
  /// have.
  private func baseForUpdate(of id: ID) -> Version? {
    if let base = pending[id]?.base { return base }
    guard let found = find(id) else { return nil }
    changePending(of: id) { $0.note(found, isNewer: true, merge: nil) }
    return pending[id]?.base ?? found
  }

  /// Gives a row the value that an update has made, beneath its pending edits.
  func put(_ item: Item, for id: ID, isInDoubt: Bool = false) {
    let version = Version(item: item, asOf: clock.now, isInDoubt: isInDoubt)
    put(version, for: id) { $0.rebase(on: version) }
  }

  /// Gives a row a value from elsewhere, which may have its pending edits already.
  func replace(_ id: ID, with item: Item) {
    ownEmbedding.editCopies(in: item)
    setValue(item, for: id)
  }

  /// Likewise, but leaves the items inside it alone.
  func setValue(_ item: Item, for id: ID) {
    let version = Version(item: item, asOf: clock.now)
    put(version, for: id) { $0.receive(version) }
  }

  private func put(_ version: Version, for id: ID, inStack change: (inout Stack) -> Void) {
    // A change to a row that is still being sent goes with that row.
    if pending[id]?.isUnsent != true { commit(version, for: id) }
    guard pending[id] != nil else { return }
    changePending(of: id, becoming: version.item.map(identify), change)
  }

  /// Makes a value lasting, and has every list show it. Its item may have another ID.
  func commit(_ version: Version, for id: ID) {
    guard let item = version.item else { return }
    let itemID = identify(item)
    if itemID != id {
      let witnesses = [item, values[id]?.version.item].compactMap { $0 }
      remember(Version(item: nil, asOf: version.asOf), of: id, successor: itemID, witnesses: witnesses)
    }
    remember(version, of: itemID)
    for member in members {
      if itemID != id { hold(itemID, by: member) }
      post(.committed(.put(item, itemID: itemID, for: id), valueDate: version.asOf), to: member)
      if version.isInDoubt { post(.doubt(itemID), to: member) }
    }
    for changed in Set([id, itemID]) where pending[id] == nil { noteChange(of: changed) }
  }

  /// `keepsPending` is for a pending removal, after which the row's later edits go on.
  func remove(_ id: ID, keepsPending: Bool = false) {
    let old = find(id)
    remember(Version(item: nil, asOf: clock.now), of: id, witnesses: old?.item.map { [$0] } ?? [])
    // Its insert may be remembered for longer than this removal, and would then bring it back.
    for feed in feeds where feed.placements.last(of: id)?.target != nil { feed.placeNowhere(id) }
    for member in members { postRemoval(of: id, to: member, isAgain: old?.isRemoved == true) }
    if !keepsPending { endPendingEdits(of: id) }
    noteChange(of: id)
  }

  /// Takes a row out of one feed. A pending dismissal gives its `token`, and spares a draft that began after
  /// it.
  func dismiss(_ id: ID, from feed: Feed, token: Int = .max) {
    if let draft = pending[id]?.draft(in: feed), draft.token < token { rollBack(draft.token) }
    let isAgain = feed.placements.last(of: id).map { $0.target == nil } ?? false
    feed.placeNowhere(id)
    for member in members(of: feed) { postRemoval(of: id, to: member, isAgain: isAgain) }
  }

  /// With no `target`, the feed holds the row already, and it stays where it is. With `isBeyondRows`, it
  /// shows at its end even if that is not loaded.
  func insert(
    _ given: Item, into feed: Feed, at target: InsertionTarget<ID>?, isBeyondRows: Bool = false,
    origin: RowOrigin = .app
  ) {
    let (item, id) = (withKnownFields(given), identify(given))
    noteCacheability(of: id, isCacheable: feed.isCacheable, isFromPage: false)
    guard let target else { return replace(id, with: item) }
    ownEmbedding.editCopies(in: item)
    // Pages may still hold a removed row in its old place.
    let isBack = values[id]?.version.isRemoved == true || origin == .push(leavesOldPlace: true)
    let version = Version(item: item, asOf: clock.now)
    commitNewRow(version, of: id)
    // A pushed row may be the server's form of a draft, which then needs to stand in for it no longer.
    changePending(of: id) { stack in
      if stack.isUnsent { stack.origin = version } else { stack.receive(version) }
    }
    feed.placeNew(version, of: id, at: target, isBack: isBack)
    for member in members(of: feed) {
      post(.insert(item, itemID: id, target), giving: version, of: id, to: member, origin: origin)
      guard isBeyondRows, let edge = target.edge else { continue }
      showBeyondRows(version, of: id, at: .sent(to: edge.direction, token: newNumber()), in: member)
    }
  }

  /// Returns false if nothing is known of the item.
  func move(_ id: ID, in feed: Feed, to target: InsertionTarget<ID>) -> Bool {
    guard let version = find(id), let item = version.item else {
      moveUnknownRow(id, in: feed, to: target)
      return false
    }
    if values[id]?.version.item == nil { take(version, of: id, from: .app) }
    feed.place(Placement(id: id, version: version, date: clock.now, target: target, isMove: true))
    for member in members(of: feed) {
      post(.move(item, itemID: id, target), giving: version, of: id, to: member)
      // It must not vanish for having gone to an end that is not loaded.
      guard let edge = target.edge, member.loadedContent != nil else { continue }
      showBeyondRows(version, of: id, at: .moved(to: edge.direction, token: newNumber()), in: member)
    }
    return true
  }

  /// Later pages will lack a row that has gone to the top, so the page at its new place is asked for again.
  private func moveUnknownRow(_ id: ID, in feed: Feed, to target: InsertionTarget<ID>) {
    doubt(id)
    guard let version = values[id]?.version, version.lacksValue else { return }
    feed.place(Placement(id: id, version: version, date: clock.now, target: target, isMove: false))
    for member in members(of: feed) { post(.doubtPlace(target), to: member) }
  }

  /// Gives a new row its value. Its placement keeps that, so only other feeds need the edit remembered.
  func commitNewRow(_ version: Version, of id: ID) {
    guard sharing == nil, values[id] == nil else { return commit(version, for: id) }
    values.set(.init(version), for: id)
  }

  /// Has a list make an edit that gives it a row, whose value is `version`.
  func post(
    _ edit: ListEdit<Item, ID>, giving version: Version, of id: ID, to member: Member,
    origin: RowOrigin = .app
  ) {
    hold(id, by: member)
    post(.committed(edit, valueDate: version.asOf, origin: origin), to: member)
    if version.isInDoubt { post(.doubt(id), to: member) }
  }

  /// Has a list show a row at an end, until it gets to that end or to the row.
  func showBeyondRows(_ version: Version, of id: ID, at place: PendingRow<Item>.Insert, in member: Member) {
    guard let item = version.item else { return }
    post(.sent(item, id, place, valueDate: version.asOf), to: member)
  }

  /// Notes that an item has changed in a way that cannot be worked out here. Older pages that hold it are
  /// stale.
  func doubt(_ id: ID) {
    let known = values[id]?.version
    guard known?.isRemoved != true, pending[id]?.isUnsent != true else { return }
    let version = Version(item: known?.item, asOf: clock.now, isInDoubt: true)
    if version.lacksValue { remember(version, of: id) } else { commit(version, for: id) }
  }

  func result(ofEditing id: ID, from home: Member?) -> PagedEditResult {
    let candidates = home.map { [$0] } ?? members
    if candidates.contains(where: { $0.holds(id) }) { return .applied }
    return (pending[id]?.base ?? find(id))?.item == nil ? .notFound : .cachedOnly
  }

  private func postRemoval(of id: ID, to member: Member, isAgain: Bool) {
    // The total falls for a row that the feed is known to have, though the list does not hold it.
    let isHeld = member.content?.holds(id) ?? true
    let hasTotal = member.list?.snapshot.totalCount != nil
    let isCached = hasTotal && !isAgain && !isHeld && member.feed.cachedVersion(of: id) != nil
    post(.committed(.remove(id), valueDate: clock.now, isOfCachedRow: isCached), to: member)
  }
}
