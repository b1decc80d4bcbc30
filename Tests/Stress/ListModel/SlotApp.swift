import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// An app with placeholders, which acts out a scenario and checks the slots as it goes.
final class SlotApp {
  private let setup: Scenario.Setup
  private let clock = ManualPaginatorClock(mode: .stepped)
  private let store = InMemoryPageStore<ModelRow>()
  private let server: BusyServer
  private let log: ((String) -> Void)?
  private var paginator: CallbackPaginator<ModelRow>
  private var list: PagedListOf<ModelRow>
  private var observation: PaginatorExecution?
  private var published = Box<[PagedListSnapshot<ModelRow, Int>]>([])
  private var last: PagedListSnapshot<ModelRow, Int>
  private var screen = 0..<0
  private var top = 0
  private var filter = 1
  /// Whether there was no filter or pending edit when the last snapshots were shown.
  private var wasPlain = true
  /// The list has asked it to scroll, and it has neither done so nor moved since.
  private var ignoresAnchor = false
  /// How many calls had come when nothing was last loading.
  private var callsWhenIdle = 0
  private var pending: [PagedPendingEdit<ModelRow>] = []
  /// How many calls came before the app last added, moved or removed a row.
  private var editedAfter = -1

  init(_ setup: Scenario.Setup, log: ((String) -> Void)?) {
    (self.setup, self.log) = (setup, log)
    server = BusyServer(setup, clock: clock)
    server.log = log
    (paginator, list) = server.launchList(store: store, showsPlaceholders: true)
    last = list.snapshot
  }

  func run(_ steps: [Scenario.Step]) throws {
    try open(at: nil)
    for step in steps {
      log?("\(step)")
      try perform(step)
      try layOut()
    }
    log?("the server goes quiet, and the app invalidates")
    server.disarm()
    server.isOffline = false
    try perform(.filter(1))
    while !pending.isEmpty { try perform(.edit(.rollBack, row: 0)) }
    try rest()
    list.perform(.retry)
    try rest()
    paginator.invalidate()
    try rest()
    let slots = list.snapshot.slots
    try require(slots.count == server.feed.count, "a wrong count on a quiet server", "\(slots.count)")
    try require(screen.map { slots[$0]?.id } == server.feed[screen].map { $0 }, "the screen is not the feed")
  }

  private func open(at position: PagedListPosition<Int>?) throws {
    (published, pending, filter, screen, top, last) = (Box([]), [], 1, 0..<0, 0, list.snapshot)
    observation = list.observe { [published] in published.append($0) }
    list.perform(position.map { .start(at: $0) } ?? .start)
    try layOut()
  }

  private func perform(_ step: Scenario.Step) throws {
    switch step {
    case .scroll(let distance):
      for _ in 0..<abs(distance) {
        try wait(.milliseconds(40))
        top += distance.signum()
        try layOut()
      }
    // The thumb is dragged instead.
    case .resize(let place): top = place * 37 % max(server.feed.count, 1)
    case .wait(let milliseconds): try wait(.milliseconds(milliseconds))
    case .rest, .visitDetail: try rest()
    case .burst(let burst, let calls, let salt): server.arm(burst, afterCalls: calls, salt: salt)
    case .command(let command): perform(command)
    case .edit(let edit, let row):
      perform(edit, on: list.snapshot.slots.id(at: screen.lowerBound + row % setup.height))
    case .filter(let share):
      filter = share
      list.setFilter { $0.id % share == 0 }
    case .offline(let isOffline): server.isOffline = isOffline
    case .relaunch(let seconds):
      let saved = try JSONEncoder().encode(list.position)
      (paginator, list) = server.launchList(store: store, showsPlaceholders: true)
      clock.advance(by: .seconds(seconds))
      try open(at: try JSONDecoder().decode(PagedListPosition<Int>?.self, from: saved))
    }
  }

  private func perform(_ command: Scenario.Command) {
    let gaps = list.snapshot.gaps.map(\.id)
    switch command {
    case .loadNext: list.perform(.loadNext)
    case .loadPrevious: list.perform(.loadPrevious)
    case .refresh: list.perform(.refresh)
    case .refreshInPlace: list.perform(.refreshInPlace)
    case .retry: list.perform(.retry)
    case .catchUpAtStart: list.perform(.catchUp(.backward))
    case .catchUpAtEnd: list.perform(.catchUp(.forward))
    case .invalidate: paginator.invalidate()
    case .revealStaged: list.perform(.jump(to: PagedListPosition(key: "\(1 + server.calls % 9)")))
    case .loadLatest, .stageLatest: top = (server.calls + top) * 53 % max(server.feed.count, 1)
    case .fillFirstGap, .fillLastGap, .fillFromStart, .fillFromEnd:
      for gap in gaps { list.perform(.fill(gap, from: command == .fillFromEnd ? .end : nil)) }
    }
  }

  /// The server agrees to each committed edit at once.
  private func perform(_ edit: Scenario.Edit, on row: Int?) {
    let id = row.flatMap { $0 >= 0 && !server.isPinned($0) && !server.records[$0].isDeleted ? $0 : nil }
    let canChange = setup.source != .collection && setup.pinnedRows == 0
    switch edit {
    case .like: if let id { list.update(id) { $0.isLiked = true } }
    case .remove:
      guard let id, canChange else { return }
      server.delete([id])
      list.remove(id)
      editedAfter = server.calls
    case .pushAtStart, .pushAtEnd:
      guard canChange else { return }
      let id = server.add(1, at: edit == .pushAtEnd ? .max : 0)[0]
      list.insert(ModelRow(id: id, call: server.calls), at: edit == .pushAtEnd ? .end : .start)
      editedAfter = server.calls
    case .moveToNewestEnd:
      guard let id, canChange else { return }
      server.move(id, to: 0)
      list.move(id, to: .start)
      editedAfter = server.calls
    case .beginRemove: if let id { pending.append(list.beginRemove(id)) }
    case .beginDraft, .beginVisibleDraft:
      let draft = ModelRow(id: -1 - pending.count, call: .max)
      pending.append(
        list.beginInsert(
          draft, at: draft.id % 2 == 0 ? .start : .end, alwaysVisible: edit == .beginVisibleDraft))
    case .rollBack: pending.popLast()?.rollBack()
    }
  }

  /// Checks what the list has published, and shows it, until slots stop appearing.
  private func layOut() throws {
    while true {
      clock.settle()
      let snapshots = published.update { snapshots in
        defer { snapshots = [] }
        return snapshots
      }
      try require(
        server.calls < ListChecks.runawayCalls && !server.loopBreaker.hasTripped, ListChecks.runaway)
      for (index, snapshot) in snapshots.enumerated() {
        try show(snapshot, isLast: index == snapshots.count - 1)
      }
      if clock.timeUntilNextTimer == nil { callsWhenIdle = server.calls }
      wasPlain = filter == 1 && pending.isEmpty
      let count = last.slots.count
      top = max(min(top, count - setup.height), 0)
      let shown = top..<min(top + setup.height, count)
      let entering = shown.filter { !screen.contains($0) }
      screen = shown
      guard !entering.isEmpty else { return }
      log?("  screen \(screen)")
      ignoresAnchor = false
      server.readRows.formUnion(screen.compactMap(last.slots.id).filter { $0 >= 0 })
      for slot in entering { list.slotAppeared(slot) }
    }
  }

  private func show(_ snapshot: PagedListSnapshot<ModelRow, Int>, isLast: Bool) throws {
    log?("  -> \(snapshot.slotSummary)")
    let check = SlotCheck(snapshot: snapshot, last: last, server: server)
    try check.checkChanges()

    let isPlain = filter == 1 && pending.isEmpty && wasPlain
    // The earlier ones came before the list had heard of every slot on the screen.
    let isDrawnHere = isLast && snapshot.anchorVersion == last.anchorVersion && top == screen.lowerBound
    if isPlain { try check.checkIndexes(in: isDrawnHere ? screen : 0..<0, ofCallsAfter: editedAfter) }
    let (old, isSameLayout) = (last, top == screen.lowerBound)
    last = snapshot
    // Some apps scroll when they are told to, and some stay at their slots.
    guard snapshot.anchorVersion != old.anchorVersion else {
      // A window that the feed changes under may come out short.
      let isUndisturbed = server.lastDisturbedCall <= callsWhenIdle
      if isPlain, isSameLayout, editedAfter < 0, !ignoresAnchor, isUndisturbed {
        try check.checkNoneIsBlanked(in: screen)
      }
      return
    }
    ignoresAnchor = !setup.reportsExits && old.hasLoaded
    guard !ignoresAnchor else { return }
    let line = screen.first { old.slots.id(at: $0) == snapshot.anchor }.map { $0 - screen.lowerBound }
    top = (snapshot.anchorSlot ?? 0) - (line ?? 0)
  }

  private func wait(_ duration: Duration) throws {
    try clock.advance(by: duration, afterEachTimer: layOut)
  }

  private func rest() throws {
    try layOut()
    while let next = clock.timeUntilNextTimer { try wait(next) }
    let (snapshot, calls) = (list.snapshot, server.calls)
    try require(!snapshot.states.contains(where: \.isLoading), "a spinner is stuck")
    try require(
      screen.allSatisfy { snapshot.slots[$0] != nil } || snapshot.states.contains { $0.error != nil },
      "the reader's slots do not fill", "\(screen)")
    try require(
      server.hasFailed || snapshot.states.allSatisfy { $0.error == nil }, "an error with no failure")
    try wait(.seconds(3600))
    try require(server.calls == calls, "a request while nothing changes")
  }
}
