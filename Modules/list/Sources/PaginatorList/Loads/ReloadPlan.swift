import Foundation
import PaginatorAsync

/// What a new timeline is to hold.
struct ReloadPlan<ID: Hashable & Sendable> {
  var position: PagedListPosition<ID>
  var freshness: Freshness
  /// How many pages to load, from the position's page forward.
  var pageCount = 1
  /// How many more may be loaded to find the reader's rows.
  var extraPages = 10
  /// The rows that were in view with the anchor.
  var inView: Set<ID> = []
  /// Those of them that lie across a gap from it, and so have no neighbours here to show that they are gone.
  var acrossGap: [ID] = []
  /// The position is one that the list itself recorded. Its key may have expired, and its row may have moved.
  var isRecorded = false
  /// The reader goes on reading the old timeline meanwhile.
  var isInPlace = false
}

extension ReloadPlan {
  /// Shows whatever is cached first.
  init(opening position: PagedListPosition<ID>) {
    let isRecorded = position.neighbours != Sides([]) || position.trails != Sides([])
    self.init(position: position, freshness: .cacheOnly, isRecorded: isRecorded)
  }

  /// Loads anew the pages of the rows in view, and `refreshPages` in all if those are fewer. With no `anchor`, the
  /// list is where it was opened.
  init?<Item>(
    inPlaceAround anchor: ID?, inView: [ID], of timeline: Timeline<Item, ID>, since start: Date,
    context: ListContext<Item, ID>
  ) {
    let pageOf = { (id: ID) in timeline.rows.chunk(holding: id)?.page }
    guard let centre = anchor.flatMap(pageOf) ?? timeline.pages.oldest else { return nil }
    // A page that was read only to check a seam may have no rows of its own.
    let pages = timeline.pages.numbers.filter { $0 == centre || timeline.rows.hasRows(inPage: $0) }
    let pagesInView = Set(inView.compactMap(pageOf))
    let middle = pages.firstIndex(of: centre) ?? 0
    let count = min(context.config.refreshPages, context.config.maxPages ?? .max, pages.count)
    let usual = max(min(middle - (count - 1) / 2, pages.count - count), 0)
    let first = min(usual, pages.firstIndex(where: pagesInView.contains) ?? usual)
    let last = max(usual + count - 1, pages.lastIndex(where: pagesInView.contains) ?? 0)

    // Far enough to pass every row in view, with the hidden rows among them.
    let reach =
      min(max(context.pageSize, PagedListPosition<ID>.savedNeighbours), 10_000) * 2
      + pages[first...last].reduce(0) { $0 + timeline.rows.rows(ofPage: $1).count }
    guard
      let position = PagedListPosition(
        page: pages[first], anchor: anchor, reach: reach, in: timeline, context)
    else { return nil }
    self.init(
      position: position, freshness: .since(start), pageCount: last - first + 1, isRecorded: true,
      isInPlace: true)
    self.inView = Set(inView)
    let segment = timeline.pages.segment(ofPage: centre)
    acrossGap = inView.filter { pageOf($0).flatMap(timeline.pages.segment) != segment }
  }
}
