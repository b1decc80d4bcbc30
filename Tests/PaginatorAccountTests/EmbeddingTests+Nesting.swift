import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

/// Items that hold their own type.
extension EmbeddingTests {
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
}
