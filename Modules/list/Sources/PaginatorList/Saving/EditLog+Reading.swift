import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Reading goes one record at a time:
///
/// 1. The index, which has hints of the edits on each shelf.
/// 2. The shelves that a waiting page may need, so that a launch shows rows without reading every edit.
/// 3. The rest, once something has been shown or edited.
///
/// Whatever is lost or cannot be read makes the pages from before this launch stale.
extension EditLog {
  func lacks(hints: [EditHint]) -> Bool {
    stage == .needsIndex || stage == .hasIndex && shelves.hasUnread(for: hints)
  }

  /// Lets the waiters go that have what they need, and begins the next read.
  func readOn() {
    let all = waiters
    waiters = []
    for waiter in all {
      if lacks(hints: waiter.hints) { waiters.append(waiter) } else { Visit.afterwards(waiter.retry) }
    }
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
      let index = root == nil && isBesidePages ? LogIndex() : root.flatMap(LogIndex.init)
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
    goOn(fromTimeOf: index)
    if !isWhole { noteLoss() }
  }

  /// Has this launch's edits count as later than the saved ones, although the clock may have been set back between.
  ///
  ///     10:00  like; the index is written   |   9:00  launch, and unlike   9:01  the index is read
  ///
  /// The table's time jumps to 10:00, and the unlike is made again then.
  private func goOn(fromTimeOf index: LogIndex) {
    guard let table else { return }
    // Shared items that have lost their own index could not know of it.
    if index.writtenAt > table.clock.now { table.log?.noteEarlierLaunch(until: index.writtenAt) }
    noteEarlierLaunch(until: index.writtenAt)
    table.clock.pass(index.writtenAt)
    table.clock.note(aheadUntil: index.aheadUntil)
    // Only until the index is first read do the shelves have nothing but this launch's edits.
    guard !hasReadIndex else { return }
    hasReadIndex = true
    let edits = shelves.all
    guard let first = edits.first, first.date < earlierWrittenAt ?? index.writtenAt else { return }
    // All of them, so that they keep their order.
    for edit in edits { table.redate(edit, in: feed) }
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
      if isDamaged {
        noteLoss()
        doubtEdits(thatMayBeReplacedOn: key)
      }
      // With no index, only the edits themselves show how late the earlier launch's clock was.
      if hasLoss, let latest = edits.map({ $0.date }).max() { noteEarlierLaunch(until: latest) }
      shelves.adopt(edits, shelf: key)
      // Left as it is, it would make the pages stale again in every launch.
      if isDamaged { shelves.empty(key) }
      table?.restore(edits, from: feed)
    }
  }

  /// The edits that were read before a shelf turned out to be damaged, which may have had later ones of their items.
  private func doubtEdits(thatMayBeReplacedOn shelf: String) {
    let hints = shelves.index.labels[shelf]?.hints
    for edit in shelves.all where edit.hint != .everyPage && hints?.contains(edit.hint) != false {
      if table?.values[edit.id]?.version.asOf ?? .distantFuture <= openedAt { table?.doubt(edit.id) }
    }
  }

  func noteLoss() {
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
}
