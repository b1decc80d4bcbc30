import Foundation

/// The number of items in a feed: what the newest reply said, and the edits since.
struct FeedTotal<ID: Hashable & Sendable> {
  private(set) var count: Int?
  private var countedAt = Date.distantPast
  /// When it was counted or last edited. An older reply does not change it.
  private var asOf = Date.distantPast
  /// The rows that it has been lowered for.
  private var departed: Set<ID> = []
  /// Those that it has been raised for.
  private var arrived: Set<ID> = []

  mutating func note<Item>(_ page: PageOutline<Item, ID>, context: ListContext<Item, ID>) {
    if let count = page.page.totalCount, context.isNewer(page.requestedAt, than: asOf) {
      (self.count, countedAt, asOf, departed) = (count, page.requestedAt, page.requestedAt, [])
      arrived = []
    }
    for (id, date) in page.removals where date > countedAt { remove(id, at: date) }
    for (id, date) in page.additions where date > countedAt && !arrived.contains(id) { add(id, at: date) }
  }

  mutating func add(_ id: ID, at date: Date) {
    departed.remove(id)
    if count != nil { arrived.insert(id) }
    change(by: 1, at: date)
  }

  mutating func remove(_ id: ID, at date: Date) {
    if count != nil, departed.insert(id).inserted { change(by: -1, at: date) }
  }

  private mutating func change(by difference: Int, at date: Date) {
    guard let old = count else { return }
    (count, asOf) = (max(old &+ difference, 0), max(asOf, date))
  }
}
