import Foundation

/// The last push of each of the last rows to be pushed. A server that delivers one again must not undo what the user
/// has done since, such as a like.
struct RecentPushes<ID: Hashable> {
  private static var capacity: Int { 500 }

  /// When `newer` is full it takes the place of `older`, so that forgetting costs nothing for each push.
  private var newer: [ID: Int] = [:]
  private var older: [ID: Int] = [:]

  /// A hash of an item's value. Nil if it cannot be encoded, and then no push counts as a repeat.
  static func print(of item: Any) -> Int? {
    // `Data` hashes only its first bytes.
    comparableForm(of: item).map { Array($0).hashValue }
  }

  /// Returns false for a repeat.
  mutating func note(_ print: Int?, of id: ID) -> Bool {
    guard let print else { return true }
    guard newer[id] ?? older[id] != print else { return false }
    if newer.count >= Self.capacity {
      older = newer
      newer = [:]
    }
    newer[id] = print
    return true
  }
}
