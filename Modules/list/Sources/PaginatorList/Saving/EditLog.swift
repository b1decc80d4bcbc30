import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Keeps a table's edits in a store: that of its shared items, or that of one feed. `Sendable` is guarded by the
/// table's lock.
///
/// Reading goes one record at a time:
///
/// 1. The index, which has hints of the edits on each shelf.
/// 2. The shelves that a waiting page may need, so that a launch shows rows without reading every edit.
/// 3. The rest, once something has been shown or edited.
///
/// Whatever is lost or cannot be read makes the pages from before this launch stale.
final class EditLog<Stored: Sendable, Value: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  typealias Edit = SavedEdit<Value, ID>
  typealias Record = PaginatorPage<Stored>

  private enum Stage {
    case needsIndex
    case hasIndex
    /// Nobody waits for it any more. It is read again when the next list comes.
    case failed
    case closed
  }

  let store: RecordStore<Stored>
  private let format: ShelfFormat<Stored, Value, ID>
  private let lock: TableLock
  private weak var table: ItemTable<Value, ID>?
  private let clock: any PaginatorClock
  /// Every edit of an earlier launch was made before this.
  private var openedAt: Date
  /// Nil if the store is that of shared items.
  private weak var feed: FeedEdits<Value, ID>?

  private var shelves = Shelves<Value, ID>()
  private var stage = Stage.needsIndex
  private var hasLoss = false
  private var isReading = false
  private var readsRest = false
  private var waiters: [(hints: [EditHint], retry: @Sendable () -> Void)] = []
  private var hasReadIndex = false
  /// When the index was written that this launch found, which its own saves have replaced since.
  private var earlierWrittenAt: Date?
  private var isSaveQueued = false
  /// The pages that the edits concern which are yet to be written, and those that are being written.
  private var unsaved = ConcernedPages<ID>()
  private var saving = ConcernedPages<ID>()
  private(set) var hasSaved = false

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

  func has(_ key: Edit.Key) -> Bool { shelves[key] != nil }

  /// Whether an edit of these items, or any placement, may be yet to be read.
  func lacks(_ ids: [ID]) -> Bool { !isWhollyRead && lacks(ids.map(EditHint.init).sorted()) }

  /// Calls `retry` once the edits of these items have been read. Returns false, and does not, if they have been.
  func wait(for ids: [ID], then retry: @escaping @Sendable () -> Void) -> Bool {
    guard !isWhollyRead else { return false }
    let hints = ids.map(EditHint.init).sorted()
    guard lacks(hints) else { return false }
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

  // MARK: - Reading

  private func lacks(_ hints: [EditHint]) -> Bool {
    stage == .needsIndex || stage == .hasIndex && shelves.firstUnread(for: hints) != nil
  }

  /// Lets the waiters go that have what they need, and begins the next read.
  private func readOn() {
    for waiter in waiters where !lacks(waiter.hints) { Visit.afterwards(waiter.retry) }
    waiters.removeAll { !lacks($0.hints) }
    guard !isReading, !isWhollyRead else { return }
    let wanted = waiters.first.flatMap { shelves.firstUnread(for: $0.hints) }
    let shelf = wanted ?? (readsRest ? shelves.unread.min() : nil)
    guard stage == .needsIndex || shelf != nil else { return }
    isReading = true
    if stage == .hasIndex, let shelf {
      Visit.afterwards { self.readShelf(shelf) }
    } else {
      Visit.afterwards(readIndex)
    }
  }

  private func readIndex() {
    store.read(.rootRecord) { [self] reading in
      guard case .success(let root) = reading else { return finishReading { self.stage = .failed } }
      // Most feeds have never been edited. Listing one's store would cost as much as its pages are many.
      let index = root == nil && format.identify != nil ? LogIndex() : root.flatMap(LogIndex.init)
      if let index, index.namesEveryShelf { return finishReading { self.adopt(index, isWhole: true) } }
      store.ids { [self] listing in
        guard case .success(let ids) = listing else { return finishReading { self.stage = .failed } }
        var found = index ?? LogIndex()
        for id in ids where LogIndex.isShelf(id.key) { found.labels[id.key] = LogIndex.Label() }
        finishReading { [found] in self.adopt(found, isWhole: index != nil) }
      }
    }
  }

  private func adopt(_ index: LogIndex, isWhole: Bool) {
    guard stage == .needsIndex else { return }
    stage = .hasIndex
    shelves.adopt(index)
    // The clock has been set back, which shared items that have lost their own index could not know.
    if index.writtenAt > table?.clock.now ?? .distantFuture {
      table?.log?.noteEarlierLaunch(until: index.writtenAt)
    }
    noteEarlierLaunch(until: index.writtenAt)
    table?.clock.pass(index.writtenAt)
    table?.clock.note(aheadUntil: index.aheadUntil)
    // Until the index is first read, the shelves have only this launch's edits.
    for edit in hasReadIndex ? [] : shelves.all where edit.date < earlierWrittenAt ?? index.writtenAt {
      table?.redate(edit, in: feed)
    }
    hasReadIndex = true
    if !isWhole { noteLoss() }
  }

  private func readShelf(_ key: String) {
    store.read(Self.id(key)) { [self] reading in
      if case .success(let record) = reading { return take(record, shelf: key) }
      // The shelf is given up only if the store works, as it does not on a phone that has just been locked.
      store.read(.rootRecord) { [self] probe in
        if case .success = probe { take(nil, shelf: key) } else { finishReading { self.stage = .failed } }
      }
    }
  }

  private func take(_ record: Record?, shelf key: String) {
    let (edits, isWhole) = record.map(format.unpack) ?? ([], false)
    let version = record?.metadata["version"].flatMap { Int($0) } ?? 0
    finishReading { [self] in
      guard shelves.unread.contains(key) else { return }
      let isDamaged = !isWhole || version < shelves.index.labels[key]?.version ?? 0
      if isDamaged { noteLoss() }
      // With no index, only the edits themselves show how late the earlier launch's clock was.
      if hasLoss, let latest = edits.map(\.date).max() { noteEarlierLaunch(until: latest) }
      shelves.adopt(edits, shelf: key)
      // Left as it is, it would make the pages stale again in every launch.
      if isDamaged { shelves.empty(key) }
      table?.restore(edits, from: feed)
    }
  }

  private func noteLoss() {
    hasLoss = true
    shelves.forget(until: openedAt)
  }

  fileprivate func noteEarlierLaunch(until date: Date) {
    openedAt = max(openedAt, date)
    guard hasLoss else { return }
    table?.clock.note(aheadUntil: date)
    noteLoss()
    queueSave()
  }

  private func finishReading(_ body: @escaping () -> Void) {
    guard let table = lock.run({ table }) else { return }
    table.whenFree { [self] in
      table.edit {
        isReading = false
        guard stage != .closed else { return }
        body()
        queueSave()
        readOn()
      }
    }
  }

  // MARK: - Saving

  private static func id(_ key: String) -> PageID { PageID(key: key, pageSize: PageID.rootRecord.pageSize) }

  private func queueSave() {
    if stage == .hasIndex { shelves.compact() }
    if let clock = table?.clock { shelves.noteTime(clock.now, aheadUntil: clock.aheadUntil) }
    guard shelves.hasChanges, !isSaveQueued, stage != .closed else { return }
    isSaveQueued = true
    hasSaved = true
    // Under the lock, so that it comes before the flush of anyone who has seen the edit.
    store.save(self)
  }
}

extension EditLog: RecordWriter {
  typealias Item = Stored

  /// The index goes first. Whatever then fails to follow, a later launch finds a shelf behind its label.
  func takeChanges(given root: Record?) -> [(id: PageID, record: Record?)] {
    let stored = root.flatMap(LogIndex.init)
    let (changes, index) = lock.run {
      isSaveQueued = false
      saving = unsaved
      unsaved = ConcernedPages()
      earlierWrittenAt = earlierWrittenAt ?? stored?.writtenAt ?? .distantPast
      if let stored {
        shelves.adopt(stored)
      } else if shelves.hasChanges || !shelves.index.labels.isEmpty {
        shelves.markAllUnsaved()
        if format.identify == nil { noteLoss() }
      }
      return (shelves.takeUnsaved(), shelves.index)
    }
    guard let changes else { return [] }

    // A store may keep the record that was requested later, so dates never fall.
    let date = max(clock.now, root?.requestedAt ?? .distantPast)
    func record(_ key: String, _ content: [Stored], _ metadata: [String: String]) -> (
      id: PageID, record: Record?
    ) {
      (Self.id(key), Record(content: content, key: key, metadata: metadata).with { $0.requestedAt = date })
    }
    let written = changes.written.map { key, version, edits in
      var (content, metadata) = format.pack(edits)
      metadata["version"] = "\(version)"
      return record(key, content, metadata)
    }
    return [record(PageID.rootRecord.key, [], index.metadata)] + written
      + changes.deleted.map { (Self.id($0), nil) }
  }

  func saveDidFail(_ ids: [PageID]) -> RecordFallback<Stored> {
    let concerned = lock.run {
      isSaveQueued = false
      // Until a save succeeds they stay unsaved, since a reply that is on its way may yet be stored without them.
      if !ids.isEmpty {
        shelves.markUnsaved(ids.map(\.key).filter(LogIndex.isShelf))
        unsaved = unsaved.joined(with: saving)
      }
      // The fallback may delete any of them.
      if !unsaved.isEmpty, format.identify != nil { shelves.markAllUnsaved() }
      return unsaved
    }
    guard !concerned.isEmpty else { return .none }
    guard let identify = format.identify else { return .removeRoot }
    return .outdatePages { id, page in
      // A shelf with an earlier value of the item would pass for its latest, just as a page would.
      id.isLocalRecord
        ? concerned.hasItem(in: page, identify: identify) : concerned.contains(page, identify: identify)
    }
  }
}
