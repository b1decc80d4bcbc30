import Foundation

/// How to get from one state of ``PagedSections`` to the next, by the rules of UIKit's batch updates.
/// The rows of a deleted or inserted section are not listed.
public struct PagedSectionChanges: Hashable, Sendable {
  /// A row that has moved, and has not changed.
  public struct Move: Hashable, Sendable {
    /// Its section and row before.
    public let from: IndexPath
    /// Its section and row after.
    public let to: IndexPath
  }

  /// The sections to delete, by their indices before.
  public var sectionDeletes = IndexSet()
  /// The sections to insert, by their indices after.
  public var sectionInserts = IndexSet()
  /// The rows to delete, by their rising paths before.
  public var deletes: [IndexPath] = []
  /// The rows to insert, by their rising paths after.
  public var inserts: [IndexPath] = []
  /// The rows to move.
  public var moves: [Move] = []
  /// The rows that stay and may have changed, by their rising paths before.
  public var reloads: [IndexPath] = []
  /// The snapshots are of different lists, so everything must be reloaded. The other fields are then empty.
  public var reloadsAll = false

  /// Whether there is nothing to do.
  public var isEmpty: Bool { self == Self() }

  static var reloadingAll: Self { Self(reloadsAll: true) }
}
