import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What ``ListMachine`` lends to ``Filler`` and ``Reloader``: the rows, and the loads that change them.
struct ListParts<Item: Sendable, ID: Hashable & Sendable> {
  var context: ListContext<Item, ID>
  var shown = ShownList<Item, ID>()
  var loads = LoadTable<Item, ID>()

  var content: ListContent<Item, ID> { shown.content }

  var rule: SeamRule<Item, ID> {
    SeamRule(context: context, lastRemovalAt: shown.content.edits.lastRemovalAt)
  }

  /// Comes before a fetch, whose reply may take the key of a page that a saved position needs.
  mutating func prepareToFetch(_ key: String, _ policy: PageCachePolicy) {
    if shown.content.timeline.pages.keepsCopies, policy != .cacheOnly, context.keyMoves(key) {
      keepCopyOfPage(withKey: key)
    }
  }

  mutating func keepCopyOfPage(withKey key: String) {
    guard content.hasLoaded, let number = content.timeline.pages.page(withKey: key),
      content.timeline.pages.copyKey(of: number) == nil, let page = content.timeline.pages[number]?.page
    else { return }
    loads.keepCopy(of: page, pageSize: context.pageSize)
    shown.changePages { $0.noteCopy(of: number, key: page.copyKey) }
  }

  /// Tells the loads at the edges what has become of those.
  mutating func note(
    _ growth: ShownList<Item, ID>.Growth, restsAt rests: (PageDirection) -> Bool = { _ in false }
  ) {
    for edge in growth.movedEdges { loads.edgeDidMove(edge, rests: false) }
    for edge in growth.evictedEdges { loads.edgeDidMove(edge, rests: rests(edge)) }
  }
}
