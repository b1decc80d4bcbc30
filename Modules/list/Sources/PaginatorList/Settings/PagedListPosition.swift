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

  /// Creates a position on the page of `key`, at the row `anchor`.
  public init(key: String, anchor: ID? = nil) {
    self.key = key
    self.anchor = anchor
  }
}

extension PagedListPosition {
  /// Apps save this form, so its names stay, and those of `Sides` and `TrailStop`. A new field must be optional.
  private enum CodingKeys: String, CodingKey { case key, anchor, neighbours, trails }
}

extension PagedListPosition: Codable where ID: Codable {}
