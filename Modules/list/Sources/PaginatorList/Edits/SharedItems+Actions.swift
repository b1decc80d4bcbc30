import Foundation

/// What an account's actions need beyond pending edits, since they outlast a launch.
@_spi(Siblings) extension SharedItems {
  /// Says that an item's pending updates were first made at `date`, in an earlier launch. If its value is from after that,
  /// it may have them already, so the server is asked again once they are committed.
  public func notePendingUpdatesMayBeIn(_ id: ID, since date: Date) {
    _ = edit(id) { $0.changePending(of: id) { $0.noteUpdatesMayBeIn(since: date) } }
  }

  /// Takes an action's own copy of an item, if there is no other. It may be days old, so it yields to any other value, and an
  /// edit that is made from it is in doubt.
  public func standIn(_ item: Item) {
    let id = table.identify(item)
    _ = edit(id) { table in
      if table.find(id) == nil, table.pending[id]?.isUnsent != true {
        table.take(.init(item: item, asOf: .distantPast, isInDoubt: true), of: id, from: .app)
      }
    }
  }

  /// Gives the pending edits of a draft that no list shows to the server's item.
  public func replaceDraft(_ id: ID, with item: Item) { _ = edit(id) { $0.setValue(item, for: id) } }
}
