import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Joins under a total or a clock that will not keep still.
struct UnsteadyFeedTests {
  @Test(arguments: [false, true]) func totalThatChangesWithEveryReplyDoesNotStopTheList(isForward: Bool) {
    let total = Box(100)
    let source = OffsetDataSource<Post> { offset, limit, _, completion in
      total.update { $0 += 1 }
      completion(.success(PageSlice((offset..<offset + limit).map { Post(id: $0) }, totalCount: total.value)))
      return .finished
    }
    let rig = ListRig(source, size: 2)
    rig.run(.start(at: position(isForward ? "0" : "6")))
    rig.load(pages: 3, isForward ? .loadNext : .loadPrevious)
    #expect(rig.ids == Array(0..<8) && rig.keys.count <= 5)
  }

  @Test(arguments: [false, true]) func localRemovalIsSeenOnceWhenTheClockIsSetBack(removesFirst: Bool) {
    let posts = server(1...20)
    let rig = ListRig(posts.pageNumberSource(reportsTotal: false), size: 3)
    rig.run(.start)
    posts.remove([2])
    if removesFirst { rig.list.remove(2) }
    rig.clock.now -= 3600
    if !removesFirst { rig.list.remove(2) }
    rig.load(pages: 3)
    #expect(rig.ids == [1] + Array(3...rig.ids.count + 1) && rig.ids.count >= 9 && rig.keys.count <= 7)
  }

  @Test(arguments: [0, 1, 2], [15, 35]) func serverThatIgnoresThePositionIsAnError(style: Int, total: Int) {
    let rows = { @Sendable (limit: Int) in PageSlice((0..<limit).map { Post(id: $0) }, totalCount: total) }
    let offsets = OffsetDataSource<Post>(checksOverlap: style == 1) { _, limit, _, completion in
      completion(.success(rows(limit)))
      return .finished
    }
    let pages = PageNumberDataSource<Post> { _, size, _, completion in
      completion(.success(rows(size)))
      return .finished
    }
    let rig = style == 2 ? ListRig(pages, size: 10) : ListRig(offsets, size: 10)
    rig.load(pages: 4)
    #expect(rig.snapshot.next.error?.description.contains("position") == true && !rig.snapshot.next.isAtEnd)
  }

  @Test func lastPageThatRepeatsBecauseRowsSlidIsNoError() {
    let posts = server(1...6)
    let rig = ListRig(posts.offsetSource(), size: 3)
    rig.run(.start)
    posts.remove(4...6)
    posts.prepend(7...9)
    rig.run(.loadNext)
    #expect(rig.ids == [1, 2, 3] && rig.snapshot.next.isAtEnd && rig.snapshot.next.error == nil)
  }
}
