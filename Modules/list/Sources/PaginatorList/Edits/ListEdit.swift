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

  /// What it is to the other feeds that may hold its row.
  var outsideItsFeed: Self? {
    switch self {
    case .put, .remove: self
    case .insert(let item, let id, _): .put(item, itemID: id, for: id)
    case .move: nil
    }
  }

  /// The row beside which it puts its own.
  var neighbour: ID? {
    switch self {
    case .insert(_, _, .beside(let id, _)), .move(_, _, .beside(let id, _)): id
    default: nil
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
  func write(
    to paginator: any Paginator<Item>, identify: @escaping @Sendable (Item) -> ID, marksStale: Bool = false
  ) {
    let transform: @Sendable (PaginatorPage<Item>) -> [Item]? = {
      applied(to: $0.content, of: $0, identify: identify)
    }
    switch self {
    case .insert(let item, _, .edge(let edge)):
      paginator.insertIntoCachedPages(item, toward: edge.direction, id: identify) { edge.isReached(by: $0) }
    case .move(_, _, .edge): paginator.transformCachedPages(transform)
    default:
      let concerned = neighbour.map { ids.union([$0]) } ?? ids
      paginator.transformCachedPages(holding: concerned, id: identify, marksStale: marksStale, transform)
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

extension InsertionTarget where ID: Hashable {
  /// `timeline` is nil unless it holds pages of the current feed.
  init<Item>(_ place: PagedListPlace<ID>, in timeline: Timeline<Item, ID>?, context: ListContext<Item, ID>) {
    self =
      place.anchor.map { .beside($0, place.side) }
      ?? .edge(FeedEdge(place.side, of: timeline, context: context))
  }

  /// For a row that is moved. Held back, it would vanish from a list whose first page links to newer rows.
  init<Item>(
    movingTo place: PagedListPlace<ID>, in timeline: Timeline<Item, ID>?, context: ListContext<Item, ID>
  ) {
    self.init(place, in: timeline, context: context)
    guard case .edge(var edge) = self, place.side == timeline?.pages.firstPageSide else { return }
    edge.firstKey = context.firstKey
    self = .edge(edge)
  }
}

extension FeedEdge {
  /// `timeline` is nil unless it holds pages of the current feed.
  init<Item, ID>(_ direction: PageDirection, of timeline: Timeline<Item, ID>?, context: ListContext<Item, ID>)
  {
    let endKey =
      timeline?.pages.isAtEnd(direction) == true ? timeline?.pages.outline(at: direction)?.key : nil
    self.init(
      direction: direction,
      sourceLeadsThisWay: context.traits.isPositional || timeline?.pages.leads[direction] == true,
      keys: [context.firstKey, endKey].compactMap { $0 })
  }
}
