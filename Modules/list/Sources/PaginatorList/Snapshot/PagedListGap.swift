import Foundation

/// A place between two of a list's rows where others may be missing.
public struct PagedListGap: Identifiable, Equatable, Sendable {
  /// Names a gap for as long as it is open, and never another.
  public struct ID: Hashable, Sendable {
    private let value = UUID()
  }

  /// What to give to `fill`. It stays the same while the gap shrinks or moves.
  public let id: ID
  /// The index of the item after the gap. It is the number of items if none shows there.
  public var index: Int
  /// Whether the gap is being filled, and why that last failed.
  public var state = PagedLoadState()

  /// Creates a gap for a preview or a test.
  public init(index: Int) { self.init(id: ID(), index: index) }

  init(id: ID, index: Int) {
    (self.id, self.index) = (id, index)
    state.hasMore = true
  }
}
