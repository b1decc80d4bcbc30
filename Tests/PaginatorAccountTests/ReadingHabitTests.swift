import PaginatorAccount
import TestSupport
import Testing

/// What one list learns of the reader and the network serves the account's others.
struct ReadingHabitTests {
  private let device: Device
  private let account: PagedAccount
  private let feed = Feed.home(1000)

  init() throws {
    device = try Device(.memory)
    account = try device.account()
  }

  /// A list whose first page has taken 0.6 s, with eight rows laid out.
  private func open(_ name: String, _ feed: Feed, in account: PagedAccount) -> List {
    let list = account.list(name, feed.source)
    feed.source.hold()
    list.perform(.start)
    device.clock.advance(by: .milliseconds(600))
    feed.source.release()
    device.clock.settle()
    scroll(list, through: 0..<8, every: 0.002)
    device.clock.advance(by: .seconds(3))
    return list
  }

  private func scroll(_ list: List, through indices: Range<Int>, every seconds: Double) {
    for index in indices {
      list.itemAppeared(1000 - index)
      device.clock.advance(by: .seconds(seconds))
    }
  }

  private func flingElsewhere() {
    scroll(open("other", .home(1000), in: account), through: 8..<100, every: 1.0 / 60)
  }

  @Test(arguments: [false, true]) func readerWhoFlingsIsReadyToAfterAFewRows(hasFlung: Bool) {
    if hasFlung { flingElsewhere() }
    let list = open("home", feed, in: account)
    scroll(list, through: 8..<12, every: 1)
    #expect(list.ids.count == (hasFlung ? 120 : 40))
  }

  @Test(arguments: [8, 9]) func untouchedScreenStillMakesOneRequest(rowsShown: Int) {
    flingElsewhere()
    let list = open("home", feed, in: account)
    scroll(list, through: 8..<rowsShown, every: 1)
    device.clock.advance(by: .seconds(60))
    #expect(feed.calls == 1)
  }

  @Test func anotherAccountLearnsNothing() throws {
    flingElsewhere()
    let other = try device.account("other")
    let list = open("home", feed, in: other)
    scroll(list, through: 8..<12, every: 1)
    #expect(list.ids.count == 40)
  }

  @Test func readerWhoSlowsDownIsBelievedAfterSomeRows() {
    flingElsewhere()
    let list = open("home", feed, in: account)
    scroll(list, through: 8..<200, every: 1)
    #expect(list.ids.count == 220)
  }

  @Test func listFromTheDiskGoesByTheLatencyOfTheOthers() throws {
    device.start(account.list("home", feed.source))
    try device.suspend(account)
    device.kill()
    let relaunched = try device.account()
    _ = open("other", .home(1000), in: relaunched)
    let list = device.start(relaunched.list("home", feed.source))
    feed.source.hold()
    // These rows are too far from the end for the least distance.
    scroll(list, through: 0..<6, every: 0.05)
    #expect(feed.calls == 2)
  }
}
