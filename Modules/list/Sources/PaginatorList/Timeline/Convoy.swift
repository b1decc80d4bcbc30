import PaginatorAsync

/// The rows that come along when a run takes rows from across a gap.
///
/// With the timeline `a b c d e ·· x`, the run `y b d` shows that the first segment was in the wrong place. `c` comes
/// with `d`, `e` follows the run, and only `a` stays. Without ties that are evidence, each row moves alone.
struct Convoy<Item: Sendable, ID: Hashable & Sendable> {
  /// In the order of travel, under the row of the run that they came before.
  private(set) var before: [ID: [Row<Item, ID>]] = [:]
  /// The rest of the segment on which the run ends.
  private(set) var tail: [Row<Item, ID>] = []

  /// `entries` are the run's rows, and `segments` those from which it takes some.
  init(
    _ entries: [Run<Item, ID>.Entry], from segments: Set<Int>, of timeline: Timeline<Item, ID>,
    toward side: PageDirection, context: ListContext<Item, ID>
  ) {
    let own = Set(segments.isEmpty ? [] : entries.map(\.id))
    for segment in segments {
      let overlap = Overlap(entries, along: segment, of: timeline, toward: side, context: context)
      guard overlap.hasPairedTies else { continue }
      let ties = Set(overlap.ties.map { entries[$0].id })
      var passed: [Row<Item, ID>] = []
      var isInDoubt = false
      for row in timeline.rows(beyond: overlap.firstTieID, toward: side) {
        if ties.contains(row.id) {
          (before[row.id], passed, isInDoubt) = (isInDoubt ? [] : passed, [], false)
        } else if !own.contains(row.id) {
          passed.append(row)
        } else if row.standing != .stray {
          // The run has put this one out of line, so the ties do not say where the rows around it go.
          isInDoubt = true
        }
      }
      if !overlap.hasTrailingRows { tail = passed }
    }
  }
}
