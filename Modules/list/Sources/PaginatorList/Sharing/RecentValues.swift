/// The values that lists have had last, so that one is not lost when its list closes or lets it go.
/// It holds between 250 and 500, and forgetting one makes nothing stale.
struct RecentValues<Item: Sendable, ID: Hashable & Sendable> {
  private var newer: [ID: ItemVersion<Item>] = [:]
  private var older: [ID: ItemVersion<Item>] = [:]

  subscript(id: ID) -> ItemVersion<Item>? { newer[id] ?? older[id] }

  mutating func set(_ version: ItemVersion<Item>, of id: ID) {
    newer[id] = version
    if newer.count >= 250 { (older, newer) = (newer, [:]) }
  }

  mutating func remove(_ id: ID) { (newer[id], older[id]) = (nil, nil) }
}
