import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How changed shelves reach the store, and what becomes of its pages if they do not.
extension EditLog: RecordWriter {
  typealias Item = Stored

  static func id(_ key: String) -> PageID { PageID(key: key, pageSize: PageID.rootRecord.pageSize) }

  func queueSave() {
    if stage == .hasIndex { shelves.compact() }
    if let clock = table?.clock { shelves.noteTime(clock.now, aheadUntil: clock.aheadUntil) }
    guard shelves.hasChanges, !isSaveQueued, stage != .closed else { return }
    isSaveQueued = true
    hasSaved = true
    // Under the lock, so that it comes before the flush of anyone who has seen the edit.
    store.save(self)
  }

  /// The index goes first. Whatever then fails to follow, a later launch finds a shelf behind its label.
  func takeChanges(given root: Record?) -> [(id: PageID, record: Record?)] {
    let stored = root.flatMap(LogIndex.init)
    let (changes, index) = lock.run {
      isSaveQueued = false
      // The store has just given its index, so a read that failed is worth trying again.
      if stage == .failed { open() }
      saving = unsaved
      unsaved = ConcernedPages()
      earlierWrittenAt = earlierWrittenAt ?? stored?.writtenAt ?? .distantPast
      if let stored {
        shelves.adopt(stored)
      } else if shelves.hasChanges || !shelves.index.labels.isEmpty {
        shelves.markAllUnsaved()
        if !isBesidePages { noteLoss() }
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
      if !unsaved.isEmpty, isBesidePages { shelves.markAllUnsaved() }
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
