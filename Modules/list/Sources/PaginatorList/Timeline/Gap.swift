import Foundation
import PaginatorAsync

/// A place between two segments where rows may be missing. The pages beside it have the keys that lead into it.
struct InnerGap {
  let id = PagedListGap.ID()
  /// The segments on its two sides are known to be in this order.
  var isInOrder = false
  /// Its sides were neighbours until one was loaded anew. It marks how far rows have been checked, and apps
  /// do not see it.
  var isHidden = false
  /// How often the list has gone back to the first page to reach it, since it last got a row.
  var restarts = 0
}

/// One side of an inner gap, and the way that leads from there into the gap.
struct Frontier: Equatable {
  let gap: PagedListGap.ID
  let direction: PageDirection
}

/// The gap beyond an edge.
struct EdgeGap {
  /// The pages that were dropped into it, nearest last.
  var trail: [TrailStop] = []
  /// The key of the page beside it, if some of that page's rows were dropped. Leading on would pass them.
  var cutKey: String?

  /// For a source that does not lead this way: its first key, if that is known to end the feed here.
  var endKey: String?

  /// The trail's keys alone, so that none of its pages comes back unchecked.
  var unpairedTrail: [TrailStop] { trail.map { TrailStop(key: $0.key, isOnlyWay: $0.isOnlyWay) } }
}

/// What is remembered of a dropped page, so that it can come back.
struct TrailStop: Hashable, Sendable, Codable {
  /// The request times of the page and of its inner neighbour, when there was no gap between them.
  struct Pair: Hashable {
    let page: Date
    let neighbour: Date
  }

  let key: String
  /// The neighbour had no key toward this page: the source leads only the other way.
  let isOnlyWay: Bool
  var pair: Pair?

  private enum CodingKeys: String, CodingKey { case key, isOnlyWay }
}

/// How to get into a gap.
struct WayIn {
  enum Kind {
    /// The key that the page beside the gap gives for its neighbour.
    case onward
    /// That page's own key, because it now reaches, or may reach, farther than the list does.
    case again
    /// A dropped page's key.
    case trail
    /// That page's key toward its other side, when it has none toward the gap. The reply has a key back.
    case turn
    /// The first key, from which the rows that the list holds are read again.
    case first
  }

  let key: String
  let kind: Kind
}
