import Foundation
import PaginatorAsync

/// Routes a list's events to the parts that own its state. It does no I/O and reads no clock: events come in as
/// method calls between ``beginEvent(now:uptime:)`` and ``endEvent()``, which gives what is to be done.
struct ListMachine<Item: Sendable, ID: Hashable & Sendable> {
  private var list: ListParts<Item, ID>
  private var filler = Filler<Item, ID>()
  private var reloader = Reloader<Item, ID>()
  private let lineage = PagedListSnapshot<Item, ID>.Lineage()

  init(context: ListContext<Item, ID>, feed: ObjectIdentifier) {
    list = ListParts(context: context)
    list.shown.switchFeed(to: feed, keepingRows: false)
  }

  var context: ListContext<Item, ID> { list.context }

  var loads: LoadTable<Item, ID> { list.loads }

  var content: ListContent<Item, ID> { list.shown.content }

  var hasStarted: Bool { content.hasLoaded || loads.isReloading }

  var snapshot: PagedListSnapshot<Item, ID> {
    PagedListSnapshot(list.shown, loads: list.loads, lineage: lineage)
  }

  mutating func beginEvent(now: Date, uptime: Duration) {
    (list.context.now, list.context.uptime) = (now, uptime)
    list.context.tick += 1
    list.shown.beginEvent(context: list.context)
  }

  /// Starts what has become due, and lets go of what is no longer needed.
  mutating func endEvent() -> [ListEffect<Item>] {
    list.shown.show(context: list.context)
    reloader.payDebt(&list)
    filler.startFills(&list)
    reloader.checkReadersRows(&list)
    list.shown.forgetEdits(before: list.loads.oldestTick)
    return list.loads.takeEffects()
  }

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int) {
    var demand = Demand(callers: [caller], firstTick: context.tick)
    if [.refresh, .refreshInPlace].contains(command.kind) { filler.forgetRejection() }
    switch command.kind {
    case .start where loads.isReloading: list.loads.joinReload(caller)
    case .start where content.hasLoaded: list.loads.resume(caller)
    case .start(let position): reloader.open(position, for: demand, &list)
    case .jump(let position): reloader.open(position, for: demand, &list)
    case .refresh: reloader.refresh(for: demand, &list)
    case .loadLatest where !hasStarted: reloader.refresh(for: demand, &list)
    case .refreshInPlace: reloader.refreshInPlace(for: demand, &list)
    case .load(let side), .catchUp(let side):
      guard hasStarted else { return reloader.start(for: demand, &list) }
      demand.isCatchUp = command.kind == .catchUp(side)
      demand.isExplicit = !demand.isCatchUp
      if demand.isCatchUp { filler.noteCatchUp(at: side, now: context.now) }
      list.loads.request(.edge(side), for: demand)
    case .loadLatest(let side, let isStaged):
      (demand.isCatchUp, demand.isStaged) = (true, isStaged)
      list.loads.request(.latest(side), for: demand)
    case .fill(let gap, let direction):
      guard content.current?.pages.segments.gap(gap)?.isHidden == false else {
        return list.loads.resume(caller)
      }
      demand.direction = direction
      list.loads.request(.gap(gap), for: demand)
    case .retry: retry(for: demand, caller: caller)
    case .settle: list.loads.resumeWhenSettled(caller)
    }
  }

  mutating func withdraw(caller: Int) { list.loads.withdraw(caller, hasLoaded: content.hasLoaded) }

  mutating func itemAppeared(_ id: ID) {
    let lastPage = list.shown.readerPage
    guard list.shown.noteAppearance(of: id, context: list.context) else { return }
    list.loads.wake()
    filler.noteAppearance()
    reloader.noteAppearance()
    if let page = list.shown.readerPage, page != lastPage, let key = content.timeline.pages[page]?.key {
      list.loads.noteUse(of: PageID(key: key, pageSize: context.pageSize))
    }
  }

  mutating func itemDisappeared(_ id: ID) { list.shown.noteDisappearance(of: id) }

  mutating func revealStaged() { list.note(list.shown.revealStaged(rule: list.rule)) }

  mutating func savePosition() -> PagedListPosition<ID>? {
    let position = list.shown.position(context: context)
    if position?.pages != nil { list.keepCopyOfPage(withKey: context.firstKey) }
    return position
  }

  mutating func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) {
    guard let (load, sentAt) = loads.claim(ticket) else { return }
    if (try? result.get())?.origin == .source { list.shown.noteLatency(context.uptime - sentAt) }
    let page = result.map { content.edits.rows(of: $0, context: context) }
    if case .success(let page) = page { list.context.pins.learn(from: page.outline, traits: context.traits) }
    let reply = page.flatMap(list.rule.admit)
    switch load {
    case .reload(var reload):
      let step = reload.receive(reply, rule: list.rule)
      reloader.follow(step, of: reload, &list)
      // The fills that waited for it go before a reload that is owed.
      filler.startFills(&list)
    case .fill(let fill, let slot):
      switch filler.receive(reply, for: fill, at: slot, &list) {
      case .refreshInPlace(let demand): reloader.refreshInPlace(for: demand, &list)
      case .openFirstPage(let demand): reloader.open(nil, for: demand, &list)
      case nil: break
      }
    }
  }

  mutating func timerFired(ticket: Int) {
    if case .reload(let reload)? = loads.claim(ticket)?.load {
      reloader.follow(reload.begin(), of: reload, &list)
    }
  }

  mutating func switchFeed(
    to feed: ObjectIdentifier, firstKey: String, traits: PageKeyTraits, keepingRows: Bool,
    debounce: Duration?, caller: Int
  ) {
    (list.context.firstKey, list.context.traits, list.context.pins) = (firstKey, traits, Pins())
    filler.forgetRejection()
    list.loads.stopFills()
    list.shown.switchFeed(to: feed, keepingRows: keepingRows)
    reloader.open(nil, for: Demand(callers: [caller], firstTick: context.tick), after: debounce, &list)
  }

  mutating func feedWasInvalidated() { reloader.feedWasInvalidated(&list) }

  mutating func feedWasPurged(isCurrent: Bool) {
    guard isCurrent || content.isOldFeed else { return }
    list.shown.clear(keepingPendingEdits: false)
    guard isCurrent else { return }
    close()
    reloader.feedWasPurged(&list)
  }

  /// The list is gone. Only its pending edits are left, to be committed to the caches.
  mutating func close() {
    list.loads.endReload()
    list.loads.stopFills()
    reloader.forgetDebts()
    list.shown.clear(keepingPendingEdits: true)
  }

  /// Has `decide` change the edits, and applies the committed edit that it gives, for the shell to write through.
  @discardableResult
  mutating func edit(_ decide: Edits<Item, ID>.Decision) -> ListEdit<Item, ID>? {
    guard let edit = list.shown.edit(context: list.context, decide) else { return nil }
    list.loads.apply(edit, context: list.context)
    return edit
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    list.shown.setFilter(filter, context: context)
    list.loads.wake()
  }

  /// Repeats exactly what failed. The caller waits for all of it. A reload stands in for the fills at the edges.
  private mutating func retry(for demand: Demand, caller: Int) {
    let (failure, isStuck) = (loads.reloadFailure, filler.isStuck(list))
    for slot in loads.slots where slot.side == nil || failure == nil && !isStuck {
      list.loads.retry(slot, caller: caller, tick: context.tick)
    }
    if let failure { return reloader.retry(failure, for: demand, &list) }
    if isStuck { return perform(.refreshInPlace, caller: caller) }
    list.loads.resume(caller)
  }
}
