import Foundation
import PaginatorAccount
import TestSupport
import Testing

/// Drafts, and the actions that name them.
extension ActionTests {
  @Test(arguments: [(isOpen: true, isKilled: false), (false, false), (true, true)])
  func laterActionsGetTheServersIDForADraft(isOpen: Bool, isKilled: Bool) throws {
    let device = try Device()
    var account = try device.account()
    server.handleAll(of: account)
    var home = isOpen ? device.start(account.list("home", server.feed.source)) : nil
    server.goOffline()
    try device.send(Publish(draft: -1), in: account)
    try device.send(SetLikes(post: -1, likes: -1), in: account)
    try device.send(Publish(draft: -12, parent: -1, text: "it is -1 outside"), in: account)
    #expect(!isOpen || home?.ids.prefix(2) == [-12, -1] && home?[-1]?.likes == -1)

    server.failure.value = { ($0 as? Publish)?.draft == -1 ? nil : offline }
    device.resume(account)
    if isKilled { (account, home) = try launch(on: device) }
    home = device.start(account.list("home", server.feed.source))
    #expect(home?.ids.prefix(3) == [-12, 100, 30] && home?[100]?.likes == -1)

    server.goOnline()
    device.resume(account)
    #expect(server.applied.value == ["publish", "set 100", "publish under 100"])
    #expect(
      server.attempts.value.last?.action as? Publish
        == Publish(draft: -12, parent: 100, text: "it is -1 outside"))
    #expect(home?.ids.prefix(3) == [102, 100, 30] && home?[100]?.likes == -1)

    // A screen may still have the draft's ID, until a new draft takes that.
    try device.send(Like(post: -12), in: account)
    try device.send(Publish(draft: -12), in: account)
    try device.send(Like(post: -12), in: account)
    #expect(server.applied.value.suffix(3) == ["like 102", "publish", "like 104"])
  }

  @Test(arguments: [true, false]) func actionsOnARefusedDraftWaitForWhatBecomesOfIt(isRetried: Bool) throws {
    let device = try Device()
    let (account, home) = try launch(on: device)
    server.failure.value = { $0 is Publish ? Broken() : nil }
    let key = try device.send(Publish(draft: -1), in: account)
    let like = try device.send(Like(post: -1), in: account)
    try device.send(Like(post: 30), in: account)
    let reply = try device.send(Publish(draft: -2, parent: -1), in: account)
    #expect(device.states(of: account) == [.refused, .held, .held] && home.ids.first == 30)
    account.discardAction(reply)

    server.goOnline()
    if isRetried { account.retryAction(key) } else { account.discardAction(key) }
    account.retryAction(like)
    #expect(device.states(of: account) == (isRetried ? [] : [.refused]))
    #expect(server.applied.value == ["like 30"] + (isRetried ? ["publish", "like 101"] : []))
    #expect(home[101]?.likes == (isRetried ? 1 : nil))
    if !isRetried { #expect(throws: PaginatorError.self) { try device.send(Like(post: -1), in: account) } }
  }

  @Test func aDraftsIDIsReplacedWhateverTheOrderOfTheEdits() throws {
    struct DeleteAll: PagedAction {
      let ids: [Int]
      func show(in edits: PagedEdits) { for id in ids.sorted() { edits.remove(Post.self, id) } }
    }
    let device = try Device()
    let (account, home) = try launch(on: device)
    let sent = Box<[Int]>([])
    account.handle(DeleteAll.self) { action, _ in sent.value = action.ids }
    server.goOffline()
    try device.send(Publish(draft: -1), in: account)
    try device.send(DeleteAll(ids: [30, -1]), in: account)
    server.goOnline()
    device.resume(account)
    #expect(sent.value == [30, 100] && home.ids.first == 29)
  }

  @Test func aDraftShowsInEachOfItsListsWheneverThoseOpen() throws {
    let device = try Device()
    let (account, home) = try launch(on: device)
    device.start(account.list("closed", server.feed.source))
    server.goOffline()
    try device.send(Publish(draft: -1, lists: ["home", "profile", "closed"]), in: account)
    weak let first = device.start(account.list("profile", server.feed.source))
    #expect(first == nil)
    let profile = device.start(account.list("profile", server.feed.source))
    #expect(profile.ids.prefix(2) == [-1, 30])

    server.goOnline()
    device.resume(account)
    for list in [home, profile, device.start(account.list("closed", server.feed.source))] {
      #expect(list.ids.prefix(2) == [100, 30])
    }
  }
}
