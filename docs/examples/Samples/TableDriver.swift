import Foundation
import PaginatorList

/// The part of `UITableView` that the driver needs, without its animation parameters.
@MainActor protocol BatchTable: AnyObject {
  func reloadData()
  func performBatchUpdates(_ updates: () -> Void)
  func deleteRows(at paths: [IndexPath])
  func insertRows(at paths: [IndexPath])
  func reloadRows(at paths: [IndexPath])
  func moveRow(at path: IndexPath, to newPath: IndexPath)
  func scrollToRow(at path: IndexPath)
}

/// Keeps the first section of a table in step with a list.
@MainActor final class TableDriver {
  /// What the table's data source must read. The list's own snapshot may be ahead of the table.
  private(set) var shown: PagedListOf<Post>.Snapshot
  private weak var table: (any BatchTable)?
  private var observation = PaginatorExecution.finished

  init(_ list: PagedListOf<Post>, table: any BatchTable) {
    shown = list.snapshot
    self.table = table
    observation = list.observeOnMainActor({ [weak self] in self?.show($0) })
  }

  deinit { observation.cancel() }

  private func show(_ snapshot: PagedListOf<Post>.Snapshot) {
    let mustScroll = snapshot.anchorVersion != shown.anchorVersion
    update(to: snapshot)
    guard mustScroll, !snapshot.items.isEmpty else { return }
    table?.scrollToRow(at: [0, snapshot.items.firstIndex { $0.id == snapshot.anchor } ?? 0])
  }

  private func update(to snapshot: PagedListOf<Post>.Snapshot) {
    let changes = snapshot.changes(since: shown)
    guard let table, !changes.isEmpty, !changes.reloadsAll else {
      shown = snapshot
      if changes.reloadsAll { table?.reloadData() }
      return
    }
    func path(_ row: Int) -> IndexPath { [0, row] }
    table.performBatchUpdates {
      // Only now, because a table may count its old rows as the batch begins.
      shown = snapshot
      table.deleteRows(at: changes.deletes.map(path))
      table.insertRows(at: changes.inserts.map(path))
      table.reloadRows(at: changes.reloads.map(path))
      for move in changes.moves { table.moveRow(at: path(move.from), to: path(move.to)) }
    }
  }
}
