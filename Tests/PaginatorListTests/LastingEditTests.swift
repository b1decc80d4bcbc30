import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Edits that must not be undone by what happens around them.
struct LastingEditTests {
  let rig = ListRig(server(1...4).cursorSource(), size: 2)

  @Test func insertOfAKnownRowLeavesItsPlaceInTheCachesToo() {
    rig.load(pages: 2)
    rig.list.insert(Post(id: 4, likes: 1), at: .start)
    let next = rig.relaunched(isOffline: true)
    next.load(pages: 2)
    #expect(next.ids == [1, 2, 3, 4] && next[4]?.likes == 1)
  }

  @Test func insertOfAKnownRowGoesBeneathItsPendingEdit() {
    rig.run(.start)
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.list.insert(Post(id: 1, title: "pushed"), at: .start)
    like.commit()
    #expect(rig[1] == Post(id: 1, likes: 1, title: "pushed"))
  }

  @Test func insertCommittedAfterTheListIsGoneReachesTheLastPage() {
    var list: PagedListOf<Post>? = PagedList(rig.paginator, pageSize: 2)
    for _ in 0..<2 {
      list?.perform(.loadNext)
      rig.clock.settle()
    }
    let message = list?.beginInsert(Post(id: -1))
    list = nil
    message?.commit(as: Post(id: 5))
    rig.load(pages: 2)
    #expect(rig.ids == [1, 2, 3, 4, 5])
  }

  @Test func editOfARowKeptOverASwitchReachesItsOwnFeed() {
    rig.run(.start)
    rig.list.switchTo(rig.feed([9]).paginator, debounce: .seconds(1), keepingRows: true) {}
    rig.list.update(1) { $0.likes = 1 }
    rig.list.switchTo(rig.paginator) {}
    rig.clock.settle()
    #expect(rig[1]?.likes == 1)
  }

  @Test func rowThatArrivedDuringItsPendingRemovalCanStillBeUpdated() {
    rig.run(.start)
    let removal = rig.list.beginRemove(3)
    rig.run(.loadNext)
    let pending = rig.list.beginUpdate(3) { $0.likes = 1 }
    defer { pending.rollBack() }
    removal.rollBack()
    #expect(rig[3]?.likes == 1)
  }

  @Test func totalDoesNotYieldToAnEarlierRequest() {
    let rig = ListRig(server(1...4).offsetSource(), size: 2)
    rig.run(.start)
    rig.source.hold()
    rig.run(.loadNext)
    rig.list.insert(Post(id: 0), at: .start)
    rig.release()
    #expect(rig.ids == [0, 1, 2, 3, 4] && rig.snapshot.totalCount == 5)
  }

  @Test func anchorFollowsItsRow() {
    rig.run(.start(at: position(rig.source.firstKey, anchor: 1)))
    rig.list.replace(1, with: Post(id: 9))
    #expect(rig.snapshot.anchor == 9)
    rig.list.remove(9)
    #expect(rig.snapshot.anchor == 2)
  }
}
