import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// Three lists on two feeds, with every kind of edit, replies in any order, relaunches, failing stores, a clock that
/// is set back and a logout.
///
/// A list that is not stale must have every edit. So must a stale one, until something has been lost or forgotten.
final class EditModel {
  typealias Items = SharedItems<EditedRow, Int>
  typealias List = PagedListOf<EditedRow>

  enum Sharing: CaseIterable { case none, withoutStore, withStore }

  struct Pending {
    enum Kind {
      case mark(Int)
      case remove
      case draft(id: Int, willBeSent: Bool)
    }

    let handle: PagedPendingEdit<EditedRow>
    let kind: Kind
    let id: Int
    let feed: Int
    /// The server has pushed a draft's row, and is yet to answer.
    var isEchoed = false

    /// The ID that the server has given a draft, or will, while the app cannot know it.
    var secretID: Int? { isEchoed ? nil : sentID }

    /// The ID that the server gives a draft.
    var sentID: Int? {
      if case .draft(let id, true) = kind { id } else { nil }
    }
  }

  /// The feed of each list.
  static let feedOfList = [0, 0, 1]

  var random: SeededRandom
  let clock = ManualPaginatorClock(mode: .stepped)
  let server = EditServer(account: 0)
  let stores = [InMemoryPageStore<EditedRow>(), InMemoryPageStore()]
  let archive = InMemoryPageStore<Items.Record>()
  let sharing: Sharing
  let maxEdits: Int
  let storesCanMark: Bool
  let hasFaults: Bool

  var account = 0
  var group = PaginatorGroup()
  var isAlive = Box(true)
  var items: Items?
  var paginators: [CallbackPaginator<EditedRow>] = []
  var lists: [List] = []
  var pending: [Pending] = []
  var expected = [EditExpectations(), EditExpectations()]
  /// Nothing has been lost or forgotten, and no edit has come too early to be made.
  var isExact = true
  var failing: InMemoryPageStore<EditedRow>.Operation?
  var committedMarks: [Int: Int] = [:]
  var latestTime = Date.distantPast
  var lastNumber = 100
  var trace: [String] = []

  static func run(seeds: Range<Int>) throws {
    for seed in seeds {
      let model = EditModel(seed: seed)
      do { try model.run() } catch let violation as Violation {
        throw Violation(description: model.trace.joined(separator: "\n") + "\nSeed \(seed): \(violation)")
      }
    }
  }

  private init(seed: Int) {
    random = SeededRandom(seed: seed)
    sharing = Sharing.allCases[random.int(below: 3)]
    let remembersFew = random.chance(0.25)
    maxEdits = sharing != .none && remembersFew ? 3 : 1000
    storesCanMark = random.chance(0.5)
    hasFaults = random.chance(0.5)
    isExact = maxEdits == 1000
    trace = ["sharing \(sharing), maxEdits \(maxEdits), stores can mark: \(storesCanMark)"]
  }

  private func run() throws {
    launch()
    for _ in 0..<120 {
      try step()
      if random.chance(0.7) { clock.settle() }
      try check()
    }
    // Once everything has been answered, a refresh gives the server's rows.
    while !pending.isEmpty {
      end(pending.count - 1)
      try check()
    }
    fail(nil)
    try answerEverything()
    note("every list is refreshed") { for list in lists { list.perform(.refresh) } }
    try answerEverything()
    for (list, feed) in zip(lists, Self.feedOfList) {
      let served = server.feeds[feed].prefix(4).compactMap { server.rows[$0.id] }
      try require(Array(list.snapshot.items) == served, "a refresh does not give the server's rows")
    }
  }

  private func step() throws {
    let index = random.int(below: lists.count)
    switch random.int(below: 100) {
    case 0..<25:
      guard !server.replies.isEmpty else { return }
      let (reply, succeeds) = (random.int(below: server.replies.count), random.chance(0.85))
      note("reply \(reply) succeeds: \(succeeds)") { server.answer(reply, succeeds: succeeds) }
    case 25..<40:
      let commands: [(String, PagedListCommand<Int>)] = [
        ("next", .loadNext), ("next", .loadNext), ("next", .loadNext), ("refresh", .refresh),
        ("in place", .refreshInPlace), ("retry", .retry),
      ]
      let (name, command) = commands[random.int(below: commands.count)]
      note("list \(index): \(name)") { lists[index].perform(command) }
    case 40..<58: edit(through: index)
    case 58..<70: begin(through: index)
    case 70..<72: echo(through: index)
    case 72..<82: if !pending.isEmpty { end(random.int(below: pending.count)) }
    case 82..<85:
      let id = anyID()
      note("the server changes \(id)") { server.rows[id]?.stamp = newNumber() }
    case 85..<88:
      let seconds = [1, 10, 4000][random.int(below: 3)]
      note("\(seconds) s pass") { clock.advance(by: .seconds(seconds)) }
    case 88..<90: setClockBack()
    case 90..<92: note("list \(index) is made anew") { lists[index] = open(feed: Self.feedOfList[index]) }
    case 92: note("memory is trimmed") { group.trimMemory() }
    case 93..<96: if hasFaults { fail([.read, .write, nil, nil][random.int(below: 4)]) }
    case 96..<99: relaunch()
    default: if random.chance(0.3) { try logOut() }
    }
  }

  func note<Output>(_ text: String, _ action: () -> Output) {
    trace.append(text)
    _ = action()
  }

  func require(_ condition: Bool, _ problem: @autoclosure () -> String) throws {
    guard condition else { throw Violation(description: problem()) }
  }
}
