/// An item for tests and previews.
public struct SamplePageItem: Identifiable, Hashable, Codable, Sendable {
  /// The item's number.
  public var id: Int
  /// A few words.
  public var title: String
  /// Something to edit.
  public var isLiked = false

  /// Creates an item. Without a title, it gets one that is always the same for its `id`.
  public init(id: Int, title: String? = nil) {
    var random = SplitMix64(seed: id)
    self.id = id
    self.title = title ?? Self.words.map { $0[Int(random.unit() * Double($0.count))] }.joined(separator: " ")
  }

  /// An item for each ID.
  public static func items(_ ids: some Sequence<Int>) -> [Self] { ids.map { Self(id: $0) } }

  private static let words = [
    ["A quiet", "The last", "One bright", "That crooked", "An early", "The unexpectedly enormous"],
    ["harbour", "lantern", "orchard", "staircase", "ferry", "café", "observatory"],
    ["at dawn", "in winter", "by the river", "after the rain", "on the far side of the valley"],
  ]
}
