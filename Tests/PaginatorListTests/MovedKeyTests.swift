import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// A list is reopened or refreshed after its pages' keys have come to name other rows.
struct MovedKeyTests {
  /// Opens a new list on the same store, and lays out `screen` before the source has answered.
  private func reopen(_ rig: ListRig, screen: ClosedRange<Int>) throws -> (rig: ListRig, stored: [Int]) {
    let saved = try #require(rig.list.position)
    let new = rig.relaunched()
    new.clock.advance(by: .seconds(1))
    new.source.hold()
    new.run(.start(at: saved))
    let stored = new.ids
    for id in screen { new.appear(id) }
    new.release()
    return (new, stored)
  }

  @Test func gapBetweenStoredPagesClosesWhileTheScreenSpansIt() throws {
    let rig = ListRig(server(0..<99).cursorSource(), size: 20)
    rig.run(.start)
    rig.clock.advance(by: .seconds(1))
    rig.run(.loadNext)
    rig.appear(21)
    let new = try reopen(rig, screen: 14...21).rig
    #expect(Set(new.ids).isSuperset(of: 14...21))
    #expect(new.snapshot.gaps.isEmpty)
    #expect(!new.snapshot.isStale)
  }

  @Test func storedPagesAreInOrderAfterANewFirstPageHasTakenTheReadersKey() throws {
    let posts = server(100..<400)
    let rig = ListRig(posts.cursorSource(), size: 20)
    rig.run(.start)
    rig.appear(107)
    posts.prepend((50..<100).reversed())
    rig.clock.advance(by: .seconds(1))
    rig.run(.catchUp(.backward))
    let (new, stored) = try reopen(rig, screen: 100...107)
    #expect(stored == stored.sorted())
    #expect(new.ids == new.ids.sorted())
    #expect(new.snapshot.gaps.isEmpty)
  }

  @Test func pageThatASearchLeftInTheStoreDoesNotFollowTheReaders() throws {
    let posts = server(1000..<1100)
    let rig = ListRig(posts.offsetSource(checksOverlap: true), size: 20)
    rig.run(.start)
    posts.prepend((750..<1000).reversed())
    rig.clock.advance(by: .seconds(1))
    rig.run(.loadNext)
    rig.appear(1017)
    #expect(try reopen(rig, screen: 1010...1017).stored == rig.ids)
  }

  @Test func refreshInPlaceAfterALongCatchUpKeepsAChatInOrder() {
    let messages = server(0..<300)
    let rig = ListRig(latestFirst(messages), size: 20)
    rig.run(.start)
    for id in 292...299 { rig.appear(id) }
    messages.append(300..<345)
    rig.run(.catchUp())
    rig.clock.advance(by: .seconds(1))
    rig.run(.refreshInPlace)
    #expect(Set(rig.ids).isSuperset(of: 292...299))
    #expect(rig.ids == rig.ids.sorted())
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test func catchUpIsMadeGoodWhenTheDroppedEndComesBack() {
    let messages = server(0..<300)
    let rig = ListRig(latestFirst(messages), size: 20) { list, _ in list.maxPages = 3 }
    rig.run(.start)
    rig.load(pages: 5, .loadPrevious)
    messages.append([300, 301])
    rig.list.insert(Post(id: 301), at: .end)
    rig.clock.advance(by: .seconds(1))
    rig.run(.catchUp())
    rig.loadToEnd()
    #expect(Array(rig.ids.suffix(3)) == [299, 300, 301])
  }

  /// Two-way cursors over IDs that rise, whose first page is the last.
  private func latestFirst(_ messages: FakePageServer<Post>) -> CursorDataSource<Post> {
    CursorDataSource(isDirectional: true) { cursor, way, limit, _, completion in
      let (all, bound) = (messages.items.map(\.id), cursor.flatMap { Int($0) })
      let ids = Array(
        bound != nil && way == .forward
          ? all.filter { $0 > bound ?? 0 }.prefix(limit) : all.filter { $0 < bound ?? .max }.suffix(limit))
      let key = { (id: Int?, end: Int?) in id == end ? nil : id.map(String.init) }
      completion(
        .success(
          CursorSlice(
            ids.map { Post(id: $0) }, previous: key(ids.first, all.first), next: key(ids.last, all.last))))
      return .finished
    }
  }
}
