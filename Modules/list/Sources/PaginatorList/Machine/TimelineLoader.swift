import PaginatorAsync

/// Loads a list without placeholders: it routes each event to the reload, the fills, or the pages loaded ahead.
struct TimelineLoader<Item: Sendable, ID: Hashable & Sendable>: ListLoader {
  typealias Parts = ListParts<Item, ID>

  private var filler = Filler<Item, ID>()
  private var reloader = Reloader<Item, ID>()

  func hasStarted(_ list: Parts) -> Bool { list.content.hasLoaded || list.loads.isReloading }

  func owes(_ caller: Int, _ list: Parts) -> Bool { list.loads.owes(caller) }

  func describe(_ snapshot: inout PagedListSnapshot<Item, ID>, _ list: Parts) {
    let (content, loads) = (list.content, list.loads)
    func state(at side: PageDirection) -> PagedLoadState {
      var state = PagedLoadState()
      state.isLoading = loads.demand(at: .edge(side)) != nil || loads.demand(at: .latest(side)) != nil
      state.error = loads.error(at: .latest(side)) ?? loads.error(at: .edge(side))
      state.isAtEnd = content.hasLoaded && content.timeline.pages.isAtEnd(side)
      state.hasMore = content.hasLoaded && !state.isAtEnd
      return state
    }
    snapshot.totalCount = content.timeline.total.count
    (snapshot.refresh.isLoading, snapshot.refresh.error) = (loads.isReloading, loads.reloadError)
    (snapshot.previous, snapshot.next) = (state(at: .backward), state(at: .forward))
    snapshot.isStale = content.isOldFeed || content.timeline.pages.isStale
    if content.hasLoaded { snapshot.leftOutSources = content.timeline.pages.leftOut.all }
    for (inner, index) in content.screen.gaps(in: content.timeline) {
      guard !inner.isHidden else {
        snapshot.refresh.error = snapshot.refresh.error ?? loads.error(at: .gap(inner.id))
        continue
      }
      var gap = PagedListGap(id: inner.id, index: index)
      (gap.state.isLoading, gap.state.error) = (
        loads.demand(at: .gap(gap.id)) != nil, loads.error(at: .gap(gap.id))
      )
      snapshot.gaps.append(gap)
    }
    (snapshot.anchor, snapshot.anchorVersion) = (list.shown.reader.anchor, list.shown.reader.anchorVersion)
  }

  mutating func endEvent(_ list: inout Parts) -> [ListEffect<Item>] {
    list.shown.show(context: list.context)
    reloader.payDebt(&list)
    filler.startFills(&list)
    while let (result, ticket) = list.loads.lookahead.takeDueReply() {
      route(result, ticket: ticket, &list)
      list.shown.show(context: list.context)
      reloader.payDebt(&list)
      filler.startFills(&list)
    }
    reloader.checkReadersRows(&list)
    for side in PageDirection.both { loadAhead(at: side, &list) }
    return list.loads.takeEffects()
  }

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int, _ list: inout Parts) {
    var demand = Demand(callers: [caller])
    if [.refresh, .refreshInPlace].contains(command.kind) { filler.forgetRejection() }
    switch command.kind {
    case .start where list.loads.isReloading: list.loads.joinReload(caller)
    case .start where list.content.hasLoaded: list.loads.resume(caller)
    case .start(let position): reloader.open(position, for: demand, &list)
    case .jump(let position): reloader.open(position, for: demand, &list)
    case .refresh: reloader.refresh(for: demand, &list)
    case .loadLatest where !hasStarted(list): reloader.refresh(for: demand, &list)
    case .refreshInPlace: reloader.refreshInPlace(for: demand, &list)
    case .load(let side), .catchUp(let side):
      guard hasStarted(list) else { return reloader.start(for: demand, &list) }
      demand.isCatchUp = command.kind == .catchUp(side)
      demand.isExplicit = !demand.isCatchUp
      if demand.isCatchUp { filler.noteCatchUp(at: side, now: list.context.now) }
      list.loads.request(.edge(side), for: demand)
    case .loadLatest(let side, let isStaged):
      (demand.isCatchUp, demand.isStaged) = (true, isStaged)
      list.loads.request(.latest(side), for: demand)
    case .fill(let gap, let direction):
      guard list.content.current?.pages.segments.gap(gap)?.isHidden == false else {
        return list.loads.resume(caller)
      }
      demand.direction = direction
      list.loads.request(.gap(gap), for: demand)
    case .retry: retry(for: demand, caller: caller, &list)
    case .settle: list.loads.resumeWhenSettled(caller)
    }
  }

  mutating func withdraw(_ caller: Int, _ list: inout Parts) {
    list.loads.withdraw(caller, hasLoaded: list.content.hasLoaded)
  }

  mutating func itemAppeared(_ id: ID, _ list: inout Parts) {
    let lastPage = list.shown.readerPage
    guard list.shown.noteAppearance(of: id, context: list.context) else { return }
    list.loads.wake()
    filler.noteAppearance()
    reloader.noteAppearance()
    if let page = list.shown.readerPage, page != lastPage, let key = list.content.timeline.pages[page]?.key {
      list.loads.noteUse(of: PageID(key: key, pageSize: list.context.pageSize))
    }
  }

  mutating func slotAppeared(_ slot: Int, _ list: inout Parts) {
    if let id = list.content.screen.id(at: slot) { itemAppeared(id, &list) }
  }

  mutating func savePosition(_ list: inout Parts) -> PagedListPosition<ID>? {
    let position = list.shown.position(context: list.context)
    if position?.pages != nil { list.keepCopyOfPage(withKey: list.context.firstKey) }
    return position
  }

  mutating func receive(
    _ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int, _ list: inout Parts
  ) {
    let heldSince = list.loads.lookahead.hold(result, ticket: ticket)
    if (try? result.get())?.origin == .source, let sentAt = heldSince ?? list.loads.claim(ticket)?.sentAt {
      list.shown.noteLatency(list.context.uptime - sentAt)
    }
    if heldSince == nil { route(result, ticket: ticket, &list) }
  }

  mutating func timerFired(ticket: Int, _ list: inout Parts) {
    if case .reload(let reload)? = list.loads.claim(ticket)?.load {
      reloader.follow(reload.begin(), of: reload, &list)
    }
  }

  mutating func feedWasSwitched(debounce: Duration?, caller: Int, _ list: inout Parts) {
    filler.forgetRejection()
    list.loads.stopFills()
    reloader.open(nil, for: Demand(callers: [caller]), after: debounce, &list)
  }

  mutating func feedWasInvalidated(_ list: inout Parts) { reloader.feedWasInvalidated(&list) }

  mutating func feedWasPurged(_ list: inout Parts) { reloader.feedWasPurged(&list) }

  mutating func stop(_ list: inout Parts) {
    list.loads.endReload()
    list.loads.stopFills()
    reloader.forgetDebts()
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, _ list: inout Parts) {
    list.shown.apply(edit, context: list.context)
    list.loads.apply(edit, context: list.context)
  }

  mutating func noteRemoval(ofUnloaded id: ID, _ list: inout Parts) {
    list.shown.changeTimeline { [now = list.context.now] in $0.total.remove(id, at: now) }
  }

  mutating func filterDidChange(_ list: inout Parts) { list.loads.wake() }

  /// Has the pages within the reader's distance load beside the one that an edge is waiting for.
  private func loadAhead(at side: PageDirection, _ list: inout Parts) {
    guard list.loads.fill(at: .edge(side))?.leadsOn == true,
      let key = list.loads.demand(at: .edge(side))?.flight?.request?.key,
      let edge = list.content.timeline.pages.outline(at: side), key == edge.key(toward: side),
      list.content.timeline.pages.nearestStop(side) == nil
    else { return list.loads.loadAhead(nil, at: side, .standard, list.context) }
    let count = list.shown.outlook(context: list.context).pagesAhead(
      toward: side, rowsPerPage: edge.ids.count)
    let keys = Lookahead.keys(after: key, from: edge.page, count: count, context: list.context)
    list.loads.loadAhead(keys, at: side, .requested(noEarlierThan: edge.requestedAt), list.context)
  }

  private mutating func route(
    _ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int, _ list: inout Parts
  ) {
    guard let load = list.loads.claim(ticket)?.load else { return }
    let page = result.map { list.content.rows(of: $0, context: list.context) }
    if case .success(let page) = page {
      list.context.pins.learn(from: page.outline, traits: list.context.traits)
    }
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

  /// Repeats exactly what failed. The caller waits for all of it. A reload stands in for the fills at the edges.
  private mutating func retry(for demand: Demand, caller: Int, _ list: inout Parts) {
    let (failure, isStuck) = (list.loads.reloadFailure, filler.isStuck(list))
    let lacksSources = list.content.current?.pages.leftOut.all.isEmpty == false
    for slot in list.loads.slots where slot.side == nil || failure == nil && !isStuck && !lacksSources {
      list.loads.retry(slot, caller: caller)
    }
    if lacksSources, failure?.plan.isInPlace != false {
      return reloader.refreshFromFirstPage(for: demand, &list)
    }
    if let failure { return reloader.retry(failure, for: demand, &list) }
    if isStuck { return perform(.refreshInPlace, caller: caller, &list) }
    list.loads.resume(caller)
  }
}
