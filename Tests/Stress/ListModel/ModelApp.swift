import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// An app with one list on a simulated screen, which acts out a scenario and checks the list as it goes.
final class ModelApp {
  /// More than reading the longest feed several times over.
  static let runawayCalls = 3000

  static let runaway = "it loads for ever"

  private let setup: Scenario.Setup
  private let clock = ManualPaginatorClock(mode: .stepped)
  private let store = InMemoryPageStore<ModelRow>()
  private let server: BusyServer
  private let log: ((String) -> Void)?
  private var paginator: CallbackPaginator<ModelRow>
  private var list: PagedListOf<ModelRow>
  private var screen: SimulatedScreen
  private var observation: PaginatorExecution?
  private var published = Box<[PagedListSnapshot<ModelRow, Int>]>([])
  private var pushed: Set<Int> = []
  private var moved: Set<Int> = []
  /// The IDs of the last snapshot to be checked, which is the current one.
  private var shownIDs: [Int] = []
  private var shownSegments: [[Int]] = []
  /// Whether it has a segment that shows no row, and so may lie anywhere.
  private var hasHiddenSegment = false
  /// For each ID that is shown, the call that gave it when it came into the list.
  private var placingCalls: [Int: Int] = [:]
  private var snapshotCount = 0
  private var filter = 1
  private var pending: [(edit: PagedPendingEdit<ModelRow>, id: Int)] = []
  private var lastDraft = 0
  private var visibleDrafts: Set<Int> = []
  /// The commands under way by which the app itself may take the reader's rows away.
  private var takers = Box(0)
  /// Such a command has ended, and the screen has not been laid out since.
  private var wasTaken = Box(false)
  /// What the app's own load has dropped is not prefetched until the reader moves.
  private var mayRest = false
  /// Far from the newest rows, that rightly leaves a gap.
  private var hasLoadedLatest = false

  init(_ setup: Scenario.Setup, log: ((String) -> Void)?) {
    (self.setup, self.log) = (setup, log)
    server = BusyServer(setup, clock: clock)
    server.log = log
    screen = SimulatedScreen(height: setup.height)
    (paginator, list) = server.launchList(store: store)
  }

  func run(_ steps: [Scenario.Step]) throws {
    try open(at: nil)
    for step in steps {
      log?("\(step)")
      try perform(step)
      try layOut()
    }
    log?("the server goes quiet, and the reader reads to the end")
    try readToTheEnd()
    log?("the app loads the latest rows, and fills every gap")
    try fillEveryGap()
  }

  private var newestEnd: SimulatedScreen.Destination { setup.newestEdge == .end ? .bottom : .top }

  private func open(at position: PagedListPosition<Int>?) throws {
    (published, takers, pending, filter) = (Box([]), Box(0), [], 1)
    screen = SimulatedScreen(
      height: screen.height, destination: position?.anchor.map { .row($0) } ?? newestEnd)
    screen.repeated = setup.pinsEveryReply ? Set(server.records.indices.filter(server.isPinned)) : []
    observation = list.observe { [published] in published.append($0) }
    list.perform(position.map { .start(at: $0) } ?? .start)
    try layOut()
  }

  private func perform(_ step: Scenario.Step) throws {
    switch step {
    case .scroll(let distance):
      for _ in 0..<abs(distance) {
        try wait(.milliseconds(40))
        try layOut(scrollingBy: distance.signum())
      }
    case .resize(let height): screen.height = height
    case .wait(let milliseconds): try wait(.milliseconds(milliseconds))
    case .rest: try rest()
    case .burst(let burst, let calls, let salt): server.arm(burst, afterCalls: calls, salt: salt)
    case .command(let command): try perform(command)
    case .edit(let edit, let row):
      perform(edit, on: screen.rows.isEmpty ? nil : screen.rows[row % screen.rows.count])
    case .filter(let share):
      filter = share
      list.setFilter { $0.id % share == 0 }
    case .offline(let isOffline): server.isOffline = isOffline
    case .relaunch(let seconds):
      let saved = try JSONEncoder().encode(list.position)
      (paginator, list) = server.launchList(store: store)
      clock.advance(by: .seconds(seconds))
      try open(at: try JSONDecoder().decode(PagedListPosition<Int>?.self, from: saved))
    }
  }

  private func perform(_ command: Scenario.Command) throws {
    let gaps = list.snapshot.gaps.map(\.id)
    func take(_ command: PagedListCommand<Int>, if mayTake: Bool) {
      guard mayTake else { return _ = list.perform(command) }
      takers.value += 1
      list.perform(command) { [takers, wasTaken] in (takers.value, wasTaken.value) = (takers.value - 1, true)
      }
    }
    // When the app tries again after a failed search, rows that cannot be placed go. Any gap may come from
    // one.
    let hasFailedSearch = list.snapshot.states.contains { $0.error?.code == .feedChanged }
    let isSecondTry = hasFailedSearch || setup.countsRows && server.hasChanged && !gaps.isEmpty
    switch command {
    case .loadNext, .loadPrevious:
      take(command == .loadNext ? .loadNext : .loadPrevious, if: setup.maxPages != nil || isSecondTry)
    case .refresh: take(.refresh, if: true)
    case .refreshInPlace: take(.refreshInPlace, if: false)
    case .retry: take(.retry, if: list.snapshot.refresh.error != nil || isSecondTry)
    case .catchUpAtStart, .catchUpAtEnd:
      // Within `maxPages`, the newest rows may take the room of those between them and the reader.
      let isAtNewestEnd = (command == .catchUpAtEnd) == (setup.newestEdge == .end)
      if isAtNewestEnd, setup.maxPages != nil { hasLoadedLatest = true }
      take(.catchUp(command == .catchUpAtEnd ? .forward : .backward), if: isSecondTry)
    case .invalidate: paginator.invalidate()
    case .loadLatest, .stageLatest:
      hasLoadedLatest = true
      list.perform(.loadLatest(at: setup.newestEdge, staged: command == .stageLatest))
    case .revealStaged: try revealStaged()
    case .fillFirstGap: if let gap = gaps.first { take(.fill(gap), if: isSecondTry) }
    case .fillLastGap: if let gap = gaps.last { take(.fill(gap), if: isSecondTry) }
    case .fillFromStart, .fillFromEnd:
      for gap in gaps {
        take(.fill(gap, from: command == .fillFromStart ? .start : .end), if: isSecondTry)
      }
    }
  }

  private func revealStaged() throws {
    let before = list.snapshot
    list.revealStaged()
    let (after, shown) = (list.snapshot, Set(before.items.map(\.id)))
    let added = after.items.count { $0.id >= 0 && !shown.contains($0.id) }
    // Old rows that come along are not counted.
    let isPlain =
      setup.drift == .timeline && before.gaps.isEmpty && before.previous.isAtEnd && before.next.isAtEnd
    try require(after.stagedCount == 0, "rows stay staged")
    try require(
      added == before.stagedCount || setup.maxPages != nil || added > before.stagedCount && !isPlain,
      "a wrong staged count",
      "\(before.stagedCount), and \(added) came")
  }

  /// The server agrees to each committed edit at once.
  private func perform(_ edit: Scenario.Edit, on row: Int?) {
    let canChange = setup.source != .collection
    let id = row.flatMap { $0 >= 0 && !server.isPinned($0) ? $0 : nil }
    switch edit {
    case .like: if let id { list.update(id) { $0.isLiked = true } }
    case .remove:
      guard let id, canChange, setup.drift == .any || setup.drift == .shrinking else { return }
      server.delete([id])
      list.remove(id)
    case .pushAtStart, .pushAtEnd:
      guard canChange, setup.drift != .shrinking, edit == .pushAtEnd || setup.pinnedRows == 0,
        setup.drift != .timeline || (edit == .pushAtEnd) == (setup.newestEdge == .end)
      else { return }
      let id = server.add(1, at: edit == .pushAtEnd ? .max : 0)[0]
      pushed.insert(id)
      log?("  pushes \(id)")
      list.insert(ModelRow(id: id, call: server.calls), at: edit == .pushAtEnd ? .end : .start)
    case .beginRemove: if let id { pending.append((list.beginRemove(id), id)) }
    case .moveToNewestEnd:
      guard let id, canChange, setup.drift == .any, setup.pinnedRows == 0, !server.records[id].isDeleted
      else { return }
      server.move(id, to: setup.newestEdge == .end ? .max : 0)
      moved.insert(id)
      list.move(id, to: setup.newestEdge == .end ? .end : .start)
    case .beginDraft, .beginVisibleDraft:
      lastDraft -= 1
      let draft = ModelRow(id: lastDraft, call: .max)
      let edge: PagedListEdge = lastDraft % 2 == 0 ? .start : .end
      pending.append(
        (list.beginInsert(draft, at: edge, alwaysVisible: edit == .beginVisibleDraft), lastDraft))
      if edit == .beginVisibleDraft { visibleDrafts.insert(lastDraft) }
    case .rollBack: pending.popLast()?.edit.rollBack()
    }
  }

  private func isOwnRow(_ id: Int) -> Bool { id < 0 || pushed.contains(id) || moved.contains(id) }

  private func isHidden(_ id: Int) -> Bool { id % filter != 0 || pending.contains { $0.id == id } }

  /// Checks what the list has published, and shows it, until rows stop appearing.
  private func layOut(scrollingBy distance: Int = 0) throws {
    var distance = distance
    while true {
      clock.settle()
      try checkPublished()
      let (ids, before) = (shownIDs, screen.rows)
      let drafts = pending.map(\.id).filter { visibleDrafts.contains($0) && $0 % filter == 0 }
      try require(drafts.allSatisfy(ids.contains), "a draft that is always visible is not")
      let entering = screen.layOut(ids, anchor: list.snapshot.anchor, scrollingBy: distance)
      let leaving = setup.reportsExits ? before.filter { !screen.rows.contains($0) } : []
      guard !entering.isEmpty || !leaving.isEmpty else { return }
      log?("  screen \(screen.rows.runs)")
      if distance != 0 { mayRest = false }
      distance = 0
      server.readRows.formUnion(entering.filter { $0 >= 0 })
      for id in entering { list.itemAppeared(id) }
      for id in leaving { list.itemDisappeared(id) }
    }
  }

  private func checkPublished() throws {
    let isTaken = wasTaken.value || takers.value > 0
    if isTaken { (wasTaken.value, mayRest) = (false, setup.maxPages != nil) }
    let snapshots = published.value
    published.value = []
    // The screen as it would be if it showed each snapshot.
    var view = screen
    for snapshot in snapshots {
      log?("  -> \(snapshot.summary)")
      snapshotCount += 1
      try require(max(server.calls, snapshotCount) < Self.runawayCalls, Self.runaway)
      try require(!server.loopBreaker.hasTripped, Self.runaway)
      let formerCalls = placingCalls
      // They outlast a relaunch, as the saved rows do.
      if snapshot.hasLoaded {
        placingCalls = Dictionary(snapshot.items.map { ($0.id, formerCalls[$0.id] ?? $0.call) }) { $1 }
        placingCalls.merge(formerCalls.filter { isHidden($0.key) }) { $1 }
      }
      // Pages that show no row may be of any age.
      let firstCall = setup.maxPages != nil || filter != 1 ? 1 : max(placingCalls.values.min() ?? 1, 1)
      try SnapshotCheck(server: server, firstCall: firstCall, pushed: pushed, isHidden: isHidden).run(
        on: snapshot)
      let (ids, inView) = (snapshot.items.map(\.id), view.rows.filter(screen.rows.contains))
      // A search that fails can leave a segment on the wrong side of a gap. A reply then shows it to be
      // displaced.
      let ranks = shownIDs.filter { $0 >= 0 && !server.records[$0].hasMoved }.map { server.records[$0].rank }
      let wasInOrder = ranks == ranks.sorted() && !hasHiddenSegment
      hasHiddenSegment =
        server.hasChanged && !snapshot.gaps.isEmpty && snapshot.segments.contains(where: \.isEmpty)
      let (before, segments) = (shownIDs, server.hasChanged ? shownSegments : [])
      shownSegments = snapshot.segments
      shownIDs = ids
      _ = view.layOut(ids, anchor: snapshot.anchor)
      guard !isTaken, wasInOrder, server.showsSlides || !server.hasChanged else { continue }
      let check = ReaderCheck(
        server: server, before: before, after: ids, segmentsBefore: segments, placingCalls: formerCalls,
        pushed: pushed, isHidden: isHidden)
      try check.run(on: inView, from: view)
    }
  }

  private func wait(_ duration: Duration) throws {
    var left = duration
    while let next = clock.timeUntilNextTimer, next <= left {
      clock.advance(by: next)
      left -= next
      try layOut()
    }
    clock.advance(by: left)
  }

  private func finishLoads() throws {
    try layOut()
    while let next = clock.timeUntilNextTimer { try wait(next) }
  }

  private func rest() throws {
    try finishLoads()
    let (snapshot, calls) = (list.snapshot, server.calls)
    try require(
      !snapshot.states.contains(where: \.isLoading), "a spinner is stuck"
    )
    let edges = [
      (PagedListEdge.start, snapshot.previous, snapshot.items.first),
      (.end, snapshot.next, snapshot.items.last),
    ]
    // A screen that is full of the app's own rows would look the same with more pages.
    let isFullOfOwnRows = screen.rows.count == screen.height && screen.rows.allSatisfy(isOwnRow)
    // Rows that are staged beyond an edge wait for the app.
    for (side, edge, row) in edges where side != setup.newestEdge || snapshot.stagedCount == 0 {
      let isInView = row.map { setup.prefetches && screen.rows.contains($0.id) } ?? false
      let isWaiting = isInView && edge.hasMore && edge.error == nil
      try require(!isWaiting || mayRest || isFullOfOwnRows, "the screen is not filled")
    }
    let isSteady = !server.hasChanged && !server.hasFailed && server.cursorEpoch == 0
    try require(snapshot.gaps.isEmpty || !isSteady || hasLoadedLatest, "a gap in a steady feed")
    try wait(.seconds(3600))
    try require(server.calls == calls, "a request while nothing changes")
  }

  /// Whatever has happened, a quiet server can be read to its last row.
  private func readToTheEnd() throws {
    server.disarm()
    server.isOffline = false
    try perform(.filter(1))
    while !pending.isEmpty {
      try layOut()
      try perform(.edit(.rollBack, row: 0))
    }
    try rest()
    var loads = 0
    for command in [Scenario.Command.retry, .catchUpAtEnd] {
      try perform(command)
      try rest()
      while !list.snapshot.next.isAtEnd {
        // Cursors that have expired lead nowhere, and only the app can choose to start from the top.
        let isStuck = list.snapshot.next.error?.code == .invalidKey || !list.snapshot.hasLoaded
        screen.destination = .bottom
        try layOut()
        try perform(isStuck ? .refresh : .loadNext)
        try rest()
        loads += 1
        try require(loads < Self.runawayCalls, "it never reaches the end")
      }
    }
    guard server.showsSlides, list.snapshot.next.error == nil, let last = server.feed.last else { return }
    // If only re-ranked rows are left, a new one may lie before them all, where the list has not looked.
    let hasOnlyMovedRows = !shownIDs.isEmpty && shownIDs.allSatisfy { server.records[$0].hasMoved }
    if hasOnlyMovedRows, server.records[last].bornAfter > 0 || list.snapshot.previous.hasMore { return }
    let hasLast =
      isHidden(last) || server.records[last].hasMoved
      || list.snapshot.items.contains {
        $0.id >= 0 && server.records[$0.id].rank >= server.records[last].rank
      }
    try require(
      hasLast || !list.snapshot.gaps.isEmpty, "the list ends before the feed does", "\(last)")
  }

  /// Every gap can be filled, and then a timeline holds exactly the rows that its server has, in their order.
  private func fillEveryGap() throws {
    try perform(.loadLatest)
    try rest()
    let isExact = setup.drift == .timeline && server.showsSlides && setup.maxPages == nil
    try closeGaps()
    guard isExact else { return }
    if list.snapshot.isStale {
      // Rows that were kept are checked only when the reader comes to them.
      for way in [-1, 1] {
        for _ in 0...server.records.count {
          try layOut(scrollingBy: way)
          try finishLoads()
        }
      }
      try closeGaps()
    }
    // A fill that displaces the newest row leaves that edge open.
    for _ in 0..<3 where (setup.newestEdge == .start ? list.snapshot.previous : list.snapshot.next).hasMore {
      try perform(setup.newestEdge == .start ? .loadPrevious : .loadNext)
      try rest()
    }
    try checkListIsFeed()
  }

  private func closeGaps() throws {
    for turn in 0... {
      try require(turn < Self.runawayCalls / 10, "a gap never closes")
      let snapshot = list.snapshot
      let errors = snapshot.gaps.compactMap(\.state.error)
      try require(errors.allSatisfy { $0.code == .feedChanged }, "a gap fails on a quiet server")
      guard !snapshot.gaps.isEmpty else { break }
      try perform([.fillLastGap, .fillFirstGap][server.records.count % 2])
      try rest()
    }
  }

  private func checkListIsFeed() throws {
    let snapshot = list.snapshot
    let isFixed = { (id: Int) in !self.server.records[id].isDeleted && !self.server.records[id].hasMoved }
    let (held, feed) = (snapshot.items.map(\.id).filter(isFixed), server.feed.filter(isFixed))
    let isWhole = (setup.newestEdge == .start ? snapshot.next : snapshot.previous).isAtEnd
    let expected =
      isWhole ? feed : Array(setup.newestEdge == .start ? feed.prefix(held.count) : feed.suffix(held.count))
    try require(held == expected, "the filled list is not the feed", "\(expected.runs)")
  }
}
