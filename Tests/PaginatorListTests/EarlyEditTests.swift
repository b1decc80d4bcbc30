import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Edits that come before their rows.
struct EarlyEditTests {
  let posts = server(1...6)
  let rig: ListRig

  /// A launch that has shown the first of three stored pages.
  init() {
    let first = ListRig(posts.cursorSource(hasStableKeys: true), size: 2)
    first.load(pages: 3)
    rig = first.relaunched()
    rig.run(.start)
  }

  @Test(arguments: [false, true], [false, true]) func likeOfARowOnDiskShowsWhenItComes(
    isPending: Bool, relaunches: Bool
  ) {
    posts.updateAll { if $0.id == 5 { $0.likes = 1 } }
    if isPending {
      rig.list.beginUpdate(5) { $0.likes += 1 }.commit()
    } else {
      rig.list.update(5) { $0.likes += 1 }
    }
    let reader = relaunches ? rig.relaunched() : rig
    reader.load(pages: 3)
    #expect(reader.snapshot.items.map(\.likes) == [0, 0, 0, 0, 1, 0])
    // The page that lacks the row is as fresh as it was.
    #expect(reader.keys.count == 1)
  }

  @Test func offlineItsPageIsStale() {
    rig.list.update(3) { $0.likes += 1 }
    rig.source.fail(with: offline)
    #expect(!rig.snapshot.isStale)
    rig.run(.loadNext)
    #expect(rig.ids == [1, 2, 3, 4] && rig.snapshot.isStale)
  }

  @Test func pendingLikeShowsWhenItsRowComes() {
    let like = rig.list.beginUpdate(3) { $0.likes += 1 }
    rig.run(.loadNext)
    like.commit()
    rig.clock.settle()
    #expect(rig[3]?.likes == 1 && rig.keys == [])
  }

  @Test func updateDuringTheFirstLoadIsNotUndoneByItsReply() {
    let rig = ListRig(posts.cursorSource(), size: 2)
    rig.source.hold()
    rig.run(.start)
    posts.updateAll { $0.title = "new" }
    rig.list.update(1) { $0.title = "new" }
    rig.release()
    #expect(rig.history.value.compactMap { $0.items.first?.title }.allSatisfy { $0 == "new" })
    #expect(rig[1]?.title == "new")
  }

  @Test func renewingOneRowKeepsTheOthers() {
    let rig = ListRig(server(1...40).cursorSource(), size: 2)
    rig.load(pages: 10)
    rig.list.update(1) { _ in rig.list.update(1) { $0.likes = 1 } }
    rig.clock.settle()
    #expect(rig.keys.count > 10 && rig.ids == Array(1...20))
  }

  @Test func updateKeepsACommittedOneThatWaitedForItsRow() {
    let waiting = rig.list.beginUpdate(3) { $0.likes += 10 }
    defer { waiting.rollBack() }
    let like = rig.list.beginUpdate(3) { $0.likes += 1 }
    rig.paginator.fetch(PaginatorFetchRequest(key: posts.cursorKey(at: 2), pageSize: 2)) { _ in }
    like.commit()
    rig.clock.settle()
    var likesSeen: Int?
    rig.list.update(3) { likesSeen = $0.likes }
    #expect(likesSeen == 1)
  }

  @Test func refreshThatHasReadARowDoesNotHideADoubtOfIt() {
    rig.load(pages: 2)
    rig.appear(2, 3)
    rig.source.hold(posts.cursorKey(at: 2))
    rig.run(.refreshInPlace)
    rig.list.update(1) { _ in rig.list.update(1) { $0.likes = 1 } }
    posts.updateAll { $0.likes = 1 }
    rig.release()
    #expect(rig[1]?.likes == 1 && !rig.snapshot.isStale)
  }
}
