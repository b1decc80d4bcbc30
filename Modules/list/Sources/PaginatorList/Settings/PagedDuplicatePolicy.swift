/// What a list does when a page repeats an item that it holds. An older value never replaces a newer one.
///
/// It holds for every load but a refresh, in place or not, and not for a newer value from another list.
public struct PagedDuplicatePolicy<Item: Sendable>: Sendable {
  var merge: (@Sendable (_ old: Item, _ new: Item) -> Item)?
  var movesToEnd = false

  /// The item keeps its place and takes the newer value.
  public static var replace: Self { Self(merge: { $1 }) }
  /// The item keeps its place and its value.
  public static var keepFirst: Self { Self(merge: nil) }
  /// The item takes the newer value and the later of its two places.
  public static var moveToEnd: Self { Self(merge: { $1 }, movesToEnd: true) }

  /// The item keeps its place, and takes the value that `merge` makes of the old and the new.
  public static func merge(_ merge: @escaping @Sendable (_ old: Item, _ new: Item) -> Item) -> Self {
    Self(merge: merge)
  }
}
