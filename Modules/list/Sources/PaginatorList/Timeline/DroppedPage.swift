import PaginatorAsync

/// What is remembered of a dropped page. A source that leads one way has no other way back to it. Positions
/// hold this form, so its names stay.
struct DroppedPage: Hashable, Sendable, Codable {
  /// How many may be passed over on the way back, since later replies have covered their rows.
  static var mostPassedOver: Int { 2 }

  let key: String
  /// Whether the list held only some of its rows. A later reply may have shown the others to be gone, so the
  /// cached page must not come back.
  var wasCut: Bool?
  /// When it was requested, in seconds since 2001. That tells it from a later reply to its key. Nil if a gap
  /// lay between it and the next page.
  var requestedAt: Double?
  /// Whether its key led forward or backward, if that is known.
  var isForward: Bool?

  /// Whether a reply is the very one that was dropped.
  func wasGiven(by reply: Reply) -> Bool { requestedAt == reply.requestedAt.timeIntervalSinceReferenceDate }
}

extension [DroppedPage] {
  /// Adds a piece as the nearest. A reply that was cut in two, or a key that later replies have taken, counts
  /// once.
  mutating func add(partAt index: Int, of timeline: Timeline, beyond side: PageDirection) {
    guard let piece = timeline.parts[index].piece, !piece.rows.isEmpty else { return }
    if last?.key == piece.reply.key { removeLast() }
    let hasNeighbour = timeline.piece(from: .beside(index, on: side.opposite), toward: side.opposite) != nil
    let requestedAt = hasNeighbour ? piece.reply.requestedAt.timeIntervalSinceReferenceDate : nil
    append(
      DroppedPage(
        key: piece.reply.key, wasCut: piece.isWhole ? nil : true, requestedAt: requestedAt,
        isForward: piece.direction?.isForward))
  }
}
