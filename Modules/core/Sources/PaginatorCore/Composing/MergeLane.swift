/// Reads one source of a ``Merge``, a row at a time, without skipping or repeating rows when they slide.
///
/// 1. Find the place, by a ``PlaceSearch``.
/// 2. Give the page's rows, and then ask for the next page.
/// 3. If rows may have slid between the two, read the earlier again. If it ends as it did, they have not.
/// 4. Otherwise find the place anew.
///
/// Rows keep their source's order. One that is pinned or misdated is merged by the rank of the rows after it:
///
///     rows, newest first:   1  9  7  5
///     ranks:                9  9  7  5
struct MergeLane<Item: Sendable>: Sendable {
  typealias Page = PaginatorPage<Item>

  private indirect enum Stage {
    case searching(PlaceSearch<Item>)
    case reading
    /// Reading `page` again, while the one after it is held.
    case checking(held: Page)
  }

  private static var passedRowCount: Int { 3 }
  private static var mostFruitlessReads: Int { 100 }

  private let traits: PageKeyTraits
  private let firstKey: String
  private let areInOrder: @Sendable (Item, Item) -> Bool
  private var stage: Stage
  private(set) var page: Page?
  /// For each row of the page, the index of the earliest in order among it and the rows after it.
  private var ranks: [Int] = []
  private var index = 0
  private(set) var readCount = 0
  /// The reads since a row was taken, and how many of those brought nothing new.
  private var followedKeys: Set<String> = []
  private var fruitlessReads = 0
  /// The last row of the pages so far, which the next must not come before.
  private var lastRow: Item?
  /// The last rows to be taken: as prints if that was before this lane was made.
  private var passed: (prints: [RowPrint], rows: [Item])
  /// Set until a row is taken, if the place is known only roughly: the passed rows that may yet turn up.
  private var unmetRows: [RowPrint]?
  /// The rank of the row before the place, if the search has met it.
  private(set) var passedRow: Item?

  init(
    of source: some PaginatorDataSource, at place: MergeKey.Place,
    areInOrder: @escaping @Sendable (Item, Item) -> Bool
  ) {
    (traits, firstKey, self.areInOrder) = (source.keyTraits, source.firstKey, areInOrder)
    passed = (place.passed, [])
    stage = .searching(PlaceSearch(for: place, isPositional: traits.isPositional, firstKey: firstKey))
  }

  var isSearching: Bool { if case .searching = stage { true } else { false } }

  var head: Item? { page.flatMap { index < $0.content.count ? $0.content[index] : nil } }

  /// The row by which the head is merged.
  var headRank: Item? { rank(at: index) }

  var hasEnded: Bool { head == nil && wantedKey == nil }

  /// The page without which the lane cannot say what comes next.
  var wantedKey: String? {
    switch stage {
    case .searching(let search): search.wantedKey
    case .reading: head == nil ? page?.nextKey : nil
    case .checking: page?.key
    }
  }

  var place: MergeKey.Place {
    let prints = passed.prints + passed.rows.map { RowPrint(of: $0) }
    return MergeKey.Place(
      key: page?.key ?? firstKey, index: index, passed: prints.suffix(Self.passedRowCount),
      next: head.map { RowPrint(of: $0) })
  }

  mutating func take() {
    guard let head else { return }
    passed.rows = passed.rows.suffix(Self.passedRowCount - 1) + [head]
    (index, unmetRows, followedKeys, fruitlessReads) = (index + 1, nil, [], 0)
  }

  /// Passes over the rows that belong to earlier pages of the merge, if the place is known only roughly.
  mutating func pass(rowsBefore lastTaken: Item) {
    while unmetRows != nil, let head, areInOrder(head, lastTaken) { index += 1 }
  }

  /// An error's reason goes on from the source's name.
  mutating func receive(_ reply: Page) throws(PaginatorError) {
    readCount += 1
    guard !runsTheOtherWay(reply.content) else {
      throw PaginatorError(.invalidPage, reason: "is out of order: its rows are sorted the other way")
    }
    switch stage {
    case .searching(let search): try follow(search, with: reply)
    case .reading: try goOn(to: reply)
    case .checking(let held): try check(reply, before: held)
    }
    guard fruitlessReads < Self.mostFruitlessReads else {
      throw PaginatorError(.keyCycle, reason: "gave no new row in \(Self.mostFruitlessReads) pages")
    }
  }

  private mutating func follow(_ search: PlaceSearch<Item>, with reply: Page) throws(PaginatorError) {
    var search = search
    guard let find = try search.receive(reply) else { return stage = .searching(search) }
    read(find.page, from: find.index)
    lastRow = find.page.content.last
    unmetRows = find.unmetRows
    passedRow = find.followsPassedRow ? rank(at: find.index - 1) : nil
    followedKeys = []
  }

  private mutating func goOn(to next: Page) throws(PaginatorError) {
    guard let page, next.nextKey != next.key, followedKeys.insert(next.key).inserted else {
      throw PaginatorError(.keyCycle, reason: "leads back to a key that it has given")
    }
    if next.cameEmpty { fruitlessReads += 1 }
    guard traits.isPositional,
      goesBack(next) || next.mayHaveSlid(after: page, checksOverlap: traits.checksOverlap)
    else { return enter(next) }
    stage = .checking(held: next)
  }

  private mutating func check(_ again: Page, before held: Page) throws(PaginatorError) {
    let ending = { (page: Page?) in page?.content.last.map { RowPrint(of: $0) } }
    if ending(again) == ending(page), again.nextKey == page?.nextKey { return enter(held) }
    fruitlessReads += 1
    var search = PlaceSearch<Item>(for: place, isPositional: true, firstKey: firstKey)
    if let lastRow { search.liesBeforePlace = { [areInOrder] in areInOrder($0, lastRow) } }
    try follow(search, with: again)
  }

  private mutating func enter(_ next: Page) {
    // Rows that a page repeats are no fault of order.
    let repeated = goesBack(next) ? place.passed : unmetRows ?? []
    let end = repeated.isEmpty ? nil : next.content.lastIndex { repeated.contains(RowPrint(of: $0)) }
    if end == next.content.count - 1 { fruitlessReads += 1 }
    read(next, from: end.map { $0 + 1 } ?? 0)
    lastRow = next.content.last ?? lastRow
  }

  private func goesBack(_ next: Page) -> Bool {
    guard let first = next.content.first, let lastRow else { return false }
    return areInOrder(first, lastRow)
  }

  private mutating func read(_ new: Page, from start: Int) {
    stage = .reading
    page = new
    index = start
    ranks = Array(new.content.indices)
    for row in ranks.indices.dropLast().reversed()
    where areInOrder(new.content[ranks[row + 1]], new.content[row]) {
      ranks[row] = ranks[row + 1]
    }
  }

  private func rank(at row: Int) -> Item? { ranks.indices.contains(row) ? page?.content[ranks[row]] : nil }

  /// A few pinned or misdated rows do not make nearly every pair of neighbours wrong.
  private func runsTheOtherWay(_ rows: [Item]) -> Bool {
    let wrongPairs = zip(rows, rows.dropFirst()).count { areInOrder($1, $0) }
    return wrongPairs >= 3 && wrongPairs * 4 > (rows.count - 1) * 3
  }
}
