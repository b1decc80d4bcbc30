import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// One seeded run of random commands, edits, reply orders, failures and server changes.
struct ListModel {
  struct Violation: Error, CustomStringConvertible { let description: String }

  private static let runawayCount = 2000

  private var random: SeededRandom
  private let posts: FakePageServer<Post>
  private let rig: ListRig
  private let seesEverySlide: Bool
  private let setsClockBack: Bool
  private var nextID = 40
  private var callers: [(execution: PaginatorExecution, returns: Box<Int>)] = []
  private var pendingEdits: [(edit: PagedPendingEdit<Post>, id: Int, isRemoval: Bool)] = []
  private var isFiltered = false
  /// For each row liked, how many source calls came before.
  private var liked: [Int: Int] = [:]
  private let removed = Box<[Int]>([])
  /// How many source calls came before the latest refresh, once that has succeeded.
  private var lastRefresh = Box<Int?>(nil)
  private let refreshRenewsEveryRow: Bool
  private var checkedSnapshots = 0
  private let log = Box<[String]>([])

  private let observation: PaginatorExecution

  init(seed: Int) {
    random = SeededRandom(seed: seed)
    posts = FakePageServer((0..<40).map { Post(id: $0) }, maxPageSize: seed % 4 == 3 ? 3 : .max)
    let sources: [any PaginatorDataSource<Post>] = [
      posts.offsetSource(checksOverlap: true), posts.offsetSource(checksOverlap: true, reportsTotal: false),
      posts.cursorSource(),
      posts.cursorSource(directions: .forward), posts.cursorSource(directions: .backward),
      posts.cursorSource(hasStableKeys: true),
      posts.pageNumberSource(),
    ]
    let style = seed % sources.count
    seesEverySlide = style != 6
    setsClockBack = seed % 3 == 2
    let (maxPages, isPrefetching) = (random.chance(0.5) ? 2 + random.int(below: 3) : nil, random.chance(0.5))
    refreshRenewsEveryRow = maxPages == nil && !sources[style].keyTraits.isStable
    rig = ListRig(Numbered(base: sources[style], log: log), size: 3 + random.int(below: 4)) { list, config in
      list.maxPages = maxPages
      list.prefetch = isPrefetching ? .adaptive() : .off
      config.inMemoryEvictionStrategy = .lru(maxPages: 4)
      if seed % 5 == 4 {
        (config.inMemoryEvictionStrategy, config.storeEvictionStrategy) = (
          .lru(maxPages: 1), .lru(maxPages: 1)
        )
      }
      config.attemptTimeout = nil
    }
    rig.source.hold()
    // A list that loads for ever would hang the test instead of failing it.
    observation = rig.list.observe { [history = rig.history, paginator = rig.paginator] _ in
      if history.value.count == Self.runawayCount { paginator.group.purge { _ in } }
    }
  }

  mutating func run(steps: Int) throws {
    for _ in 0..<steps {
      step()
      if random.chance(0.8) { rig.clock.settle() }
      try check()
    }
    rig.release()
    try check()
    let states = [rig.snapshot.refresh, rig.snapshot.previous, rig.snapshot.next]
    try require(!states.contains(where: \.isLoading), "a spinner is stuck")
    try require(callers.allSatisfy { $0.returns.value == 1 }, "a caller did not return exactly once")
    try readToTheEnd()
  }

  /// Whatever has happened, a quiet server can be read to its last row.
  private mutating func readToTheEnd() throws {
    for (edit, _, _) in pendingEdits { edit.rollBack() }
    (pendingEdits, isFiltered) = ([], false)
    rig.list.setFilter(nil)
    checkedSnapshots = rig.history.value.count
    // A catch-up never drops the reader's page, so under maxPages it can leave the last one to be loaded again.
    for command in [PagedListCommand<Int>.start, .catchUp()] {
      rig.run(command)
      for _ in 0..<60 where !rig.snapshot.next.isAtEnd { rig.run(.loadNext) }
    }
    try check()
    let last = posts.items.last?.id
    try require(
      rig.snapshot.next.isAtEnd && rig.ids.contains { $0 == last }, "\(rig.ids) stops short of \(last ?? 0)")
  }

  private mutating func step() {
    let visible = rig.ids
    let id = visible.isEmpty ? 0 : visible[random.int(below: visible.count)]
    switch random.int(below: 100) {
    case 0..<24: command()
    case 24..<62: answer()
    case 62..<72: note("appear \(id)") { rig.list.itemAppeared(id) }
    case 72..<82: changeServer()
    case 82..<94: edit(id)
    case 94..<96:
      lastRefresh = Box(nil)
      note("cancel") { callers.last?.execution.cancel() }
    case 96..<97: note("invalidate") { rig.paginator.invalidate() }
    case 97..<98:
      isFiltered.toggle()
      note("filter") { rig.list.setFilter { [isFiltered] in !isFiltered || $0.id % 3 == 0 } }
    case 98 where setsClockBack: note("set the clock back") { rig.clock.now -= 3600 }
    default:
      let seconds = random.int(below: 400)
      note("wait \(seconds)") { rig.clock.advance(by: .seconds(seconds)) }
    }
  }

  private mutating func command() {
    let commands: [PagedListCommand<Int>] = [
      .start, .loadNext, .loadNext, .loadNext, .loadNext, .loadPrevious, .loadPrevious, .loadPrevious,
      .refresh, .refreshInPlace,
      .retry, .catchUp(), .catchUp(.backward), rig.list.position.map { .jump(to: $0) } ?? .settled,
    ]
    let (index, returns) = (random.int(below: commands.count), Box(0))
    log.append("command \(index == commands.count - 1 ? "jump" : "\(commands[index])".drop { $0 != "." })")
    let isRefresh = commands[index] == .refresh
    // A jump may show cached rows, and a refresh that is superseded promises nothing.
    if isRefresh || commands[index] == .refreshInPlace || index == commands.count - 1 {
      lastRefresh = Box(nil)
    }
    let execution = rig.list.perform(commands[index]) {
      [lastRefresh, history = rig.history, calls = rig.keys.count] in
      returns.update { $0 += 1 }
      if isRefresh, history.value.last?.refresh.error == nil { lastRefresh.value = calls }
    }
    callers.append((execution, returns))
  }

  /// Answers one of the latest calls, cancelled or not.
  private mutating func answer() {
    rig.clock.settle()
    let call = rig.source.requests.count - 1 - (random.chance(0.7) ? 0 : random.int(below: 4))
    let error: (any Error)? = random.chance(0.85) ? nil : random.chance(0.7) ? offline as any Error : Broken()
    log.append(
      "answer \(call) \(rig.keys.indices.contains(call) ? rig.keys[call] : "") \(error == nil ? "" : "failing")"
    )
    rig.source.release(call: call, failingWith: error)
  }

  private mutating func changeServer() {
    let items = posts.items
    let index = random.int(below: items.count)
    if random.chance(0.5) || items.isEmpty {
      log.append("server inserts \(nextID) at \(index)")
      posts.insert(Post(id: nextID), at: index)
      nextID += 1
    } else {
      note("server removes \(items[index].id)") { posts.remove([items[index].id]) }
    }
  }

  private mutating func edit(_ id: Int) {
    let isBusy = pendingEdits.contains { $0.id == id }
    switch random.int(below: 6) {
    case 0 where !isBusy:
      if rig.list.update(id, { $0.likes = 1 }) != .notFound { liked[id] = rig.keys.count }
    case 1 where !isBusy: remove(id) { rig.list.remove(id) }
    case 2 where !isBusy && rig[id] != nil:
      pendingEdits.append((rig.list.beginUpdate(id) { $0.likes = 2 }, id, false))
    case 3 where !isBusy: pendingEdits.append((rig.list.beginRemove(id), id, true))
    default:
      guard let (edit, id, isRemoval) = pendingEdits.popLast() else { return }
      if random.chance(0.5) {
        edit.rollBack()
      } else if isRemoval {
        remove(id) { edit.commit() }
      } else {
        edit.commit()
      }
    }
    log.append("edit \(id)")
    // Snapshots from before an edit are not held to it.
    checkedSnapshots = max(checkedSnapshots, rig.history.value.count - 1)
  }

  /// The server agrees at once, so a removed row has no right to come back.
  private func remove<Output>(_ id: Int, _ locally: () -> Output) {
    posts.remove([id])
    _ = locally()
    removed.append(id)
  }

  private func note(_ text: String, _ action: () -> Void) {
    log.append(text)
    action()
  }

  private mutating func check() throws {
    let history = rig.history.value
    try require(
      history.count < Self.runawayCount, "it loads for ever: \(history.suffix(8).map { $0.items.map(\.id) })")
    for snapshot in history[checkedSnapshots...] { try check(snapshot) }
    checkedSnapshots = history.count
    let (old, new) = (history[random.int(below: history.count)], rig.snapshot)
    if let calls = lastRefresh.value, refreshRenewsEveryRow, new.gaps.isEmpty {
      let isRenewed = new.items.allSatisfy { $0.likes > 0 || Int($0.title) ?? 0 >= calls }
      try require(isRenewed, "a row comes from a request that the refresh superseded")
    }
    for (from, to) in [(old, new), (new, old)] {
      let result = to.changes(since: from).applied(to: Array(from.items), takingCellsFrom: Array(to.items))
      try require(result == Array(to.items), "the changes do not lead from one snapshot to the other")
    }
    let state = " -> \(rig.ids) \(new.gaps.map(\.index))"
    if state != log.value.last(where: { $0.hasPrefix(" -> ") }) { log.append(state) }
  }

  private func check(_ snapshot: PagedListSnapshot<Post, Int>) throws {
    let ids = snapshot.items.map(\.id)
    try require(Set(ids).count == ids.count, "IDs repeat in \(ids)")
    try require(!ids.contains(where: removed.value.contains), "a removed row is back in \(ids)")
    for post in snapshot.items where post.likes == 0 {
      try require(
        Int(post.title) ?? 0 >= liked[post.id] ?? 0, "the like of \(post.id) yielded to an earlier request")
    }
    for (_, id, isRemoval) in pendingEdits {
      try require(
        snapshot.items.allSatisfy { $0.id != id || (!isRemoval && $0.likes == 2) },
        "the pending edit of \(id) is not shown")
    }
    guard snapshot.gaps.isEmpty, seesEverySlide else { return }
    let order = posts.items.map(\.id)
    let lasting = ids.filter { $0 < 40 && order.contains($0) }
    try require(
      ids.filter(order.contains) == order.filter(ids.contains), "\(ids) is not in the order of \(order)")
    guard !isFiltered, let first = lasting.first, let last = lasting.last else { return }
    let expected = order.filter { id in
      (first...last).contains(id) && !pendingEdits.contains { $0.id == id && $0.isRemoval }
    }
    try require(lasting == expected, "\(ids) has a silent hole")
  }

  private func require(_ condition: Bool, _ message: @autoclosure () -> String) throws {
    guard !condition else { return }
    throw Violation(
      description: "\(message()), size \(rig.size), after:\n" + log.value.suffix(100).joined(separator: "\n"))
  }
}

/// Titles each item with the number of the call that gave it.
private struct Numbered: PaginatorDataSource {
  let base: any PaginatorDataSource<Post>
  let log: Box<[String]>
  let calls = Box(0)

  var firstKey: String { base.firstKey }
  var keyTraits: PageKeyTraits { base.keyTraits }

  func fetch(
    _ request: PageRequest<Post>,
    completion: @escaping @Sendable (Result<PaginatorPage<Post>, any Error>) -> Void
  ) -> PaginatorExecution {
    let title = "\(calls.value)"
    calls.value += 1
    return base.fetch(request) { result in
      if let page = try? result.get() {
        let preceding = page.values.precedingItem.map { "after \($0.id) " } ?? ""
        log.append("call \(title) for '\(request.key)' reads \(preceding)\(page.content.map(\.id))")
      }
      completion(
        result.map { page in page.with { $0.content = $0.content.map { Post(id: $0.id, title: title) } } })
    }
  }
}
