/// Consecutive inserts, which share one scan of a page. Its methods run the app's code.
struct InsertRun<Item: Sendable>: Sendable {
  /// A page's own rows, and the new ones on either side of them.
  struct Outcome {
    var before: [Item] = []
    var own: [Item]
    var after: [Item] = []

    var rows: [Item] { before + own + after }
  }

  let identify: @Sendable (Item) -> AnyHashable
  private var inserts: [EdgeInsert<Item>] = []

  /// Takes the inserts that `edits` begins with, or gives nil if there are none.
  init?(takingFrom edits: inout ArraySlice<PageEdit<Item>>) {
    guard let first = edits.first?.insert else { return nil }
    identify = first.identify
    inserts = [first]
    edits = edits.dropFirst()
    // Two lists on one paginator may identify items differently. Closures cannot be compared, but their answers can.
    while let next = edits.first?.insert, next.identify(next.item) == identify(next.item) {
      inserts.append(next)
      edits = edits.dropFirst()
    }
  }

  var items: [Item] { inserts.map(\.item) }

  func hashes(of rows: [Item]) -> [Int] { rows.map { identify($0).hashValue } }

  /// Nil if the inserts leave the page alone.
  func outcome(for page: PaginatorPage<Item>) -> Outcome? {
    let ids = inserts.map { identify($0.item) }
    var unplaced = Dictionary(zip(ids, items)) { $1 }
    let latest = unplaced
    var outcome = Outcome(own: page.content)
    for (index, row) in page.content.enumerated() {
      let id = identify(row)
      guard let item = latest[id] else { continue }
      outcome.own[index] = item
      unplaced.removeValue(forKey: id)
    }
    for (id, insert) in zip(ids, inserts) where insert.isAtEdge(page) {
      guard let item = unplaced.removeValue(forKey: id) else { continue }
      if insert.direction == .forward { outcome.after.append(item) } else { outcome.before.append(item) }
    }
    outcome.before.reverse()
    return unplaced.count < latest.count ? outcome : nil
  }
}
