import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Keeps a table's edits in a store: that of its shared items, or that of one feed. `Sendable` is guarded by the
/// table's lock.
final class EditLog<Stored: Sendable, Value: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  typealias Edit = SavedEdit<Value, ID>
  typealias Record = PaginatorPage<Stored>

  enum Stage {
    case needsIndex
    case hasIndex
    /// Nobody waits for it any more. It is read again with the next list or save.
    case failed
    case closed
  }

  let store: RecordStore<Stored>
  let format: ShelfFormat<Stored, Value, ID>
  let lock: TableLock
  weak var table: ItemTable<Value, ID>?
  let clock: any PaginatorClock
  /// Every edit of an earlier launch was made before this.
  var openedAt: Date
  /// Nil if the store is that of shared items.
  weak var feed: FeedEdits<Value, ID>?

  var shelves = Shelves<Value, ID>()
  var stage = Stage.needsIndex
  var hasLoss = false
  var isReading = false
  var readsRest = false
  var waiters: [(hints: [EditHint], retry: @Sendable () -> Void)] = []
  var hasReadIndex = false
  /// When the index was written that this launch found, which its own saves have replaced since.
  var earlierWrittenAt: Date?
  var isSaveQueued = false
  /// The pages that the edits concern which are yet to be written, and those that are being written.
  var unsaved = ConcernedPages<ID>()
  var saving = ConcernedPages<ID>()
  var hasSaved = false

  init(
    _ store: RecordStore<Stored>, format: ShelfFormat<Stored, Value, ID>, of table: ItemTable<Value, ID>,
    feed: FeedEdits<Value, ID>?, openedAt: Date
  ) {
    self.store = store
    self.format = format
    lock = table.lock
    self.table = table
    clock = table.clock.source
    self.openedAt = openedAt
    self.feed = feed
  }

  /// Pages from before this date may lack an edit.
  var doubtedUntil: Date { max(shelves.index.forgottenUntil, stage == .failed ? openedAt : .distantPast) }

  /// Whether nothing more is to be expected of the store.
  var isWhollyRead: Bool { stage != .needsIndex && (stage != .hasIndex || shelves.unread.isEmpty) }

  /// Whether the store is a feed's. Its pages go before its index does, so a missing index there is no loss.
  var isBesidePages: Bool { format.identify != nil }

  func has(_ key: Edit.Key) -> Bool { shelves[key] != nil }

  /// Whether an edit of these items, or any placement, may be yet to be read.
  func lacks(_ ids: [ID]) -> Bool { !isWhollyRead && lacks(hints: ids.map(EditHint.init).sorted()) }

  /// Calls `retry` once the edits of these items have been read. Returns false, and does not, if they have been.
  func wait(for ids: [ID], then retry: @escaping @Sendable () -> Void) -> Bool {
    guard !isWhollyRead else { return false }
    let hints = ids.map(EditHint.init).sorted()
    guard lacks(hints: hints) else { return false }
    waiters.append((hints, retry))
    readOn()
    return true
  }

  func readRest() {
    guard !readsRest else { return }
    readsRest = true
    readOn()
  }

  func open() {
    if stage == .failed { stage = .needsIndex }
    readOn()
  }

  func save(_ edit: Edit) {
    // A feed in no group outlives a logout, and must not get the account's late edits.
    guard table?.isClosed != true else { return }
    // A row that is removed twice is known only the first time.
    let witnesses = edit.witnesses.isEmpty ? shelves[edit.key]?.witnesses : nil
    shelves.add(witnesses.map { Edit(edit.content, witnesses: $0) } ?? edit)
    unsaved.add(edit)
    // A row that the app has inserted is in no stored page, but comes into the one that has its place.
    for earlier in edit.mayHaveBeenPlaced ? feed?.placements.all(of: edit.id) ?? [] : [] {
      unsaved.add(Edit(.place(earlier)))
    }
    readRest()
    queueSave()
  }

  /// `date` is how far edits have been forgotten by now.
  func forget(_ key: Edit.Key, until date: Date) {
    guard shelves[key] != nil else { return }
    shelves.remove(key)
    shelves.forget(until: date)
    queueSave()
  }

  /// The store's pages may now be dated later than edits that are yet to come, which the next launch must know.
  func noteClockWasSetBack() {
    shelves.markUnsaved([])
    queueSave()
  }

  /// The store is being emptied, with its pages.
  func noteClear() {
    shelves = Shelves()
    unsaved = ConcernedPages()
    // A save that is queued comes before the clear.
    isSaveQueued = false
    stage = .hasIndex
    readOn()
  }

  func close() {
    shelves = Shelves()
    stage = .closed
    readOn()
  }
}
