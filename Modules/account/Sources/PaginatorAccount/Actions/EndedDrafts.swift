/// What has become of the last drafts, for an action that still names one.
struct EndedDrafts {
  enum End: Equatable {
    /// With the server's ID, in JSON.
    case sent(String)
    case discarded
  }

  static var discardedReason: String { "the action refers to a draft that has been discarded" }

  private static var capacity: Int { 1000 }

  private var ends: [ItemName: End] = [:]
  private var order: ArraySlice<ItemName> = []

  subscript(draft: ItemName) -> End? { ends[draft] }

  mutating func note(_ end: End, of draft: ItemName) {
    ends[draft] = end
    order.append(draft)
    if order.count > Self.capacity { ends[order.removeFirst()] = nil }
  }

  /// A new draft may have an old one's ID.
  mutating func forget(_ drafts: [ItemName]) {
    for draft in drafts where ends.removeValue(forKey: draft) != nil { order.removeAll { $0 == draft } }
  }
}
