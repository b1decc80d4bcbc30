import Foundation
import PaginatorAsync

/// The number of items in a feed: what the newest reply said, and the edits since.
struct FeedTotal<ID: Hashable & Sendable> {
  private(set) var count: Int?
  private var counted: Reply.Recency = (.distantPast, 0, 0)
  /// When it was counted or last edited. An older reply does not change it.
  private var asOf = Date.distantPast
  /// The rows that it has been lowered for.
  private var departed: Set<ID> = []
  /// Those that it has been raised for.
  private var arrived: Set<ID> = []
  /// How much of the pending edits it has counted. Say a removal is pending, and a reply lowers it from 12 to
  /// 11. The server has then made that removal, whose commit must not lower it again.
  private(set) var advance = 0

  mutating func note<Item>(_ reply: Reply, revised: RevisedPage<Item, ID>?, now: Date) {
    // The page's own edits are committed ones, which must not use it up.
    var newAdvance = advance
    advance = 0
    defer { advance = newAdvance }
    // After the clock is set back, any reply may be the newer.
    let isNewest = reply.requestedAt >= asOf && reply.recency > counted || asOf > now + 1
    if let count = reply.total, isNewest {
      newAdvance &+= count &- (self.count ?? count)
      self.count = count
      counted = reply.recency
      asOf = reply.requestedAt
      departed = []
      arrived = []
    }
    for (id, date) in revised?.removals ?? [] where date > counted.requestedAt { remove(id, at: date) }
    for (id, date) in revised?.additions ?? [] where date >= counted.requestedAt && !arrived.contains(id) {
      add(id, at: date)
    }
  }

  /// Comes after each event. What the pending edits cannot explain was done by others.
  mutating func limitAdvance(to range: ClosedRange<Int>) {
    advance = min(max(advance, range.lowerBound), range.upperBound)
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
    asOf = max(asOf, date)
    if advance.signum() == difference { advance -= difference } else { count = max(old &+ difference, 0) }
  }
}
