import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What one index of the feed holds.
struct Cell<Item: Sendable, ID: Hashable & Sendable> {
  /// Nil where the source has no row to give, as for one that it had to skip. Such an index has no slot.
  let row: Row<Item, ID>?
  /// The key of the page that it came in.
  let key: String
  var isStale: Bool
}

/// A reply, and the indexes that it stands for.
struct IndexedPage<Item: Sendable, ID: Hashable & Sendable> {
  let page: PaginatorPage<Item>
  let span: Range<Int>
  /// Its own indexes, and any others that were asked for and that it shows the feed not to have.
  let answered: Range<Int>
  /// Nil if the reply has none that makes sense.
  let total: Int?
  private let indexes: [Int]

  /// `asked` are the indexes that it should have had.
  init(_ page: PaginatorPage<Item>, at place: PageGrid.Placement, asked: Range<Int>) {
    (self.page, indexes) = (page, place.indexes)
    total = page.totalCount.flatMap { $0 < 0 ? nil : min($0, .max / 2) }
    // A total may count rows that the server never gives.
    let hasRunOut = page.nextKey == nil || place.span.isEmpty
    let end = hasRunOut ? min(asked.upperBound, total ?? .max) : 0
    span = place.span.lowerBound..<max(place.span.upperBound, end)
    answered = hasRunOut ? span.hull(with: asked) : span
  }

  /// The fewest indexes that the feed has, whatever its total says.
  var extent: Int { indexes.last.map { max($0 + 1, page.nextKey == nil ? 0 : span.upperBound + 1) } ?? 0 }

  /// Whether edits have moved its rows from their indexes.
  var isShifted: Bool { page.hasLostItems || page.hasGainedItems }

  /// The row before the page, if the source read it too.
  func precedingID(_ context: ListContext<Item, ID>) -> ID? {
    page.values.precedingItem.map(context.identify)
  }

  /// Its cells, with the edits that were made after it was requested.
  func cells(in list: ListParts<Item, ID>) -> [Int: Cell<Item, ID>] {
    let rows = list.content.rows(of: page, context: list.context).rows
    let isStale = page.isStale || isShifted || list.content.edits.lastShiftAt > page.requestedAt
    var cells = Dictionary(
      uniqueKeysWithValues: span.map { ($0, Cell<Item, ID>(row: nil, key: page.key, isStale: isStale)) })
    let spare = (indexes.last ?? span.lowerBound - 1) + 1
    for (index, row) in zip(indexes + (spare..<spare + rows.count), rows) {
      cells[index] = Cell(row: row, key: page.key, isStale: isStale)
    }
    return cells
  }
}
