import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Replies hold rows that the list has somewhere else.
struct MovedRowTests {
  /// Posts 1 to 10, then a gap, and then some of 60 new posts that belong above them.
  private func listWithMisplacedSegment(_ posts: FakePageServer<Post>) -> ListRig {
    let rig = ListRig(posts.offsetSource(checksOverlap: true, reportsTotal: false), size: 5)
    rig.load(pages: 2)
    posts.prepend(101...160)
    rig.run(.loadNext)
    return rig
  }

  @Test func rowsThatASearchHasMissedAreFoundByReadingOn() {
    let posts = server(1...30)
    let rig = listWithMisplacedSegment(posts)
    #expect(rig.gapIndices == [10])
    posts.remove([3])
    rig.loadToEnd()
    #expect(Array(rig.ids.suffix(30)) == Array(1...30))
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test func catchUpKeepsTheFirstRowAboveNewOnesWhenManyAfterItAreDeleted() {
    let posts = server(0...30)
    let rig = ListRig(posts.cursorSource(), size: 3)
    rig.load(pages: 4)
    posts.remove(1...6)
    posts.insert(Post(id: 100), at: 1)
    rig.run(.catchUp(.backward))
    #expect(rig.ids.filter { !(1...6).contains($0) } == [0, 100] + (7...11))
  }

  @Test func pushedMessageOutlastsACatchUpThatStopsShortOfIt() {
    let posts = server(1...4)
    let rig = ListRig(posts.cursorSource(directions: .forward), size: 2)
    rig.run(.start)
    rig.loadToEnd()
    posts.append(5...100)
    rig.list.insert(Post(id: 100), at: .end)
    rig.run(.catchUp(.forward))
    #expect(rig.snapshot.next.hasMore)
    #expect(rig.ids.contains(100))
    rig.loadToEnd()
    #expect(rig.ids == Array(1...100))
  }

  @Test func rowsPushedFarBelowTwoPinnedOnesAreNotTakenForDeleted() {
    let posts = server(1...40)
    let rig = ListRig(posts.offsetSource(), size: 10)
    rig.run(.start)
    for id in 101...300 { posts.insert(Post(id: id), at: 2) }
    rig.run(.loadNext)
    #expect(rig.ids.count > 10 && rig.ids == Array(1...rig.ids.count))
  }

  @Test func rowsPinnedToEveryPageTieNothingAfterTheyWereDropped() {
    let posts = server(0..<100)
    let source = PageNumberDataSource<Post> { page, size, _, completion in
      let rows = [Post(id: 900), Post(id: 901)] + posts.items.dropFirst((page - 1) * size).prefix(size)
      completion(.success(PageSlice(rows, totalCount: posts.items.count, hasMore: true)))
      return .finished
    }
    let rig = ListRig(source, size: 5) { list, _ in list.maxPages = 5 }
    rig.load(pages: 2)
    posts.prepend(101...108)
    rig.load(pages: 5)
    for _ in 0..<4 {
      rig.run(.loadPrevious)
      let ids = rig.ids.filter { $0 < 100 }
      #expect(ids == Array(ids[0]..<ids[0] + ids.count))
    }
  }

  @Test func pagePastTheEndWithOnlyAPinnedRowDoesNotEndTheList() {
    let posts = server(0..<30)
    let source = OffsetDataSource<Post> { offset, limit, _, completion in
      let (all, pins) = (posts.items, [Post(id: 900)])
      let rows = all.dropFirst(offset).prefix(limit)
      completion(.success(PageSlice(pins + rows, totalCount: all.count, hasMore: offset + limit < all.count)))
      return .finished
    }
    let rig = ListRig(source, size: 10)
    rig.run(.start)
    posts.remove(0..<25)
    rig.loadToEnd()
    #expect(Array(rig.ids.suffix(5)) == Array(25..<30))
  }

  @Test func rowsThatSlideByAPageAndBackAreNoCycle() {
    let posts = server(1...20)
    let calls = Box(0)
    let source = OffsetDataSource<Post> { offset, limit, _, completion in
      calls.update { $0 += 1 }
      if calls.value == 3 { posts.prepend(101...104) }
      if calls.value == 4 { posts.remove(101...104) }
      completion(.success(PageSlice(Array(posts.items.dropFirst(offset).prefix(limit)))))
      return .finished
    }
    let rig = ListRig(source, size: 4)
    rig.load(pages: 2)
    rig.clock.advance(by: .seconds(1))
    rig.run(.loadNext)
    #expect(rig.snapshot.next.error == nil)
    rig.loadToEnd()
    #expect(rig.ids == Array(1...20))
  }
}
