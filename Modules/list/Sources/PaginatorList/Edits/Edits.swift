import Foundation
import PaginatorAsync

/// What a list tells its hub at the end of an event.
struct EditReport<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// The values that replies have brought.
  var values: [(id: ID, version: ItemVersion<Item>)] = []
  /// No running load began before the edits up to this date.
  var needsNoEditsThrough: Date?

  var isEmpty: Bool { values.isEmpty && needsNoEditsThrough == nil }
}

/// A list's side of the app's changes: the pending ones as it shows them, and the committed ones as replies get them.
struct Edits<Item: Sendable, ID: Hashable & Sendable> {
  private typealias Moment = (tick: Int, date: Date)

  var pending = PendingOverlay<Item, ID>()
  /// When the app last removed a row of the server's, which makes later rows slide.
  private(set) var lastRemovalAt = Date.distantPast
  private var placements = Placements<Item, ID>()
  /// The last edit that added, moved or removed a row, while a load from before it is running.
  private var lastShift: Moment?
  /// The last edit that a running load may need, and an earlier one, which loads outlive sooner.
  private var needed: (earlier: Moment, last: Moment)?
  private var needsNoEditsThrough: Date?

  /// The rows of a reply, with the edits that were made after it was requested.
  func rows(of page: PaginatorPage<Item>, context: ListContext<Item, ID>) -> Run<Item, ID>.Page {
    let plain = Run.Page(page.original, context: context)
    guard let revised = revise(page, ids: plain.outline.ids, context: context) else { return plain }
    var reply = Run.Page(revised.page.original, context: context)
    for index in reply.rows.indices {
      let record = revised.rows[reply.rows[index].id]
      reply.rows[index].valueDate =
        record?.version.asOf ?? (revised.isUndated ? .distantPast : page.itemsRequestedAt)
    }
    // The page's total never counted a row that the app inserted.
    if !page.hasGainedItems {
      reply.outline.removals = plain.outline.ids.compactMap { id in
        revised.rows[id].flatMap { $0.item == nil ? (id, $0.editedAt) : nil }
      }
    }
    return reply
  }

  /// The page as the caches would give it, had every edit been written through.
  func revised(_ page: PaginatorPage<Item>, context: ListContext<Item, ID>) -> PaginatorPage<Item> {
    revise(page, ids: page.content.map(context.identify), context: context)?.page ?? page
  }

  /// Whether a row has been added, moved or removed since then, during a load that is still running.
  func hasShiftedRows(since date: Date) -> Bool { lastShift.map { $0.date > date } ?? false }

  /// Remembers an edit that is about to be applied to `timeline`.
  mutating func record(
    _ edit: ListEdit<Item, ID>, in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>
  ) {
    let moment = (tick: context.tick, date: context.now)
    if let id = edit.vacatedID, timeline.rows.place(of: id)?.standing != .local {
      lastRemovalAt = context.now
    }
    pending.applyToSentRows(edit, context: context)
    if edit.placesRow { placements.add(edit, tick: context.tick, date: context.now) }
    if edit.placesRow || edit.vacatedID != nil { lastShift = moment }
    needed = (needed?.earlier ?? moment, moment)
  }

  mutating func notePendingRemoval(at date: Date) { lastRemovalAt = date }

  /// Lets go of the edits that no running load can need: those before `tick`, or with nil all.
  mutating func forget(before tick: Int?) {
    guard let (earlier, last) = needed, earlier.tick < tick ?? .max else { return }
    placements.forget(before: tick)
    if lastShift?.tick ?? 0 < tick ?? .max { lastShift = nil }
    let isOver = last.tick < tick ?? .max
    (needsNoEditsThrough, needed) = isOver ? (last.date, nil) : (earlier.date, (last, last))
  }

  /// Left in the future by a clock that was set back, a removal would cast doubt on every seam until then.
  mutating func noteTime(context: ListContext<Item, ID>) {
    if context.isInFuture(lastRemovalAt) { lastRemovalAt = context.now }
  }

  mutating func switchFeed(keepingRows: Bool) {
    pending.switchFeed(keepingRows: keepingRows)
    (placements, lastShift, needed, needsNoEditsThrough) = (Placements(), nil, nil, nil)
  }

  mutating func takeReport() -> EditReport<Item, ID> {
    EditReport(needsNoEditsThrough: needsNoEditsThrough.take())
  }

  /// Nil if the edits leave the page alone.
  private func revise(_ page: PaginatorPage<Item>, ids: [ID], context: ListContext<Item, ID>)
    -> (page: PaginatorPage<Item>, rows: [ID: SharedItems<Item, ID>.Record], isUndated: Bool)?
  {
    // A page from before the clock was set back is older than any edit.
    let requestedAt = context.isInFuture(page.requestedAt) ? .distantPast : page.itemsRequestedAt
    let placed = placements.edits(since: requestedAt)
    let revision = context.revision(ids + placed.flatMap(\.ids), requestedAt)
    let isInDoubt = requestedAt < revision.doubtedUntil && !page.isStale
    let isUndated = requestedAt < revision.undatedUntil
    guard !placed.isEmpty || !revision.rows.isEmpty || isInDoubt || isUndated else { return nil }

    let items = placed.reduce(revision.applied(to: page.content, identify: context.identify)) { items, edit in
      edit.applied(to: items, of: page, identify: context.identify)
        .map { revision.applied(to: $0, identify: context.identify) } ?? items
    }
    // A new value alone leaves the page as good for checking seams as it was.
    let isShifted = items.map(context.identify) != ids
    let edited = (isShifted ? page.edited(to: items) : page).with {
      ($0.content, $0.isStale) = (items, page.isStale || isInDoubt)
    }
    return (edited, revision.rows, isUndated)
  }
}
