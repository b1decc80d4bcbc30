import PaginatorAsync

/// Makes committed edits in the caches of feeds, and remembers which of those a flush must wait for.
struct WriteThrough<Item: Sendable, ID: Hashable & Sendable> {
  private let identify: @Sendable (Item) -> ID
  private var unflushed: [FeedToken] = []

  init(identify: @escaping @Sendable (Item) -> ID) { self.identify = identify }

  /// `home` is the feed on which the edit was made. If values are kept elsewhere, the caches get only what pages alone
  /// can keep: which rows they have, and where.
  mutating func write(
    _ commit: Ledger<Item, ID>.Commit, to others: [any Paginator<Item>], home: (any Paginator<Item>)?,
    includingValues: Bool
  ) {
    var written: Set<ObjectIdentifier> = []
    for paginator in [home].compactMap({ $0 }) + others
    where written.insert(ObjectIdentifier(paginator)).inserted {
      guard let edit = commit.edit(isInItsFeed: paginator === home),
        includingValues || edit.placesRow || edit.ids.count > 1
      else { continue }
      if commit.revives, case .insert(_, let id, _) = edit {
        ListEdit.remove(id).write(to: paginator, identify: identify)
      }
      edit.write(to: paginator, identify: identify, marksStale: commit.isInDoubt)
      guard !unflushed.contains(where: { $0.names(paginator) }) else { continue }
      unflushed = unflushed.filter { $0.paginator != nil } + [FeedToken(paginator)]
    }
  }

  mutating func takeUnflushed() -> [any Paginator<Item>] {
    defer { unflushed = [] }
    return unflushed.compactMap { $0.paginator as? any Paginator<Item> }
  }
}
