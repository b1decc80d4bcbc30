import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

extension PagedListChanges {
  /// What a table that showed `old` shows after these batch updates, or nil if UIKit would refuse them.
  func applied<Item>(to old: [Item], takingCellsFrom new: [Item]) -> [Item]? {
    let (leaving, arriving) = (deletes + moves.map(\.from), inserts + moves.map(\.to))
    guard Set(leaving + reloads).count == leaving.count + reloads.count,
      Set(arriving).count == arriving.count,
      old.count - deletes.count + inserts.count == new.count
    else { return nil }
    var staying = old.indices.filter { !leaving.contains($0) }[...]
    return new.indices.compactMap { index in
      if inserts.contains(index) { return new[index] }
      let source = moves.first { $0.to == index }?.from ?? staying.popFirst()
      return source.map { reloads.contains($0) ? new[index] : old[$0] }
    }
  }
}

struct ChangesTests {
  @Test func eachKindOfChangeHasItsIndex() {
    let rig = ListRig(server(1...12).cursorSource(), size: 4)
    rig.load(pages: 2)
    let before = rig.snapshot
    rig.list.remove(1)
    rig.list.update(3) { $0.likes = 1 }
    rig.list.remove(2)
    rig.list.insert(Post(id: 2), at: .after(8))
    rig.run(.loadNext)
    var expected = PagedListChanges()
    (expected.deletes, expected.reloads, expected.inserts) = ([0], [2], [7, 8, 9, 10])
    expected.moves = [.init(from: 1, to: 6)]
    #expect(rig.snapshot.changes(since: before) == expected)
    #expect(before.changes(since: before).isEmpty)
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
