import Foundation
import PaginatorAsync

/// A list's side of the app's changes: the pending ones as it shows them, and when committed ones moved its rows.
struct Edits<Item: Sendable, ID: Hashable & Sendable> {
  var pending = PendingOverlay<Item, ID>()
  /// When the app last removed a row of the server's, which makes later rows slide.
  private(set) var lastRemovalAt = Date.distantPast
  /// When it last added, moved or removed a row.
  private(set) var lastShiftAt = Date.distantPast

  /// Remembers an edit that is about to be applied to `timeline`.
  mutating func record(
    _ edit: ListEdit<Item, ID>, in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>
  ) {
    if let id = edit.vacatedID, timeline.rows.place(of: id)?.standing != .local {
      lastRemovalAt = context.now
    }
    pending.applyToSentRows(edit, context: context)
    if edit.placesRow || edit.vacatedID != nil { lastShiftAt = context.now }
  }

  mutating func notePendingRemoval(at date: Date) { lastRemovalAt = date }

  /// Left in the future by a clock that was set back, they would cast doubt on every page until then.
  mutating func noteTime(context: ListContext<Item, ID>) {
    if context.isInFuture(lastRemovalAt) { lastRemovalAt = context.now }
    if context.isInFuture(lastShiftAt) { lastShiftAt = context.now }
  }

  mutating func switchFeed(keepingRows: Bool) {
    pending.switchFeed(keepingRows: keepingRows)
    lastShiftAt = .distantPast
  }
}

extension ListContent {
  /// A reply with the edits that were made after it was requested. Nil if they leave it alone.
  func revised(_ page: PaginatorPage<Item>, context: ListContext<Item, ID>) -> RevisedPage<Item, ID>? {
    context.revise(page, hasLoaded ? timeline.pages.leads : Sides(false))
  }

  /// The rows of a reply, with those edits.
  func rows(of page: PaginatorPage<Item>, context: ListContext<Item, ID>) -> Run<Item, ID>.Page {
    guard let revised = revised(page, context: context) else {
      return Run.Page(page.original, context: context)
    }
    var reply = Run.Page(revised.page.original, context: context)
    for index in reply.rows.indices {
      if let standing = revised.standings[reply.rows[index].id] { reply.rows[index].standing = standing }
      guard let date = revised.valueDates[reply.rows[index].id] else { continue }
      reply.rows[index].valueDate = date
      reply.rows[index].isFromTable = true
    }
    reply.outline.removals = revised.removals
    reply.outline.additions = revised.additions
    return reply
  }
}
