import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Enough inserts at one place to split the list's chunks many times, and to use up the room between two rows.
struct LongListTests {
  let rig = ListRig(server(1...10).cursorSource(), size: 5)
  let newIDs = 101...3100

  init() { rig.load(pages: 2) }

  private func inserts(_ indices: some Sequence<Int>) -> PagedListChanges {
    var changes = PagedListChanges()
    changes.inserts = Array(indices)
    return changes
  }

  /// Inserts every new row. Gives those that were not reported as one insert at `index(id)`.
  private func insertAll(at place: PagedListPlace<Int>, index: (Int) -> Int) -> [Int] {
    newIDs.filter { id in
      let before = rig.snapshot
      rig.list.insert(Post(id: id), at: place)
      return rig.snapshot.changes(since: before) != inserts([index(id)])
    }
  }

  @Test func insertsAtTheEndKeepTheirOrder() {
    let before = rig.snapshot
    let misreported = insertAll(at: .end) { 10 + $0 - newIDs.lowerBound }
    #expect(misreported == [])
    #expect(rig.ids == Array(1...10) + newIDs)
    #expect(rig.snapshot.changes(since: before) == inserts(10..<3010))
  }

  @Test func insertsAfterOneRowStandNewestFirst() {
    let before = rig.snapshot
    let misreported = insertAll(at: .after(3)) { _ in 3 }
    #expect(misreported == [])
    #expect(rig.ids == [1, 2, 3] + Array(newIDs.reversed()) + Array(4...10))
    #expect(rig.snapshot.changes(since: before) == inserts(3..<3003))
  }

  @Test(arguments: [PagedListEdge.start, .end]) func pendingInsertsKeepTheirOrder(edge: PagedListEdge) {
    let (before, ids) = (rig.snapshot, Array(101...600))
    let drafts = ids.map { rig.list.beginInsert(Post(id: $0), at: edge) }
    let expected = edge == .end ? Array(1...10) + ids : ids.reversed() + Array(1...10)
    #expect(rig.ids == expected)
    #expect(rig.snapshot.changes(since: before) == inserts(edge == .end ? 10..<510 : 0..<500))
    rig.run(.refresh, .loadNext)
    #expect(rig.ids == expected)
    withExtendedLifetime(drafts) {}
  }
}
