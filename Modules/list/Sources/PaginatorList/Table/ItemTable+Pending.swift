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

  /// `draftItem` is given for an insert.
  func push(_ change: Stack.Change, token: Int, onto id: ID, draftItem: Item? = nil) {
    if pending[id] == nil { pending.put(Stack(on: find(id), at: clock.now), for: id) }
    // The app's own copy of an author must overrule no other.
    if let draftItem {
      ownEmbedding.takeCopies(in: draftItem, as: .undated)
    }
    if case .insert(let draft) = change { draft.feed.drafts[draft.edge.direction].append(token) }
    pending.setRow(id, of: token)
    changePending(of: id) { stack in
      stack.layers.append(.init(token: token, change: change))
      stack.draftItem = draftItem ?? stack.draftItem
    }
  }

  /// The handle keeps the feed or its list, so that a commit after its screen has closed is still saved.
  func handle(for token: Int, result: PagedEditResult, keeping feed: (any Sendable)?) -> PagedPendingEdit<
    Item
  > {
    PagedPendingEdit(result: result) { [self] final in
      end(token) { withExtendedLifetime(feed) { self.commit(token, as: final) } }
    } onRollBack: { [self] in
      end(token) { self.rollBack(token) }
    }
  }

  func rollBack(_ token: Int) {
    pending.overruled[token] = nil
    guard let id = pending.row(of: token) else { return }
    changePending(of: id) { stack in
      stack.layers.removeAll { $0.token == token }
      // The edits of a draft go with it.
      if stack.isUnsent, stack.layers.allSatisfy({ $0.draft == nil }) { stack.layers = [] }
    }
  }

  /// Drops the pending edits of a row that is gone. Their handles then do nothing.
  func endPendingEdits(of id: ID) { changePending(of: id) { $0.layers = [] } }

  /// Changes a row's pending edits, and has the lists show that. They go with the row if it gets another ID.
  func changePending(of id: ID, becoming newID: ID? = nil, _ change: (inout Stack) -> Void) {
    guard var stack = pending.take(id) else { return }
    let drafts = stack.layers.compactMap { $0.draft }
    change(&stack)
    let newID = newID ?? id
    // The server's row may have come, and been edited, before the temporary one could be replaced.
    if let other = pending.take(newID) {
      stack.layers = (stack.layers + other.layers).sorted { $0.token < $1.token }
    }
    for layer in newID == id ? [] : stack.layers where !layer.isCommitted {
      pending.setRow(newID, of: layer.token)
    }
    if !stack.isOver {
      stack.refresh()
      pending.put(stack, for: newID)
    }
    for changed in newID == id ? [id] : [id, newID] {
      for member in members { post(.pending(changed, pending[changed]?.row(in: member.feed)), to: member) }
      noteChange(of: changed)
    }
    for draft in drafts { follow(draft, from: id) }
  }

  private func end(_ token: Int, _ body: @escaping () -> Void) {
    lock.run {
      // During an event the row cannot be looked up, but then the end waits anyway.
      _ = whenFree(for: isInEvent ? nil : pending.row(of: token)) {
        self.edit {
          body()
          self.pending.setRow(nil, of: token)
        }
      }
    }
  }

  /// `final` is the server's form of the item.
  private func commit(_ token: Int, as final: Item?) {
    // The server has taken the edit, and only it can say what it made of that and the later one.
    if let id = pending.overruled.removeValue(forKey: token), final == nil { doubt(id) }
    guard let id = pending.row(of: token), var stack = pending[id],
      let index = stack.layers.firstIndex(where: { $0.token == token })
    else { return }
    let change = stack.layers[index].change
    switch change {
    case .update, .insert:
      let reply = final.flatMap { value(ofReply: $0, to: index, of: stack, id: id) }
      if let reply {
        guard let item = reply.item else { return rollBack(token) }
        ownEmbedding.editCopies(in: item, since: stack.begunAt)
        for token in stack.settle(index, as: reply) { pending.overruled[token] = identify(item) }
        stack.refresh()
      }
      if case .insert(let draft) = change { return send(draft, of: stack, id: id, isGiven: reply != nil) }
      if reply == nil {
        editCopies(in: stack, id: id, by: change)
        stack.layers[index].isCommitted = true
      }
      commitUpdate(of: stack, id: id)
    case .dismiss(let feed):
      rollBack(token)
      dismiss(id, from: feed, token: token)
    case .remove:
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

  /// What the server's reply to a layer makes of its row, which later edits may have overtaken. Nil if the reply adds
  /// nothing to the layer, which is then committed as it is.
  private func value(ofReply reply: Item, to index: Int, of stack: Stack, id: ID) -> Version? {
    var version = Version(item: withKnownFields(reply), asOf: clock.now)
    let newID = identify(reply)
    guard newID == id else {
      // Draft -1 is sent, its echo 7 comes, and 7 is liked or deleted. The reply is the first value that 7 had.
      let echoedAt = stack.layers[index].draft?.feed.placements.all(of: newID).first?.date ?? .distantPast
      guard let later = values.edit(of: newID, after: max(stack.begunAt, echoedAt))?.version else {
        version.isInDoubt = values.forgottenUntil > stack.begunAt
        return version
      }
      if !later.lacksValue { version.item = later.item }
      version.isInDoubt = later.isInDoubt
      return version
    }
    // A like is pending, and the text is updated. The reply to the like may have either text.
    guard let expected = stack.expectedReplies(to: index) else { return version }
    guard !areKnownEqual(version.item, expected.without) else { return nil }
    version.isInDoubt = !areKnownEqual(version.item, expected.withLaterEdits)
    return version
  }

  /// A pending update may have changed an item inside its row.
  private func editCopies(in stack: Stack, id: ID, by change: Stack.Change) {
    guard !ownEmbedding.links.isEmpty, case .update(let update) = change, let base = stack.base?.item else {
      return
    }
    let former = ownEmbedding.committed(base, id: id)
    var item = former
    update(&item)
    ownEmbedding.editCopies(in: item, formerly: former, since: stack.begunAt)
  }

  private func commitUpdate(of stack: Stack, id: ID) {
    guard var version = stack.base else {
      // The row has not come, so the server is asked for it when it does.
      doubt(id)
      return changePending(of: id) { $0 = stack }
    }
    version.asOf = clock.now
    if !stack.isUnsent { commit(version, for: id) }
    changePending(of: id, becoming: version.item.map(identify)) { $0 = stack }
  }
}
