import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// An account's actions. Each goes through these steps:
///
/// 1. Its file is written. Only then do its edits begin, as pending ones.
/// 2. In its turn, its handler runs, again and again until the server takes or refuses it.
/// 3. If it is taken, its edits are committed, and later actions are given the server's ID for its draft.
/// 4. Once those edits are saved, so are those actions. Its file is deleted, and the next action has its turn.
///
/// A kill before the end of step 4 leaves the file, so the next launch begins again at the edits of step 1.
///
/// This file has step 1. All runs on the account's queue, which guards `Sendable`. So a list's first rows, which wait on
/// that queue too, come with the edits of the saved actions.
final class Outbox: @unchecked Sendable {
  typealias Observer = @Sendable ([PagedSavedAction]) -> Void

  let clock: any PaginatorClock
  weak var account: PagedAccount?
  var files: ActionFiles
  /// Oldest first.
  var actions: [SavedAction] = []
  var kinds: [String: ActionKind] = [:]
  var endedDrafts = EndedDrafts()
  /// The attempt that is running, or whose edits are being saved.
  var attempt: PaginatorExecution?
  var timer: PaginatorExecution?
  /// By the clock's uptime.
  private(set) var lastHandlerAt = Duration.zero

  private(set) var hasLockedFiles = false

  private let housekeeping: Housekeeping
  private let group: PaginatorGroup
  private let observers = Locked<[UUID: Observer]>([:])
  private var hasListedFiles = false
  /// The items that a new action would be held for.
  private var barredItems: Set<ItemName> = []
  /// The drafts among them that do not show.
  private var hiddenDrafts: Set<ItemName> = []

  init(
    on shelf: any ActionShelf, housekeeping: Housekeeping, group: PaginatorGroup, clock: any PaginatorClock
  ) {
    files = ActionFiles(on: shelf)
    self.housekeeping = housekeeping
    self.group = group
    self.clock = clock
    group.eraseOnPurge("actions") { [weak self] completion in
      housekeeping.later { [weak self] in
        self?.close()
        completion(Result(catching: shelf.erase))
      }
    }
  }

  /// Runs `work` on the queue, and then goes on with whatever that has made possible.
  func change(_ work: @escaping @Sendable (Outbox) -> Void) {
    housekeeping.later { [self] in
      guard !group.isPurged else { return }
      work(self)
      goOn()
    }
  }

  // MARK: - What the account asks

  func add(_ kind: ActionKind) {
    change { outbox in
      try? outbox.readFilesOnce()
      outbox.lastHandlerAt = outbox.clock.uptime
      outbox.learn(kind)
    }
  }

  func accept(
    _ action: some PagedAction, for account: PagedAccount,
    completion: @escaping @Sendable (Result<UUID, PaginatorError>) -> Void
  ) {
    housekeeping.later { [self] in
      let result = Result { try save(action, in: account) }
      goOn()
      completion(result.mapError(PaginatorError.init(ofStore:)))
    }
  }

  func list(completion: @escaping @Sendable (Result<[PagedSavedAction], PaginatorError>) -> Void) {
    housekeeping.later { [self] in
      let result = Result(catching: readFiles)
      goOn()
      completion(result.map { actions.map(\.summary) }.mapError(PaginatorError.init(ofStore:)))
    }
  }

  func observe(_ observer: @escaping Observer) -> PaginatorExecution {
    let id = UUID()
    observers.withLock { $0[id] = observer }
    housekeeping.later { [self] in
      try? readFilesOnce()
      goOn()
    }
    return .observation { [observers] in _ = observers.withLock { $0.removeValue(forKey: id) } }
  }

  func listDidOpen(_ name: [String]) {
    housekeeping.later { [self] in showAgain { $0.edits.contains { $0.list == name } } }
  }

  /// Takes in the actions that an extension has saved, and cuts short every wait but one that the server has asked for.
  func resume() {
    change { outbox in
      if !outbox.kinds.isEmpty { try? outbox.readFiles() }
      _ = outbox.files.repeatFailures()
      for action in outbox.actions where action.failure?.retryAfter == nil {
        action.nextAttemptAt = .zero
        action.failureCount = 0
      }
    }
  }

  /// Waits for the work so far, and repeats what has failed.
  func finish(done: @escaping Done) { housekeeping.later { [self] in done(files.repeatFailures()) } }

  // MARK: - Reading and saving

  func readFilesOnce() throws { if !hasListedFiles { try readFiles() } }

  /// Reads the files that are new, and those that the system would not give before.
  func readFiles() throws {
    guard !group.isPurged else { return }
    let known = actions.filter { $0.unreadable?.isTransient != true }
    let found = try files.list(except: Set(known.map(\.file))).compactMap { files.read($0) }
    if !hasListedFiles { lastHandlerAt = clock.uptime }
    hasListedFiles = true
    actions = (known + found).sorted { $0.turn < $1.turn }
    for action in found { decode(action) }
    let decoded = Set(found.filter { $0.decoded != nil }.map(\.file))
    showAgain { decoded.contains($0.file) }
    findHeldActions()
  }

  func decode(_ action: SavedAction) {
    if let kind = action.record.flatMap({ kinds[$0.type] }) { action.decode(as: kind) }
  }

  private func learn(_ kind: ActionKind) {
    let name = kind.type.savedName
    let isNew = kinds.updateValue(kind, forKey: name).map { $0.type != kind.type } ?? true
    // One that the server has just taken must not show again.
    for action in actions where action.record?.type == name && !action.isSending { action.decode(as: kind) }
    if isNew { showAgain { $0.record?.type == name } }
    findHeldActions()
  }

  private func save(_ given: some PagedAction, in account: PagedAccount) throws -> UUID {
    guard !group.isPurged else { throw PaginatorError(.purged) }
    try readFilesOnce()
    let type = type(of: given)
    if kinds[type.savedName] == nil { learn(ActionKind(type)) }
    let record = try record(of: given, in: account)
    let action = SavedAction(record, in: try files.add(record), isNew: true)
    endedDrafts.forget(record.drafts)
    decode(action)
    actions.append(action)
    findWhetherHeld(action)
    account.family.editTogether { show(action, in: account) }
    return action.file.key
  }

  private func record(of action: some PagedAction, in account: PagedAccount) throws -> ActionRecord {
    var record: ActionRecord
    let edits: [any ActionEdit]
    do {
      record = try ActionRecord(of: action, at: clock.timestamp())
      edits = try ActionKind(type(of: action)).decode(record).edits
    } catch {
      throw PaginatorError(
        .invalidAction, reason: "\(type(of: action)) does not encode and decode", underlyingError: error)
    }
    record.items = edits.map(\.item)
    record.drafts = edits.filter(\.isDraft).map(\.item)
    if let problem = edits.compactMap({ $0.problem(in: account) }).first ?? problem(withDraftsOf: record) {
      throw PaginatorError(.invalidAction, reason: problem)
    }
    // The user may have begun a reply while its post was a draft.
    for item in Set(record.items).subtracting(record.drafts) {
      if case .sent(let id)? = endedDrafts[item] { record.note(.init(draft: item, id: id)) }
    }
    return record
  }

  private func problem(withDraftsOf record: ActionRecord) -> String? {
    if record.drafts.contains(where: { draft in actions.contains { $0.drafts.contains(draft) } }) {
      return "a saved action has a draft with the same ID; give each draft an ID of its own"
    }
    let isOrphan = record.items.contains { endedDrafts[$0] == .discarded && !record.drafts.contains($0) }
    return isOrphan ? EndedDrafts.discardedReason : nil
  }

  // MARK: - Showing

  /// Begins anew the edits of the first action that matches, and of all later ones, so that they keep their order.
  func showAgain(from matches: (SavedAction) -> Bool) {
    guard let account, let first = actions.firstIndex(where: matches) else { return }
    account.family.editTogether {
      for action in actions[first...].reversed() { action.shown = [] }
      for action in actions[first...] { show(action, in: account) }
    }
  }

  private func show(_ action: SavedAction, in account: PagedAccount) {
    action.mayBeInRows = action.mayBeOnServer
    action.shown = action.edits.map { ($0, $0.begin(in: account)) }
  }

  func findHeldActions() {
    barredItems = []
    hasLockedFiles = actions.contains { $0.unreadable?.isTransient == true }
    hiddenDrafts = []
    let wereHidden = Set(actions.filter(\.lacksDraft).map(\.file))
    actions.forEach(findWhetherHeld)
    showAgain { $0.lacksDraft != wereHidden.contains($0.file) }
  }

  private func findWhetherHeld(_ action: SavedAction) {
    action.isHeld = action.items.contains(where: barredItems.contains)
    barredItems.formUnion(action.itemsToBar)
    action.lacksDraft = action.items.contains(where: hiddenDrafts.contains)
    if action.lacksDraft || action.record?.refusal != nil { hiddenDrafts.formUnion(action.drafts) }
  }

  private func goOn() {
    if !group.isPurged { sendNext() }
    let listening = observers.withLock { Array($0.values) }
    // An outbox that could not be read must not pass for an empty one.
    guard !listening.isEmpty, hasListedFiles || group.isPurged else { return }
    let summaries = actions.map(\.summary)
    for observer in listening { observer(summaries) }
  }

  private func close() {
    attempt?.cancel()
    timer?.cancel()
    actions = []
    kinds = [:]
    endedDrafts = EndedDrafts()
    files = ActionFiles(on: files.shelf)
    goOn()
  }
}
