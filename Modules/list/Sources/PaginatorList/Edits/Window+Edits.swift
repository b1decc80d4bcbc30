import PaginatorAsync

extension Window {
  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    guard let number = page(for: edit), let rows = pages[number]?.rows else { return }
    let countBefore = pageOfRow.count
    if case .put(_, let itemID, let id) = edit, id != itemID, let other = pageOfRow[id], other != number {
      // The server's row has arrived before the temporary one could be replaced.
      changeRows(ofPage: other) { $0.removeAll { $0.id == id } }
    }
    if case .remove(let id) = edit, context.traits.isPositional, knows(id) {
      noteRemoval(of: id, fromPage: number)
    }
    let edited = edit.applied(to: rows, isAtEdge: { _ in true }, identify: { $0.id }) { item, id, old in
      Row(id: id, item: item, version: context.tick, asOf: context.now, isLocal: old?.isLocal ?? true)
    }
    setRows(edited ?? rows, ofPage: number)
    if let count = total?.count, pageOfRow.count != countBefore {
      total = (max(count &+ (pageOfRow.count - countBefore), 0), context.now)
    }
  }

  private func page(for edit: ListEdit<Item, ID>) -> Int? {
    switch edit {
    case .put(_, let itemID, let id): pageOfRow[itemID] ?? pageOfRow[id]
    case .remove(let id): pageOfRow[id]
    case .insert(_, let itemID, .beside(let anchor, _)): pageOfRow[itemID] ?? pageOfRow[anchor]
    case .insert(_, let itemID, .edge(let edge)):
      pageOfRow[itemID] ?? (isAtEnd(edge.direction) ? edgeNumber(edge.direction) : nil)
    }
  }
}
