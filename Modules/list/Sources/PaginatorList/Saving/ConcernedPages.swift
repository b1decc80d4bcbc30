import PaginatorAsync

/// The pages that some edits would change.
struct ConcernedPages<ID: Hashable & Sendable>: Sendable {
  private var ids: Set<ID> = []
  private var edges: Set<FeedEdge> = []

  var isEmpty: Bool { ids.isEmpty }

  func contains<Item>(_ page: PaginatorPage<Item>, identify: (Item) -> ID) -> Bool {
    hasItem(in: page, identify: identify) || edges.contains { $0.isReached(by: page) }
  }

  func hasItem<Item>(in page: PaginatorPage<Item>, identify: (Item) -> ID) -> Bool {
    page.content.contains { ids.contains(identify($0)) }
  }

  func joined(with other: Self) -> Self { Self(ids: ids.union(other.ids), edges: edges.union(other.edges)) }

  mutating func add<Item>(_ edit: SavedEdit<Item, ID>) {
    switch edit.content {
    case .value(let record): ids.insert(record.id)
    case .place(let placement):
      ids.formUnion([placement.id, placement.neighbour].compactMap { $0 })
      if case .edge(let edge)? = placement.target { edges.insert(edge) }
    }
  }
}
