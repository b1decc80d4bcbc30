/// One of a screen's ``PagedRows``. Exactly one of `item`, `separator` and `gap` is set.
public struct PagedRow<Item: Sendable, ItemID: Hashable & Sendable, Separator: Equatable & Sendable>:
  Identifiable,
  Sendable
{
  /// Names a row. A separator goes by the item after it, unless it is the header or the footer.
  public struct ID: Hashable, Sendable {
    indirect enum Kind: Hashable {
      case item(ItemID)
      case separator(before: ItemID)
      case header
      case footer
      case gap(PagedListGap.ID)
    }

    let kind: Kind

    /// The ID of an item's row, as for scrolling to it.
    public static func item(_ id: ItemID) -> Self { Self(kind: .item(id)) }
  }

  /// It is unique among the rows.
  public let id: ID
  /// The item, if the row shows one.
  public internal(set) var item: Item?
  /// The separator, if the row is one.
  public internal(set) var separator: Separator?
  /// The gap, if the row stands for one.
  public internal(set) var gap: PagedListGap?
  /// What to give to `itemAppeared`: the row's own item, or else the next or the last. Nil in a list with no items.
  public internal(set) var itemID: ItemID?
}
