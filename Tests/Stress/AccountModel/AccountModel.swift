import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport

/// Two accounts at once in a real folder. Their app opens and closes lists, likes, invalidates, suspends, resumes and
/// logs out at random, and is killed between any two steps of its background work.
final class AccountModel {
  private var random: SeededRandom
  private let scratch: ScratchFolder
  private let time = ManualPaginatorClock(mode: .stepped)
  private var clock: MortalClock
  private let users = [ModelUser(id: "ann"), ModelUser(id: "../ann")]
  private let isOffline = Box(false)
  private let latency: Duration
  private var lastSignIn = 0
  private var trace: [String] = []

  static func run(seeds: Range<Int>) throws {
    for seed in seeds {
      let model = try AccountModel(seed: seed)
      do {
        for _ in 0..<80 { try model.step() }
      } catch let failure as ModelFailure {
        let ending = "Seed \(seed): \(failure.kind) \(failure.detail)"
        throw Violation(description: (model.trace + [ending]).joined(separator: "\n"))
      }
    }
  }

  private init(seed: Int) throws {
    random = SeededRandom(seed: seed)
    scratch = try ScratchFolder()
    clock = MortalClock(time)
    latency = .milliseconds([1, 80, 700][random.int(below: 3)])
  }

  private func step() throws {
    let user = users[random.int(below: users.count)]
    let index = random.int(below: user.feeds.count)
    let (account, feed) = (try open(user), user.feeds[index])
    func log(_ action: String) { trace.append("\(user.id) \(feed.name): \(action)") }

    switch random.int(below: 100) {
    case 0..<20 where user.screens[index] == nil:
      log("opens")
      user.screens[index] = AccountScreen(list(of: feed, in: account, of: user), of: feed)
    case 0..<8:
      log("closes")
      user.screens[index] = nil
    case 8..<38:
      let distance = random.int(below: 25) - (feed.isChat ? 16 : 8)
      log("scrolls \(distance)")
      try scroll(by: distance, index, of: user)
    case 38..<46:
      guard let id = user.screens[index]?.screen.visibleRows.last else { break }
      log("likes \(id)")
      feed.server.updateAll { if $0.id == id { $0.isLiked = true } }
      account.items(UsersRow.self).update(id) { $0.isLiked = true }
      feed.liked.now.insert(id)
      // Only the edit's own record then has the like, and not the rows that are saved with the place.
      guard random.chance(0.3) else { break }
      time.settle()
      guard !clock.isDead else { break }
      feed.liked.saved.insert(id)
      clock.kill(afterSteps: 0)
    case 46..<56 where feed.newest != nil:
      let ids = feed.publish(1 + random.int(below: random.chance(0.7) ? 3 : 20))
      let pushed = feed.isChat && random.chance(0.7) ? (ids + ids.prefix(1)).shuffled(using: &random) : []
      log("the server adds \(ids.runs), and pushes \(pushed)")
      feed.pushed.formUnion(pushed)
      for id in pushed {
        list(of: feed, in: account, of: user).receive(UsersRow(id: id, signIn: user.signIn ?? 0))
      }
    case 46..<64:
      let prefix = Array(feed.name.prefix(random.int(below: 3)))
      log("invalidates \(prefix)")
      for changed in user.feeds where changed.name.starts(with: prefix) {
        changed.revision += 1
        changed.server.updateAll { $0.revision = changed.revision }
        changed.owedRevision.now = changed.revision
      }
      account.invalidate(prefix)
    case 64..<68:
      isOffline.value = random.chance(0.4)
      log("is offline: \(isOffline.value)")
    case 68..<75:
      log("suspends")
      try suspend(account, of: user)
    case 75..<82:
      log("resumes")
      try resume(account, of: user)
    case 82..<85:
      log("logs out")
      try logOut(account, of: user)
    case 85..<92:
      let steps = random.int(below: random.chance(0.5) ? 5 : 60)
      log("is killed after \(steps) steps")
      clock.kill(afterSteps: steps)
    default:
      let seconds = random.chance(0.7) ? 5 : 4000
      log("waits \(seconds) s")
      try wait(.seconds(seconds))
      // Nothing needs a call of `suspend` to reach the disk.
      if !clock.isDead { for feed in users.flatMap(\.feeds) { feed.noteSaved() } }
    }
    if random.chance(0.6) { try wait(.milliseconds(random.int(below: 300))) }
    if clock.isDead { try relaunch() }
  }

  private func open(_ user: ModelUser) throws -> PagedAccount {
    if user.signIn == nil {
      lastSignIn += 1
      user.signIn = lastSignIn
    }
    var config = PagedAccountConfig()
    config.paginator.retryPolicy = .never
    let account = try user.account ?? PagedAccount(id: user.id, in: scratch.url, clock: clock, config: config)
    user.account = account
    return account
  }

  private func list(of feed: UsersFeed, in account: PagedAccount, of user: ModelUser) -> PagedListOf<UsersRow>
  {
    let source = feed.source(for: user.signIn ?? 0, on: clock, isOffline: isOffline, latency: latency)
    let order: @Sendable (UsersRow, UsersRow) -> Bool = { $0.id < $1.id }
    return account.list(
      feed.name, source, pageSize: 6, newest: feed.newest, orderedBy: feed.isChat ? order : nil)
  }

  private func relaunch() throws {
    trace.append("the app is launched again")
    for user in users {
      user.screens = [:]
      user.account = nil
      for feed in user.feeds { feed.noteKill() }
    }
    time.advance(by: .seconds(1))
    clock = MortalClock(time)
    guard users.allSatisfy({ $0.signIn == nil }) else { return }
    try PagedAccount.finishLogOuts(in: scratch.url)
    try checkNothingIsLeft()
  }

  private func scroll(by distance: Int, _ index: Int, of user: ModelUser) throws {
    for _ in 0..<abs(distance) {
      try wait(.milliseconds(60))
      guard !clock.isDead else { return }
      user.screens[index]?.screen.scroll(by: distance.signum())
      user.screens[index]?.notePlace()
    }
  }

  private func suspend(_ account: PagedAccount, of user: ModelUser) throws {
    try draw()
    let outcome = Box<Result<Void, PaginatorError>?>(nil)
    account.suspend { outcome.value = $0 }
    time.settle()
    guard let result = outcome.value else { return try require(clock.isDead, "suspending never ends") }
    try require(result.error == nil, "suspending fails", "\(result)")
    for feed in user.feeds { feed.noteSaved() }
  }

  private func resume(_ account: PagedAccount, of user: ModelUser) throws {
    try wait(.seconds(10))
    let covered = user.screens.keys.sorted().filter { _ in random.chance(0.3) }.filter { index in
      user.screens[index].map { !$0.screen.visibleRows.isEmpty && !$0.hasFailed } ?? false
    }
    for index in covered { user.screens[index]?.screen.pushDetail() }
    let resting = user.feeds.indices.filter { user.screens[$0] == nil || covered.contains($0) }.map {
      user.feeds[$0]
    }
    let calls = resting.map(\.calls.value)
    let hasEnded = Box(false)
    account.resume { hasEnded.value = true }
    try wait(.seconds(30))
    guard !clock.isDead else { return }

    try require(hasEnded.value, "resuming never ends")
    try require(resting.map(\.calls.value) == calls, "a list that is not on screen loads")
    for (index, shown) in user.screens where !covered.contains(index) && !isOffline.value {
      let (snapshot, feed) = (shown.list.snapshot, user.feeds[index])
      // A source that leads one way has no key to its old first page, until the gap before that is filled.
      let isRenewed = !snapshot.isStale || feed.isChat && !snapshot.gaps.isEmpty
      try require(
        snapshot.hasLoaded && isRenewed && !shown.hasFailed, "a list on screen is not renewed",
        "\(shown.screen.visibleRows) \(account.report())")
      let hasNewest = snapshot.stagedCount > 0 || snapshot.items.contains { $0.id == feed.lastID }
      let isFarFromNewest = (feed.isChat ? snapshot.next : snapshot.previous).hasMore
      try require(hasNewest || isFarFromNewest, "new rows are missed", "\(feed.name)")
    }
    for index in covered { user.screens[index]?.screen.popDetail() }
  }

  /// Its loads may be under way, and the user may sign in again before it has ended.
  private func logOut(_ account: PagedAccount, of user: ModelUser) throws {
    let outcome = Box<Result<Void, PaginatorError>?>(nil)
    account.logOut { outcome.value = $0 }
    user.signIn = nil
    for feed in user.feeds {
      feed.place = nil
      feed.liked = ([], [])
    }
    try wait(.seconds(1))
    user.screens = [:]
    user.account = nil
    guard !clock.isDead else { return }
    try require(outcome.value.map { $0.error == nil } == true, "logging out fails")
    if users.allSatisfy({ $0.signIn == nil }) { try checkNothingIsLeft() }
  }

  private func checkNothingIsLeft() throws {
    let left = scratch.files.filter { ["page", "logout"].contains($0.pathExtension) }
    try require(left.isEmpty, "files outlast a logout", "\(left)")
  }

  private func wait(_ duration: Duration) throws {
    try draw()
    try time.advance(by: duration, afterEachTimer: draw)
  }

  private func draw() throws {
    // A row that appears can bring a cached page, which is drawn in its turn.
    for _ in 0..<3 {
      time.settle()
      guard !clock.isDead else { return }
      for user in users {
        for index in user.screens.keys.sorted() { try user.screens[index]?.draw(for: user.signIn) }
      }
    }
  }
}

extension AccountScreen {
  fileprivate var hasFailed: Bool {
    let snapshot = list.snapshot
    return ([snapshot.refresh, snapshot.previous, snapshot.next] + snapshot.gaps.map(\.state)).contains {
      $0.error != nil
    }
  }
}
