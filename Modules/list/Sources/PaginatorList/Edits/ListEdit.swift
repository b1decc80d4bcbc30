import PaginatorAsync

/// A committed edit. Each states a result rather than a step, so applying it twice is harmless.
enum ListEdit<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// Puts `item` in the place of the row `id`. Its own ID may be another.
  case put(Item, itemID: ID, for: ID)
  case remove(ID)
  case insert(Item, itemID: ID, InsertionTarget<ID>)

  var isInsert: Bool { if case .insert = self { true } else { false } }

  /// The edited elements, or nil if the edit does not concern them. It serves a page's items and a timeline's
  /// rows alike.
  func applied<Element>(
    to elements: [Element], isAtEdge: (FeedEdge) -> Bool, identify: (Element) -> ID,
    make: (Item, _ id: ID, _ replacing: Element?) -> Element
  ) -> [Element]? {
    func putting(_ item: Item, _ itemID: ID, for id: ID) -> [Element]? {
      guard let kept = [itemID, id].first(where: { wanted in elements.contains { identify($0) == wanted } })
      else { return nil }
      return elements.compactMap {
        identify($0) == kept ? make(item, itemID, $0) : identify($0) == id ? nil : $0
      }
    }
    switch self {
    case .put(let item, let itemID, let id): return putting(item, itemID, for: id)
    case .remove(let id):
      return elements.contains { identify($0) == id } ? elements.filter { identify($0) != id } : nil
    case .insert(let item, let itemID, let target):
      if let updated = putting(item, itemID, for: itemID) { return updated }
      let index: Int? =
        switch target {
        case .edge(let edge): !isAtEdge(edge) ? nil : edge.direction == .forward ? elements.count : 0
        case .beside(let anchor, let side):
          elements.firstIndex { identify($0) == anchor }.map { side == .forward ? $0 + 1 : $0 }
        }
      return index.map { elements[..<$0] + [make(item, itemID, nil)] + elements[$0...] }
    }
  }

  func applied(to items: [Item], of page: PaginatorPage<Item>, identify: (Item) -> ID) -> [Item]? {
    applied(to: items, isAtEdge: { $0.isReached(by: page) }, identify: identify) { item, _, _ in item }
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

  func isReached<Item>(by page: PaginatorPage<Item>) -> Bool {
    page.key(toward: direction) == nil && (sourceLeadsThisWay || keys.contains(page.key))
  }
}
