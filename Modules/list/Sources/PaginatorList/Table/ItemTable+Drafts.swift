import Foundation
import PaginatorAsync

/// How drafts keep the order in which they began, whichever reply comes first.
///
/// Drafts lie beyond a list's rows. When one is sent before an earlier one, that one steps in among the rows:
///
///     A and B pending    1 2 3 | a b
///     B is sent          1 2 3 a B |
///     a row is pushed    1 2 3 a B 4 |
///     A is sent          1 2 3 A B 4 |
extension ItemTable {
  /// `isGiven` says that the server's form of the item has taken the place of the draft's layer.
  func send(_ draft: Draft<Item, ID>, of stack: Stack, id: ID, isGiven: Bool) {
    var stack = stack
    let hasNewValue = isGiven || stack.isUnsent
    if stack.isUnsent { stack.origin = Version(item: stack.draftItem, asOf: clock.now) }
    guard var version = stack.base, let itemID = version.item.map(identify) else { return }
    // It comes after the removals that began before it, as when the user undoes one.
    let isPutBack = stack.layers.contains { $0.token < draft.token && $0.hides(in: draft.feed) }
    stack.layers.removeAll { $0.token == draft.token || $0.token < draft.token && $0.hides(in: draft.feed) }

    let isBack = isPutBack || values[itemID]?.version.isRemoved == true
    if hasNewValue {
      version.asOf = clock.now
      noteCacheability(of: itemID, isCacheable: draft.feed.isCacheable, isFromPage: false)
      // A temporary ID is in no page, and is not worth remembering.
      if values[id]?.version.item == nil {
        commitNewRow(version, of: itemID)
      } else {
        commit(version, for: id)
      }
    }
    let followers = pending.followers.removeValue(forKey: draft.token)?.map { $0.placement } ?? []
    version = values[itemID]?.version ?? version
    let later = isBack ? nil : laterPlacement(of: itemID, than: draft, hasNewID: itemID != id)
    let placement = later ?? place(draft, version: version, id: itemID, before: followers, isBack: isBack)
    changePending(of: id, becoming: itemID) { $0 = stack }
    guard let target = placement.target, let item = version.item else {
      for member in members(of: draft.feed) { post(.draft(.remove(id)), to: member) }
      return
    }

    let isPlacedNow = later == nil
    for member in members(of: draft.feed) {
      if !followers.isEmpty {
        // A list that has loaded since the draft stepped in may not reach as far as the row's true place.
        let holdsPlace = (isPlacedNow ? placement.neighbour : itemID).map(member.holds) ?? true
        post(.draft(holdsPlace ? .put(item, itemID: itemID, for: id) : .remove(id)), to: member)
      }
      if isPlacedNow {
        post(.insert(item, itemID: itemID, target), giving: version, of: itemID, to: member, origin: .draft)
        // A row that is put back leaves its old place. So does a draft that a reply has put its follower
        // behind.
        if isBack || member.content?.shows(id, onWrongSideOf: target) == true {
          post(.move(item, itemID: itemID, target), giving: version, of: itemID, to: member)
        }
      }
      guard draft.isAlwaysVisible else { continue }
      showBeyondRows(version, of: itemID, at: .sent(to: draft.edge.direction, token: draft.token), in: member)
    }
    stepInDrafts(before: draft, sentAs: placement)
  }

  /// Where the app has put a draft's row while it was being sent, as by inserting its echo. That place
  /// stands.
  private func laterPlacement(of id: ID, than draft: Draft<Item, ID>, hasNewID: Bool) -> Placement<Item, ID>?
  {
    guard let last = draft.feed.placements.last(of: id), last.date > draft.begunAt else { return nil }
    // A dismissal of the draft's own ID would have ended the draft, had it not begun first.
    let stands = last.target == nil ? hasNewID : !last.version.lacksValue
    return stands ? last : nil
  }

  /// Comes after the pending edits of a draft's row, which was `id`, have changed.
  func follow(_ draft: Draft<Item, ID>, from id: ID) {
    let newID = pending.row(of: draft.token)
    guard newID != id else { return }
    if pending.followers[draft.token] != nil {
      let renaming = newID.flatMap { new in
        pending[new]?.base?.item.map { ListEdit.put($0, itemID: new, for: id) }
      }
      for member in members(of: draft.feed) { post(.draft(renaming ?? .remove(id)), to: member) }
    }
    guard newID == nil else { return }
    pending.followers[draft.token] = nil
    draft.feed.drafts[draft.edge.direction].removeAll { $0 == draft.token }
  }

  private func place(
    _ draft: Draft<Item, ID>, version: Version, id: ID, before followers: [Placement<Item, ID>], isBack: Bool
  ) -> Placement<Item, ID> {
    let (feed, side) = (draft.feed, draft.edge.direction)
    let loaded = members(of: feed).filter { $0.loadedContent != nil }
    // A reply may have brought the row already. It then stays where the server put it, and only earlier pages
    // lack it.
    let brought = loaded.compactMap { $0.content }.filter { $0.hasFromReply(id) }.compactMap { $0.row(id) }
    let seenAt = isBack ? nil : brought.map { $0.valueDate }.min()

    // One that has since been moved or removed says nothing of the draft's place.
    let follower = followers.first {
      feed.placements.last(of: $0.id)?.date == $0.date && isKnownToExist($0.id, in: loaded)
        && $0.date < seenAt ?? clock.now
    }
    let edge = InsertionTarget<ID>.edge(loaded.first?.edge(side) ?? draft.edge)
    let target = follower.map { .beside($0.id, side.opposite) } ?? edge
    guard let seenAt else { return feed.placeNew(version, of: id, at: target, isBack: isBack) }
    let date = Date(timeIntervalSinceReferenceDate: seenAt.timeIntervalSinceReferenceDate.nextDown)
    let placement = Placement(id: id, version: version, date: date, target: target, isMove: false)
    feed.place(placement)
    return placement
  }

  /// A row that no list holds may be in doubt because its removal has been forgotten.
  private func isKnownToExist(_ id: ID, in members: [Member]) -> Bool {
    guard let version = find(id), version.item != nil else { return false }
    return !version.isInDoubt || members.contains { $0.holds(id) }
  }

  private func stepInDrafts(before sent: Draft<Item, ID>, sentAs placement: Placement<Item, ID>) {
    let side = sent.edge.direction
    for token in sent.feed.drafts[side].prefix(while: { $0 < sent.token }) {
      let all = pending.followers[token, default: []] + [(sent.token, placement)]
      let followers = Array(all.sorted { $0.token < $1.token }.prefix(8))
      pending.followers[token] = followers
      guard let id = pending.row(of: token), let item = pending[id]?.base?.item else { continue }
      // A list that has loaded since it first stepped in shows it beyond the rows again, and may lack some of
      // them.
      for follower in followers.map({ $0.placement.id }) + [placement.id] {
        let edit = ListEdit.insert(item, itemID: id, .beside(follower, side.opposite))
        for member in members(of: sent.feed) { post(.draft(edit), to: member) }
      }
    }
  }
}
