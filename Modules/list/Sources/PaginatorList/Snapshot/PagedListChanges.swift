/// How to get from one snapshot's items to another's, by the rules of UIKit's batch updates.
public struct PagedListChanges: Hashable, Sendable {
  /// A row that has moved, and has not changed.
  public struct Move: Hashable, Sendable {
    /// Its index in the older snapshot.
    public var from: Int
    /// Its index in the newer snapshot.
    public var to: Int

    /// Creates a move.
    public init(from: Int, to: Int) {
      self.from = from
      self.to = to
    }
  }

  /// The rows to delete, as rising indices in the older snapshot.
  public var deletes: [Int] = []
  /// The rows to insert, as rising indices in the newer snapshot.
  public var inserts: [Int] = []
  /// The rows to move. One that has moved and also changed is a delete and an insert instead.
  public var moves: [Move] = []
  /// The rows that stay and may have changed, as rising indices in the older snapshot.
  public var reloads: [Int] = []
  /// The snapshots are of different lists, so everything must be reloaded. The other fields are then empty.
  public var reloadsAll = false

  /// Creates the changes between equal snapshots.
  public init() {}

  /// Whether there is nothing to do.
  public var isEmpty: Bool { self == Self() }

  static var reloadingAll: Self {
    var changes = Self()
    changes.reloadsAll = true
    return changes
  }
}

extension PagedListSnapshot {
  /// The changes from `older` to this snapshot, at a cost that depends on them and not on the list's length.
  /// A row is reloaded if it was edited or loaded anew.
  public func changes(since older: Self) -> PagedListChanges {
    changes(since: older) { $0.version == $1.version }
  }

  /// The changes from `older` to this snapshot, at a cost that depends on them and not on the list's length.
  /// A row is reloaded only if its value differs.
  public func changes(since older: Self) -> PagedListChanges where Item: Equatable {
    changes(since: older) { $0.version == $1.version || $0.item == $1.item }
  }

  private func changes(since older: Self, isSame: (ShownRow<Item, ID>, ShownRow<Item, ID>) -> Bool)
    -> PagedListChanges
  {
    guard lineage === older.lineage else { return .reloadingAll }
    return RowDifference(from: older.items.tree, to: items.tree).changes(isSame: isSame)
  }
}
