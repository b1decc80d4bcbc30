import PaginatorAsync

/// The visible rows: a window as seen through the pending edits and the filter.
struct Screen<Item: Sendable, ID: Hashable & Sendable> {
  private(set) var tree: RowTree<Item, ID>?
  var filter: (@Sendable (Item) -> Bool)?
  var pending = PendingEdits<Item, ID>()

  var count: Int { tree?.rowCount ?? 0 }

  /// Brings the pages that have changed up to date.
  mutating func show(_ window: inout Window<Item, ID>) {
    for number in window.changedPages {
      set(shown(window.pages[number]?.rows ?? []), forPage: number)
    }
    window.changedPages = []
    // This runs for every row that appears, and usually nothing is pending.
    guard !pending.isEmpty || tree?.pages.lowerBound == .min || tree?.pages.upperBound == .max else { return }
    for direction in PageDirection.both {
      let inserts = window.isAtEnd(direction) ? pending.inserts(at: direction) : []
      set(
        inserts.filter { window.pageOfRow[$0.id] == nil }.compactMap(shown),
        forPage: Self.pendingPage(direction))
    }
  }

  /// Shows every page, after a change of window or of filter.
  mutating func showAnew(_ window: inout Window<Item, ID>) {
    tree = nil
    window.changedPages = Set(window.numbers)
    show(&window)
  }

  func shown(_ row: Row<Item, ID>) -> ShownRow<Item, ID>? {
    guard let shown = pending.overriding(row), filter?(shown.item) ?? true else { return nil }
    return shown
  }

  private func shown(_ rows: [Row<Item, ID>]) -> [ShownRow<Item, ID>] {
    guard pending.isEmpty, filter == nil else { return rows.compactMap(shown) }
    var all: [ShownRow<Item, ID>] = []
    all.reserveCapacity(rows.count)
    for index in 0..<rows.count {
      let row = rows[index]
      all.append(ShownRow(id: row.id, item: row.item, version: row.version))
    }
    return all
  }

  func rowsBefore(page: Int) -> Int { tree?.place(ofPage: page).rowsBefore ?? 0 }

  func index(of id: ID, in window: Window<Item, ID>) -> Int? {
    func index(inPage page: Int) -> Int? {
      guard let place = tree?.place(ofPage: page) else { return nil }
      return place.rows.firstIndex { $0.id == id }.map { place.rowsBefore + $0 }
    }
    if let page = window.pageOfRow[id] { return index(inPage: page) }
    return index(inPage: Self.pendingPage(.forward)) ?? index(inPage: Self.pendingPage(.backward))
  }

  /// The row's index, or if it is hidden, that of the last visible row of its page or before.
  func nearestIndex(to id: ID, in window: Window<Item, ID>) -> Int {
    index(of: id, in: window) ?? max(window.pageOfRow[id].map { rowsBefore(page: $0 + 1) - 1 } ?? 0, 0)
  }

  /// How many of the window's pages have a visible row.
  func pageCount(in window: Window<Item, ID>) -> Int {
    pagesBefore(window.numbers.upperBound) - pagesBefore(window.numbers.lowerBound)
  }

  /// How many pages with a visible row lie beyond `page`.
  func pages(beyond page: Int, _ direction: PageDirection) -> Int {
    direction == .forward
      ? pagesBefore(.max) - pagesBefore(page + 1) : pagesBefore(page) - pagesBefore(.min + 1)
  }

  private func pagesBefore(_ page: Int) -> Int { tree?.place(ofPage: page).pagesBefore ?? 0 }

  private static func pendingPage(_ direction: PageDirection) -> Int { direction == .forward ? .max : .min }

  /// Rows that look as they did keep their leaf, so that no snapshot is published for nothing.
  private mutating func set(_ rows: [ShownRow<Item, ID>], forPage number: Int) {
    let old = tree?.place(ofPage: number).rows ?? []
    guard !old.elementsEqual(rows, by: { $0.version == $1.version && $0.id == $1.id }) else { return }
    tree = RowTree.setting(rows, forPage: number, in: tree)
  }
}
