import PaginatorAsync

/// Which indexes of the feed are loaded. The rows themselves are in the list's timeline, one page of it for each
/// block here, so edits, pending edits and the filter work as in any list.
struct SlotTable<Item: Sendable, ID: Hashable & Sendable> {
  typealias Cells = [Int: Cell<Item, ID>]
  typealias Rows = Timeline<Item, ID>

  /// Indexes that came in one reply. It has a row for each of them, or for none.
  struct Block {
    var span: Range<Int>
    let page: Int
    let key: String
    var isStale: Bool
    /// It names the gap before the block, if there is one.
    var gap = PagedListGap.ID()
  }

  /// In the feed's order.
  private(set) var blocks: [Block] = []
  /// As the source said, and edits have changed it.
  private(set) var total = 0
  /// The total, unless rows have come beyond it.
  private(set) var count = 0

  init(total: Int = 0) { (self.total, count) = (total, total) }

  /// The indexes between two blocks.
  var gaps: [(id: PagedListGap.ID, span: Range<Int>, nextPage: Int)] {
    zip(blocks, blocks.dropFirst()).filter { $0.span.upperBound < $1.span.lowerBound }
      .map { ($1.gap, $0.span.upperBound..<$1.span.lowerBound, $1.page) }
  }

  /// The indexes beyond all blocks.
  func edge(_ side: PageDirection) -> Range<Int> {
    side == .forward
      ? min(blocks.last?.span.upperBound ?? 0, count)..<count : 0..<(blocks.first?.span.lowerBound ?? 0)
  }

  func blocks(in range: Range<Int>) -> ArraySlice<Block> {
    let first = blocks.firstIndex(afterAll: { $0.span.upperBound <= range.lowerBound })
    return blocks[first...].prefix { $0.span.lowerBound < range.upperBound }
  }

  func block(at index: Int) -> Block? { blocks(in: index..<index + 1).first }

  func index(of id: ID, in timeline: Rows) -> Int? {
    guard let page = timeline.rows.chunk(holding: id)?.page,
      let block = blocks.first(where: { $0.page == page })
    else { return nil }
    return timeline.rows.rows(ofPage: page).firstIndex { $0.id == id }.map { block.span.lowerBound + $0 }
  }

  func rows(in range: Range<Int>, of timeline: Rows) -> [(id: ID, index: Int)] {
    blocks(in: range).flatMap { block in
      let (rows, start) = (timeline.rows.rows(ofPage: block.page), block.span.lowerBound)
      return range.clamped(to: start..<start + rows.count).map { (rows[$0 - start].id, $0) }
    }
  }

  /// The cells of every block that reaches into one of `ranges`.
  func cells(around ranges: [Range<Int>], in timeline: Rows) -> Cells {
    var cells = Cells()
    for block in ranges.flatMap(blocks(in:)) {
      let rows = timeline.rows.rows(ofPage: block.page)
      for (offset, index) in block.span.enumerated() {
        cells[index] = Cell(
          row: offset < rows.count ? rows[offset] : nil, key: block.key, isStale: block.isStale)
      }
    }
    return cells
  }

  /// Whether nothing shows that rows have slid between the table and these cells: no index has another row, and no
  /// row another index.
  func agrees(with new: Cells, in timeline: Rows) -> Bool {
    let held = cells(around: Self.spans(of: new), in: timeline)
    return new.allSatisfy { index, cell in
      held[index].map { $0.row?.id == cell.row?.id }
        ?? (cell.row.map { !timeline.rows.contains($0.id) } ?? true)
    }
  }

  mutating func extend(to extent: Int) { count = max(count, extent) }

  mutating func markStale() { for index in blocks.indices { blocks[index].isStale = true } }

  /// Puts cells in the place of any at their indexes. No other index may hold one of their rows.
  mutating func write(_ new: Cells, to timeline: inout Rows, context: ListContext<Item, ID>) {
    var cells = new
    for span in Self.spans(of: new) {
      cells.merge(self.cells(around: [span], in: timeline)) { new, _ in new }
      drop(Set(blocks(in: span).map(\.page)), from: &timeline)
    }
    extend(to: (cells.keys.max() ?? -1) + 1)
    var group: [(index: Int, cell: Cell<Item, ID>)] = []
    for (index, cell) in cells.sorted(by: { $0.key < $1.key }) {
      if let (previous, last) = group.last,
        previous + 1 != index || last.key != cell.key || last.isStale != cell.isStale
          || (last.row == nil) != (cell.row == nil)
      {
        addBlock(of: group, to: &timeline, context)
        group = []
      }
      group.append((index, cell))
    }
    // An empty feed has a block too, which shows that it has loaded.
    if !group.isEmpty || blocks.isEmpty { addBlock(of: group, to: &timeline, context) }
  }

  mutating func drop(_ pages: Set<Int>, from timeline: inout Rows) {
    timeline.takePages(Array(pages))
    blocks.removeAll { pages.contains($0.page) }
  }

  /// An edit has added rows to a page or taken some, which moves all later indexes.
  mutating func resize(_ page: Int, by change: Int) {
    guard change != 0, let first = blocks.firstIndex(where: { $0.page == page }) else { return }
    for index in first..<blocks.count {
      let span = blocks[index].span
      blocks[index].span = span.lowerBound + (index == first ? 0 : change)..<span.upperBound + change
    }
    (total, count) = (max(total + change, 0), count + change)
  }

  private mutating func addBlock(
    of group: [(index: Int, cell: Cell<Item, ID>)], to timeline: inout Rows, _ context: ListContext<Item, ID>
  ) {
    let (start, key) = (group.first?.index ?? 0, group.first?.cell.key ?? context.firstKey)
    let (span, place) = (
      start..<start + group.count, blocks.firstIndex(afterAll: { $0.span.upperBound <= start })
    )
    // The timeline tells the feed's ends by missing keys, and follows none.
    let page = PaginatorPage<Item>(
      content: [], key: key, prevKey: start == 0 ? nil : key, nextKey: span.upperBound >= count ? nil : key)
    let number = timeline.insertPage(
      .init(outline: PageOutline(page, context: context), rows: group.compactMap(\.cell.row)),
      after: place > 0 ? blocks[place - 1].page : nil)
    var block = Block(span: span, page: number, key: key, isStale: group.first?.cell.isStale ?? false)
    // A gap that shrinks from its end keeps its ID.
    if place < blocks.count, blocks[place].span.lowerBound == span.upperBound {
      swap(&block.gap, &blocks[place].gap)
    }
    blocks.insert(block, at: place)
  }

  private static func spans(of cells: Cells) -> [Range<Int>] {
    cells.keys.sorted().reduce(into: []) { spans, index in
      spans.append((spans.last?.upperBound == index ? spans.removeLast().lowerBound : index)..<index + 1)
    }
  }
}
