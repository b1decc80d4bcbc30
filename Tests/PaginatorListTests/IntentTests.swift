import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Pending edits take effect in the order in which they began, and each of them ends.
struct IntentTests {
  static let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]

  let posts = server(1...3)
  let rig: ListRig

  init() {
    rig = ListRig(posts.offsetSource(), size: 10)
    rig.run(.start)
  }

  @Test(arguments: orders, [PagedListEdge.start, .end])
  func draftsKeepTheirOrderAtEveryMoment(order: [Int], edge: PagedListEdge) {
    let drafts = (0..<3).map { rig.list.beginInsert(Post(id: -1 - $0, likes: $0 + 1), at: edge) }
    let expected = edge == .end ? [0, 0, 0, 1, 2, 3] : [3, 2, 1, 0, 0, 0]
    for index in order {
      drafts[index].commit(as: Post(id: 4 + index, likes: index + 1))
      #expect(rig.snapshot.items.map(\.likes) == expected)
    }
    #expect(rig.ids == (edge == .end ? [1, 2, 3, 4, 5, 6] : [6, 5, 4, 1, 2, 3]))
    #expect(rig.snapshot.totalCount == 6)
    let next = rig.relaunched(isOffline: true)
    #expect(next.loadedFirstPage.map(\.id) == rig.ids)
    #expect(next.snapshot.totalCount == 6)
  }

  @Test(arguments: [false, true]) func stuckDraftHoldsNoLaterMessageBack(isSentInTheEnd: Bool) {
    let stuck = rig.list.beginInsert(Post(id: -1))
    rig.list.beginInsert(Post(id: -2)).commit(as: Post(id: 5))
    rig.list.insert(Post(id: 6), at: .end)
    #expect(rig.ids == [1, 2, 3, -1, 5, 6])
    #expect(rig.relaunched(isOffline: true).loadedFirstPage.map(\.id) == [1, 2, 3, 5, 6])
    if isSentInTheEnd { stuck.commit(as: Post(id: 4)) } else { stuck.rollBack() }
    #expect(rig.ids == (isSentInTheEnd ? [1, 2, 3, 4, 5, 6] : [1, 2, 3, 5, 6]))
  }

  @Test func draftAmongTheRowsOutlastsACatchUpAndARefresh() {
    let stuck = rig.list.beginInsert(Post(id: -1))
    posts.append(4...5)
    rig.list.beginInsert(Post(id: -2)).commit(as: Post(id: 4))
    rig.run(.catchUp())
    #expect(rig.ids == [1, 2, 3, -1, 4, 5])
    rig.run(.refresh)
    #expect(rig.ids == [1, 2, 3, 4, 5, -1])
    stuck.rollBack()
    #expect(rig.ids == [1, 2, 3, 4, 5])
  }

  @Test(arguments: orders) func lastUpdateToBeginWinsWhicheverReplyComesLast(order: [Int]) {
    let edits = (1...3).map { likes in rig.list.beginUpdate(1) { $0.likes = likes } }
    for index in order {
      edits[index].commit(as: Post(id: 1, likes: index + 1, title: "reply \(index + 1)"))
      #expect(rig[1]?.likes == 3)
    }
    #expect(rig[1] == Post(id: 1, likes: 3, title: "reply 3"))
  }

  @Test(arguments: [0, 1]) func replyToALaterEditNeitherLosesNorDoublesALike(likesInReply: Int) {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.list.beginUpdate(1) { $0.title = "new" }.commit(as: Post(id: 1, likes: likesInReply, title: "new"))
    like.commit()
    rig.clock.settle()
    #expect(rig[1] == Post(id: 1, likes: 1, title: "new"))
    #expect(rig.keys.count == 1)
  }

  @Test func likeThatAReplyMayLackIsAskedFor() {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.list.beginUpdate(1) { $0.title = "new" }.commit(as: Post(id: 1, likes: 7, title: "new"))
    posts.updateAll { ($0.likes, $0.title) = (8, "new") }
    like.commit()
    rig.clock.settle()
    #expect(rig[1]?.likes == 8)
  }

  @Test func plainUpdateDoesNotLetAPendingLikeUndoALaterUnlike() {
    let like = rig.list.beginUpdate(1) { $0.likes = 1 }
    rig.list.beginUpdate(1) { $0.likes = 0 }.commit()
    rig.list.update(1) { $0.title = "new" }
    like.commit()
    #expect(rig[1] == Post(id: 1, title: "new"))
  }

  @Test(arguments: [false, true]) func undoneRemovalStaysUndone(removalEndsFirst: Bool) {
    let edits = [rig.list.beginRemove(1), rig.list.beginInsert(Post(id: 1))]
    for edit in removalEndsFirst ? edits : edits.reversed() { edit.commit() }
    #expect(rig.ids.sorted() == [1, 2, 3])
  }

  @Test func droppedHandleRollsBack() {
    var edits = [
      rig.list.beginUpdate(1) { $0.likes = 1 }, rig.list.beginRemove(2), rig.list.beginDismiss(3),
      rig.list.beginInsert(Post(id: -1)),
    ]
    #expect(Array(rig.snapshot.items) == [Post(id: 1, likes: 1), Post(id: -1)])
    edits.removeAll()
    #expect(Array(rig.snapshot.items) == posts.items)
  }

  @Test func draftOfAKnownItemIsOnlyAPlace() throws {
    let app = SharingRig()
    let (home, marks) = (
      app.open("home"), ListRig(server([99]).cursorSource(), size: 4, clock: app.clock, sharing: app.posts)
    )
    marks.run(.start)
    let refused = marks.list.beginInsert(Post(id: 1), at: .start)
    home.list.update(1) { $0.likes = 1 }
    refused.rollBack()
    let like = home.list.beginUpdate(2) { $0.likes = 1 }
    marks.list.beginInsert(try #require(home[2]), at: .start).commit()
    like.rollBack()
    #expect(home.snapshot.items.prefix(2).map(\.likes) == [1, 0])
    #expect(Array(marks.snapshot.items) == [Post(id: 2), Post(id: 99)])
  }

  @Test(arguments: [3.0, 3600]) func clockThatIsSetBackAndCatchesUpUndoesNoEdit(seconds: Double) {
    rig.clock.now -= seconds
    rig.list.update(1) { $0.likes = 1 }
    rig.list.insert(Post(id: 4), at: .end)
    rig.clock.advance(by: .seconds(seconds + 5))
    rig.source.fail(with: offline)
    let twin = PagedList(rig.paginator, pageSize: 10)
    twin.perform(.start)
    rig.clock.settle()
    #expect(Array(twin.snapshot.items) == Array(rig.snapshot.items))
    #expect(rig.relaunched(isOffline: true).loadedFirstPage.map(\.likes) == [1, 0, 0, 0])
  }

  @Test(arguments: [2.5, 3.5, 4.5]) func refreshOverrulesAnEditThatIsOnlyAMomentAhead(seconds: Double) {
    rig.clock.now -= 3
    rig.list.update(1) { $0.likes = 1 }
    rig.clock.settle()
    rig.clock.advance(by: .seconds(seconds))
    posts.updateAll { $0.likes = 7 }
    let next = rig.relaunched()
    next.run(.start, .refresh)
    #expect(next.snapshot.items.map(\.likes) == [7, 7, 7])
    #expect(!next.snapshot.isStale)
  }

  @Test func updatesWhoseOrderDoesNotMatterNeedNoRequest() {
    let first = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.list.beginUpdate(1) { $0.likes += 1 }.commit()
    rig.list.update(1) { $0.likes += 1 }
    first.commit()
    rig.clock.settle()
    #expect(rig[1]?.likes == 3)
    #expect(rig.keys.count == 1)
  }

  @Test func draftKeepsItsTurnThoughTheRowThatFollowedItIsGone() {
    let drafts = (1...5).map { rig.list.beginInsert(Post(id: -$0)) }
    drafts[1].commit(as: Post(id: 5))
    drafts[3].commit(as: Post(id: 7))
    posts.append([7])
    rig.run(.refresh)
    drafts[4].commit(as: Post(id: 8))
    #expect(rig.ids == [1, 2, 3, -1, -3, 7, 8])
    withExtendedLifetime(drafts) {}
  }

  @Test func draftsKeepTheirOrderThoughARefreshComesBetweenTheirReplies() {
    let drafts = (1...4).map { rig.list.beginInsert(Post(id: -$0)) }
    posts.append([5])
    drafts[1].commit(as: Post(id: 5))
    rig.run(.refresh)
    drafts[3].commit(as: Post(id: 7))
    #expect(rig.ids == [1, 2, 3, -1, 5, -3, 7])
    withExtendedLifetime(drafts) {}
  }

  @Test func pageFromBeforeALikeShowsBeneathIt() {
    rig.source.hold()
    posts.updateAll { $0.likes = 7 }
    rig.run(.refresh)
    rig.clock.advance(by: .seconds(1))
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.release()
    like.commit()
    rig.clock.settle()
    #expect(rig[1]?.likes == 8 && rig.keys.count == 2)
  }

  @Test func editBeforeTheStoreIsReadCountsAsLaterThoughTheClockWasSetBack() {
    rig.list.update(1) { $0.likes = 1 }
    rig.list.move(3, to: .start)
    rig.clock.settle()
    rig.clock.now -= 3600
    let next = rig.relaunched(isOffline: true)
    next.list.replace(1, with: Post(id: 1, likes: 2))
    next.list.insert(Post(id: 4), at: .start)
    next.list.update(4) { $0.likes = 4 }
    let expected = [Post(id: 4, likes: 4), Post(id: 3), Post(id: 1, likes: 2), Post(id: 2)]
    #expect(next.loadedFirstPage == expected)
    #expect(next.relaunched(isOffline: true).loadedFirstPage == expected)
  }
}
