import Foundation
import PaginatorAsync

/// How pending edits begin and end.
extension ItemTable {
  typealias Stack = PendingStack<Item, ID>

  /// Begins a pending update, removal or dismissal.
  func begin(_ change: Stack.Change, of id: ID, from home: Member?) -> PagedPendingEdit<Item> {
    let token = lock.run(newNumber)
    let result = edit(id, from: home) { self.push(change, token: token, onto: id) }
    return handle(for: token, result: result, keeping: home?.feed)
  }

  func push(_ change: Stack.Change, token: Int, onto id: ID) {
    if pending[id] == nil { pending.put(Stack(on: find(id), at: clock.now), for: id) }
    if case .insert(let draft) = change { draft.feed.drafts[draft.edge.direction].append(token) }
    changePending(of: id) { $0.layers.append(.init(token: token, change: change)) }
  }

  /// The handle keeps the feed, so that a commit after its screen has closed is still saved.
  func handle(for token: Int, result: PagedEditResult, keeping feed: Feed?) -> PagedPendingEdit<Item> {
    PagedPendingEdit(result: result) { [self] final in
      end(token) { withExtendedLifetime(feed) { self.commit(token, as: final) } }
    } onRollBack: { [self] in
      end(token) { self.rollBack(token) }
    }
  }

  func rollBack(_ token: Int) {
    guard let id = pending.row(of: token) else { return }
    let draft = pending.draft(token)?.draft
    changePending(of: id) { stack in
      stack.layers.removeAll { $0.token == token }
      // The edits of a draft go with it.
      if draft != nil, stack.origin == nil, !stack.isUnsent { stack.layers = [] }
    }
    if let draft { landDrafts(in: draft.feed, at: draft.edge.direction) }
  }

  /// Drops the pending edits of a row that is gone. Their handles then do nothing.
  func endPendingEdits(of id: ID) {
    guard let drafts = pending[id]?.layers.compactMap(\.draft) else { return }
    changePending(of: id) { $0.layers = [] }
    for draft in drafts { landDrafts(in: draft.feed, at: draft.edge.direction) }
  }

  /// Changes a row's pending edits, and has the lists show that. They go with the row if it gets another ID.
  func changePending(of id: ID, becoming newID: ID? = nil, _ change: (inout Stack) -> Void) {
    guard var stack = pending.take(id) else { return }
    change(&stack)
    let newID = newID ?? id
    // The server's row may have come, and been edited, before the temporary one could be replaced.
    if let other = pending.take(newID) {
      stack.layers = (stack.layers + other.layers).sorted { $0.token < $1.token }
    }
    if !stack.isOver {
      stack.refresh()
      pending.put(stack, for: newID)
    }
    for changed in newID == id ? [id] : [id, newID] {
      for member in members { post(.pending(changed, pending[changed]?.row(in: member.feed)), to: member) }
      tellObservers(of: changed)
    }
  }

  private func end(_ token: Int, _ body: @escaping () -> Void) {
    lock.run {
      // During an event the row cannot be looked up, but then the end waits anyway.
      _ = whenFree(for: isInEvent ? nil : pending.row(of: token)) { self.edit(body) }
    }
  }

  /// `final` is the server's form of the item.
  private func commit(_ token: Int, as final: Item?) {
    guard let id = pending.row(of: token), let stack = pending[id],
      let index = stack.layers.firstIndex(where: { $0.token == token })
    else { return }
    switch stack.layers[index].change {
    case .update: commitUpdate(at: index, of: stack, id: id, as: final)
    case .insert(let draft): send(draft, at: index, of: stack, id: id, as: final)
    case .dismiss(let feed):
      rollBack(token)
      if pending[id]?.draft(in: feed)?.token ?? 0 < token { dismiss(id, from: feed) }
    case .remove:
      // If the user has put the row back since, only the edits before that end with it.
      guard let back = stack.layers[index...].firstIndex(where: { $0.draft != nil }) else {
        return remove(id)
      }
      remove(id, keepsPending: true)
      changePending(of: id) { stack in
        stack.layers.removeFirst(back)
        stack.origin = nil
      }
    }
  }

  private func commitUpdate(at index: Int, of stack: Stack, id: ID, as final: Item?) {
    var stack = stack
    if let final {
      stack.settle(index, as: Version(item: final, asOf: clock.now))
    } else {
      stack.layers[index].isCommitted = true
    }
    guard !stack.isUnsent else { return changePending(of: id, becoming: final.map(identify)) { $0 = stack } }
    guard var version = stack.origin else {
      // The row has not come, so the server is asked for it when it does.
      doubt(id)
      return changePending(of: id) { $0 = stack }
    }
    // With nothing else pending, the value on screen is the one to keep, and no closure need run again.
    version.item = final == nil && stack.isOver ? stack.shown : stack.durable?.item
    version.asOf = clock.now
    version.isInDoubt = stack.isInDoubt
    commit(version, for: id)
    changePending(of: id, becoming: version.item.map(identify)) { $0 = stack }
  }

  private func send(_ draft: Draft<Item, ID>, at index: Int, of stack: Stack, id: ID, as final: Item?) {
    guard let given = final ?? draft.item else { return }
    var stack = stack
    stack.settle(index, as: Version(item: given, asOf: clock.now))
    let item = stack.durable?.item ?? given
    let (itemID, version) = (identify(item), Version(item: item, asOf: clock.now))
    draft.isBack = values[itemID]?.version.isRemoved == true
    // A temporary ID is in no page, and is not worth remembering.
    if values[id]?.version.item == nil { commitNewRow(version, of: itemID) } else { commit(version, for: id) }
    changePending(of: id, becoming: itemID) { $0 = stack }
    landDrafts(in: draft.feed, at: draft.edge.direction)

    // Those that wait are saved in their order, since the app may not live to see the end of the one before them.
    for token in draft.feed.drafts[draft.edge.direction] where token >= draft.token {
      guard let (id, waiting) = pending.draft(token), waiting.item == nil else { continue }
      place(waiting, id: id)
    }
  }

  /// Puts the sent drafts at one end into their feed, as far as the first that is still pending.
  private func landDrafts(in feed: Feed, at side: PageDirection) {
    while let token = feed.drafts[side].first {
      let found = pending.draft(token)
      guard found?.draft.item == nil else { return }
      feed.drafts[side].removeFirst()
      guard let (id, draft) = found else { continue }
      changePending(of: id) { $0.layers.removeAll { $0.token == token } }
      guard let placement = place(draft, id: id), let item = placement.version.item else { continue }
      show(placement, in: feed)
      // Held back now, it would vanish just as it is sent.
      for member in members(of: feed) where draft.isAlwaysVisible {
        post(.sent(item, id, .beyond(side, token: token), valueDate: placement.version.asOf), to: member)
      }
    }
  }

  /// Puts a sent draft at its end of the feed, in the pages that were requested before the server had it.
  @discardableResult
  private func place(_ draft: Draft<Item, ID>, id: ID) -> Placement<Item, ID>? {
    guard let version = values[id]?.version, version.item != nil else { return nil }
    let loaded = members(of: draft.feed).filter { $0.machine?.content.hasLoaded == true }
    let target = InsertionTarget<ID>.edge(loaded.first?.edge(draft.edge.direction) ?? draft.edge)
    // A reply has brought the row already. It stays where the server put it.
    let seenAt = loaded.compactMap { $0.machine?.content.timeline.rows[id]?.asOf }.min()
    guard let seenAt, !draft.isBack else {
      clock.tick()
      return draft.feed.placeNew(version, of: id, at: target, isBack: draft.isBack)
    }
    let date = Date(timeIntervalSinceReferenceDate: seenAt.timeIntervalSinceReferenceDate.nextDown)
    let placement = Placement(id: id, version: version, date: date, target: target, isMove: false)
    draft.feed.place(placement)
    return placement
  }
}
