import Foundation

/// What is remembered of a page outside the window, so that it can come back.
struct TrailStop: Hashable, Sendable, Codable {
  /// The request times of the page and of its inner neighbour, when their join was confirmed.
  /// The same two pages need no confirming again.
  struct Proof: Hashable {
    let page: Date
    let neighbour: Date
  }

  let key: String
  /// The neighbour had no key toward this page: the source leads only the other way.
  let isOnlyWay: Bool
  var proof: Proof?

  private enum CodingKeys: String, CodingKey { case key, isOnlyWay }
}
