import PaginatorAsync

/// A committed edit. Each states a result rather than a step, so applying it twice is harmless.
enum ListEdit<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// Puts `item` in the place of the row `id`. Its own ID may be another.
  case put(Item, itemID: ID, for: ID)
  case remove(ID)
  case insert(Item, itemID: ID, InsertionTarget<ID>)
  case move(Item, itemID: ID, InsertionTarget<ID>)

  /// Whether it puts a row in a place, which is a place in one feed only.
  var placesRow: Bool {
    switch self {
    case .insert, .move: true
    case .put, .remove: false
    }
  }

  /// The rows that it may add, move or remove.
  var ids: Set<ID> {
    switch self {
    case .put(_, let itemID, let id): [itemID, id]
    case .remove(let id), .insert(_, let id, _), .move(_, let id, _): [id]
    }
  }

  /// The row that it takes from its place.
  var vacatedID: ID? {
    switch self {
    case .remove(let id), .move(_, let id, _): id
    case .put, .insert: nil
    }
  }

  /// The edited items of a page, or nil if the edit does not concern them.
  func applied(to items: [Item], of page: PaginatorPage<Item>, identify: (Item) -> ID) -> [Item]? {
    func putting(_ item: Item, _ itemID: ID, for id: ID) -> [Item]? {
      guard let kept = [itemID, id].first(where: { wanted in items.contains { identify($0) == wanted } })
      else { return nil }
      return items.compactMap { identify($0) == kept ? item : identify($0) == id ? nil : $0 }
    }
    switch self {
    case .put(let item, let itemID, let id): return putting(item, itemID, for: id)
    case .remove(let id):
      return items.contains { identify($0) == id } ? items.filter { identify($0) != id } : nil
    case .move(let item, let id, let target):
      let rest = Self.remove(id).applied(to: items, of: page, identify: identify)
      return Self.insert(item, itemID: id, target).applied(to: rest ?? items, of: page, identify: identify)
        ?? rest
    case .insert(let item, let itemID, let target):
      if let updated = putting(item, itemID, for: itemID) { return updated }
      let index: Int? =
        switch target {
        case .edge(let edge): !edge.isReached(by: page) ? nil : edge.direction == .forward ? items.count : 0
        case .beside(let neighbour, let side):
          items.firstIndex { identify($0) == neighbour }.map { side == .forward ? $0 + 1 : $0 }
        }
      return index.map { items[..<$0] + [item] + items[$0...] }
    }
  }

  /// Makes the edit in a paginator's caches.
  func write(to paginator: any Paginator<Item>, identify: @escaping @Sendable (Item) -> ID) {
    if case .insert(let item, _, .edge(let edge)) = self {
      paginator.insertIntoCachedPages(item, toward: edge.direction, id: identify) { edge.isReached(by: $0) }
    } else {
      paginator.transformCachedPages { applied(to: $0.content, of: $0, identify: identify) }
    }
  }
}

enum InsertionTarget<ID: Sendable>: Sendable {
  case edge(FeedEdge)
  case beside(ID, PageDirection)
}

/// How to recognize the page at one end of a feed. A missing key alone does not do it: a one-way source gives
/// none in its other direction.
struct FeedEdge: Sendable {
  let direction: PageDirection
  /// Whether the source is known to give keys this way.
  let sourceLeadsThisWay: Bool
  /// Otherwise: the first page, and the page at which the window ends.
  let keys: [String]
  /// The first key, if its page counts as this end although it leads farther, as Mastodon's does.
  var firstKey: String?

  func isReached<Item>(by page: PaginatorPage<Item>) -> Bool {
    let endsFeed = page.key(toward: direction) == nil && (sourceLeadsThisWay || keys.contains(page.key))
    return endsFeed && page.copiedKey == nil || page.key == firstKey
  }
}
