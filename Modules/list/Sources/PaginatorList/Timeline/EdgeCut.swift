import PaginatorAsync

/// Whether the page at an edge has lost its outermost rows. Its key would then lead past them, so the way on is to
/// read that page again.
struct EdgeCut<Item: Sendable, ID: Hashable & Sendable> {
  let timeline: Timeline<Item, ID>
  let side: PageDirection
  let context: ListContext<Item, ID>

  /// The key to read again, or nil if the edge is whole.
  var key: String? {
    let all = timeline.pages.segment(at: side)?.pages ?? []
    let page = side == .forward ? all.last(where: marksEdge) : all.first(where: marksEdge)
    guard let page, let outline = timeline.pages[page] else { return nil }
    // An empty reply to the same key has shown that the rows are gone.
    let outer = side == .forward ? all.drop { $0 != page }.dropFirst() : all.prefix { $0 != page }
    guard !outer.contains(where: { timeline.pages[$0]?.key == outline.key }) else { return nil }
    return lacksPin(of: outline) || lastRow(of: page).map(timeline.rows.contains) == false ? outline.key : nil
  }

  /// An empty page of a cursor source only says that nothing lies beyond some row, so the page behind it counts.
  private func marksEdge(_ page: Int) -> Bool {
    context.traits.isPositional || timeline.rows.hasRows(inPage: page) || lastRow(of: page) != nil
  }

  private func lastRow(of page: Int) -> ID? {
    timeline.pages[page].flatMap { timeline.end(of: $0, toward: side, context: context) }
  }

  /// Pinned rows say nothing of where a page lies, but the feed begins with them.
  private func lacksPin(of outline: PageOutline<Item, ID>) -> Bool {
    guard side == .backward, timeline.pages.leads[side],
      timeline.pages.outline(at: side)?.key(toward: side) == nil,
      let first = outline.ids.first(where: { !timeline.removedIDs.contains($0) })
    else { return false }
    return context.pins.contains(first) && !timeline.rows.contains(first)
  }
}
