import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The fields of a snapshot that say nothing of its items. ``PagedListSnapshot`` describes each.
struct ListStatus: Equatable, Sendable {
  var totalCount: Int?
  var refresh = PagedLoadState()
  var previous = PagedLoadState()
  var next = PagedLoadState()
  var hasLoaded = false
  var isStale = false
  var leftOutSources: [Int: PaginatorError] = [:]
  var stagedCount = 0
  var hiddenCount = 0
  var anchorVersion = 0
  var anchorSlot: Int?
  var placeholders = Placeholders()
  var extra: PageExtra?
}

/// A snapshot with handles in the place of IDs. One is made after every event, and a snapshot only if it differs
/// from the last.
struct ListOutline: Equatable {
  var rows = RowOrder()
  var gaps = GapList()
  var anchor: RowHandle?
  var status = ListStatus()
}
