import PaginatorAsync

/// The replies that are to replace a table's rows, gathered out of sight so that count and rows change at once.
struct SlotDraft<Item: Sendable, ID: Hashable & Sendable> {
  /// Where the reader is to be afterwards.
  enum Goal {
    /// With their own row, wherever that has gone.
    case readersRow
    /// At the first row, after a refresh.
    case top
    case position(PagedListPosition<ID>, index: Int)
  }

  private(set) var goal: Goal
  let firstTick: Int
  /// It outlives its callers.
  var isAutomatic: Bool
  /// Whether the rows that it does not load stay, if none has moved.
  var keepsOtherRows: Bool
  /// It takes cached pages of any age, until one is missing.
  var triesCaches = false
  /// Oldest first.
  private(set) var replies: [IndexedPage<Item, ID>] = []
  /// The mosaic so far, kept because slots appear far more often than replies come.
  private var laid: Mosaic<Item, ID>?
  private var laidCount = 0
  /// The timeline's pages under it.
  private var laidOver: Set<Int> = []

  init(_ goal: Goal, isAutomatic: Bool, keepsOtherRows: Bool, tick: Int) {
    (self.goal, self.isAutomatic, self.keepsOtherRows, firstTick) = (goal, isAutomatic, keepsOtherRows, tick)
  }

  var isRefresh: Bool { if case .top = goal { true } else { false } }

  /// Where the page of a position that a list gave begins. Under a cap, that is off the grid of a new launch.
  var savedStart: Int? {
    if case .position(let position, let index) = goal, position.totalCount != nil { index } else { nil }
  }

  mutating func add(_ reply: IndexedPage<Item, ID>) {
    let place = replies.firstIndex(afterAll: { $0.page.requestedAt <= reply.page.requestedAt })
    replies.insert(reply, at: place)
    if place < laidCount { laid = nil }
    // Under a cap, a page's number leads to other indexes than it seemed to.
    if case .position(let position, let index) = goal, replies.count == 1, reply.page.key == position.key {
      goal = .position(position, index: reply.span.isEmpty ? index : reply.span.lowerBound)
    }
  }

  /// An edit changes the rows of the table and of the replies.
  mutating func noteEdit() { laid = nil }

  /// The replies, laid over the table's blocks that reach into `inView`.
  mutating func mosaic(over inView: [Range<Int>], of table: SlotTable<Item, ID>, _ list: ListParts<Item, ID>)
    -> Mosaic<Item, ID>
  {
    let pages = Set(inView.flatMap { table.blocks(in: $0).map(\.page) })
    if laid == nil || pages != laidOver {
      let old = table.cells(around: inView, in: list.content.timeline)
      (laid, laidCount, laidOver) = (Mosaic(over: old), 0, pages)
    }
    for reply in replies[laidCount...] { laid?.lay(reply, in: list) }
    laidCount = replies.count
    return laid ?? Mosaic(over: [:])
  }
}
