import PaginatorAsync

/// Where the latest replies had their rows, whichever load read them. Most of a search's replies are never
/// laid, but one may show where the next search should look.
struct Trail {
  /// Enough for the replies of a few searches.
  private static var capacity: Int { 4 * Find.budget }

  /// The newest last.
  private var marks: [(rows: [RowHandle], offset: Int, sentInEvent: Int)] = []

  mutating func note(_ reply: Reply) {
    guard reply.isFromSource, let offset = reply.offset else { return }
    marks.append((reply.rows, offset, reply.timing.sent))
    if marks.count > Self.capacity { marks.removeFirst() }
  }

  /// The offset at which a row would stand now, by the latest reply that had two neighbours from its segment.
  ///
  ///     held   (1) 2 3 4 5
  ///     reply  4 5 at 23       →   20
  ///
  /// - Parameters:
  ///   - distances: For each row of the segment, how far it lies after that row.
  ///   - known: The reply that gave the row. Earlier ones know no better.
  func offset(ofRowAmong distances: [RowHandle: Int], since known: Reply) -> Int? {
    for mark in marks.reversed() where mark.sentInEvent > known.timing.sent {
      let neighbours = zip(mark.rows.pairs, mark.offset...).compactMap { pair, offset in
        distances[pair.first].flatMap {
          distances[pair.second] == $0 + 1 ? (distance: $0, offset: offset) : nil
        }
      }
      if let nearest = neighbours.min(by: { abs($0.distance) < abs($1.distance) }) {
        return nearest.offset - nearest.distance
      }
    }
    return nil
  }
}
