import Foundation
@_spi(Siblings) import PaginatorCore

/// Reads and changes the files of an outbox.
///
/// Changes reach the shelf in order, and one that fails holds the rest back. So a later launch finds an earlier state of
/// the outbox: at worst, actions that the server has, which it sends again in order and under their keys.
struct ActionFiles {
  let shelf: any ActionShelf
  /// With no record, the file is to be deleted.
  private var unsaved: ArraySlice<(file: ActionFileName, record: ActionRecord?)> = []
  private var lastTurn: Int32 = 0

  init(on shelf: any ActionShelf) { self.shelf = shelf }

  /// The files that `known` lacks. Those that are to be deleted are left out.
  mutating func list(except known: Set<ActionFileName>) throws -> [ActionFileName] {
    let files = try shelf.names().compactMap(ActionFileName.init(_:))
    let skipped = known.union(unsaved.map(\.file))
    return files.filter { !skipped.contains($0) }
  }

  /// Nil if the file has gone. If the system will not give it, as on a locked phone, its error is transient.
  mutating func read(_ file: ActionFileName) -> SavedAction? {
    let data = Result { try shelf.read(file.description) }
    if case .success(nil) = data { return nil }
    let record = Result { try data.get().map(ActionRecord.init(reading:)) }
    let action = SavedAction(try? record.get(), in: file, isNew: false)
    action.unreadable = record.failure.map(PaginatorError.init(ofStore:))
    action.unreadable?.isTransient = data.failure != nil
    lastTurn = max(lastTurn, action.turn)
    return action
  }

  mutating func newTurn() -> Int32 {
    lastTurn = min(lastTurn, .max - 1) + 1
    return lastTurn
  }

  /// Gives the file of a new action, which is on the disk.
  mutating func add(_ record: ActionRecord) throws -> ActionFileName {
    let file = ActionFileName(number: newTurn())
    do {
      try shelf.write(record.data, as: file.description)
    } catch {
      // The file may be there although it was not synced, and must not be sent by a later launch.
      try? shelf.write(nil, as: file.description)
      throw error
    }
    return file
  }

  /// With nil, it deletes the file.
  mutating func change(_ file: ActionFileName, to record: ActionRecord?) {
    unsaved.append((file, record))
    _ = repeatFailures()
  }

  /// Deletes a file ahead of the changes that have failed. A full disk must not have a later launch send that action.
  mutating func discard(_ file: ActionFileName) {
    unsaved.removeAll { $0.file == file }
    unsaved.insert((file, nil), at: unsaved.startIndex)
    _ = repeatFailures()
  }

  mutating func repeatFailures() -> PaginatorError? {
    while let (file, record) = unsaved.first {
      do {
        try shelf.write(record?.data, as: file.description)
      } catch {
        return PaginatorError(ofStore: error)
      }
      unsaved.removeFirst()
    }
    return nil
  }
}
