import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// An app with one list on a simulated screen, which acts out a scenario and checks the list as it goes.
final class ModelApp {
  let setup: Scenario.Setup
  private let clock = ManualPaginatorClock(mode: .stepped)
  private let store = InMemoryPageStore<ModelRow>()
  let server: BusyServer
  private let log: ((String) -> Void)?
  private var paginator: CallbackPaginator<ModelRow>
  private(set) var list: PagedListOf<ModelRow>
  private var view: ModelScreen
  let checks: ListChecks
  private var observation: PaginatorExecution?
  private var published = Box<[PagedListSnapshot<ModelRow, Int>]>([])
  private(set) var history = AppHistory()
  private var lastDraft = 0
  /// How many rows have appeared or left.
  private let reports = Box(0)
  /// The app has edited or filtered the list since the screen was drawn.
  private var hasEdited = false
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
    checks = ListChecks(server: server)
    (paginator, list) = server.launchList(store: store)
    view = ModelScreen(list, setup: setup, height: setup.height) { _ in }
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

  var screen: SimulatedScreen<Int> { view.screen }

  private func open(at position: PagedListPosition<Int>?) throws {
    (published, takers, history.pending, history.filter) = (Box([]), Box(0), [], 1)
    view = ModelScreen(list, setup: setup, height: screen.height) { [server, reports] appeared in
      reports.value += 1
      if let appeared, appeared >= 0 { server.readRows.insert(appeared) }
    }
    observation = list.observe { [published] in published.append($0) }
    list.perform(position.map { .start(at: $0) } ?? .start)
    try layOut()
  }

  func perform(_ step: Scenario.Step) throws {
    switch step {
    case .scroll(let distance):
      for _ in 0..<abs(distance) {
        try scroll { screen.scroll(by: distance.signum()) }
      }
    case .resize(let height):
      if height > screen.height, !view.hasReportedExit { view.hasGrownUnseen = true }
      screen.height = height
    case .wait(let milliseconds): try wait(.milliseconds(milliseconds))
    case .rest: try rest()
    case .burst(let burst, let calls, let salt): server.arm(burst, afterCalls: calls, salt: salt)
    case .command(let command): try perform(command)
    case .edit(let edit, let row):
      perform(edit, on: view.rows.isEmpty ? nil : view.rows[row % view.rows.count])
    case .filter(let share):
      history.filter = share
      hasEdited = true
      list.setFilter { $0.id % share == 0 }
    case .offline(let isOffline): server.isOffline = isOffline
    case .visitDetail(let seconds):
      screen.pushDetail()
      try wait(.seconds(seconds))
      try layOut()
      screen.popDetail()
      noteMomentToRenew()
      list.perform(.start)
    case .relaunch(let seconds):
      let saved = try JSONEncoder().encode(list.position)
      (paginator, list) = server.launchList(store: store)
      clock.advance(by: .seconds(seconds))
      try open(at: try JSONDecoder().decode(PagedListPosition<Int>?.self, from: saved))
    }
  }

  func perform(_ command: Scenario.Command) throws {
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
    case .retry:
      noteMomentToRenew()
      take(.retry, if: list.snapshot.refresh.error != nil || isSecondTry)
    case .catchUpAtStart, .catchUpAtEnd:
      // Within `maxPages`, the newest rows may take the room of those between them and the reader.
      let isAtNewestEnd = (command == .catchUpAtEnd) == (setup.newestEdge == .end)
      if isAtNewestEnd, setup.maxPages != nil { hasLoadedLatest = true }
      take(.catchUp(command == .catchUpAtEnd ? .forward : .backward), if: isSecondTry)
    case .invalidate:
      if setup.source != .collection { history.firstFreshCall = server.calls + 1 }
      paginator.invalidate()
    case .loadLatest, .stageLatest:
      hasLoadedLatest = true
      noteMomentToRenew()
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
    // Two pinned rows pass for a tie, which takes the older of two staged runs away. Its gap stays.
    let mayLoseRun = setup.pinnedRows == 2 && !after.gaps.isEmpty
    try require(after.stagedCount == 0, "rows stay staged")
    try require(
      added == before.stagedCount || setup.maxPages != nil
        || (added > before.stagedCount ? !isPlain : mayLoseRun),
      "a wrong staged count",
      "\(before.stagedCount), and \(added) came")
  }

  /// The server agrees to each committed edit at once.
  private func perform(_ edit: Scenario.Edit, on row: Int?) {
    hasEdited = true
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
      history.pushed.insert(id)
      log?("  pushes \(id)")
      list.insert(ModelRow(id: id, call: server.calls), at: edit == .pushAtEnd ? .end : .start)
    case .beginRemove: if let id { history.pending.append((list.beginRemove(id), id)) }
    case .moveToNewestEnd:
      guard let id, canChange, setup.drift == .any, setup.pinnedRows == 0, !server.records[id].isDeleted
      else { return }
      server.move(id, to: setup.newestEdge == .end ? .max : 0)
      history.moved.insert(id)
      list.move(id, to: setup.newestEdge == .end ? .end : .start)
    case .beginDraft, .beginVisibleDraft:
      lastDraft -= 1
      let draft = ModelRow(id: lastDraft, call: .max)
      let edge: PagedListEdge = lastDraft % 2 == 0 ? .start : .end
      history.pending.append(
        (list.beginInsert(draft, at: edge, alwaysVisible: edit == .beginVisibleDraft), lastDraft))
      if edit == .beginVisibleDraft { history.visibleDrafts.insert(lastDraft) }
    case .rollBack: history.pending.popLast()?.edit.rollBack()
    }
  }

  /// Marks the moment: rows that have expired by now must be renewed, or shown as stale.
  private func noteMomentToRenew() {
    let timeToLive = PaginatorConfig().timeToLive
    let expired = server.callTimes.count { clock.uptime - $0 > timeToLive }
    if expired > 0 { history.firstFreshCall = max(history.firstFreshCall, expired + 1) }
  }

  /// Checks what the list has published, and draws it, until rows stop appearing.
  func layOut() throws {
    while true {
      clock.settle()
      let mayTakeRows = wasTaken.value || takers.value > 0
      if mayTakeRows { (wasTaken.value, mayRest) = (false, setup.maxPages != nil) }
      let (snapshots, formerIDs) = (published.value, checks.shownIDs)
      published.value = []
      try checks.run(on: snapshots, app: history, screen: screen, mayTakeRows: mayTakeRows)

      let (rows, offset, reportCount) = (view.rows, screen.offset, reports.value)
      let check = ScreenCheck(server: server, app: history, screen: screen, snapshot: list.snapshot)
      // Without exits, the list can only estimate which of the rows in view is the first.
      let isViewKnown = view.hasReportedExit || setup.reportsExits && !view.hasGrownUnseen
      view.draw(check.snapshot, ids: checks.shownIDs)
      if !mayTakeRows, !snapshots.isEmpty, isViewKnown {
        try check.checkHeldStill(
          rows.first, at: offset, through: [formerIDs] + snapshots.map { $0.items.map(\.id) },
          isAppsChange: hasEdited)
      }
      hasEdited = false
      guard reports.value != reportCount else { return try check.checkFreshOrStale() }
      log?("  screen \(view.rows.runs)")
    }
  }

  func scroll(_ move: () -> Void) throws {
    try wait(.milliseconds(40))
    try layOut()
    let rows = view.rows
    move()
    if view.rows != rows { mayRest = false }
    log?("  screen \(view.rows.runs)")
    try layOut()
  }

  private func wait(_ duration: Duration) throws {
    try clock.advance(by: duration, afterEachTimer: layOut)
  }

  func finishLoads() throws {
    try layOut()
    while let next = clock.timeUntilNextTimer { try wait(next) }
  }

  func rest() throws {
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
    let isFullOfOwnRows = view.rows.count == screen.height && view.rows.allSatisfy(history.isOwnRow)
    // Rows that are staged beyond an edge wait for the app.
    for (side, edge, row) in edges where side != setup.newestEdge || snapshot.stagedCount == 0 {
      let isInView = row.map { setup.prefetches && view.rows.contains($0.id) } ?? false
      let isWaiting = isInView && edge.hasMore && edge.error == nil
      try require(!isWaiting || mayRest || isFullOfOwnRows, "the screen is not filled")
    }
    let isSteady = !server.hasChanged && !server.hasFailed && server.cursorEpoch == 0
    try require(snapshot.gaps.isEmpty || !isSteady || hasLoadedLatest, "a gap in a steady feed")
    try wait(.seconds(3600))
    try require(server.calls == calls, "a request while nothing changes")
  }
}
