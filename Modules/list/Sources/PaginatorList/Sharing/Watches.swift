/// The items that someone is observing or changing. Their newest values are kept, whatever lists and journal let go.
struct Watches<Item: Sendable, ID: Hashable & Sendable> {
  /// A committed edit that came while an update's closure was running, and so counts as made after it.
  enum Interruption {
    case change(@Sendable (inout Item) -> Void)
    case replacement
  }

  private struct Watch {
    var count = 0
    var version: ItemVersion<Item>?
    var runningUpdates = 0
    var interruptions: [Interruption] = []
  }

  private var watches: [ID: Watch] = [:]

  subscript(id: ID) -> ItemVersion<Item>? { watches[id]?.version }

  mutating func begin(_ id: ID) { watches[id, default: Watch()].count += 1 }

  mutating func end(_ id: ID) {
    watches[id]?.count -= 1
    if watches[id]?.count == 0 { watches[id] = nil }
  }

  mutating func set(_ version: ItemVersion<Item>, of id: ID) { watches[id]?.version = version }

  /// Takes a version if it is newer. Returns whether the item has changed.
  @discardableResult
  mutating func note(_ version: ItemVersion<Item>, of id: ID, isInFuture: (ItemVersion<Item>) -> Bool) -> Bool
  {
    guard let watch = watches[id], watch.version.map({ version.asOf > $0.asOf || isInFuture($0) }) ?? true
    else {
      return false
    }
    set(version, of: id)
    return !areKnownEqual(watch.version?.item, version.item)
  }

  /// Gives the mark that `endUpdate` needs.
  mutating func beginUpdate(of id: ID) -> Int {
    watches[id]?.runningUpdates += 1
    return watches[id]?.interruptions.count ?? 0
  }

  mutating func interrupt(_ id: ID, with interruption: Interruption) {
    if watches[id]?.runningUpdates ?? 0 > 0 { watches[id]?.interruptions.append(interruption) }
  }

  /// Gives `item` after the interruptions since `mark`, or nil if one has replaced it.
  mutating func endUpdate(of id: ID, from mark: Int, with item: Item?) -> Item? {
    let interruptions = watches[id]?.interruptions.dropFirst(mark) ?? []
    watches[id]?.runningUpdates -= 1
    if watches[id]?.runningUpdates == 0 { watches[id]?.interruptions = [] }
    guard var item else { return nil }
    for interruption in interruptions {
      guard case .change(let change) = interruption else { return nil }
      change(&item)
    }
    return item
  }

  /// Gives the IDs, whose values are gone.
  mutating func purge() -> [ID] {
    for id in watches.keys {
      watches[id]?.version = nil
      interrupt(id, with: .replacement)
    }
    return Array(watches.keys)
  }
}
