import PaginatorAsync

/// Replies with no hole between them, on their way into a timeline. Everything here is in the order of
/// travel.
struct Run {
  private(set) var pieces: [Piece]
  let side: PageDirection
  /// Whether the feed goes on beyond its last row.
  var hasMore: Bool
  /// Whether the feed goes on before its first.
  var hasMoreBehind: Bool
  /// Whether a search has shown that the rows after its last tie, to the end of their segment, are not there.
  var passesRest = false

  init(_ pieces: [Piece], toward side: PageDirection) {
    self.pieces = pieces
    self.side = side
    hasMore = pieces.last?.reply.key(toward: side) != nil
    hasMoreBehind = pieces.first?.reply.key(toward: side.opposite) != nil
  }

  var rows: [RowHandle] { pieces.flatMap { side.ordered($0.rows) } }

  /// When the first of its requests was sent.
  var sent: Int { pieces.map(\.reply.timing.sent).min() ?? 0 }

  /// Without its first rows. The last piece stays even if it is empty, since it has the key that leads on.
  func droppingFirst(_ count: Int) -> Run {
    var run = self
    var left = count
    while left > 0, run.pieces.count > 1, left >= run.pieces[0].rows.count {
      left -= run.pieces.removeFirst().rows.count
    }
    run.pieces[0] = run.pieces[0].droppingFirst(left, toward: side)
    return run
  }

  /// With only its first rows, after which the feed goes on.
  func keepingFirst(_ count: Int) -> Run {
    let reversed = Run(pieces.reversed(), toward: side.opposite).droppingFirst(max(rows.count - count, 0))
    var run = self
    run.pieces = reversed.pieces.reversed()
    run.hasMore = true
    return run
  }

  mutating func setFreshness(_ freshness: (Piece) -> Piece.Freshness) {
    for index in pieces.indices { pieces[index].freshness = freshness(pieces[index]) }
  }
}

/// Two rows that are neighbours, in the order of travel.
struct Pair: Hashable {
  let first: RowHandle
  let second: RowHandle
}

extension [RowHandle] {
  var pairs: [Pair] { zip(self, dropFirst()).map(Pair.init) }
}
