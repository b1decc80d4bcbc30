import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Stands for one ID within one list. Only ``ListContent`` knows the IDs and items, so the rest is not
/// generic.
typealias RowHandle = Int

extension RowHandle {
  /// Among placeholders, an index for which the source gave no row.
  static var missing: RowHandle { -1 }
}

/// One page as the list got it, with handles for its items.
final class Reply {
  /// When a request was sent and answered, counted in the list's events. Unlike dates, those never go back.
  struct Timing {
    var sent = 0
    var received = 0
  }

  /// Orders replies by when the server read them, as far as that is known.
  typealias Recency = (requestedAt: Date, sent: Int, received: Int)

  let page: PaginatorPage<RowHandle>
  let timing: Timing
  /// In the feed's order.
  let rows: [RowHandle]
  /// The row before those, if the source read it too. It is evidence, and is never shown.
  let rowBefore: RowHandle?
  /// Where its first row stood in the feed. Nil if the keys are cursors.
  let offset: Int?
  /// Those of a merge that it lacks. Every event needs them, and the page has them as JSON.
  let leftOutSources: [Int: PaginatorError]
  /// The page with its items, until ``ListContent`` has taken those.
  var items: AnyObject?
  /// Whether its rows have been made due again after a renewal had not helped them.
  var hasHadSecondTry = false

  init(_ page: PaginatorPage<RowHandle>, rows: [RowHandle]? = nil, offset: Int? = nil, timing: Timing) {
    self.page = page
    self.timing = timing
    self.rows = rows ?? page.content
    self.offset = offset
    rowBefore = page.values.precedingItem
    leftOutSources = page.leftOutSources
  }

  var key: String { page.key }
  /// Its rows, after the row before them if that was read too.
  var rowsRead: [RowHandle] { (rowBefore.map { [$0] } ?? []) + rows }
  /// Some servers say -1 for none.
  var total: Int? { page.totalCount.flatMap { $0 < 0 ? nil : $0 } }
  var requestedAt: Date { page.requestedAt }
  var recency: Recency { (requestedAt, timing.sent, timing.received) }
  var isFromSource: Bool { page.origin == .source }

  func key(toward side: PageDirection) -> String? { page.key(toward: side) }

  /// Whether it was asked for when the other had come, so that the server read it later.
  func isAskedAfter(_ other: Reply) -> Bool { timing.sent >= other.timing.received }

  /// Whether the key of one is the other's cursor toward it.
  func isLinked(to next: Reply, toward side: PageDirection) -> Bool {
    key(toward: side) == next.key || next.key(toward: side.opposite) == key
  }

  /// The row that both begin with, if it is the only one of their first two that they share. Rows that have
  /// slid would come back together.
  func pinnedRow(sharedWith other: Reply) -> RowHandle? {
    let (own, others) = (rowsRead.prefix(2), other.rowsRead.prefix(2))
    guard key != other.key, own.count == 2, others.count == 2 else { return nil }
    return own.first == others.first && own.last != others.last ? own.first : nil
  }

  /// By how many rows the feed has grown since it had `total`, as far as the totals say.
  func growth(since earlier: Int?) -> Int {
    guard let earlier, let total, earlier >= 0 else { return 0 }
    return min(total, .max / 4) - min(earlier, .max / 4)
  }

  func hasSameTotal(as other: Reply) -> Bool {
    let haveRowCounts = total != nil && other.total != nil
    guard !haveRowCounts, let pages = page.totalPages, let otherPages = other.page.totalPages else {
      return growth(since: other.total) == 0
    }
    return pages == otherPages
  }
}
