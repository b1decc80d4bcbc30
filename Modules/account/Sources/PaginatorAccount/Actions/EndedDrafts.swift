@_spi(Siblings) import PaginatorCore

/// What has become of the last drafts, for an action that still names one.
struct EndedDrafts {
  enum End: Equatable {
    /// With the server's ID, in JSON.
    case sent(String)
    case discarded
  }

  static var discardedReason: String { "the action refers to a draft that has been discarded" }

  private static var capacity: Int { 1000 }

  private var ends = OrderedMap<ItemName, End>()

  subscript(draft: ItemName) -> End? { ends[draft] }

  mutating func note(_ end: End, of draft: ItemName) {
    ends.set(end, for: draft)
    if ends.count > Self.capacity, let oldest = ends.first?.key { ends.remove(oldest) }
  }

  /// A new draft may have an old one's ID.
  mutating func forget(_ drafts: [ItemName]) { for draft in drafts { ends.remove(draft) } }
}
