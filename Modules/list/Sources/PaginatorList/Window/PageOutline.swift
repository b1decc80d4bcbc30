import Foundation
import PaginatorAsync

/// A page without its items: what is needed to lead on from it, and to tell whether another touches it.
struct PageOutline<Item: Sendable, ID: Hashable & Sendable> {
  let page: PaginatorPage<Item>
  let ids: [ID]
  let precedingID: ID?

  var key: String { page.key }
  var requestedAt: Date { page.requestedAt }
  /// The first row of the server's reply.
  var firstReadID: ID? { precedingID ?? ids.first }

  /// The first row that a reader going in `direction` meets.
  func firstID(toward direction: PageDirection) -> ID? { direction == .forward ? ids.first : ids.last }
}

/// A page on its way into a window.
struct Arrival<Item: Sendable, ID: Hashable & Sendable> {
  let page: PaginatorPage<Item>
  let outline: PageOutline<Item, ID>
  /// Read again only to confirm a join.
  var isReread = false

  init(_ page: PaginatorPage<Item>, identify: (Item) -> ID) {
    self.page = page
    outline = PageOutline(
      page: page.with { ($0.content, $0.precedingItem) = ([], nil) }, ids: page.content.map(identify),
      precedingID: page.values.precedingItem.map(identify))
  }
}
