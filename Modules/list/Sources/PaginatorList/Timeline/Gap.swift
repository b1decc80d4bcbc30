import Foundation
import PaginatorAsync

/// A place where rows may be missing: beyond an edge, or between two segments. The pages beside it have the keys
/// that lead into it.
struct Gap {
  /// The pages that were dropped into it, nearest last.
  var trail: [TrailStop] = []
  /// Some rows of the page beside it were dropped, so that page's key would lead past them.
  var cutsPage = false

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
  }

  let key: String
  let kind: Kind
}
