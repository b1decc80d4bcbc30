import PaginatorAsync

/// Where a reader is in a feed. Save it, and open a list on the same feed and page size with it, offline too.
///
/// A list's position also remembers its surroundings, so in tests compare `key` and `anchor`, not the whole.
public struct PagedListPosition<ID: Hashable & Sendable>: Hashable, Sendable {
  /// The key of the reader's page.
  public let key: String
  /// The reader's row, if any.
  public let anchor: ID?
  /// The rows on each side of the anchor, nearest first, which stand in for it if it is gone.
  var neighbours = Sides<[ID]>([])
  /// The pages on each side, nearest last. A one-way source has no other way back to them.
  var trails = Sides<[TrailStop]>([])
  /// For keys that count rows: the feed's total when the page was read. Its change says how far the rows have slid.
  var totalCount: Int?
  /// For the first page of a cursor source, whose key moves: the key that led on from it.
  var onwardKey: String?
  var pages: SavedPages?
  /// The newest rows that the list has had, so that a list that opens far from them can tell which are new.
  var newestRows: [ID]?

  /// Creates a position on the page of `key`, at the row `anchor`.
  public init(key: String, anchor: ID? = nil) {
    self.key = key
    self.anchor = anchor
  }
}

extension PagedListPosition {
  /// Apps save this form, so its names stay, and those of `Sides` and `TrailStop`. A new field must be optional.
  private enum CodingKeys: String, CodingKey {
    case key, anchor, neighbours, trails, totalCount, onwardKey, pages, newestRows
  }
}

extension PagedListPosition: Codable where ID: Codable {}

extension PagedListPosition {
  static var savedNeighbours: Int { 10 }

  /// A position on `page`, from which a new timeline can be grown, with up to `reach` neighbours on each side.
  init?<Item>(
    page: Int, anchor: ID?, reach: Int, in timeline: Timeline<Item, ID>, _ context: ListContext<Item, ID>
  ) {
    guard let outline = timeline.pages[page] else { return nil }
    self.init(key: outline.key, anchor: anchor)
    for side in PageDirection.both {
      trails[side] = timeline.pages.trail(from: page, toward: side)
      neighbours[side] =
        anchor.map { timeline.rowsInOrder(beyond: $0, toward: side, limit: reach) } ?? []
    }
    if context.traits.isPositional {
      totalCount = outline.page.totalCount
    } else if key == context.firstKey {
      onwardKey = outline.page.nextKey ?? outline.page.prevKey
    }
  }

  /// The anchor, and then its neighbours on both sides.
  var rowsNearestFirst: [ID] {
    let others = PageDirection.both.flatMap { neighbours[$0].enumerated() }.sorted { $0.offset < $1.offset }
    return anchor.map { [$0] + others.map(\.element) } ?? []
  }

  /// The anchor if it survives, or else its nearest neighbour that does.
  func survivor(where survives: (ID) -> Bool) -> ID? {
    if let anchor, survives(anchor) { return anchor }
    let nearest = PageDirection.both.compactMap { neighbours[$0].enumerated().first { survives($0.element) } }
    return nearest.min { $0.offset < $1.offset }?.element
  }
}
