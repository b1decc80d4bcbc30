import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

/// Lists that know where their newest rows are, and how their rows are ordered.
struct LiveListTests {
  let device: Device
  let account: PagedAccount

  init() throws {
    device = try Device()
    account = try device.account()
  }

  func open(chat feed: Feed) -> List {
    device.start(account.list("chat", feed.source, newest: .end, orderedBy: { $0.id < $1.id }))
  }

  func open(home feed: Feed) -> List { device.start(account.list("home", feed.source, newest: .start)) }

  func open(inbox feed: Feed) -> List {
    device.start(
      account.list("inbox", feed.source, newest: .start, orderedBy: { ($0.date, $0.id) > ($1.date, $1.id) }))
  }

  @Test func firstOpeningAndComingBackFromADetailCostOneRequest() {
    let feed = Feed.home()
    let home = open(home: feed)
    device.start(home)
    #expect(feed.calls == 1)
    device.clock.advance(by: .seconds(400))
    feed.publish([101])
    #expect(device.start(home).ids.first == 101)
  }

  @Test(arguments: [3, 300]) func openingShowsNewRowsToAReaderAtTheTop(count: Int) {
    let feed = Feed.home()
    device.screen(open(home: feed))
    feed.publish(101...100 + count)
    let home = open(home: feed)
    #expect(home.ids.first == 100 + count && home.snapshot.anchor == 100 && home.snapshot.stagedCount == 0)
    #expect(home.snapshot.gaps.count == (count > 20 ? 1 : 0))
  }

  @Test(arguments: [true, false]) func newRowsAreStagedForAReaderElsewhereUntilTheyScrollThere(reopens: Bool)
  {
    let feed = Feed.home()
    var home: List? = open(home: feed)
    device.screen(open(home: feed), scrolledBy: 8)
    feed.publish(101...103)
    if reopens { home = nil } else { device.resume(account) }
    let list = open(home: feed)
    #expect(list.ids.first == 100 && list.snapshot.stagedCount == 3)
    let screen = device.screen(list, scrolledBy: reopens ? 0 : 8)
    device.scroll(screen, of: list, by: -12)
    #expect(screen.visibleRows.first == 103 && list.snapshot.stagedCount == 0)
    withExtendedLifetime(home) {}
  }

  @Test(arguments: [true, false]) func newRowsAreStagedWhenAnOldListComesBackOnline(resumes: Bool) {
    let feed = Feed.home()
    device.screen(open(home: feed), scrolledBy: 8)
    device.clock.advance(by: .seconds(3600))
    feed.publish(101...200)
    feed.goOffline()
    let home = open(home: feed)
    device.screen(home)
    feed.goOnline()
    feed.source.hold("")
    if resumes { account.resume {} } else { home.perform(.retry) }
    device.clock.settle()
    feed.source.release()
    device.clock.settle()
    #expect(home.ids.first == 100 && home.snapshot.stagedCount >= 20)
  }

  @Test func chatThatWasLeftAtItsEndReopensWithWhatWasMissed() {
    let feed = Feed.chat()
    device.screen(open(chat: feed), atEnd: true)
    feed.append(101...105)
    let chat = open(chat: feed)
    #expect(chat.ids.suffix(6) == Array(100...105) && chat.snapshot.anchor == 96)
  }

  @Test(arguments: [true, false]) func feedThatBeginsWithItsOldestRowsCatchesUp(byOffsets: Bool) {
    let feed = Feed(1...25) {
      byOffsets ? $0.offsetSource() as any PaginatorDataSource<Post> : $0.cursorSource(directions: .forward)
    }
    let chat = open(chat: feed)
    chat.perform(.loadNext)
    device.clock.settle()
    feed.append(26...28)
    device.resume(account)
    #expect(chat.ids == Array(1...28) && chat.snapshot.footer == .end)
  }

  @Test func checkThatFailsKeepsTheRowsAndIsRepeatedOnResume() {
    let feed = Feed.home()
    _ = open(home: feed)
    feed.goOffline()
    let home = open(home: feed)
    #expect(home.ids.count == 20 && home.snapshot.previous.error != nil)
    feed.goOnline()
    feed.publish([101])
    device.resume(account)
    #expect(home.ids.first == 101 && home.snapshot.previous.error == nil)
  }

  @Test(arguments: [0, -8]) func pushedRowsTakeTheirPlacesInAnyOrder(distance: Int) {
    var random = SeededRandom(seed: 1)
    let feed = Feed.chat()
    let chat = open(chat: feed)
    device.screen(chat, scrolledBy: distance, atEnd: true)
    for id in (Array(101...130) + Array(95...110)).shuffled(using: &random) { chat.receive(Post(id: id)) }
    #expect(chat.snapshot.stagedCount == (distance == 0 ? 0 : 30))
    chat.revealStaged()
    #expect(chat.ids.suffix(50) == Array(81...130) && chat.snapshot.gaps.isEmpty)
  }

  @Test func pushedRowsKeepTheirOrderOverARelaunchOffline() {
    let feed = Feed.chat(stride(from: 2, through: 100, by: 2))
    for id in [104, 102, 99, 103, 63] {
      open(chat: feed).receive(Post(id: id))
      feed.goOffline()
    }
    let ids = open(chat: feed).ids
    #expect(ids == (Array(stride(from: 62, through: 104, by: 2)) + [63, 99, 103]).sorted())
  }

  @Test func pushedRowsGoBeforeDraftsAndSentOnesAmongThem() {
    let chat = open(chat: Feed.chat())
    let (first, second) = (chat.beginInsert(Post(id: -1)), chat.beginInsert(Post(id: -2)))
    chat.receive(Post(id: 103))
    #expect(chat.ids.suffix(4) == [100, 103, -1, -2])
    second.commit(as: Post(id: 102))
    chat.receive(Post(id: 105))
    first.commit(as: Post(id: 104))
    chat.receive(Post(id: 101))
    chat.receive(Post(id: 104))
    #expect(chat.ids.suffix(7) == Array(99...105))
  }

  @Test func pushedRowNeverClosesAGap() {
    let feed = Feed.chat()
    let chat = open(chat: feed)
    feed.append(101...200)
    device.resume(account)
    for id in [101, 150, 180, 3] { #expect(chat.receive(Post(id: id)) == .heldBack) }
    #expect(chat.ids == Array(81...100) + Array(181...200) && chat.snapshot.gaps.map(\.index) == [20])
  }

  @Test func pushAtAnEndThatCouldNotBeCheckedShowsBeyondAGap() {
    let feed = Feed.chat()
    _ = open(chat: feed)
    feed.append(101...110)
    feed.goOffline()
    let chat = open(chat: feed)
    device.screen(chat, scrolledBy: -8, atEnd: true)
    chat.receive(Post(id: 110))
    chat.receive(Post(id: 108))
    device.clock.settle()
    #expect(chat.ids.suffix(3) == [100, 108, 110] && chat.snapshot.gaps.last?.index == chat.ids.count - 2)
  }

  @Test func pushFarFromTheReaderIsCountedAndRevealedBeyondAGap() {
    let feed = Feed(1...200)
    let chat = account.list("chat", feed.source, newest: .end, orderedBy: { $0.id < $1.id })
    chat.perform(.start(at: PagedListPosition(key: feed.posts.cursorKey(at: 50), anchor: 51)))
    device.clock.settle()
    for id in [202, 201] { chat.receive(Post(id: id)) }
    #expect(chat.snapshot.stagedCount == 2 && chat.ids.last == 70)
    chat.revealStaged()
    #expect(chat.ids.suffix(3) == [70, 201, 202] && chat.snapshot.gaps.map(\.index) == [20])
  }

  @Test func repeatOfARemovedRowDoesNotBringItBack() {
    let chat = open(chat: Feed.chat())
    chat.remove(100)
    #expect(chat.receive(Post(id: 100)) == .notFound && chat.ids.last == 99)
  }

  @Test(arguments: [95, 70]) func rowThatRisesLeavesItsOldPlaceLoadedOrNot(id: Int) {
    let feed = Feed.home()
    open(inbox: feed).perform(.loadNext)
    device.clock.settle()
    let earlier = open(inbox: feed)
    earlier.perform(.loadNext)
    earlier.perform(.refresh)
    device.clock.settle()
    feed.goOffline()
    earlier.receive(Post(id: id, date: 1))
    earlier.perform(.loadNext)
    device.clock.settle()
    #expect(
      earlier.ids.prefix(2) == [id, 100]
        && earlier.ids.dropFirst().sorted(by: >) == earlier.ids.suffix(from: 1).map { $0 })
  }

  @Test func pushOfARowThatACheckHasStagedKeepsIt() {
    let feed = Feed.home()
    let inbox = open(inbox: feed)
    device.screen(inbox, scrolledBy: 8)
    feed.publish(101...103)
    device.resume(account)
    inbox.receive(Post(id: 102, likes: 1))
    #expect(inbox.snapshot.stagedCount == 3)
    inbox.revealStaged()
    #expect(inbox.ids.prefix(4) == [103, 102, 101, 100] && inbox[102]?.likes == 1)
  }

  @Test(arguments: ["started", "not started", "closed at once"], [189, 51])
  func oldRowComesAtItsPlaceAmongStoredPages(state: String, id: Int) throws {
    let feed = Feed(stride(from: 200, to: 0, by: -2))
    device.screen(open(inbox: feed), scrolledBy: 95)
    let screen = device.screen(open(inbox: feed))
    device.scroll(screen, of: open(inbox: feed), by: -95)
    feed.posts.insert(Post(id: id), at: (201 - id) / 2)
    let unstarted = { account.list("inbox", feed.source, newest: .start, orderedBy: { $0.id > $1.id }) }
    var held: List? = state == "not started" ? unstarted() : device.start(unstarted())
    held?.receive(Post(id: id))
    if state == "closed at once" { held = nil }
    let inbox = device.start(unstarted())
    for command in Array(repeating: [PagedListCommand<Int>.loadNext, .loadPrevious], count: 6).joined() {
      inbox.perform(command)
      device.clock.settle()
    }
    for gap in inbox.snapshot.gaps { inbox.perform(.fill(gap.id)) }
    device.clock.settle()
    #expect(inbox.ids == feed.posts.items.map(\.id))
    withExtendedLifetime(held) {}
  }

  @Test func lateOrRepeatedPushUndoesNothing() {
    let inbox = open(inbox: Feed.home())
    for push in [Post(id: 90, date: 2), Post(id: 90, date: 1), Post(id: 91, date: 3)] { inbox.receive(push) }
    inbox.update(90) { $0.likes = 1 }
    inbox.dismiss(91)
    for push in [Post(id: 90, date: 2), Post(id: 91, date: 3)] { inbox.receive(push) }
    #expect(Array(inbox.snapshot.items.prefix(2)) == [Post(id: 90, likes: 1, date: 2), Post(id: 100)])
    inbox.receive(Post(id: 91, date: 4))
    #expect(inbox.ids.first == 91)
  }

  @Test func newRowsAreStagedAfterAnOldOneHasRisen() {
    let inbox = open(inbox: Feed.home())
    device.screen(inbox, scrolledBy: 8)
    for push in [Post(id: 85, date: 9), Post(id: 101, date: 5), Post(id: 102, date: 10)] {
      inbox.receive(push)
    }
    #expect(inbox.snapshot.stagedCount == 2)
    inbox.revealStaged()
    #expect(inbox.ids.prefix(4) == [102, 85, 101, 100])
  }

  @Test func readerAmongPushedRowsReopensThereOffline() {
    let feed = Feed.chat()
    do {
      let chat = open(chat: feed)
      let screen = device.screen(chat, atEnd: true)
      for id in 101...160 {
        chat.receive(Post(id: id))
        device.scroll(screen, of: chat, by: 1)
      }
    }
    feed.goOffline()
    let chat = open(chat: feed)
    #expect(chat.ids.suffix(70) == Array(91...160) && chat.snapshot.anchor == 156)
  }

  @Test func listThatIsOpenedForEachPushKeepsThemAll() throws {
    let feed = Feed.chat()
    _ = open(chat: feed)
    for id in 101...140 {
      account.list("chat", feed.source, newest: .end, orderedBy: { $0.id < $1.id }).receive(Post(id: id))
    }
    try device.suspend(account)
    device.kill()
    feed.goOffline()
    #expect(device.start(try device.account().list("chat", feed.source, newest: .end)).ids == Array(81...140))
  }

  @Test func chatThatReopensAtItsOldestRowsCountsNothingAsNew() {
    let feed = Feed.chat(1...600)
    device.screen(open(chat: feed), scrolledBy: -595, atEnd: true)
    let chat = open(chat: feed)
    #expect(chat.snapshot.anchor == 1 && chat.snapshot.stagedCount == 0)
  }

  @Test func ownMessageShowsTheStagedOnesBeforeIt() {
    let chat = open(chat: Feed.chat())
    device.screen(chat, scrolledBy: -8, atEnd: true)
    chat.receive(Post(id: 101))
    chat.beginInsert(Post(id: -1)).commit(as: Post(id: 102))
    #expect(chat.ids.suffix(3) == [100, 101, 102])
  }

  @Test func newScreenOfAHeldListOpensWhereTheLastOneLeft() {
    let chat = open(chat: Feed.chat())
    let screen = device.screen(chat, scrolledBy: -30, atEnd: true)
    device.scroll(screen, of: chat, by: 28)
    device.clock.advance(by: .seconds(1))
    screen.pushDetail()
    #expect(chat.snapshot.anchor == 94)
  }

  @Test func pushThatTheFilterHidesHoldsNothingBack() {
    let home = open(home: Feed.home())
    home.setFilter { $0.id != 101 }
    device.screen(home, scrolledBy: 8)
    home.receive(Post(id: 101))
    #expect(home.snapshot.stagedCount == 0)
    home.setFilter(nil)
    #expect(home.ids.first == 101)
  }

  @Test func plainListTakesAPushAtItsFirstPagesEnd() {
    let (home, chat) = (account.list("a", Feed.home().source), account.list("b", Feed.chat().source))
    for list in [home, chat] { device.start(list).receive(Post(id: 101)) }
    #expect(home.ids.first == 101 && chat.ids.last == 101)
  }
}
