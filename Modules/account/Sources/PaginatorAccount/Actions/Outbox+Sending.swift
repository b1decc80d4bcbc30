import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// How actions are sent, and how they end.
extension Outbox {
  /// How long after one handler the next is expected. Until then, an action that has none holds up all later ones.
  private static var handlersDelay: Duration { .seconds(1) }
  private static var rereadDelay: Duration { .seconds(10) }
  private static let backoff = PaginatorRetryPolicy.exponential(
    maxAttempts: .max, baseDelay: .milliseconds(500), maxDelay: .seconds(60),
    maxRetryAfter: .seconds(Int64.max))

  /// Begins the attempt whose turn it is, or sets the timer for it.
  func sendNext() {
    timer?.cancel()
    guard attempt == nil, let account, !kinds.isEmpty else { return }
    // A file that is locked may be that of any action, and may name any draft.
    guard !hasLockedFiles else { return wake(after: Self.rereadDelay) { try? $0.readFiles() } }
    let now = clock.uptime
    for action in actions {
      switch action.state {
      case .unhandled where now < lastHandlerAt + Self.handlersDelay:
        return wake(after: lastHandlerAt + Self.handlersDelay - now)
      case .waiting where now < action.nextAttemptAt: return wake(after: action.nextAttemptAt - now)
      case .waiting: return send(action, for: account)
      default: continue
      }
    }
  }

  /// It goes last, with the actions that are held behind it. The server may have later ones by now, so any other place
  /// would show another order than the server gets.
  func retry(_ key: UUID) {
    change { outbox in
      guard let action = outbox.action(key), action.record?.refusal?.isFinal == false else { return }
      action.record?.refusal = nil
      action.failure = nil
      let moving = outbox.actions.drop { $0 !== action }.filter { $0 === action || $0.isHeld }
      for later in moving { later.record?.turn = outbox.files.newTurn() }
      // From the last, so that a kill leaves none of them before a draft that it needs.
      for later in moving.reversed() { outbox.files.change(later.file, to: later.record) }
      outbox.actions.sort { $0.turn < $1.turn }
      outbox.showAgain { $0 === action }
      outbox.findHeldActions()
    }
  }

  func discard(_ key: UUID) {
    change { outbox in
      guard let action = outbox.action(key) else { return }
      action.isUnwanted = true
      if !action.isSending { outbox.drop(action) }
    }
  }

  private func action(_ key: UUID) -> SavedAction? {
    try? readFilesOnce()
    return actions.first { $0.file.key == key }
  }

  private func wake(after delay: Duration, _ work: @escaping @Sendable (Outbox) -> Void = { _ in }) {
    timer = clock.schedule(after: delay) { [weak self] in self?.change(work) }
  }

  private func send(_ action: SavedAction, for account: PagedAccount) {
    guard let handler = action.handler, let value = action.decoded?.action else { return }
    if let error = Result(catching: files.shelf.checkIsOpen).failure {
      postpone(action, after: PaginatorError(ofStore: error))
      return sendNext()
    }
    action.isSending = true
    action.mayBeOnServer = true
    let (key, begunAt) = (action.file.key, clock.timestamp())
    // It keeps the account, so that an answer is recorded although the app has let that go.
    attempt = PaginatorExecution(running: { try await handler(value, key) }) { result in
      account.outbox.change { outbox in
        guard let action = outbox.action(key) else { return }
        switch result {
        case .success(let reply): outbox.commit(action, as: reply, requestedAt: begunAt, in: account)
        case .failure(let error): outbox.fail(action, with: PaginatorError(sourceError: error), in: account)
        }
      }
    }
  }

  // MARK: - Success

  private func commit(
    _ action: SavedAction, as reply: (any AnyServersItem)?, requestedAt: Date, in account: PagedAccount
  ) {
    let name = reply?.name
    let draft = action.edits.first { $0.isDraft && $0.item.type == name?.type }
    let repeatedSince = action.mayBeInRows ? action.record?.date : nil
    account.family.editTogether {
      var isDraftReplaced = false
      for (edit, handle) in action.shown {
        let isOfReply = edit.item == draft?.item || action.record?.currentName(of: edit.item) == name
        let takesReply = edit.setsValue && isOfReply
        edit.commit(handle, as: takesReply ? reply : nil, repeatedSince: repeatedSince, in: account)
        if takesReply, edit.isDraft, handle != nil { isDraftReplaced = true }
      }
      reply?.put(insteadOf: isDraftReplaced ? nil : draft, requestedAt: requestedAt, in: account)
    }
    action.noteTaken()
    var followers: Set<UUID> = []
    if let draft, let name, name != draft.item {
      followers = follow(.init(draft: draft.item, id: name.id), of: action)
    }

    // If the edits cannot be saved, their log has the next launch find the pages stale.
    account.flushEdits { [key = action.file.key, followers] _ in
      account.outbox.change { $0.conclude(key, followedBy: followers) }
    }
  }

  /// Gives the keys of the actions that name the draft. Their pending edits have gone with its row already.
  private func follow(_ sent: ActionRecord.SentDraft, of sender: SavedAction) -> Set<UUID> {
    endedDrafts.note(.sent(sent.id), of: sent.draft)
    let followers = actions.filter { $0 !== sender && $0.items.contains(sent.draft) }
    for action in followers {
      action.record?.note(sent)
      decode(action)
    }
    if followers.contains(where: { !$0.itemsToBar.isEmpty }) { findHeldActions() }
    return Set(followers.map(\.file.key))
  }

  private func conclude(_ key: UUID, followedBy followers: Set<UUID>) {
    attempt = nil
    for action in actions where followers.contains(action.file.key) {
      files.change(action.file, to: action.record)
    }
    guard let index = actions.firstIndex(where: { $0.file.key == key }) else { return }
    files.change(actions.remove(at: index).file, to: nil)
  }

  // MARK: - Failure

  private func fail(_ action: SavedAction, with error: PaginatorError, in account: PagedAccount) {
    attempt = nil
    action.isSending = false
    // Its type may have got another handler meanwhile.
    decode(action)
    if action.isUnwanted { return drop(action) }
    let mayPass = error.isTransient || error.isOffline || error.code == .cancelled
    if mayPass { return postpone(action, after: error) }
    refuse(action, with: error, isFinal: false)
    findHeldActions()
  }

  private func postpone(_ action: SavedAction, after error: PaginatorError) {
    action.failure = error
    action.failureCount += 1
    var context = PaginatorRetryPolicy.Context(error: error)
    context.error.isTransient = true
    context.error.attempts = action.failureCount
    context.random = account?.config.paginator.random() ?? 0
    let delay = min(Self.backoff.decision(for: context).retryDelay ?? .seconds(60), .seconds(86_400))
    action.nextAttemptAt = clock.uptime + delay
  }

  private func refuse(_ action: SavedAction, with error: PaginatorError, isFinal: Bool) {
    let reason = error.reason ?? error.underlyingError.map { "\($0)" }
    action.failure = error
    action.record?.refusal = .init(code: error.code.rawValue, reason: reason, isFinal: isFinal)
    files.change(action.file, to: action.record)
    account?.family.editTogether { action.shown = [] }
  }

  private func drop(_ action: SavedAction) {
    for draft in action.drafts { endedDrafts.note(.discarded, of: draft) }
    for orphan in actions where orphan !== action && orphan.items.contains(where: action.drafts.contains) {
      refuse(orphan, with: PaginatorError(.cancelled, reason: EndedDrafts.discardedReason), isFinal: true)
    }
    account?.family.editTogether { action.shown = [] }
    actions.removeAll { $0 === action }
    files.discard(action.file)
    findHeldActions()
  }
}
