import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// A post's day is its number of tens.
@Suite struct ArrangingTests {
  private var days = PagedSections<Post, Int, Int> { $0.id / 10 }
  private var rows = PagedRows<Post, Int, String> { before, after in
    guard let after else { return before == nil ? "nothing" : "end" }
    return before.map { $0.id / 10 } == after.id / 10 ? nil : "day \(after.id / 10)"
  }

  private var text: [String] { rows.map { $0.item.map { "\($0.id)" } ?? $0.separator ?? "gap" } }

  @Test mutating func pageSeamInsideADayMakesNoSection() {
    let rig = ListRig(server(7..<13).offsetSource(), size: 2)
    rig.run(.start)
    #expect(days.update(to: rig.snapshot).sectionInserts == [0])
    rig.run(.loadNext)
    let changes = days.update(to: rig.snapshot)
    #expect(days.map { $0.items.map(\.id) } == [[7, 8, 9], [10]])
    #expect(changes.inserts == [[0, 2]])
    #expect(changes.sectionInserts == [1])
    #expect(days.update(to: rig.snapshot).isEmpty)
    #expect(days[1].items.id(at: 0) == 10)
    #expect([2, 3, 4].map(days.indexPath) == [[0, 2], [1, 0], nil])
  }

  @Test mutating func keyThatComesAgainHasAnotherIDAndBothLast() {
    let rig = ListRig(server([11, 1, 12, 2, 13, 3]).offsetSource(), size: 3)
    rig.run(.start(at: position("3")))
    days.update(to: rig.snapshot)
    let ids = days.map(\.id)
    rig.run(.loadPrevious)
    days.update(to: rig.snapshot)
    #expect(days.map(\.key) == [1, 0, 1, 0, 1, 0])
    #expect(Set(days.map(\.id)).count == 6)
    #expect(days.suffix(3).map(\.id) == ids)
  }

  @Test mutating func refreshToEqualRowsChangesNothing() {
    let rig = ListRig(server(7..<13).offsetSource(), size: 6)
    rig.run(.start)
    (_, _) = (days.update(to: rig.snapshot), rows.update(to: rig.snapshot))
    rig.run(.refresh)
    #expect(days.update(to: rig.snapshot).isEmpty)
    #expect(rows.update(to: rig.snapshot).isEmpty)
  }

  @Test mutating func headerAndFooterWaitForTheirEnds() {
    let rig = ListRig(server(7..<13).offsetSource(), size: 2)
    rows.update(to: rig.snapshot)
    #expect(text == [])
    rig.run(.start(at: position("2")))
    rows.update(to: rig.snapshot)
    #expect(text == ["9", "day 1", "10"])
    rig.run(.loadNext, .loadPrevious)
    rows.update(to: rig.snapshot)
    #expect(text == ["day 0", "7", "8", "9", "day 1", "10", "11", "12", "end"])
    #expect(rows.map(\.itemID) == [7, 7, 8, 9, 10, 10, 11, 12, 12])
    #expect(rows[rows.index(ofItemAt: 3)].id == .item(10))
  }

  @Test mutating func emptyResultAsksWithNoNeighbours() {
    rows.update(to: .empty)
    #expect(text == ["nothing"])
    #expect(rows[0].itemID == nil)
  }

  @Test mutating func gapIsARowThatReloadsWithItsState() throws {
    let posts = server([10, 9])
    let rig = ListRig(posts.cursorSource(), size: 2)
    rig.run(.start)
    posts.prepend(11...21)
    rig.run(.loadLatest(at: .start))
    (_, _) = (days.update(to: rig.snapshot), rows.update(to: rig.snapshot))
    #expect(text == ["day 2", "21", "20", "gap", "10", "day 0", "9", "end"])
    #expect(days.map { $0.gaps.map(\.index) } == [[], [0], []])

    rig.source.hold()
    rig.run(.fill(try #require(rows[3].gap).id))
    #expect(rows.update(to: rig.snapshot).reloads == [3])
    #expect(rows[3].gap?.state.isLoading == true)
  }

  @Test mutating func anotherListReloadsAll() {
    (_, _) = (days.update(to: .loaded([Post(id: 1)])), rows.update(to: .loaded([Post(id: 1)])))
    let (id, other) = (days[0].id, PagedListSnapshot([Post(id: 2), Post(id: 11)]))
    #expect(days.update(to: other).reloadsAll)
    #expect(rows.update(to: other).reloadsAll)
    #expect(days[0].id == id)
    #expect(text == ["2", "day 1", "11"])
  }

  @Test func updateLooksOnlyAtWhatHasChanged() {
    let (rig, looks) = (ListRig(server(0..<600).offsetSource(), size: 20), Box(0))
    var days = PagedSections<Post, Int, Int> { post in
      looks.value += 1
      return post.id / 300
    }
    var rows = PagedRows<Post, Int, Int> { _, _ in
      looks.value += 1
      return nil
    }
    rig.load(pages: 25)
    (_, _) = (days.update(to: rig.snapshot), rows.update(to: rig.snapshot))
    rig.list.update(3) { $0.likes = 1 }
    rig.run(.loadNext)
    looks.value = 0
    (_, _) = (days.update(to: rig.snapshot), rows.update(to: rig.snapshot))
    #expect((40...50).contains(looks.value))
  }
}
