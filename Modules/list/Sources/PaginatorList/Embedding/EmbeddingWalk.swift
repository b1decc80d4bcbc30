import Foundation

/// Names an item of any table in a family.
struct ItemKey: Hashable {
  let embedding: ObjectIdentifier
  let id: AnyHashable
}

/// One pass through a row, which puts the newest values in the places of the copies that it holds.
struct EmbeddingWalk {
  enum Values {
    case shown
    /// Without the pending edits.
    case committed
    /// The row's own copies.
    case asGiven
  }

  let values: Values
  /// When the row's own copies were asked for.
  let rowAsOf: Date
  /// It is among items that a table's value has brought in, and not the row itself.
  var isBeyondRow = false
  /// When the copies that it is among were asked for. Those in an edit or a draft have no date.
  var copiesAsOf: Date
  /// The items that it is inside of, from the row down.
  var path: [ItemKey] = []
  /// Every item that it has met.
  var met: [ItemKey] = []
  /// Those among them that have changed in a way that nobody here knows.
  var doubted: [ItemKey] = []
  /// How many more items may hold others than their copies did. Each message of a chat may quote the one
  /// before, and a row must not take them all in.
  private var reshapesLeft = 32

  init(for values: Values, copiesAsOf: Date) {
    self.values = values
    self.copiesAsOf = copiesAsOf
    rowAsOf = copiesAsOf
  }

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
  /// A row has depth 0, and its copies 1. Each link that can lead back to its own type adds one more.
  var depth = 1

  /// That of a draft or a saved edit, whose copies yield to any other value.
  static var undated: Sighting { Sighting(asOf: .distantPast, isInDoubt: false) }
}
