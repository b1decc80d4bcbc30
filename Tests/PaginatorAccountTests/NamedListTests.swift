import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

/// A name is a list.
struct NamedListTests {
  struct User: Identifiable, Codable, Sendable { var id: Int }

  let feed = Feed.home()

  @Test func nameGivesOneListWhileItIsHeld() throws {
    let account = try Device().account()
    var home: List? = account.list("home", feed.source)
    #expect(account.list(["home"], Feed.home().source) === home)
    #expect(account.list(["home", ""], feed.source) !== home)
    weak let released = home
    home = nil
    #expect(released == nil)
  }

  @Test(arguments: [true, false]) func nameWithTwoTypesIsAClearError(isFirstHeld: Bool) throws {
    let device = try Device()
    let account = try device.account()
    var home: List? = device.start(account.list("home", feed.source))
    if !isFirstHeld { home = nil }
    device.clock.settle()
    let users = account.list("home", CollectionDataSource([User(id: 1)]))
    users.perform(.start)
    device.clock.settle()
    let error = try #require(users.snapshot.refresh.error)
    #expect(error.code == .invalidConfig && ["home", "Post", "User"].allSatisfy("\(error)".contains))
    #expect(users.snapshot.items.isEmpty && home?.ids.count ?? 20 == 20)
  }

  @Test func pagesOfAnotherTypeAreNotReadInALaterLaunch() throws {
    let device = try Device()
    device.start(try device.account().list("home", feed.source))
    device.kill()
    let users = try device.account().list("home", CollectionDataSource([User(id: 7)]))
    users.perform(.start)
    device.clock.settle()
    #expect(users.snapshot.items.map(\.id) == [7])
  }

  @Test(arguments: Device.Storage.allCases) func listReopensOfflineAtItsPlaceWithItsEdits(
    storage: Device.Storage
  ) throws {
    let device = try Device(storage)
    let account = try device.account()
    let home = device.start(account.list("home", feed.source))
    device.screen(home, scrolledBy: 45)
    account.items(Post.self).update(54) { $0.likes = 1 }
    try device.suspend(account)
    device.kill()
    feed.goOffline()
    let reopened = device.start(try device.account().list("home", feed.source))
    #expect(reopened.snapshot.anchor == 55 && reopened[54]?.likes == 1 && !reopened.snapshot.isStale)
  }

  @Test func killLosesOnlyTheLastSecondsOfThePlace() throws {
    let device = try Device()
    let home = device.start(try device.account().list("home", feed.source))
    device.screen(home, scrolledBy: 70)
    device.kill()
    let anchor = try #require(device.start(try device.account().list("home", feed.source)).snapshot.anchor)
    #expect((30...51).contains(anchor))
    withExtendedLifetime(home) {}
  }

  @Test func untouchedListSavesOnceAndThenRunsNoTimer() throws {
    let device = try Device(.memory)
    let home = device.start(try device.account().list("home", feed.source))
    device.screen(home, scrolledBy: 3)
    device.clock.advance(by: .seconds(3))
    #expect(device.clock.timeUntilNextTimer == nil && home.ids.count >= 20)
  }

  @Test func screenThatClosesAndReopensAtOnceFindsItsPlaceAndPages() throws {
    let device = try Device()
    let account = try device.account()
    device.screen(device.start(account.list("home", feed.source)), scrolledBy: 0)
    do {
      let home = device.start(account.list("home", feed.source))
      device.screen(home, scrolledBy: 8)
      home.itemAppeared(87)
      home.itemDisappeared(92)
    }
    let calls = feed.calls
    #expect(device.start(account.list("home", feed.source)).snapshot.anchor == 91 && feed.calls == calls)
  }

  @Test(arguments: [PagedListCommand<Int>.refresh, .start(at: PagedListPosition(key: ""))])
  func commandThatNamesAPlaceOverrulesTheSavedOne(command: PagedListCommand<Int>) throws {
    let device = try Device()
    let account = try device.account()
    device.screen(device.start(account.list("home", feed.source)), scrolledBy: 45)
    let home = account.list("home", feed.source)
    home.perform(command)
    device.clock.settle()
    #expect(home.ids.first == 100 && home.snapshot.anchor == nil)
  }

  @Test func listThatSwitchesFeedsSavesNoPlaceOfTheOther() throws {
    let device = try Device()
    let account = try device.account()
    do {
      let home = device.start(account.list("home", feed.source))
      device.screen(home, scrolledBy: 3)
      var config = PaginatorConfig()
      config.clock = device.clock
      home.switchTo(CallbackPaginator(dataSource: Feed(500..<600).source, config: config)) {}
      device.clock.settle()
      device.screen(home, scrolledBy: 30)
    }
    #expect(device.start(account.list("home", feed.source)).snapshot.anchor == 97)
  }

  @Test func listWithPlaceholdersReopensAtItsSlot() throws {
    let (device, table) = (try Device(), Feed(0..<500) { $0.offsetSource() })
    var config = PagedListConfig()
    config.showsPlaceholders = true
    let account = try device.account()
    do {
      let list = device.start(account.list("table", table.source, config: config))
      list.slotAppeared(333)
      device.clock.settle()
    }
    #expect(device.start(account.list("table", table.source, config: config)).snapshot.anchorSlot == 333)
  }

  @Test func draftIsThereWhenItsScreenReopens() throws {
    let (device, chat) = (try Device(), Feed.chat())
    let account = try device.account()
    let sending = device.start(account.list("chat", chat.source)).beginInsert(Post(id: -1))
    device.clock.settle()
    var reopened: List? = device.start(account.list("chat", chat.source))
    #expect(reopened?.ids.suffix(2) == [100, -1])
    sending.commit(as: Post(id: 101))
    #expect(reopened?.ids.suffix(2) == [100, 101])
    weak let released = reopened
    reopened = nil
    device.clock.settle()
    #expect(released == nil)
  }

  @Test func editReachesAListThatIsFirstOpenedInALaterLaunch() throws {
    let device = try Device()
    do {
      let account = try device.account()
      device.start(account.list("profile", feed.source))
      device.start(account.list("home", feed.source)).update(99) { $0.likes = 1 }
      try device.suspend(account)
    }
    device.kill()
    let calls = feed.calls
    #expect(
      device.start(try device.account().list("profile", feed.source))[99]?.likes == 1 && feed.calls == calls)
  }

  @Test func feedThatMayNotBeCachedLeavesNoRowPlaceOrEditOnDisk() throws {
    let device = try Device()
    device.config.directory.compressionLevel = 0
    let source = CursorDataSource<Post> { _, _ in
      var slice = CursorSlice((7_000_001...7_000_009).map { Post(id: $0, date: 424_242) })
      slice.caching.isCacheable = false
      return slice
    }
    let account = try device.account()
    let list = device.start(account.list("private", source, newest: .start))
    device.screen(list, scrolledBy: 0)
    list.update(7_000_002) { $0.likes = 1 }
    list.receive(Post(id: 1, date: 424_242))
    list.beginInsert(Post(id: -1), at: .start).commit(as: Post(id: 2, date: 424_242))
    try device.suspend(account)
    #expect(list.ids.count == 11 && list[7_000_002]?.likes == 1)
    let stored = try device.scratch.files.map { try Data(contentsOf: $0) }
    #expect(
      !stored.contains {
        $0.range(of: Data("424242".utf8)) != nil || $0.range(of: Data("anchor".utf8)) != nil
      })
  }

  @Test func mergeKeepsTheFieldsThatAListLacks() throws {
    let device = try Device()
    device.config.setMerge(for: Post.self) { old, new in
      Post(id: new.id, likes: new.likes, date: max(old.date, new.date))
    }
    let account = try device.account()
    account.items(Post.self).receive(Post(id: 100, date: 5), requestedAt: device.clock.now)
    device.clock.advance(by: .seconds(1))
    #expect(device.start(account.list("home", feed.source))[100]?.date == 5)
  }

  @Test func idsAndNamesAreOnlyText() throws {
    let device = try Device()
    let ids = [
      "a", "A", "a/", "../a", ".", "..", "a/pages", "é", "e\u{301}", "a\0b",
      String(repeating: "x", count: 5000),
    ]
    let names = [[], [""], ["a", "b"], ["a/b"], ["../.."], [String(repeating: "y", count: 5000)]]
    let all = ids.flatMap { id in names.map { (id, $0) } }
    for (number, (id, name)) in all.enumerated() {
      device.start(try device.account(id).list(name, Feed([number]).source))
    }
    device.kill()
    try device.logOut(device.account(".."))
    feed.goOffline()
    for (number, (id, name)) in all.enumerated() {
      #expect(
        device.start(try device.account(id).list(name, feed.source)).ids == (id == ".." ? [] : [number]))
    }
    #expect(try FileManager.default.contentsOfDirectory(atPath: device.scratch.url.path).count == ids.count)
  }

  @Test func badArgumentsAreNamed() throws {
    let scratch = try ScratchFolder()
    let file = scratch.url.appendingPathComponent("file")
    try Data().write(to: file)
    let cases = [
      ("", scratch.url, PaginatorError.Code.invalidConfig),
      ("me", try #require(URL(string: "https://example.com")), .invalidConfig), ("me", file, .storeFailed),
    ]
    for (id, folder, code) in cases {
      #expect(#expect(throws: PaginatorError.self) { try PagedAccount(id: id, in: folder) }?.code == code)
    }
  }

  @Test func closedListsLetTheirSourcesAndItemsGo() throws {
    final class Witness: Sendable {}
    let device = try Device()
    let account = try device.account()
    weak var released: Witness?
    do {
      let witness = Witness()
      released = witness
      let source = CursorDataSource<Post> { _, _ in
        withExtendedLifetime(witness) { CursorSlice([Post(id: 1)]) }
      }
      device.screen(device.start(account.list("home", source)))
    }
    device.clock.advance(by: .seconds(60))
    #expect(released == nil && account.report() == "Open lists: 0")
  }

  @Test func threadsThatAskForOneNameGetOneList() async throws {
    let account = try PagedAccount(id: "me", in: InMemoryAccountStore())
    let lists = await withTaskGroup(of: List.self) { [source = feed.source] group in
      for number in 0..<200 { group.addTask { account.list("list \(number / 20)", source) } }
      return await group.reduce(into: []) { $0.append($1) }
    }
    #expect(Set(lists.map(ObjectIdentifier.init)).count == 10)
  }

  @Test func reportShowsEachListAndNoContent() throws {
    let (device, feed) = (try Device(), Feed((7001...7100).reversed()))
    let account = try device.account()
    let home = device.start(account.list(["home", "all"], feed.source))
    device.clock.advance(by: .seconds(400))
    feed.publish(7101...7200)
    let like = home.beginUpdate(7100) { $0.likes = 1 }
    feed.source.hold()
    home.perform(.loadNext)
    let search = account.search { (_: String) in feed.source }
    search.run("secret") {}
    device.clock.settle()
    let report = account.report()
    for fact in [
      "Open lists: 2", #"["home", "all"]"#, "20 shown", "1 with pending edits", "loading: the next page",
      "segment: 20 rows from 1 replies, up to 400 s old, 1 stale\n  gap", "a search",
    ] {
      #expect(report.contains(fact), "\(report)")
    }
    #expect(!report.contains("71") && !report.contains("secret"))
    like.rollBack()
  }
}
