import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

@Suite struct EmbeddingTests {
  /// None of these is `Equatable`.
  struct User: Codable, Identifiable, Sendable {
    let id: Int
    var name = "old"
    var pinned: [Toot]?
    var bio: String?
  }

  struct Toot: Codable, Identifiable, Sendable {
    let id: Int
    var author: User
    var likes = 0
    var quotes: [Toot] = []

    init(_ id: Int, by author: Int = 7, quoting quotes: [Toot] = []) {
      self.id = id
      self.author = User(id: author)
      self.quotes = quotes
    }

    mutating func change(_ id: Int, _ body: (inout Toot) -> Void) {
      if id == self.id { body(&self) }
      for index in quotes.indices { quotes[index].change(id, body) }
    }

    var depth: Int { 1 + ((quotes + (author.pinned ?? [])).map(\.depth).max() ?? 0) }
  }

  struct Notice: Codable, Identifiable, Sendable {
    let id: Int
    var toot: Toot?
  }

  let device: Device
  let home = FakePageServer([Toot(1), Toot(2, by: 8), Toot(3, by: 8, quoting: [Toot(1)])])
  let notices = FakePageServer([Notice(id: 1, toot: Toot(1)), Notice(id: 2, toot: nil)])

  init() throws { device = try Device() }

  func account() throws -> PagedAccount {
    let account = try device.account()
    account.embed(\Toot.author)
    account.embed(\Toot.quotes)
    account.embed(\User.pinned)
    account.embed(\Notice.toot)
    return account
  }

  func open<Item: Codable & Identifiable>(
    _ name: String, _ source: some PaginatorDataSource<Item>, in account: PagedAccount
  ) -> PagedListOf<Item> where Item.ID == Int {
    let list = account.list(name, source)
    run(.start, list)
    return list
  }

  func run<Item>(_ command: PagedListCommand<Int>, _ list: PagedList<Item, Int>) {
    list.perform(command)
    device.clock.advance(by: .seconds(1))
  }

  @Test func anEditShowsInEveryRowThatHoldsItsItemAndInNoOther() throws {
    let account = try account()
    let (toots, told) = (
      open("home", home.cursorSource(), in: account), open("told", notices.cursorSource(), in: account)
    )
    let seen = Box<[String?]>([])
    let observation = account.items(Notice.self).observe(1) { seen.append($0?.toot?.author.name) }
    let before = toots.snapshot

    account.items(User.self).update(7) { $0.name = "new" }
    #expect(toots.snapshot.items.map(\.author.name) == ["new", "old", "old"])
    #expect(toots.snapshot.items[2].quotes.map(\.author.name) == ["new"])
    #expect(toots.snapshot.changes(since: before).reloads == [0, 2])
    #expect(told.snapshot.items[0].toot?.author.name == "new")
    #expect(seen.value == ["old", "new"])
    observation.cancel()

    toots.update(1) { $0.likes += 1 }
    #expect(toots.snapshot.items[2].quotes.map(\.likes) == [1])
    #expect(told.snapshot.items[0].toot?.likes == 1)
    #expect(told.snapshot.items[0].toot?.author.name == "new")
  }

  @Test func aNewerCopyWinsAndOneThatIsTheSameRedrawsNothing() throws {
    let account = try account()
    let toots = open("home", home.cursorSource(), in: account)
    let before = toots.snapshot
    let profile = FakePageServer([Toot(9)])
    let other = open("profile", profile.cursorSource(), in: account)
    #expect(toots.snapshot.changes(since: before).isEmpty)

    profile.updateAll { $0.author.name = "renamed" }
    run(.refresh, other)
    #expect(toots.snapshot.items[0].author.name == "renamed")

    // The like is later than that reply, but its post's copy of the author is not.
    toots.update(1) { $0.likes += 1 }
    toots.beginUpdate(3) { $0.likes += 1 }.commit()
    #expect(other.snapshot.items[0].author.name == "renamed")
  }

  @Test func aReplyThatWasOnItsWayUndoesNoEdit() throws {
    let account = try account()
    let toots = open("home", home.cursorSource(), in: account)
    let slow = ControlledDataSource(notices.cursorSource())
    slow.hold()
    let told = open("told", slow, in: account)
    account.items(User.self).update(7) { $0.name = "new" }
    slow.release()
    device.clock.settle()
    #expect(told.snapshot.items[0].toot?.author.name == "new")
    #expect(toots.snapshot.items[0].author.name == "new")
  }

  @Test(arguments: [true, false]) func aPendingEditShowsInsideRowsAndIsNotSavedWithThem(commits: Bool) throws
  {
    var account = try account()
    var told = open("told", notices.cursorSource(), in: account)
    told.itemAppeared(1)
    let like = account.items(Toot.self).beginUpdate(1) { $0.likes += 1 }
    #expect(told.snapshot.items[0].toot?.likes == 1)
    told.update(1) { _ in }
    if commits { like.commit() }
    try device.suspend(account)

    device.kill()
    account = try self.account()
    let likes = Box<[Int]>([])
    told = account.list("told", notices.cursorSource())
    let observation = told.observe { snapshot in snapshot.items.first?.toot.map { likes.append($0.likes) } }
    run(.start, told)
    #expect(Set(likes.value) == [commits ? 1 : 0])
    observation.cancel()
  }

  @Test func anEditThroughARowIsAnEditOfTheItemInside() throws {
    let account = try account()
    let (toots, told) = (
      open("home", home.cursorSource(), in: account), open("told", notices.cursorSource(), in: account)
    )
    account.items(User.self).update(7) { $0.name = "new" }
    told.update(1) { $0.toot?.author.name += "er" }
    #expect(toots.snapshot.items[0].author.name == "newer")

    let like = told.beginUpdate(1) { $0.toot?.likes += 1 }
    #expect(told.snapshot.items[0].toot?.likes == 1)
    like.commit()
    #expect(told.snapshot.items[0].toot?.likes == 1)
    #expect(toots.snapshot.items[0].likes == 1)
    #expect(toots.snapshot.items[0].author.name == "newer")
  }

  @Test func aPendingEditThroughARowThatAPageHasAlreadyIsAskedForAgain() throws {
    let account = try account()
    let told = open("told", notices.cursorSource(), in: account)
    let like = told.beginUpdate(1) { $0.toot?.likes += 1 }
    notices.updateAll { $0.toot?.likes = 1 }
    home.updateAll { $0.change(1) { $0.likes = 1 } }
    let toots = open("home", home.cursorSource(), in: account)
    like.commit()
    device.clock.settle()
    #expect(told.snapshot.items[0].toot?.likes == 1 && toots.snapshot.items[0].likes == 1)
  }

  @Test func aThinCopyInAPushIsMerged() throws {
    device.config.setMerge(for: User.self) { old, new in
      User(id: new.id, name: new.name, pinned: nil, bio: new.bio ?? old.bio)
    }
    let account = try account()
    let toots = open("home", home.cursorSource(), in: account)
    account.items(User.self).receive(User(id: 7, bio: "full"), requestedAt: device.clock.timestamp())
    var pushed = Toot(4)
    pushed.author.name = "pushed"
    toots.receive(pushed)
    #expect(account.items(User.self)[7].map { [$0.name, $0.bio] } == ["pushed", "full"])
  }

  @Test func aPushedRowsCopyIsTheNewestAndADraftsIsNot() throws {
    let account = try account()
    let toots = open("home", home.cursorSource(), in: account)
    var pushed = Toot(4)
    pushed.author.name = "pushed"
    toots.receive(pushed)
    toots.beginInsert(Toot(5), at: .start).commit()
    #expect(
      toots.snapshot.items.filter { $0.author.id == 7 }.map(\.author.name) == ["pushed", "pushed", "pushed"])
  }

  @Test func aRemovedItemLeavesOptionalsAndArrays() throws {
    let account = try account()
    let (toots, told) = (
      open("home", home.cursorSource(), in: account), open("told", notices.cursorSource(), in: account)
    )
    account.items(Toot.self).beginRemove(1).rollBack()
    #expect(told.snapshot.items[0].toot?.id == 1)
    account.items(Toot.self).remove(1)
    account.items(User.self).remove(8)
    #expect(told.snapshot.items[0].toot == nil)
    #expect(toots.snapshot.items.map(\.quotes.count) == [0, 0])
    #expect(toots.snapshot.items.map(\.author.id) == [8, 8])
  }

  @Test func anEditOfAnItemThatIsOnlyOnDiskMakesItsRowsStale() throws {
    var account = try account()
    _ = open("told", notices.cursorSource(), in: account)
    try device.suspend(account)
    device.kill()

    account = try self.account()
    #expect(account.items(User.self).update(7) { $0.name = "new" } == .notFound)
    notices.updateAll { $0.toot?.author.name = "new" }
    #expect(open("told", notices.cursorSource(), in: account).snapshot.items[0].toot?.author.name == "new")
  }

  @Test func aForgottenEditNeverLetsAnOldCopyPassAsFresh() throws {
    let account = try account()
    let source = ControlledDataSource(notices.cursorSource())
    let told = open("told", source, in: account)
    source.fail(with: offline)
    account.items(Toot.self).remove(1)
    for id in 100...1200 { account.items(Toot.self).remove(id) }
    device.clock.settle()
    #expect(told.snapshot.isStale)
  }

  @Test func aLinkThatIsDeclaredLateReachesTheOpenLists() throws {
    let account = try device.account()
    let toots = open("home", home.cursorSource(), in: account)
    account.embed(\Toot.author)
    account.embed(\Toot.author)
    account.items(User.self).update(8) { $0.name += "er" }
    #expect(toots.snapshot.items.map(\.author.name) == ["old", "older", "older"])
  }

  @Test func oneFilterHidesRowsInEveryListAndSeesTheItemsInside() throws {
    let account = try account()
    let toots = open("home", home.cursorSource(), in: account)
    toots.setFilter { $0.id != 3 }
    account.items(Toot.self).setFilter { $0.author.name != "muted" }
    account.items(User.self).update(7) { $0.name = "muted" }
    #expect(toots.snapshot.items.map(\.id) == [2])
    #expect(toots.snapshot.hiddenCount == 2)

    home.updateAll { if $0.id == 1 { $0.author.name = "muted" } }
    let later = open("later", home.cursorSource(), in: account)
    #expect(later.snapshot.items.map(\.id) == [2, 3])
    account.items(Toot.self).setFilter(nil)
    #expect(later.snapshot.items.map(\.id) == [1, 2, 3])
    #expect(toots.snapshot.items.map(\.id) == [1, 2])
  }

  @Test func aLogoutLeavesNoEmbeddedItem() throws {
    let account = try account()
    let toots = open("home", home.cursorSource(), in: account)
    #expect(account.items(User.self)[7] != nil)
    try device.logOut(account)
    #expect(account.items(User.self)[7] == nil && toots.snapshot.items.isEmpty)
  }
}
