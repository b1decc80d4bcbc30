import PaginatorAsync

/// The latest rows, loaded but not shown: a small timeline of first pages, beside the one that the reader sees.
struct StagedRows<Item: Sendable, ID: Hashable & Sendable> {
  let side: PageDirection
  /// How many new rows would show if they were revealed.
  private(set) var count = 0
  private var timeline = Timeline<Item, ID>()

  init(at side: PageDirection) { self.side = side }

  /// Each has no gap in it, and the newest comes last.
  var runs: [Run<Item, ID>] { side.ordered(timeline.pages.segments.all).map(timeline.run) }

  mutating func add(_ run: Run<Item, ID>, rule: SeamRule<Item, ID>) {
    let seam =
      timeline.isLoaded
      ? rule.judge(newest: run, against: timeline, toward: side) : Seam(run, toward: side, verdict: .closed)
    timeline.splice(seam, context: rule.context)
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    timeline.apply(edit, context: context)
  }

  /// Lets go of what `shown` has come to by itself, and counts the rest. Returns false if nothing is left.
  /// `known` are the newest rows that the list has had.
  mutating func recount(beside shown: Timeline<Item, ID>, known: Set<ID>, shows: (Row<Item, ID>) -> Bool)
    -> Bool
  {
    if shown.pages.isAtEnd(side), let end = shown.pages.outline(at: side),
      let own = timeline.pages.outline(at: side),
      end.requestedAt > own.requestedAt
    {
      return false
    }
    for segment in timeline.pages.segments.all
    where !timeline.run(of: segment).contains(where: { !shown.rows.contains($0) }) {
      timeline.takePages(segment.pages)
    }
    var (new, old) = (0, 0)
    timeline.rows.walk(beyond: nil, toward: side.opposite) { row, _ in
      if known.contains(row.id) {
        old += 1
      } else if !shown.rows.contains(row.id), shows(row) {
        new += 1
      }
      // A few known rows may be pinned above the new ones. Beyond more, all are old.
      return old <= SeamRule<Item, ID>.mostPins * 2
    }
    count = new
    _ = timeline.takeChanges()
    return timeline.isLoaded
  }
}
