import Foundation
import PaginatorAccount
import TestSupport
import Testing

@Suite struct ActionTests {
  let server = ActionServer()

  func launch(on device: Device) throws -> (account: PagedAccount, home: List) {
    device.kill()
    let account = try device.account()
    server.handleAll(of: account)
    return (account, device.start(account.list("home", server.feed.source)))
  }

  @Test(arguments: Device.Storage.allCases) func actionsOutlastAKillAndGoInOrderUnderOneKey(
    storage: Device.Storage
  ) throws {
    let device = try Device(storage)
    var (account, home) = try launch(on: device)
    server.goOffline()
    let key = try device.send(SetLikes(post: 30, likes: 5), in: account)
    try device.send(Like(post: 30), in: account)
    try device.send(Delete(post: 29), in: account)
    try device.send(Publish(draft: -1), in: account)
    #expect(home.ids.prefix(3) == [-1, 30, 28] && home[30]?.likes == 6)

    server.feed.goOffline()
    device.kill()
    account = try device.account()
    server.handleAll(of: account)
    home = account.list("home", server.feed.source)
    let shown = Box<Set<Int?>>([])
    let observation = home.observe { snapshot in
      if snapshot.hasLoaded { shown.value.insert(snapshot.items.first { $0.id == 30 }?.likes) }
    }
    device.start(home)
    observation.cancel()
    #expect(home.ids.prefix(3) == [-1, 30, 28] && shown.value == [6])
    #expect(device.states(of: account) == [.waiting, .waiting, .waiting, .waiting])
    #expect(device.actions(of: account)[0].error?.isOffline == true)

    server.goOnline()
    device.resume(account)
    #expect(server.applied.value == ["set 30", "like 30", "delete 29", "publish"])
    #expect(Set(server.attempts.value.filter { $0.action is SetLikes }.map(\.key)) == [key])
    #expect(device.states(of: account).isEmpty && device.actionFiles.isEmpty)

    // With no call of `suspend`, and with no page from the server.
    (account, home) = try launch(on: device)
    #expect(home.ids.prefix(3) == [103, 30, 28] && home[30]?.likes == 6)
  }

  @Test func aTransientFailureBacksOffAndKeepsTheServersWait() throws {
    let device = try Device()
    let (account, _) = try launch(on: device)
    server.goOffline()
    try device.send(Like(post: 30), in: account)
    device.clock.advance(by: .seconds(3600))
    #expect((60...90).contains(server.attempts.value.count))

    server.failure.value = { _ in Busy(retryAfter: .seconds(600)) }
    device.resume(account)
    server.goOnline()
    device.resume(account)
    device.clock.advance(by: .seconds(599))
    #expect(server.applied.value.isEmpty)
    device.clock.advance(by: .seconds(1))
    #expect(server.applied.value == ["like 30"])
  }

  @Test func anActionWhoseAnswerWasLostCountsOnce() throws {
    let device = try Device()
    var (account, home) = try launch(on: device)
    server.losesAnswers.value = true
    try device.send(Like(post: 30), in: account)
    home.perform(.refresh)
    try device.suspend(account)

    server.losesAnswers.value = false
    server.goOffline()
    (account, home) = try launch(on: device)
    device.screen(home)
    server.goOnline()
    device.resume(account)
    #expect(server.applied.value == ["like 30"])
    #expect(home[30]?.likes == 1)
  }

  @Test func aRefusalRollsBackStaysAndHoldsUpNothingElse() throws {
    let device = try Device()
    var (account, home) = try launch(on: device)
    server.failure.value = { $0 is Delete ? Broken() : nil }
    let key = try device.send(Delete(post: 30), in: account)
    try device.send(Like(post: 30), in: account)
    #expect(home[30]?.likes == 1)
    #expect(device.actions(of: account).first?.error?.underlyingError is Broken)

    (account, home) = try launch(on: device)
    device.resume(account)
    let refused = try #require(device.actions(of: account).first)
    #expect(refused.state == .refused && refused.id == key && refused.action as? Delete == Delete(post: 30))
    #expect(refused.error?.reason == "Broken()")
    #expect(server.attempts.value.count == 2 && home[30] != nil)

    server.goOnline()
    account.retryAction(key)
    #expect(device.states(of: account).isEmpty)
    #expect(server.attempts.value.last?.key == key && home[30] == nil)
  }

  @Test func anActionsOldCopyOfAnItemNeverPassesAsFresh() throws {
    struct Mark: PagedAction {
      let post: Post
      func show(in edits: PagedEdits) {
        edits.insert(post, into: ["marks"], at: .start)
        edits.update(Post.self, post.id) { $0.date = 1 }
      }
    }
    let device = try Device()
    server.feed.posts.updateAll { $0.likes = 5 }
    try device.suspend(launch(on: device).account)
    device.kill()
    let account = try device.account()
    account.handle(Mark.self) { _, _ in }
    let marks = device.start(account.list("marks", Feed([]).source))
    try device.send(Mark(post: Post(id: 30)), in: account)
    #expect(device.start(account.list("home", server.feed.source))[30]?.likes == 5)
    withExtendedLifetime(marks) {}
  }

  @Test func anItemsObserverSeesNoFlickerWhenActionsAreShownAgain() throws {
    let device = try Device()
    let (account, home) = try launch(on: device)
    server.goOffline()
    try device.send(Publish(draft: -1, lists: ["profile"]), in: account)
    try device.send(Like(post: 30), in: account)
    let seen = Box<Set<Int?>>([])
    let observation = account.items(Post.self).observe(30) { seen.value.insert($0?.likes) }
    device.start(account.list("profile", server.feed.source))
    observation.cancel()
    #expect(seen.value == [1] && home[30]?.likes == 1)
  }

  @Test func aRetriedActionGoesLastInEveryLaunch() throws {
    let device = try Device()
    var (account, home) = try launch(on: device)
    server.failure.value = { _ in Broken() }
    let key = try device.send(SetLikes(post: 30, likes: 1), in: account)
    server.goOffline()
    try device.send(SetLikes(post: 30, likes: 2), in: account)
    account.retryAction(key)
    device.clock.settle()
    #expect(home[30]?.likes == 1)

    server.goOnline()
    (account, home) = try launch(on: device)
    #expect(server.feed.posts.items[0].likes == 1 && home[30]?.likes == 1)
  }

  @Test func anActionWithNoHandlerIsKeptAndHoldsUpOnlyThoseOnItsItem() throws {
    let device = try Device()
    var (account, _) = try launch(on: device)
    server.goOffline()
    try device.send(SetLikes(post: 30, likes: 5), in: account)
    try device.send(Like(post: 30), in: account)
    try device.send(Like(post: 29), in: account)
    server.goOnline()

    device.kill()
    account = try device.account()
    server.handleLikes(of: account)
    let home = device.start(account.list("home", server.feed.source))
    #expect(server.applied.value.isEmpty)
    device.clock.advance(by: .seconds(1))
    #expect(server.applied.value == ["like 29"])
    #expect(device.states(of: account) == [.unhandled, .held])
    #expect(device.actions(of: account)[0].savedName == "PaginatorAccountTests.SetLikes")

    server.goOffline()
    server.handleAll(of: account)
    device.clock.settle()
    #expect(home[30]?.likes == 6)
  }

  @Test func anActionThatCannotBeReadIsKeptAndReported() throws {
    struct NewLike: PagedAction {
      static let savedName = Like.savedName
      let postID: String
    }
    let device = try Device()
    var (account, _) = try launch(on: device)
    server.goOffline()
    let keys = try (1...4).map { try device.send(Like(post: $0), in: account) }
    try device.send(Delete(post: 3), in: account)
    let files = device.actionFiles
    try Data("{\"vers".utf8).write(to: files[0])
    try Data(#"{"version":2}"#.utf8).write(to: files[1])
    try Data().write(to: files[0].deletingLastPathComponent().appendingPathComponent(".DS_Store"))

    server.goOnline()
    device.kill()
    account = try device.account()
    account.handle(NewLike.self) { _, _ in }
    account.handle(Delete.self) { [server] _, _ in server.applied.append("delete 3") }
    let actions = device.actions(of: account)
    #expect(actions.allSatisfy { $0.state == .unreadable })
    #expect(actions.map(\.id) == keys)
    #expect(actions[1].error?.reason?.contains("format 2") == true)
    #expect(server.applied.value == ["delete 3"])
    account.discardAction(keys[0])
    #expect(device.states(of: account).count == 3 && device.actionFiles == Array(files[1...3]))
  }

  @Test func aFileOfFormatOneIsSent() throws {
    let device = try Device()
    var (account, _) = try launch(on: device)
    server.goOffline()
    try device.send(Like(post: 1), in: account)
    let text = #"""
      {"action":"{\"post\":-1}","date":800000000,"drafts":[],"items":[{"id":"30","type":"PaginatorAccountTests.Post"}],
      "sentDrafts":[{"draft":{"id":"-1","type":"PaginatorAccountTests.Post"},"id":"30"}],
      "type":"PaginatorAccountTests.Like","version":1}
      """#
    try Data(text.utf8).write(to: device.actionFiles[0])
    server.goOnline()
    (account, _) = try launch(on: device)
    #expect(server.applied.value == ["like 30"])
  }

  @Test func anActionThatCannotBeSavedThrowsAndShowsNothing() throws {
    struct Measure: PagedAction { let value: Double }
    let device = try Device()
    let (account, home) = try launch(on: device)
    server.goOffline()
    try device.send(Publish(draft: -1), in: account)
    func code(of action: some PagedAction) -> PaginatorError.Code? {
      #expect(throws: PaginatorError.self) { try device.send(action, in: account) }?.code
    }
    #expect(code(of: Measure(value: .nan)) == .invalidAction)
    #expect(code(of: Publish(draft: -1)) == .invalidAction)

    let folder = device.actionFiles[0].deletingLastPathComponent()
    try FileManager.default.removeItem(at: folder)
    try Data().write(to: folder)
    #expect(code(of: Like(post: 30)) == .storeFailed)
    #expect(home[30]?.likes == 0 && device.states(of: account).count == 1)
  }

  @Test func anActionThatIsDiscardedDuringAnAttemptGoesOnlyIfThatFails() throws {
    let device = try Device()
    let (account, home) = try launch(on: device)
    let isOffline = Box(true)
    account.handle(Like.self) { [weak account] _, key in
      account?.discardAction(key)
      if isOffline.value { throw offline }
    }
    try device.send(Like(post: 30), in: account)
    isOffline.value = false
    try device.send(Like(post: 29), in: account)
    #expect(home[30]?.likes == 0 && home[29]?.likes == 1 && device.actionFiles.isEmpty)
  }

  @Test func anActionsEditsShowInOneSnapshotAndTheServersItemReplacesThem() throws {
    struct Bookmark: PagedAction {
      let post: Post
      func show(in edits: PagedEdits) {
        edits.update(Post.self, post.id) { $0.likes += 1 }
        edits.dismiss(Post.self, 29, from: ["home"])
        edits.insert(post, into: ["marks"], at: .start)
      }
    }
    let device = try Device()
    let (account, home) = try launch(on: device)
    let marks = device.start(account.list("marks", Feed([29]).source))
    let seen = Box<[[Int]]>([])
    let observation = home.observe { seen.append([$0.items[0].likes, $0.items[1].id]) }
    account.handle(Bookmark.self) { bookmark, _ in Post(id: bookmark.post.id, likes: 9) }
    try device.send(Bookmark(post: Post(id: 30)), in: account)
    #expect(seen.value == [[0, 29], [1, 28], [9, 28]])
    #expect(marks.ids == [30, 29] && marks[30]?.likes == 9)
    observation.cancel()
  }

  @Test func resumeTakesInWhatAnExtensionHasSaved() throws {
    let device = try Device()
    let (account, home) = try launch(on: device)
    try device.send(Like(post: 30), in: device.account())
    device.resume(account)
    #expect(server.applied.value == ["like 30"] && home[30]?.likes == 1)
  }

  @Test func anAccountThatNobodyHoldsStopsSending() throws {
    let device = try Device()
    server.goOffline()
    try device.send(Publish(draft: -1), in: launch(on: device).account)
    device.clock.advance(by: .seconds(600))
    #expect(server.attempts.value.count == 1 && device.actionFiles.count == 1)
  }

  @Test(arguments: [true, false]) func aLogoutDeletesTheActionsOfItsAccountAlone(isCutOff: Bool) throws {
    let device = try Device()
    var (account, _) = try launch(on: device)
    server.goOffline()
    try device.send(Like(post: 30), in: account)
    try device.send(Like(post: 29), in: device.account("other"))
    if isCutOff {
      account.logOut { _ in }
    } else {
      try device.logOut(account)
      #expect(device.actionFiles.count == 1 && device.states(of: account).isEmpty)
      #expect(
        #expect(throws: PaginatorError.self) { try device.send(Like(post: 1), in: account) }?.code == .purged)
    }
    server.goOnline()
    (account, _) = try launch(on: device)
    #expect(server.applied.value.isEmpty && device.actionFiles.count == 1)
  }

  @Test func aLogoutThatEndsLateSparesTheNextSignInsActions() throws {
    let device = try Device()
    let (account, _) = try launch(on: device)
    let oldClock = device.clock
    account.logOut { _ in }
    server.goOffline()
    try device.send(Like(post: 30), in: launch(on: device).account)
    oldClock.settle()
    #expect(device.actionFiles.count == 1)
  }
}
