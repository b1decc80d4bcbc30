import Foundation
import PaginatorAccount
import TestSupport
import Testing

struct InvalidationTests {
  let names = [
    ["chat"], ["chat", "7"], ["chat", "7", "pins"], ["chat", "70"], ["chats"], ["home", "chat"],
  ]
  let feed = Feed.home()

  /// Each list has rows of its own, or they would share their values.
  private func source(of name: [String]) -> some PaginatorDataSource<Post> {
    let offset = 1000 * (names.firstIndex(of: name) ?? 0)
    return feed.source.map { Post(id: $0.id + offset, likes: $0.likes) }
  }

  private func renewed(in account: PagedAccount, on device: Device) -> [[String]] {
    names.filter { device.start(account.list($0, source(of: $0))).snapshot.items.first?.likes == 1 }
  }

  @Test(
    arguments: Device.Storage.allCases,
    ["open", "closed", "closing", "from an earlier launch", "before a kill"])
  func prefixReachesListsThatAre(storage: Device.Storage, state: String) throws {
    for (prefix, count) in [(["chat"], 0..<4), (["chat", "7"], 1..<3), ([], 0..<6)] {
      let device = try Device(storage)
      var account = try device.account()
      var lists = names.map { device.start(account.list($0, source(of: $0))) }
      if state != "open" { lists = [] }
      if state != "closing" { device.clock.settle() }
      if state == "from an earlier launch" {
        device.kill()
        account = try device.account()
      }
      feed.posts.updateAll { $0.likes = 1 }
      account.invalidate(prefix)
      if state == "before a kill" {
        try device.suspend(account)
        device.kill()
        account = try device.account()
      }
      #expect(renewed(in: account, on: device) == Array(names[count]))
      feed.posts.updateAll { $0.likes = 0 }
      withExtendedLifetime(lists) {}
    }
  }

  @Test func listThatWasStoredAfterTheFirstInvalidationIsReachedByTheNext() throws {
    let device = try Device()
    let account = try device.account()
    account.invalidate("nothing")
    #expect(renewed(in: account, on: device).isEmpty)
    device.clock.settle()
    feed.posts.updateAll { $0.likes = 1 }
    let calls = feed.calls
    account.invalidate("home")
    device.clock.settle()
    #expect(feed.calls == calls && renewed(in: account, on: device) == [["home", "chat"]])
  }

  @Test func openListThatHasRenewedItselfIsFreshInTheNextLaunch() throws {
    let device = try Device()
    let account = try device.account()
    let home = device.start(account.list("home", feed.source))
    account.invalidate("home")
    try device.suspend(account)
    device.kill()
    let calls = feed.calls
    #expect(
      device.start(try device.account().list("home", feed.source)).ids == home.ids && feed.calls == calls)
  }

  @Test func invalidationThatTheDiskRefusesIsReportedAndStillHolds() throws {
    let device = try Device()
    let account = try device.account()
    device.start(account.list("home", feed.source))
    try device.suspend(account)
    let pages = try #require(device.pageFiles.first).deletingLastPathComponent().deletingLastPathComponent()
    let aside = device.scratch.url.appendingPathComponent("aside")
    try FileManager.default.moveItem(at: pages, to: aside)
    try Data().write(to: pages)
    account.invalidate("home")
    #expect(#expect(throws: PaginatorError.self) { try device.suspend(account) }?.code == .storeFailed)
    try FileManager.default.removeItem(at: pages)
    try FileManager.default.moveItem(at: aside, to: pages)
    feed.posts.updateAll { $0.likes = 1 }
    #expect(device.start(account.list("home", feed.source))[100]?.likes == 1)
    try device.suspend(account)
  }
}
