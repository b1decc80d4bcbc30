import PaginatorAsync

/// Growing the window at its edges.
extension ListMachine {
  /// Has an edge load, or joins the load that is running there. With no caller, the list itself wants it.
  mutating func want(_ direction: PageDirection, caller: Int?, isUrgent: Bool) {
    if edges[direction].activity == nil {
      edges[direction] = Edge(activity: Activity(isUrgent: isUrgent, firstTick: context.tick))
    }
    if let caller {
      edges[direction].activity?.callers.append(caller)
    } else {
      edges[direction].activity?.isAutomatic = true
    }
    guard isUrgent, var activity = edges[direction].activity, !activity.isUrgent else { return }
    activity.isUrgent = true
    edges[direction].activity = activity
    guard var request = activity.request, let ticket = activity.ticket else { return }
    (request.priority, request.isPrefetch) = (.high, false)
    effects.append(.raise(ticket: ticket, request))
  }

  /// Starts the work of an edge that has been asked to load.
  mutating func beginWork(_ direction: PageDirection) {
    guard edges[direction].activity != nil else { return }
    guard hasLoaded else { return stopEdge(direction) }
    if window.key(toward: direction) != nil {
      if isRejected(direction), let rejection { return fail(direction, with: rejection) }
      var load = EdgeLoad<Item, ID>(direction)
      let step = load.begin(in: window, context: context)
      edges[direction].work = .load(load)
      follow(step, at: direction)
    } else if edges[direction].isCatchUp {
      let catchUp = CatchUp<Item, ID>(direction, since: context.now)
      edges[direction].work = .catchUp(catchUp)
      follow(catchUp.begin(in: window), at: direction)
    } else {
      stopEdge(direction)
    }
  }

  mutating func receive(_ result: Result<Arrival<Item, ID>, PaginatorError>, at direction: PageDirection) {
    switch edges[direction].work {
    case .load(var load):
      let step = load.receive(result, in: window, context: context)
      edges[direction].work = .load(load)
      follow(step, at: direction)
    case .catchUp(var catchUp):
      let step = catchUp.receive(result, in: window, context: context)
      edges[direction].work = .catchUp(catchUp)
      follow(step, at: direction)
    case nil: break
    }
  }

  /// Drops an edge's progress but not its callers, so that it begins again from the window as it is now.
  mutating func restartWork(_ direction: PageDirection) {
    cancel(edges[direction].activity)
    edges[direction].activity?.ticket = nil
    edges[direction].activity?.request = nil
    edges[direction].work = nil
  }

  mutating func stopEdge(_ direction: PageDirection) {
    restartWork(direction)
    resume(edges[direction].activity.take()?.callers ?? [])
  }

  mutating func stopEdges() {
    for direction in PageDirection.both { stopEdge(direction) }
    edges = Sides(Edge())
  }

  func isRejected(_ direction: PageDirection) -> Bool {
    rejection != nil && rejection?.key == window.key(toward: direction)
  }

  /// Drops pages down to `maxPages`, from the side that the window has not just grown on.
  mutating func trim(after grown: PageDirection, keepsReader: Bool) {
    guard let maxPages = context.config.maxPages else { return }
    // A reader on the only page could never be given the next one.
    let limit = keepsReader && readerPage != nil ? max(maxPages, 2) : maxPages
    while screen.pageCount(in: window) > limit {
      let isReaderAtFarEdge = keepsReader && readerPage == window.edgeNumber(grown.opposite)
      let side = isReaderAtFarEdge ? grown : grown.opposite
      window.dropPage(at: side)
      screen.show(&window)
      // That edge has not ended any more. Chasing it would push the other one out in turn, for ever.
      edges[side].isCatchUp = false
      edgeWasReplaced(side)
      // Prefetching it back would push out the page that the app has just asked for.
      if !keepsReader { edges[side].isResting = true }
    }
    if readerPage == nil { reader = nil }
  }

  private mutating func edgeWasReplaced(_ direction: PageDirection) {
    edges[direction].error = nil
    guard edges[direction].work != nil else { return }
    if edges[direction].activity?.callers.isEmpty == true {
      stopEdge(direction)
    } else {
      restartWork(direction)
    }
  }

  private mutating func follow(_ step: LoadStep<Growth<Item, ID>>, at direction: PageDirection) {
    guard let activity = edges[direction].activity else { return }
    edges[direction].activity?.ticket = nil
    switch step {
    case .fetch(let key, let policy): edges[direction].activity = send(key, policy, for: activity)
    case .finish(let growth): grow(by: growth, activity)
    case .fail(let error) where error.code == .invalidKey && rejection == nil:
      rejection = error
      edges[direction] = Edge()
      beginReload(inPlace(since: context.now), callers: activity.callers, isAutomatic: activity.isAutomatic)
    case .fail(let error): fail(direction, with: error)
    }
  }

  private mutating func fail(_ direction: PageDirection, with error: PaginatorError) {
    stopEdge(direction)
    if error.code == .invalidKey { rejection = error }
    if error.code == .cancelled { edges[direction].isResting = true } else { edges[direction].error = error }
  }

  private mutating func grow(by growth: Growth<Item, ID>, _ activity: Activity) {
    let direction = growth.direction
    let (countBefore, farEdge) = (screen.count, window.edge(direction.opposite)?.page)
    restartWork(direction)
    window.grow(by: growth, context: context)
    screen.show(&window)
    if growth.run.contains(where: { $0.page.origin == .source }) { rejection = nil }
    if window.edge(direction.opposite)?.page !== farEdge { edgeWasReplaced(direction.opposite) }
    let addedRows = screen.count > countBefore
    trim(after: direction, keepsReader: activity.callers.isEmpty || growth.replacesEdge)

    // An ordinary load may have found its end in a cache, so a catch-up is still owed.
    if edges[direction].isCatchUp, !growth.replacesEdge, window.isAtEnd(direction) { return }
    guard !addedRows, window.key(toward: direction) != nil else { return stopEdge(direction) }
    edges[direction].emptyPages += 1
    guard edges[direction].emptyPages >= context.config.maxEmptyPages else { return }
    // The list was opened far past the end of its feed, and the first page is better than a blank screen.
    if window.pageOfRow.isEmpty, window.isAtEnd(.forward), let opened = window.pages[0]?.outline.key,
      opened != context.firstKey
    {
      edges[direction] = Edge()
      return beginReload(opening(nil), callers: activity.callers, isAutomatic: activity.isAutomatic)
    }
    stopEdge(direction)
    edges[direction].isResting = true
  }
}
