import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// A push, a page or another edit comes before the server's reply to a pending edit.
struct OvertakenReplyTests {
  let posts = server(1...3)
  let rig: ListRig

  init() {
    rig = ListRig(posts.offsetSource(), size: 10)
    rig.run(.start)
  }

  var afterRelaunch: [Post] { rig.relaunched(isOffline: true).loadedFirstPage }

  @Test func replyThatHasOnlyItsOwnEditKeepsALaterOne() {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.list.update(1) { $0.title = "new" }
    like.commit(as: Post(id: 1, likes: 1))
    rig.clock.settle()
    #expect(rig[1] == Post(id: 1, likes: 1, title: "new") && rig.keys.count == 1)
  }

  @Test(arguments: [Post(id: 1, likes: 1, title: "new"), Post(id: 1, likes: 7)])
  func replyIsCheckedOnlyIfItMayLackALaterEdit(reply: Post) {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    rig.list.update(1) { $0.title = "new" }
    posts.updateAll { ($0.likes, $0.title) = (reply.likes, "new") }
    like.commit(as: reply)
    rig.clock.settle()
    #expect(rig[1] == Post(id: 1, likes: reply.likes, title: "new"))
    #expect(rig.keys.count == (reply.title == "new" ? 1 : 2))
  }

  @Test(arguments: [false, true]) func receiptOutlastsTheReplyToItsMessage(hasClientID: Bool) {
    let draft = rig.list.beginInsert(Post(id: hasClientID ? 4 : -1))
    if !hasClientID { rig.list.insert(Post(id: 4), at: .end) }
    rig.list.update(4) { $0.title = "read" }
    draft.commit(as: Post(id: 4))
    rig.clock.settle()
    #expect(rig.ids == [1, 2, 3, 4] && rig[4]?.title == "read" && rig.keys.count == 1)
    #expect(afterRelaunch == Array(rig.snapshot.items))
  }

  @Test func receiptForAnUnknownIDIsAskedFor() {
    let draft = rig.list.beginInsert(Post(id: -1))
    posts.append(Post(id: 4, title: "read"))
    rig.list.update(4) { $0.title = "read" }
    draft.commit(as: Post(id: 4))
    rig.clock.settle()
    #expect(rig[4]?.title == "read")
  }

  @Test(arguments: [-1, 4]) func replyTakesThePlaceOfADraftAndItsEcho(draftID: Int) {
    let draft = rig.list.beginInsert(Post(id: draftID, title: "sending"))
    rig.list.insert(Post(id: 4, title: "echo"), at: .end)
    rig.list.insert(Post(id: 5), at: .end)
    draft.commit(as: Post(id: 4, title: "sent"))
    rig.clock.settle()
    #expect(rig.ids == [1, 2, 3, 4, 5] && rig[4]?.title == "sent" && rig.keys.count == 1)
    #expect(afterRelaunch == Array(rig.snapshot.items))
  }

  @Test(arguments: [false, true]) func replyBringsNoDeletedMessageBack(isOnlyDismissed: Bool) {
    let drafts = [-1, -2].map { rig.list.beginInsert(Post(id: $0)) }
    rig.list.insert(Post(id: 5), at: .end)
    if isOnlyDismissed { rig.list.dismiss(5) } else { rig.list.remove(5) }
    drafts[1].commit(as: Post(id: 5))
    drafts[0].commit(as: Post(id: 4))
    #expect(rig.ids == [1, 2, 3, 4])
    #expect(afterRelaunch.map(\.id) == rig.ids)
  }

  @Test(arguments: [1, 7], [false, true]) func pushThatHasAPendingLikeDoesNotDoubleIt(
    likes: Int, isInsert: Bool
  ) {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    posts.updateAll { $0.likes = likes }
    if isInsert {
      rig.list.insert(posts.items[0], at: .start)
    } else {
      rig.list.replace(1, with: posts.items[0])
    }
    like.commit()
    rig.clock.settle()
    #expect(rig[1]?.likes == likes)
    #expect(rig.keys.count == (likes == 1 ? 1 : 2))
  }

  @Test func pushBeneathAChangeThatCannotDoubleNeedsNoRequest() {
    let renaming = rig.list.beginUpdate(1) { $0.title = "new" }
    rig.list.replace(1, with: Post(id: 1, likes: 7))
    renaming.commit()
    rig.clock.settle()
    #expect(rig[1] == Post(id: 1, likes: 7, title: "new") && rig.keys.count == 1)
  }

  @Test(arguments: [false, true], [false, true]) func totalCountsAnEditOnce(isDraft: Bool, isCounted: Bool) {
    let posts = server(1...12)
    let rig = ListRig(posts.offsetSource(checksOverlap: true), size: 4)
    rig.run(.start)
    let edit = isDraft ? rig.list.beginInsert(Post(id: -1), at: .start) : rig.list.beginRemove(2)
    rig.clock.advance(by: .seconds(1))
    if isCounted { isDraft ? posts.prepend([13]) : posts.remove([2]) }
    rig.run(.loadNext)
    edit.commit(as: isDraft ? Post(id: 13) : nil)
    #expect(rig.snapshot.totalCount == (isDraft ? 13 : 11))
  }

  @Test func totalThatRoseBeforeADraftStillCountsIt() {
    let posts = server(1...12)
    let rig = ListRig(posts.offsetSource(checksOverlap: true), size: 4)
    rig.run(.start)
    posts.append([13])
    rig.run(.loadNext)
    rig.list.beginInsert(Post(id: -1), at: .start).commit(as: Post(id: 14))
    #expect(rig.snapshot.totalCount == 14)
  }

  @Test func draftsKeepTheirOrderThoughTheLatestRowsComeBetweenTheirReplies() {
    rig.source.hold()
    rig.run(.loadLatest(at: .start))
    let drafts = [-1, -2].map { rig.list.beginInsert(Post(id: $0), at: .start) }
    drafts[1].commit(as: Post(id: 5))
    rig.release()
    drafts[0].commit(as: Post(id: 4))
    #expect(rig.ids == [5, 4, 1, 2, 3])
  }

  @Test(arguments: [false, true]) func rowThatIsPutBackGoesToItsNewPlace(dismissalEndsFirst: Bool) {
    let edits = [rig.list.beginDismiss(2), rig.list.beginInsert(Post(id: 2), at: .start)]
    for edit in dismissalEndsFirst ? edits : edits.reversed() { edit.commit() }
    #expect(rig.ids == [2, 1, 3] && rig.snapshot.totalCount == 3)
    #expect(afterRelaunch.map(\.id) == rig.ids)
  }

  @Test func replyDoesNotPutItsEchoAboveNewerRows() {
    let posts = server(1...9)
    let rig = ListRig(posts.cursorSource(), size: 2)
    rig.run(.start)
    let draft = rig.list.beginInsert(Post(id: -1), at: .start)
    rig.list.insert(Post(id: 10), at: .start)
    posts.prepend(10...12)
    rig.run(.refresh)
    draft.commit(as: Post(id: 10))
    #expect(rig.ids == [12, 11])
  }
}
