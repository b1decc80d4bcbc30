import Foundation

/// Names an item of any table in a family.
struct ItemKey: Hashable {
  let embedding: ObjectIdentifier
  let id: AnyHashable
}

/// One pass through a row, which puts the newest values in the places of the copies that it holds.
struct EmbeddingWalk {
  let showsPendingEdits: Bool
  /// The items that it is inside of, from the row down.
  var path: [ItemKey] = []
  /// Every item that it has met.
  var met: [ItemKey] = []
  /// How many more items may hold others than their copies did. The user may have liked a long chain of
  /// replies, and a row must not take them all in.
  private var reshapesLeft = 32

  init(showsPendingEdits: Bool) { self.showsPendingEdits = showsPendingEdits }

  /// Whether an item may bring other items with it than its copy has. Otherwise the walk only goes down the copy, so
  /// it ends. One that is inside itself never may.
  mutating func spendReshaping(on key: ItemKey) -> Bool {
    guard reshapesLeft > 0, !path.contains(key) else { return false }
    reshapesLeft -= 1
    return true
  }
}

/// How a row that holds other items has come.
struct Sighting {
  let asOf: Date
  let isInDoubt: Bool
  var isCacheable = true

  /// That of a draft or a saved edit, whose copies yield to any other value.
  static var undated: Sighting { Sighting(asOf: .distantPast, isInDoubt: false) }
}
