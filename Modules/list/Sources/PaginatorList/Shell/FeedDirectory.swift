import PaginatorAsync

/// Chooses the table for each feed that a list shows, so that no edit reaches another feed or account by a switch.
struct FeedDirectory<Item: Sendable, ID: Hashable & Sendable> {
  private let identify: @Sendable (Item) -> ID
  private let shared: ItemTable<Item, ID>?
  /// That of the shared items, or else the first that the list has met.
  private(set) var account: PaginatorGroup?

  init(sharing table: ItemTable<Item, ID>?, identify: @escaping @Sendable (Item) -> ID) {
    self.identify = identify
    shared = table
    account = table?.sharing?.account
  }

  mutating func member(for paginator: any Paginator<Item>) -> TableMember<Item, ID> {
    let group = paginator.configuredGroup
    account = account ?? group
    let mayShare = group == nil || group === account
    return TableMember(
      of: .of(paginator, in: mayShare ? shared : nil, identify: identify), paginator: paginator)
  }
}
