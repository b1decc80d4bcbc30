import PaginatorAsync

/// Rows that have been taken out of a timeline. An ID occurs once, so another segment's page may have had one of
/// them too, and would be left with a hole.
struct LooseRows<Item: Sendable, ID: Hashable & Sendable> {
  private let rows: [Row<Item, ID>]
  private let origin: Int?

  /// `origin` is their segment, if some of it stays.
  init(_ rows: [Row<Item, ID>], from origin: Int? = nil) { (self.rows, self.origin) = (rows, origin) }

  /// Puts rows back between their neighbours in any other segment that once had them. Gives the IDs of the rest.
  @discardableResult
  func mendHoles(in timeline: inout Timeline<Item, ID>) -> [ID] {
    var left = Dictionary(rows.filter { $0.standing == .landmark }.map { ($0.id, $0) }) { first, _ in first }
    for page in timeline.pages.numbers {
      let segment = timeline.pages.segment(ofPage: page)
      for side in PageDirection.both where segment != origin {
        let ids = side.ordered(timeline.pages[page]?.ids ?? [])
        for (neighbour, id) in zip(ids, ids.dropFirst()) where left[id] != nil {
          guard timeline.place(of: neighbour, in: segment)?.standing == .landmark,
            let row = left.removeValue(forKey: id),
            let next = timeline.landmarks(beyond: neighbour, toward: side, limit: 1).first
          else { continue }
          // Another reply may have shown that nothing lies between the two.
          let areAdjacent =
            !ids.contains(next)
            && timeline.rows.place(of: next).flatMap { timeline.pages[$0.page] }?.ids.contains(neighbour)
              == true
          if !areAdjacent { timeline.putBack(row, beside: neighbour, on: side) }
        }
      }
    }
    return rows.map(\.id).filter { !timeline.rows.contains($0) }
  }
}
