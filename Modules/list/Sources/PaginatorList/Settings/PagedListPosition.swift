import PaginatorAsync

/// Where a reader is in a feed. Save it, and open a list on the same feed with it, offline too.
///
/// A list's position also remembers its surroundings, so in tests compare `key` and `anchor`, not the whole.
public struct PagedListPosition<ID: Hashable & Sendable>: Hashable, Sendable {
  /// The key of the reader's page.
  public internal(set) var key: String
  /// The reader's row, if any.
  public let anchor: ID?
  /// The rows on each side of the anchor, nearest first, which stand in for it if it is gone.
  var neighbours = Sides<[ID]>([])
  /// The pages on each side, nearest last. A one-way source has no other way back to them.
  var trails = Sides<[DroppedPage]>([])
  /// For keys that count rows: the feed's total when the page was read. Its change says how far the rows have
  /// slid.
  var totalCount: Int?
  /// For the first page of a cursor source, whose key moves: the key that led on from it.
  var onwardKey: String?
  /// For keys that count rows: where the anchor stood.
  var offset: Int?
  var pageSize: Int?
  /// Whether the list has saved the rows around it in the caches.
  var hasSavedRows: Bool?
  /// Only a position of version 1.1 has these.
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
  /// Apps save this form, so its names stay, and those of `Sides` and `DroppedPage`. A new field must be
  /// optional.
  private enum CodingKeys: String, CodingKey {
    case key, anchor, neighbours, trails, totalCount, onwardKey, offset, pageSize, hasSavedRows, pages,
      newestRows
  }
}

extension PagedListPosition: Codable where ID: Codable {}
