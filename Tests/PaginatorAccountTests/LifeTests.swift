import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

/// Resuming, and logging out.
struct LifeTests {
  let feed = Feed.home()

  @Test func resumeRenewsTheListsOnScreenAndNoOthers() throws {
    let device = try Device()
    let account = try device.account()
    let (shown, covered, closed, unstarted) = (Feed(1...9), Feed(11...19), Feed(21...29), Feed(31...39))
    let lists = [("a", shown), ("b", covered), ("c", unstarted)].map {
      account.list($0, $1.source, newest: .start)
    }
    device.screen(device.start(lists[0]))
    device.screen(device.start(lists[1])).pushDetail()
    device.screen(device.start(account.list("d", closed.source)))
    device.clock.advance(by: .seconds(3600))
    for feed in [shown, covered] { feed.posts.updateAll { $0.likes = 1 } }
    device.resume(account)
    #expect([shown, covered, closed, unstarted].map(\.calls) == [2, 1, 1, 0] && lists[0][1]?.likes == 1)
    #expect(device.start(lists[1])[11]?.likes == 1 && covered.calls == 2)
  }

  @Test func resumeOfFreshRowsCostsNothing() throws {
    let device = try Device()
    let account = try device.account()
    let home = device.start(account.list("home", feed.source))
    device.resume(account)
    #expect(feed.calls == 1 && home.ids.count == 20)
  }

  @Test func resumeRetriesWhatFailedOnScreenOrNot() throws {
    let device = try Device()
    let account = try device.account()
    let covered = device.start(account.list("covered", feed.source))
    device.screen(covered).pushDetail()
    feed.goOffline()
    covered.perform(.loadNext)
    let blank = device.start(account.list("blank", feed.source))
    let search = account.search { (_: String) in feed.source }
    search.run("a") {}
    device.clock.advance(by: .seconds(1))
    feed.goOnline()
    device.resume(account)
    #expect([covered, blank, search.list].map(\.ids.count) == [40, 20, 20])
  }

  @Test func resumeDuringTheLaunchKeepsThePlace() throws {
    let device = try Device()
    let account = try device.account()
    device.screen(device.start(account.list("home", feed.source, newest: .start)), scrolledBy: 45)
    let home = account.list("home", feed.source, newest: .start)
    home.perform(.start)
    device.resume(account)
    #expect(home.snapshot.anchor == 55)
  }

  @Test func placeThatTheDiskRefusesIsReportedAndSavedByTheNextSuspend() throws {
    let device = try Device()
    let account = try device.account()
    let folder = try #require(
      FileManager.default.contentsOfDirectory(at: device.scratch.url, includingPropertiesForKeys: nil).first)
    let places = folder.appendingPathComponent("places", isDirectory: false)
    try FileManager.default.removeItem(at: places)
    try Data().write(to: places)
    device.screen(device.start(account.list("home", feed.source)), scrolledBy: 8)
    #expect(#expect(throws: PaginatorError.self) { try device.suspend(account) }?.code == .storeFailed)
    try FileManager.default.removeItem(at: places)
    try device.suspend(account)
    device.kill()
    #expect(device.start(try device.account().list("home", feed.source)).snapshot.anchor == 92)
  }

  /// An account that has a list with a place and an edit, and a closed one.
  private func used(_ id: String, on device: Device) throws -> (account: PagedAccount, home: List) {
    let account = try device.account(id)
    let home = device.start(account.list("home", feed.source))
    device.screen(home, scrolledBy: 8)
    device.start(account.list("closed", feed.source))
    home.update(90) { $0.likes = 1 }
    try device.suspend(account)
    return (account, home)
  }

  @Test(arguments: Device.Storage.allCases) func logOutTakesAllOfOneAccountAndNothingOfAnother(
    storage: Device.Storage
  ) throws {
    let device = try Device(storage)
    let other = try used("other", on: device)
    let othersFiles = device.pageFiles
    let (account, home) = try used("me", on: device)
    let search = account.search { (_: String) in feed.source }
    search.run("a") {}
    device.clock.advance(by: .seconds(1))
    feed.source.hold()
    home.perform(.loadNext)
    let sending = home.beginInsert(Post(id: -1), at: .start)
    try device.logOut(account)
    feed.source.release()
    sending.commit(as: Post(id: 101))
    try device.suspend(account)
    device.clock.advance(by: .seconds(10))

    for list in [home, search.list, device.start(account.list("closed", feed.source))] {
      #expect(list.ids.isEmpty && list.snapshot.refresh.error?.code == .purged)
    }
    #expect(
      account.items(Post.self)[90] == nil && device.pageFiles == othersFiles && other.home[90]?.likes == 1)
    device.kill()
    let again = device.start(try device.account("me").list("home", feed.source))
    #expect(again.snapshot.anchor == nil && again[90]?.likes == 0)
    feed.goOffline()
    #expect(device.start(try device.account("other").list("home", feed.source)).snapshot.anchor == 92)
  }

  @Test(arguments: ["me", "other", nil]) func logOutThatWasCutOffIsFinishedAtTheNextLaunch(of id: String?)
    throws
  {
    let device = try Device()
    let (account, home) = try used("me", on: device)
    account.logOut { _ in }
    device.kill()
    #expect(!device.pageFiles.isEmpty)
    let next = try id.map(device.account)
    if next == nil { try PagedAccount.finishLogOuts(in: device.scratch.url) }
    #expect(device.pageFiles.isEmpty && !device.scratch.files.contains { $0.pathExtension == "logout" })
    withExtendedLifetime(home) {}
  }

  @Test(arguments: Device.Storage.allCases) func logOutEndsASecondOpeningOfTheAccount(storage: Device.Storage)
    throws
  {
    let device = try Device(storage)
    let (first, second) = (try used("me", on: device), try used("me", on: device))
    try device.logOut(first.account)
    #expect(second.home.ids.isEmpty && device.pageFiles.isEmpty)
  }

  @Test func secondLogOutSparesTheNextSignIn() throws {
    let device = try Device()
    let old = try used("me", on: device)
    try device.logOut(old.account)
    let new = try used("me", on: device)
    let files = device.pageFiles
    try device.logOut(old.account)
    #expect(device.pageFiles == files && !files.isEmpty && new.home[90]?.likes == 1)
  }

  @Test func asyncFormsDoTheSame() async throws {
    let (scratch, clock) = (try ScratchFolder(), ManualPaginatorClock())
    let account = try PagedAccount(id: "me", in: scratch.url, clock: clock)
    let home = account.list("home", feed.source, newest: .start)
    await home.start()
    try await account.suspend()
    #expect(scratch.files.contains { $0.pathExtension == "page" })
    feed.publish([101])
    await account.resume()
    #expect(home.ids.first == 101)
    try await account.logOut()
    #expect(home.ids.isEmpty && !scratch.files.contains { $0.pathExtension == "page" })
  }
}
