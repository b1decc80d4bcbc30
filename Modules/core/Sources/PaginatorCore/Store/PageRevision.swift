/// What a change makes of one stored page.
enum PageRevision<Item: Sendable>: Sendable {
  case unchanged
  /// Some or all of it is missing.
  case gone
  case write(PageRecords<Item>)
}

/// The records to write for one page: its new pieces, and then the head that names them.
struct PageRecords<Item: Sendable>: Sendable {
  var head: PaginatorPage<Item>
  var layout = PageLayout()
  var newPieces: [(id: PageID, record: PaginatorPage<Item>)] = []

  /// Puts `rows` in a new outermost piece, in place of the `replacedCount` outermost.
  mutating func addPiece(
    _ rows: [Item], on side: PageDirection, replacing replacedCount: Int, of page: PageID
  ) {
    let piece = PageLayout.Piece(rowCount: rows.count)
    let id = piece.id(in: page)
    var values = PageValues(content: rows, key: id.key)
    values.requestedAt = head.requestedAt
    newPieces.append((id, PaginatorPage(values)))
    layout[side] = layout[side].dropLast(replacedCount) + [piece]
    head = head.with { [layout] in layout.write(to: &$0.metadata) }
  }
}
