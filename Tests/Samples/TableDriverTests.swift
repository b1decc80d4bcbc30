import Foundation
import PaginatorList
import PaginatorTesting
import Testing

@testable import Samples

@MainActor struct TableDriverTests {
  /// Follows UIKit's rules: it reads only inserted and reloaded rows, so a missed change leaves a wrong cell.
  @MainActor final class Table: BatchTable {
    let updates = AsyncStream<Void>.makeStream()
    let scrolls = AsyncStream<Int>.makeStream()
    var dataSource: @MainActor () -> [Post] = { [] }
    private(set) var cells: [Post] = []
    private var batch = PagedListChanges()

    func reloadData() { Issue.record("one list never needs a full reload") }
    func deleteRows(at paths: [IndexPath]) { batch.deletes += paths.map { $0[1] } }
    func insertRows(at paths: [IndexPath]) { batch.inserts += paths.map { $0[1] } }
    func reloadRows(at paths: [IndexPath]) { batch.reloads += paths.map { $0[1] } }
    func scrollToRow(at path: IndexPath) { scrolls.continuation.yield(path[1]) }
    func moveRow(at path: IndexPath, to newPath: IndexPath) {
      batch.moves.append(.init(from: path[1], to: newPath[1]))
    }

    func performBatchUpdates(_ body: () -> Void) {
      #expect(dataSource() == cells)
      batch = PagedListChanges()
      body()
      let rows = dataSource()
      // Nil is a cell that must be read from the data source.
      var slots = cells.indices.filter { !(batch.deletes + batch.moves.map(\.from)).contains($0) }
        .map { batch.reloads.contains($0) ? nil : cells[$0] }
      let arrivals: [(Int, Post?)] =
        batch.inserts.map { ($0, nil) } + batch.moves.map { ($0.to, cells[$0.from]) }
      for (index, cell) in arrivals.sorted(by: { $0.0 < $1.0 }) {
        slots.insert(cell, at: min(index, slots.count))
      }
      #expect(slots.count == rows.count)
      cells = zip(slots, rows).map { $0 ?? $1 }
      updates.continuation.yield()
    }
  }

  @Test(.timeLimit(.minutes(5))) func tableFollowsLoadsEditsAndMoves() async {
    let server = FakePageServer((1...8).map { Post(id: $0) })
    let list = PagedList(
      CallbackPaginator(dataSource: server.cursorSource(), config: .manualTime), pageSize: 4)
    let table = Table()
    let driver = TableDriver(list, table: table)
    table.dataSource = { Array(driver.shown.items) }
    func expectCells(_ ids: [Int]) async {
      for await _ in table.updates.stream where driver.shown.items == list.snapshot.items { break }
      #expect(table.cells == Array(list.snapshot.items) && table.cells.map(\.id) == ids)
    }

    await list.start()
    await expectCells([1, 2, 3, 4])

    server.removeAll { $0.id == 4 }
    server.insert(Post(id: 4), at: 0)
    await list.refresh()
    await expectCells([4, 1, 2, 3])

    list.update(3) { $0.isLiked = true }
    list.remove(1)
    list.insert(Post(id: 9), at: .start)
    await expectCells([9, 4, 2, 3])

    await list.loadNext()
    await expectCells([9, 4, 2, 3, 5, 6, 7, 8])
  }

  @Test(.timeLimit(.minutes(5))) func tableScrollsOnEveryJumpToOneRow() async {
    let server = FakePageServer((1...8).map { Post(id: $0) })
    let list = PagedList(
      CallbackPaginator(dataSource: server.offsetSource(), config: .manualTime), pageSize: 4)
    let table = Table()
    let driver = TableDriver(list, table: table)
    table.dataSource = { Array(driver.shown.items) }
    for _ in 1...2 {
      await list.jump(to: "4", anchor: 7)
      let row = await table.scrolls.stream.first { @Sendable _ in true }
      #expect(row == 2)
    }
  }
}
