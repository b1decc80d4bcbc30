import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

extension PagedListChanges {
  /// What a table that showed `old` shows after these batch updates, or nil if UIKit would refuse them.
  func applied<Item>(to old: [Item], takingCellsFrom new: [Item]) -> [Item]? {
    TableBatch(deletes: deletes, inserts: inserts, reloads: reloads, moves: moves.map { ($0.from, $0.to) })
      .applied(to: old, takingCellsFrom: new)
  }
}

struct ChangesTests {
  @Test func eachKindOfChangeHasItsIndex() {
    let rig = ListRig(server(1...12).cursorSource(), size: 4)
    rig.load(pages: 2)
    let before = rig.snapshot
    rig.list.remove(1)
    rig.list.update(3) { $0.likes = 1 }
    rig.run(.loadNext)
    var expected = PagedListChanges()
    (expected.deletes, expected.reloads, expected.inserts) = ([0], [2], [7, 8, 9, 10])
    #expect(rig.snapshot.changes(since: before) == expected)

    // Beside a move, the reload is a delete and an insert.
    rig.list.move(2, to: .after(8))
    (expected.deletes, expected.reloads, expected.inserts) = ([0, 2], [], [0, 7, 8, 9, 10])
    expected.moves = [.init(from: 1, to: 6)]
    #expect(rig.snapshot.changes(since: before) == expected)
    #expect(before.changes(since: before).isEmpty)
  }

  @Test func filterDeletesItsRowsAndLiftingItInsertsThem() {
    let rig = ListRig(server(0..<40).cursorSource(), size: 8)
    rig.load(pages: 5)
    let all = rig.snapshot
    let hidden = [0, 7, 11, 13] + Array(24..<32)
    rig.list.setFilter { !hidden.contains($0.id) }
    var (hiding, showing) = (PagedListChanges(), PagedListChanges())
    (hiding.deletes, showing.inserts) = (hidden, hidden)
    let filtered = rig.snapshot
    #expect(filtered.changes(since: all) == hiding)
    rig.list.setFilter(nil)
    #expect(rig.snapshot.changes(since: filtered) == showing)
    #expect(rig.snapshot.hiddenCount == 0)
  }

  @Test func filterThatHidesNothingPublishesNothing() {
    let rig = ListRig(server(0..<8).cursorSource(), size: 4)
    rig.load(pages: 2)
    let published = rig.history.value.count
    rig.list.setFilter { $0.id >= 0 }
    rig.clock.settle()
    #expect(rig.history.value.count == published)
  }

  @Test(arguments: [0, 1, 7, 30]) func iteratingAndIndexingGiveTheSameItems(pages: Int) {
    let rig = ListRig(server(0..<pages * 3).cursorSource(), size: 3)
    rig.load(pages: max(pages, 1))
    let (items, expected) = (rig.snapshot.items, Array(0..<pages * 3))
    var iterated: [Int] = []
    for post in items { iterated.append(post.id) }
    #expect(iterated == expected)
    #expect(items.indices.map { items[$0].id } == expected)
    #expect(items.indices.map(items.id) == expected)

    // Some pages keep all their rows, some a few, and some none.
    rig.list.setFilter { $0.id % 9 < 5 && $0.id % 9 != 3 }
    let (filtered, kept) = (rig.snapshot.items, expected.filter { $0 % 9 < 5 && $0 % 9 != 3 })
    #expect(Array(filtered).map(\.id) == kept)
    #expect(filtered.indices.map { filtered[$0].id } == kept)
    #expect(filtered.indices.map(filtered.id) == kept)
    #expect(rig.snapshot.hiddenCount == expected.count - kept.count)
    #expect(Array(items).map(\.id) == expected, "an earlier snapshot stays as it was")
  }

  @Test func itemsNeedNotBeEquatable() {
    struct Opaque: Identifiable { let id: Int }
    var config = PaginatorConfig()
    let clock = ManualPaginatorClock(mode: .stepped)
    config.clock = clock
    let list = PagedList(
      CallbackPaginator(dataSource: CollectionDataSource((0..<3).map(Opaque.init)), config: config),
      pageSize: 3)
    list.perform(.start)
    clock.settle()
    let before = list.snapshot
    list.update(1) { _ in }
    #expect(list.snapshot.changes(since: before).reloads == [1])
  }

  @Test func anotherListsSnapshotSaysToReloadAll() {
    let snapshots = (0..<2).map { _ in PagedListSnapshot([1, 1, 2], id: \.self) }
    #expect(Array(snapshots[0].items) == [1, 2])
    #expect(snapshots[0].changes(since: snapshots[1]).reloadsAll)
  }

  @Test func rowThatCrossesAnUnchangedPageHasMoved() {
    let rig = ListRig(server(1...6).cursorSource(), size: 2)
    rig.load(pages: 3)
    let before = rig.snapshot
    rig.list.remove(2)
    rig.list.insert(Post(id: 2), at: .before(5))
    #expect(rig.snapshot.changes(since: before).moves == [.init(from: 1, to: 3)])
  }
}
