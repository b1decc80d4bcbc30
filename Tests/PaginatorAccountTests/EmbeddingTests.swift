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
    device.config.merge(User.self) { old, new in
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

  @Test func aCycleEndsAndDoesNotGrow() throws {
    var first = Toot(1, quoting: [Toot(2, quoting: [Toot(1)])])
    first.author.pinned = [Toot(1)]
    let account = try account()
    let toots = open(
      "home", FakePageServer([first, Toot(2, quoting: [Toot(1, quoting: [Toot(2)])])]).cursorSource(),
      in: account)
    func editAll() {
      for id in [1, 2] { toots.update(id) { $0.likes += 1 } }
      account.items(User.self).update(7) { $0.name += "!" }
    }
    for _ in 0..<3 { editAll() }
    let depths = toots.snapshot.items.map(\.depth)
    for _ in 0..<20 { editAll() }
    #expect(toots.snapshot.items.map(\.depth) == depths)
    let inner = try #require(toots.snapshot.items[0].quotes.first?.quotes.first)
    #expect(inner.id == 1 && inner.likes == 23 && inner.author.name.count == 26)
  }

  @Test func aLongChainIsCutAndADeepRowIsNot() throws {
    let account = try account()
    let chain = FakePageServer((1...60).map { Toot($0, quoting: [Toot($0 + 1)]) })
    let toots = account.list("chain", chain.cursorSource(), pageSize: 60)
    run(.start, toots)
    #expect(toots.snapshot.items.allSatisfy { $0.depth == 2 })
    for id in (1...60).reversed() { toots.update(id) { $0.quotes[0].likes += 1 } }
    #expect(toots.snapshot.items.allSatisfy { $0.quotes.first?.likes == 1 && $0.depth < 40 })

    let deep = (1001...1050).reduce(Toot(1000)) { Toot($1, quoting: [$0]) }
    let thread = open("thread", FakePageServer([deep]).cursorSource(), in: account)
    account.items(Toot.self).update(1000) { $0.quotes = [Toot(2000)] }
    account.items(Toot.self).update(2000) { $0.likes = 1 }
    let leaf = Array(sequence(first: thread.snapshot.items[0]) { $0.quotes.first }).last
    #expect(leaf?.id == 2000 && leaf?.likes == 1)
  }

  /// Either may be the first to come. The copy is the newer.
  @Test(arguments: [true, false]) func aCopyWhoseNestingIsCutOffTakesNoQuoteAway(isRowFirst: Bool) throws {
    let earlier = try self.account()
    _ = open("home", home.cursorSource(), in: earlier)
    try device.suspend(earlier)
    device.kill()
    var copy = Toot(3, by: 8)
    copy.likes = 5
    let account = try account()
    let early = isRowFirst ? open("home", home.cursorSource(), in: account) : nil
    let told = open("told", FakePageServer([Notice(id: 1, toot: copy)]).cursorSource(), in: account)
    let toots = early ?? open("home", home.cursorSource(), in: account)
    #expect(toots.snapshot.items[2].likes == 5)
    #expect(toots.snapshot.items[2].quotes.map(\.id) == [1])
    #expect(told.snapshot.items[0].toot?.likes == 5)
  }

  @Test func aFirstReplyReachesEveryRowAndTheLastLeavesThem() throws {
    let account = try account()
    let other = FakePageServer(notices.items)
    let (one, two) = (
      open("one", notices.cursorSource(), in: account), open("two", other.cursorSource(), in: account)
    )
    for quotes in [[Toot(9)], []] {
      other.updateAll { $0.toot?.quotes = quotes }
      run(.refresh, two)
      #expect([one, two].allSatisfy { $0.snapshot.items[0].toot?.quotes.count == quotes.count })
    }
  }

  @Test func aDraftInsideAnItemTakesActionsAndTheServersID() throws {
    struct Reply: PagedAction {
      let draft: Int
      let parent: Int
      func show(in edits: PagedEdits) {
        edits.insertDraft(Toot(draft), into: \Toot.quotes, of: parent, at: .end)
      }
    }
    struct Vote: PagedAction {
      let toot: Int
      func show(in edits: PagedEdits) { edits.update(Toot.self, toot) { $0.likes += 1 } }
    }
    let (isOnline, sent) = (Box(false), Box<[Int]>([]))
    func launch() throws -> (PagedAccount, PagedListOf<Notice>) {
      device.kill()
      let account = try self.account()
      account.handle(Reply.self) { [notices] reply, _ in
        guard isOnline.value else { throw offline }
        sent.append(reply.parent)
        notices.updateAll { $0.toot?.change(reply.parent) { $0.quotes.append(Toot(100 - reply.draft)) } }
        return Toot(100 - reply.draft)
      }
      account.handle(Vote.self) { [notices] vote, _ in
        sent.append(vote.toot)
        notices.updateAll { $0.toot?.change(vote.toot) { $0.likes += 1 } }
      }
      return (account, open("told", notices.cursorSource(), in: account))
    }
    var (account, told) = try launch()
    var thread: [[Int]] {
      sequence(first: told.snapshot.items[0].toot ?? Toot(0)) { $0.quotes.first }.map { [$0.id, $0.likes] }
    }
    try device.send(Reply(draft: -1, parent: 1), in: account)
    try device.send(Vote(toot: -1), in: account)
    try device.send(Reply(draft: -2, parent: -1), in: account)
    #expect(thread == [[1, 0], [-1, 1], [-2, 0]])

    isOnline.value = true
    device.resume(account)
    #expect(sent.value == [1, 101, 101])
    #expect(thread == [[1, 0], [101, 1], [102, 0]])
    (account, told) = try launch()
    #expect(thread == [[1, 0], [101, 1], [102, 0]])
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
