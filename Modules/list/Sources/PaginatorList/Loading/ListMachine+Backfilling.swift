@_spi(Siblings) import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How a list has the network fill its table. The timeline takes the table's end for the feed's, and only the edge's state and
/// its load know better.
///
///     1 2 3 |          The reader nears the end. It is read again, since another list may have had it grow.
///     1 2 3 |          It has not, so the next batch is asked for,
///     1 2 3 4 5 6      and the end is read once more.
extension ListMachine {
  /// Nil unless the list is at the end of a table that the server may add to.
  var nextBatch: Batch? {
    guard source.traits.isBackfilled, list.hasLoaded, timeline.isAtEnd(.forward),
      let edge = timeline.edgePiece(.forward)
    else { return nil }
    return Batch(after: edge.reply.page)
  }

  /// Whether the reader may want that edge loaded. Each download may invalidate the list, which wakes its loads, so a filter
  /// that hides every row would otherwise have the whole feed downloaded.
  func leadsOn(at side: PageDirection) -> Bool {
    timeline.edgeGap(side) != nil
      || side == .forward && nextBatch != nil && unaskedBatches < config.maxEmptyPages
  }

  func stepBackfilling(_ load: Load, _ batch: Batch) throws -> Progress {
    let edge = timeline.edgePiece(.forward)?.reply
    let isEndFresh =
      edge?.isFromSource == true
      && edge?.timing.sent ?? 0 >= load.tableChangedInEvent ?? load.start?.event ?? 0
    guard !isEndFresh else {
      guard unaskedBatches < config.maxEmptyPages else { return .rests }
      try download(batch, for: load)
      unaskedBatches += 1
      load.tableChangedInEvent = event
      return .goesOn
    }
    let outcome = try make(reading(for: load).beyondEdge(.forward), for: load)
    return outcome.addsRows ? .done : .goesOn
  }

  /// Comes before the first page is read for the app's sake, as in a refresh.
  func downloadNewestRows(for load: Load) throws {
    if source.traits.isBackfilled { try download(.newest, for: load) }
  }

  private func download(_ batch: Batch, for load: Load) throws {
    _ = try load.inquiry.reply(to: Ask(key: batch.key, purpose: .check(attempt: 0)), policy: .reload)
  }
}
