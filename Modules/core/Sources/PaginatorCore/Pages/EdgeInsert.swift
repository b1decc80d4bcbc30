/// An item for the pages at one end of a feed. Any page that has its ID takes it as an update instead.
struct EdgeInsert<Item: Sendable>: Sendable {
  let item: Item
  let direction: PageDirection
  let identify: @Sendable (Item) -> AnyHashable
  let isAtEdge: @Sendable (PaginatorPage<Item>) -> Bool
}

extension EdgeInsert {
  init<ID: Hashable & Sendable>(
    _ item: Item, toward direction: PageDirection, id: @escaping @Sendable (Item) -> ID,
    isAtEdge: @escaping @Sendable (PaginatorPage<Item>) -> Bool
  ) {
    self.init(item: item, direction: direction, identify: { AnyHashable(id($0)) }, isAtEdge: isAtEdge)
  }
}
