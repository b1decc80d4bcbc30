import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct LookaheadTests {
  /// Posts 100 to 91 with the reader on the last, and every later call held.
  private func reading(_ paging: Paging = .offsets) -> (posts: FakePageServer<Post>, rig: ListRig) {
    let (posts, rig) = timeline(paging, pages: 1) { $0.prefetch = .fixed(rows: 25) }
    rig.source.hold()
    rig.appear(91)
    return (posts, rig)
  }

  @Test(arguments: [
    (Paging.offsets, 3), (.checkedOffsets, 3), (.pageNumbers, 3), (.offsetsWithoutTotal, 3), (.cursors, 1),
  ])
  func pagesLoadInParallelWhereSeamsCanBeChecked(paging: Paging, calls: Int) {
    let (_, rig) = reading(paging)
    #expect(rig.source.heldKeys.count == calls)
    #expect(rig.snapshot.next.isLoading)
  }

  @Test func pagesShowInOrder() {
    let (_, rig) = reading()
    rig.source.release(call: 3)
    rig.source.release(call: 2)
    rig.clock.settle()
    #expect(rig.ids == down(100, 91))
    rig.release()
    #expect(rig.ids == down(100, 61))
    #expect(rig.keys == ["0", "10", "20", "30"])
  }

  @Test func retriedPageDoesNotMakeLaterOnesTooOld() {
    let posts = server((1...100).reversed())
    let rig = ListRig(posts.offsetSource(), size: 10) { list, config in
      (list.prefetch, config.retryPolicy) = (.fixed(rows: 25), .exponential())
    }
    rig.run(.start)
    rig.source.fail("10", with: Busy(), times: 1)
    rig.appear(91)
    rig.clock.advance(by: .seconds(10))
    #expect(rig.ids == down(100, 61))
    #expect(rig.keys.sorted() == ["0", "10", "10", "20", "30"])
  }

  @Test(arguments: [Paging.offsets, .checkedOffsets, .pageNumbers]) func slideBetweenRepliesLosesNoRow(
    paging: Paging
  ) {
    let (posts, rig) = reading(paging)
    rig.source.release(call: 2)
    rig.source.release(call: 3)
    rig.clock.settle()
    posts.remove([100, 99])
    rig.release()
    #expect(Array(rig.ids.prefix(35)) == down(100, 66))
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test func editReachesAPageThatWaitsItsTurn() {
    let (_, rig) = reading()
    rig.source.release(call: 2)
    rig.clock.settle()
    rig.list.update(75) { $0.likes = 1 }
    rig.release()
    #expect(rig[75]?.likes == 1)
  }

  @Test func refreshCancelsThem() {
    let (_, rig) = reading()
    rig.run(.refresh)
    #expect(rig.source.cancelledKeys == ["10", "20", "30"])
  }
}
